"""A twin that starts as a released model, with the recipe's labels and word lists."""

import json
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor

from recipe.rows import ENTITY_LABELS
from recipe.twin.bert import Bert
from recipe.twin.layers import FORGET_BIAS, Settings
from recipe.twin.network import Network

_OUTPUTS = {
    "tags": "graph.tag_output",
    "relations": "graph.relation_output",
    "phrases": "spans.label_output",
    "entities": "graph.entities.label_output",
}
_LSTM_PARTS = {"weight_ih_l0": "kernels", "weight_hh_l0": "recurrent_kernels"}
_HANDICAP = 1.0  # of a new label, below the mean of the old ones


def inherited(
    stem: Path, settings: Settings, about: Settings, bert: Bert | None, own_lists: bool = False
) -> Network:
    """With `own_lists` it keeps the release's word lists, and so its results."""
    old = json.loads(stem.with_suffix(".json").read_bytes())
    weights = load_file(stem.with_suffix(".safetensors"))
    about = about | {"entities": ENTITY_LABELS}
    if own_lists:
        about["word_lists"] = old["word_lists"]
    order = sorted(range(len(old["strings"])), key=lambda at: len(old["strings"][at]) > 1)
    weights["embedding.table"] = weights["embedding.table"][[0, *(at + 1 for at in order)]]
    weights["encoder.matches.table"] = _list_vectors(
        weights["encoder.matches.table"], old["word_lists"], about["word_lists"]
    )
    for kind, path in _OUTPUTS.items():
        places = [old[kind].index(each) if each in old[kind] else -1 for each in about[kind]]
        for key, handicap in ((f"{path}.kernel", 0.0), (f"{path}.bias", _HANDICAP)):
            mean = weights[key].mean(-1, keepdim=True) - handicap
            weights[key] = torch.cat([weights[key], mean], -1)[..., places]
    torch.manual_seed(0)
    network = Network(settings, about, [old["strings"][at] for at in order], bert)
    for name, parameter in network.named_parameters():
        if ".sides." in name:
            parameter.data.copy_(_lstm_weights(name, weights))
        elif (key := name.replace(".weight", ".kernel")) in weights:
            parameter.data.copy_(weights[key] if key == name else weights[key].T)
    return network


def _list_vectors(table: Tensor, old: list[list[str]], new: list[list[str]]) -> Tensor:
    """A list's vector starts as the mean of those that its words had."""
    kinds = {word: kind for kind, words in reversed(list(enumerate(old, 1))) for word in words}
    means = (table[[kinds.get(word, 0) for word in words]].mean(0) for words in new)
    return torch.stack([table[0], *means])


def _lstm_weights(name: str, weights: dict[str, Tensor]) -> Tensor:
    owner, rest = name.split(".sides.")
    side, part = rest.split(".")
    i, f, o, candidate = weights[f"{owner}.{_LSTM_PARTS.get(part, 'biases')}.{side}"].chunk(4, -1)
    if part in _LSTM_PARTS:
        return torch.cat([i, f, candidate, o], -1).T
    return torch.cat([i, f + FORGET_BIAS, candidate, o]) / 2  # PyTorch adds two biases
