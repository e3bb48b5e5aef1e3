"""Write keras_zhparse/text/script_variants.txt from OpenCC's character dictionaries."""

import argparse
from pathlib import Path

REGIONAL_VARIANTS = ("TWVariantsRev.txt", "HKVariantsRev.txt")
HEADER = (
    "# Each line: a character, then the one it folds to.\n"
    "# Derived from OpenCC (https://github.com/BYVoid/OpenCC), Apache-2.0.\n"
)
# Taiwan writes 著 for both 著 and 着, and corner brackets for quotation marks.
OVERRIDES = dict(zip("着著「」『』妳牠瞭么抬", "著著“”‘’你它了么抬", strict=True))


def read_first_choices(path: Path) -> dict[str, str]:
    rows = (line.split() for line in path.read_text(encoding="utf-8").splitlines())
    return {row[0]: row[1] for row in rows}


def build(dictionaries: Path) -> dict[str, str]:
    """Map each variant straight to its last form, so that folding twice changes nothing."""
    simplify = read_first_choices(dictionaries / "TSCharacters.txt")
    simplified = set(simplify.values())
    step = {
        variant: standard
        for name in REGIONAL_VARIANTS
        for variant, standard in read_first_choices(dictionaries / name).items()
        if variant not in simplified
    }
    step |= simplify | OVERRIDES
    table = {}
    for variant in step:
        folded = variant
        while step.get(folded, folded) != folded:
            folded = step[folded]
        if folded != variant:
            table[variant] = folded
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dictionaries", type=Path, help="folder of OpenCC's text dictionaries")
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    lines = [f"{a}{b}\n" for a, b in sorted(build(arguments.dictionaries).items())]
    arguments.out.write_text(HEADER + "".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
