"""The strings that get a vector of their own."""

from collections.abc import Sequence

import numpy as np
import torch

from recipe.rows import CHARACTER, CUTS, Rows

_POINT = 1 << 16  # rarer characters are left unknown, so that four fit one key
# A word's vector is read by the heads too, so it is worth more than a pair's.
_WORD_WORTH = 4


def commonest_strings(sets: Sequence[Rows], settings: dict, device: torch.device) -> list[str]:
    """Characters, then words and pairs, from rows whose words are given."""
    parts = (row.cells[:, [CHARACTER, CUTS[row.standard]]] for each in sets for row in each)
    characters, cuts = np.concatenate(list(parts)).T
    points = torch.from_numpy(characters * (characters < _POINT)).long().to(device)
    lasts = torch.from_numpy(np.flatnonzero(cuts == 1)).to(device)
    lengths = lasts.diff(prepend=lasts.new_tensor([-1]))
    words = torch.zeros_like(lasts)
    for back in range(settings["longest"]):
        words += points[(lasts - back).clamp(min=0)] * (lengths > back) << 16 * back
    words = words[(lengths > 1) & (lengths <= settings["longest"])]
    pairs = (points[:-1] << 16) + points[1:] if settings["bigrams"] else points[:0]

    def commonest(keys: torch.Tensor, least: int) -> list[str]:
        distinct, counts = keys.unique(return_counts=True)
        kept = distinct[counts >= least][
            counts[counts >= least].argsort(descending=True, stable=True)
        ]
        spellings = kept.cpu().numpy().astype(">i8").view(">u2").reshape(-1, 4).tolist()
        return ["".join(map(chr, each)).lstrip("\0") for each in spellings]

    longer = commonest(
        torch.cat([pairs, words.repeat(_WORD_WORTH)]), _WORD_WORTH * settings["min_count"]
    )
    longer = [each for each in longer if len(each) > 1 and "\0" not in each]
    return [*filter(None, commonest(points, 2)), *longer[: settings["max_strings"]]]
