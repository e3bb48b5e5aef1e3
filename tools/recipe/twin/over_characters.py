"""The papers' parsers' encoder: the student's, with its BiLSTMs moved from words to characters.

Those parsers find words as they parse, so no layer under them can run over words.
"""

import numpy as np
import torch

from recipe.rows import CHARACTER, Rows
from recipe.twin.layers import Settings
from recipe.twin.network import Network

_AT_ONCE = 200_000


@torch.no_grad()
def over_characters(student: Network, settings: Settings, about: Settings, text: Rows) -> Network:
    """It starts close to the student, and only its BiLSTMs and heads learn."""
    kept = _useful_rows(student, text, settings["embedding"]["max_strings"])
    torch.manual_seed(0)
    network = Network(settings, about, [student.strings[at - 1] for at in kept[1:]])
    given = {
        key.replace("graph.lstms", "encoder.lstms"): each
        for key, each in student.state_dict().items()
    }
    given["embedding.table"] = given["embedding.table"][kept]

    # A character stands in for a word of one character.
    width, units = student.encoder.width, student.graph.word_width // 2
    as_word = given["graph.word_input.weight"][:, : 2 * width].unflatten(1, (2, width)).sum(1)
    for side in range(2):
        key = f"encoder.lstms.0.sides.{side}.weight_ih_l0"
        given[key] = given[key] @ as_word
    # A word reads the forward states at its last character, and the backward ones at its first.
    reads = torch.zeros_like(network.graph.word_input.weight)
    first, last = (reads[:, at : at + 2 * units] for at in (width, network.encoder.width + width))
    last[:units, :units] = first[units:, units:] = torch.eye(units)
    given["graph.word_input.weight"] = reads
    del given["graph.word_input.bias"]

    for name, weights in network.named_parameters():
        if name in given and given[name].shape == weights.shape:
            weights.copy_(given[name])
        weights.requires_grad_(".lstms." in name or not name.startswith(("embedding", "encoder")))
    return network


def _useful_rows(student: Network, text: Rows, most: int) -> list[int]:
    """The unknown string's, the characters', and those that change `text` the most."""
    table = student.embedding.table
    counts = torch.ones(len(table), device=table.device)
    for part in torch.from_numpy(text.cells[:, CHARACTER]).to(table.device).split(_AT_ONCE):
        ids = student.embedding.substrings(part[None].long()).ids
        counts += ids.flatten().bincount(minlength=len(table))
    worth = (counts * (table - table[0]).square().sum(1)).cpu().numpy()
    characters = 1 + sum(len(each) == 1 for each in student.strings)
    longer = np.argsort(-worth[characters:], kind="stable")[:most] + characters
    return [*range(characters), *sorted(longer.tolist())]
