"""The student's tables start as the teacher's reading of each string.

Most strings are too rare in the text for their vectors to be learnt from it.
"""

import torch
from torch import Tensor

from recipe.twin.network import Network
from recipe.twin.precision import quick_products

_STRINGS_AT_ONCE, _SPREAD = 400, 0.15
_WHITENING = 0.35  # 0.5 would make all components alike in size


@torch.no_grad()
def start_tables(student: Network, teacher: Network) -> None:
    device = student.embedding.table.device
    by_length: dict[int, list[int]] = {}
    for at, string in enumerate(student.strings):
        by_length.setdefault(len(string), []).append(at)
    readings = torch.zeros(len(student.strings), 2 * teacher.encoder.width, device=device)
    for places in by_length.values():
        points = torch.tensor([list(map(ord, student.strings[at])) for at in places], device=device)
        with quick_products(device):
            parts = points.split(_STRINGS_AT_ONCE)
            ends = [teacher.encode(each).vectors[:, [0, -1]].flatten(1) for each in parts]
        found = torch.cat(ends).float()
        readings[places] = found - found.mean(0)
    for table in (student.embedding.table, student.encoder.character_table):
        table[1:] = _main_components(readings[: len(table) - 1], table.shape[1])


def _main_components(readings: Tensor, size: int) -> Tensor:
    variances, axes = torch.linalg.eigh(readings.T @ readings / len(readings))
    components = readings @ axes[:, -size:] / variances[-size:] ** _WHITENING
    return _SPREAD * components / components.std()
