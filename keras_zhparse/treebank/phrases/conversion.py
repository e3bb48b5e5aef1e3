"""Phrase trees in the manner of the Penn Chinese Treebank, derived from UD trees."""

from dataclasses import replace
from typing import NamedTuple

from keras_zhparse.document import Sentence
from keras_zhparse.errors import ZhparseError
from keras_zhparse.treebank.arcs import dependents_of, top_down
from keras_zhparse.treebank.phrases import rules
from keras_zhparse.treebank.phrases.rules import Attachment
from keras_zhparse.treebank.phrases.steps import (
    BARE_STEPS,
    Children,
    Constituent,
    as_clause,
    grow,
    to_tree,
)
from keras_zhparse.treebank.projective import projectivise

_OPENING = frozenset("（(《〈〔【[「『“‘\"'") | {"``", "''"}
_CLOSING = frozenset("）)》〉〕】]」』”’\"'") | {"''"}
_BRACKETS = _OPENING | _CLOSING
_PAUSES = frozenset("，,；;：:。！!？?")


class _Attachment(NamedTuple):
    """A dependent, with the punctuation and conjunctions between it and the last one."""

    step: Attachment
    children: Children


def with_phrases(sentence: Sentence) -> Sentence:
    """Return the sentence with `brackets` derived from its dependency tree."""
    root = _Converter(sentence).convert()
    return replace(sentence, brackets=str(to_tree(root, sentence.words)))


class _Converter:
    """Builds each word's phrase after those of its dependents. Tables are keyed by word id."""

    def __init__(self, sentence: Sentence) -> None:
        self.words = dict(enumerate(sentence.words, 1))
        heads = [-1 if word.head is None else word.head for word in sentence.words]
        if heads.count(0) != 1 or len(top_down(dependents_of(heads))) != len(heads):
            raise ZhparseError(
                f"cannot derive phrases for {sentence.text[:30]!r}: its words need heads that "
                "form one tree. Give a dependency treebank, such as a CoNLL-U file."
            )
        self.heads = [0, *rules.with_markers_lowered(sentence.words, projectivise(heads))]
        self.dependents = dependents_of(self.heads[1:])
        self.relations = ["", *((word.deprel or "").partition(":")[0] for word in sentence.words)]
        self.loose = {
            index
            for index, word in self.words.items()
            if not self.dependents[index]
            and (self.relations[index] in ("punct", "cc") or word.upos == "PUNCT")
        }
        self.phrases: dict[int, Constituent] = {}

    def convert(self) -> Constituent:
        order = top_down(self.dependents)
        labels = {0: ""}
        for index in order:
            labels[index] = self._base_label(index, labels[self.heads[index]])
        for index in reversed(order):
            if self.heads[index]:
                self._raise_separators(index)
            self.phrases[index] = self._phrase(index, labels[index])
        return self.phrases[order[0]]

    def _base_label(self, index: int, head_label: str) -> str:
        word, relation = self.words[index], self.relations[index]
        below = {self.relations[dependent] for dependent in self.dependents[index]}
        if rules.is_coverb(word, relation, below):
            return "PP"
        if "clf" in below and rules.is_date(word, self.words.get(index + 1, word)):
            return "NP"
        if "nummod" in below and rules.is_date(self.words.get(index - 1, word), word):
            return "NP"
        return rules.base_label(word, relation, below, head_label)

    def _raise_separators(self, index: int) -> None:
        """UD hangs a comma or conjunction on one of the phrases that CTB puts it between."""
        dependents = self.dependents[index]
        dependents.sort()
        for edge, outwards in ((0, -1), (-1, 1)):
            while (
                dependents
                and dependents[edge] in self.loose
                and (dependents[edge] - index) * outwards > 0
                and self.words[dependents[edge]].text not in _BRACKETS
            ):
                self.dependents[self.heads[index]].append(dependents.pop(edge))

    def _phrase(self, index: int, label: str) -> Constituent:
        dependents = sorted(self.dependents[index])
        if self._is_verb_complement(index):
            return Constituent(label, [*dependents, index])
        core = self._grown(index, label, dependents) if dependents else Constituent(label, [index])
        return as_clause(core) if self._needs_clause(index) else core

    def _is_verb_complement(self, index: int) -> bool:
        """The 完 of 吃完 or the 不懂 of 听不懂, which lie flat beside their verb."""
        return self.words[index].deprel == "compound:vv" and all(
            dependent == index - 1 and not self.dependents[dependent]
            for dependent in self.dependents[index]
        )

    def _needs_clause(self, index: int) -> bool:
        return not self.heads[index] or self.relations[index] in ("ccomp", "csubj")

    def _grown(self, index: int, label: str, dependents: list[int]) -> Constituent:
        before = [dependent for dependent in reversed(dependents) if dependent < index]
        after = dependents[len(before) :]
        steps = self._steps(index, label, before, after)
        left, outer_left = self._attachments(before, steps, outwards=-1)
        right, outer_right = self._attachments(after, steps, outwards=1)
        core = Constituent(label, [index])
        while left or right:
            step = min(side[-1].step for side in (left, right) if side)
            core = grow(core, step, _take(left, step)[::-1], _take(right, step))
        if self._needs_clause(index):
            core = as_clause(core)
        return Constituent(core.label, [*reversed(outer_left), *core.children, *outer_right])

    def _steps(
        self, index: int, label: str, before: list[int], after: list[int]
    ) -> dict[int, Attachment]:
        """The step of each dependent, but for punctuation and conjunctions that take none."""
        openers = [i for i in before if i in self.loose and self.words[i].text in _OPENING]
        closers = [i for i in after if i in self.loose and self.words[i].text in _CLOSING]
        steps = {
            i: Attachment.ENCLOSURE for pair in zip(openers, closers, strict=False) for i in pair
        }
        earlier = [i for i in before if self.relations[i] in rules.PREDICATE_OPENERS]
        predicate_start = min(earlier, default=index)
        verb = clause = label in ("VP", "PP")
        set_off = False
        for i in before:
            word, relation, phrase = self.words[i], self.relations[i], self.phrases[i]
            if i in self.loose:
                set_off = set_off or word.text in _PAUSES
                continue
            in_predicate = predicate_start < i
            clause = clause or rules.starts_clause(relation, in_predicate)
            if clause:
                steps[i] = rules.before_verb(
                    word, relation, phrase.label, in_predicate=in_predicate, set_off=set_off
                )
            else:
                flat = not set_off and phrase.is_flat() and phrase.children[0] not in self.loose
                steps[i] = rules.before_noun(word, relation, phrase.label, flat, self.words[index])
            set_off = False
        for i in after:
            if i not in self.loose:
                word, relation, phrase = self.words[i], self.relations[i], self.phrases[i]
                steps[i] = rules.after_head(word, relation, phrase.label, verb=verb, clause=clause)
        return steps

    def _attachments(
        self, side: list[int], steps: dict[int, Attachment], outwards: int
    ) -> tuple[list[_Attachment], Children]:
        """One side's attachments, nearest last, and the loose words beyond them all."""
        attachments: list[_Attachment] = []
        children: Children = []
        for index in side:
            if index not in steps:
                children.append(index)
                continue
            step, phrase = steps[index], self.phrases[index]
            # Once a noun has a modifier, the words further out are no part of its compound.
            if (
                step is Attachment.WORD
                and attachments
                and attachments[-1].step is Attachment.MODIFIER
            ):
                step = Attachment.MODIFIER
            bare = step in BARE_STEPS or rules.is_etcetera(self.words[index])
            if phrase.is_flat() and (
                step is Attachment.WORD or (bare and len(phrase.children) == 1)
            ):
                children += phrase.children[::outwards]
            else:
                children.append(phrase)
            attachments.append(_Attachment(step, children))
            children = []
        return attachments[::-1], children


def _take(side: list[_Attachment], step: Attachment) -> Children:
    """Remove the nearest attachments that take this step, and give their children outwards."""
    children: Children = []
    while side and side[-1].step is step:
        children += side.pop().children
        if step in (Attachment.AUXILIARY, Attachment.ENCLOSURE):
            break
    return children
