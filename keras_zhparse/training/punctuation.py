"""Edited prose has every mark, in full width. Chat, queries and titles often do not."""

import numpy as np

from keras_zhparse.models.config import TrainingConfig
from keras_zhparse.tasks.annotated import Annotated, Forms

_FINAL_MARKS = "。!?"
# Questions and exclamations are so few in a treebank that a low rate would vary almost none.
_RARE_MARK_BOOST = 3
_LONGEST_WITHOUT_COMMAS = 40


def vary_punctuation(forms: Forms, config: TrainingConfig, random: np.random.Generator) -> Forms:
    text = forms[0].text
    ending, width, commas = random.random(3)
    dropped = set()
    if len(text) <= _LONGEST_WITHOUT_COMMAS and commas < config.drop_commas:
        dropped = {at for at, mark in enumerate(text) if mark == ","}
    rate = config.vary_endings * (1 if text[-1] == "。" else _RARE_MARK_BOOST)
    if text[-1] in _FINAL_MARKS and (ending < rate or dropped):
        if text[-1] == "。" and width < 1 / 3 and not dropped:
            return tuple(each._replace(text=text[:-1] + ".") for each in forms)
        dropped.add(len(text) - 1)
    places = sorted(at for at in dropped if all(_is_loose_word(each, at) for each in forms))
    if not 0 < len(places) < len(text):
        return forms
    return tuple(each.without(places) for each in forms)


def _is_loose_word(sentence: Annotated, at: int) -> bool:
    if at + 1 not in sentence.ends or at not in (0, *sentence.ends):
        return False
    index = sentence.ends.index(at + 1)
    return index + 1 not in sentence.heads and sentence.heads[index] != 0
