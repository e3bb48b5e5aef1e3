"""The public treebanks: where each file lies, its hash and its licence."""

from typing import NamedTuple


class Source(NamedTuple):
    """`checksum` is "sha256:…", or "git:…" for a file of which only the blob id is known."""

    url: str
    checksum: str
    saved_as: str


class PublicTreebank(NamedTuple):
    licence: str
    sources: tuple[Source, ...]


_GITHUB = "https://raw.githubusercontent.com"
_UD = f"{_GITHUB}/UniversalDependencies"
_GSDSIMP = f"{_UD}/UD_Chinese-GSDSimp/9b1fc1d388b8f4ac7cf12a704995618571454b80"
_GSD = f"{_UD}/UD_Chinese-GSD/a7cb4270c8ea437d7f2cd7978b0dcc0941cb7266"
_NLTK = f"{_GITHUB}/nltk/nltk_data/5db857e6f7df11eabb5e5665836db9ec8df07e28"
_BY_SA = "Licence: CC BY-SA 4.0, https://creativecommons.org/licenses/by-sa/4.0/legalcode"

CORPORA = {
    "gsdsimp": PublicTreebank(
        f"UD Chinese GSDSimp r2.16, by Peng Qi and Koichi Yasuoka.\n{_BY_SA}",
        (
            Source(
                f"{_GSDSIMP}/zh_gsdsimp-ud-train.conllu",
                "git:920b17964ee245a508b9de0f69330f3dca6b1749",
                "train.conllu",
            ),
            Source(
                f"{_GSDSIMP}/zh_gsdsimp-ud-dev.conllu",
                "sha256:342a2969df6d6d08bdc25dbc067c93c86ab3099bb054a9921ae7067cbc2c53ad",
                "dev.conllu",
            ),
            Source(
                f"{_GSDSIMP}/zh_gsdsimp-ud-test.conllu",
                "sha256:573f59b799b499a920d2d5bdc0e3c1dbd7bcacf86bdece4334ecbd03e21b6150",
                "test.conllu",
            ),
        ),
    ),
    "gsd": PublicTreebank(
        f"UD Chinese GSD r2.16, from the Universal Dependencies project.\n{_BY_SA}",
        (
            Source(
                f"{_GSD}/zh_gsd-ud-train.conllu",
                "sha256:4d1c91109b90deb44037387b67337683f3dd8372dd6e2e09a63eaceccfea6a7e",
                "train.conllu.gz",
            ),
            Source(
                f"{_GSD}/zh_gsd-ud-dev.conllu",
                "sha256:c47229001ede78b41a3304570689aedc841d3e5465082e19f418ecb29418733d",
                "dev.conllu",
            ),
            Source(
                f"{_GSD}/zh_gsd-ud-test.conllu",
                "sha256:b4984c1d8434c866c3b4e32906c941db274942ed0cde6af783939cfbeca68c99",
                "test.conllu",
            ),
        ),
    ),
    "sinica": PublicTreebank(
        "Sinica Treebank sample, by the CKIP group of Academia Sinica, as distributed with NLTK.\n"
        "Licence: CC BY-NC-SA 2.5 (no commercial use), "
        "https://creativecommons.org/licenses/by-nc-sa/2.5/",
        (
            Source(
                f"{_NLTK}/packages/corpora/sinica_treebank.zip",
                "sha256:395958a28f06d92ce1de0f0cf1bb17dc4a5cc882d27487447252ad615641e9ba",
                "sinica_treebank.zip",
            ),
        ),
    ),
}
