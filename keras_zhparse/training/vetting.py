"""A user's files, made to fit the model that they continue: its word standards and its labels."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from keras_zhparse.document import Sentence, Word
from keras_zhparse.errors import ZhparseError
from keras_zhparse.evaluation.alignment import Side
from keras_zhparse.evaluation.standards import followed_standard
from keras_zhparse.models.config import Ability
from keras_zhparse.tasks.labels import COMMON, ROOT_RELATION, TREEBANK
from keras_zhparse.text.limits import SENTENCE_LIMIT
from keras_zhparse.training.corpus import PARTS, Corpus, spread
from keras_zhparse.training.replay import FirstModel

log = logging.getLogger(__name__)
_SAMPLE = 200
# A file follows another scheme if it labels most of its words, this share of them with labels that
# the model lacks, and those are of several kinds. Otherwise it adds to the model's scheme.
_FOREIGN_SHARE, _FEWEST_FOREIGN = 0.25, 3
_COLUMNS = {"upos": "UPOS tags", "xpos": "tags", "deprel": "relations"}


def sorted_by_standard(corpus: Corpus, first: FirstModel) -> Corpus:
    """Each file that was not said to be in common words goes to the standard that it follows."""
    stated = corpus.by_standard[1]
    chosen: dict[str, dict[str, Any]] = {
        TREEBANK: {part: [] for part in PARTS},
        COMMON: {part: list(getattr(stated, part)) for part in PARTS},
    }
    verdicts: dict[str | None, str] = {}
    for part in PARTS:
        for source, sentences in _files(getattr(corpus, part)):
            if source not in verdicts:
                # A file that could be in either goes with the first file.
                order = list(dict.fromkeys([*verdicts.values(), *first.standards]))
                verdicts[source] = _standard_of(sentences, first, order)
            chosen[verdicts[source]][part] += sentences
    return Corpus(**chosen[TREEBANK], common=Corpus(**chosen[COMMON]))


def _standard_of(sentences: Sequence[Sentence], first: FirstModel, order: Sequence[str]) -> str:
    usable = [each for each in sentences if each.segmented and len(each.text) <= SENTENCE_LIMIT]
    gold = spread(usable, _SAMPLE)
    if not gold or len(order) == 1:
        return order[0]
    texts = [each.text for each in gold]
    standard = followed_standard(gold, {name: first.parse(texts, name) for name in order})
    source = gold[0].source or "the data"
    log.info("Reading %s as %s words, which it follows best; --words overrides", source, standard)
    return standard


def in_known_schemes(corpus: Corpus, first: FirstModel) -> Corpus:
    """Two schemes in one output would spoil both, so a file's other scheme is left out."""
    told: set[tuple[str | None, str]] = set()

    def vetted(sentences: Sequence[Sentence]) -> list[Sentence]:
        kept: list[Sentence] = []
        for source, own in _files(sentences):
            for kind, examples, strip in _foreign_schemes(own, first):
                cause = f"the {kind} of {source} ({examples}, …) are not the first model's"
                if not first.network.settings.can(Ability.PARTIAL):
                    raise ZhparseError(f"{cause}; --replace-labels puts them in place of its own")
                if (source, kind) not in told:
                    told.add((source, kind))
                    log.warning(
                        "Learning the words, but %s, and were left out. "
                        "--replace-labels puts them in place of its own.",
                        cause,
                    )
                own = list(map(strip, own))
            kept += own
        return kept

    return corpus.changed(vetted)


def _foreign_schemes(
    sentences: Sequence[Sentence], first: FirstModel
) -> list[tuple[str, str, Callable[[Sentence], Sentence]]]:
    """Each one's kind, a few of its labels, and what takes it out of a sentence."""
    labels, found = first.labels, []
    words = [word for each in sentences for word in each.words]
    for column, kind in _COLUMNS.items():
        known = labels.relations if column == "deprel" else labels.tag_names
        given = [getattr(word, column) for word in words]
        if known and (examples := _foreign(given, {*known, ROOT_RELATION})):
            found.append((kind, examples, _without_column(column)))
    phrases = [span[0] for each in sentences if each.tree for span in each.tree.spans()]
    chains = {label for chain in labels.phrases for label in chain}
    if chains and (examples := _foreign(phrases, chains)):
        found.append(("phrases", examples, lambda each: replace(each, brackets=None)))
    return found


def _foreign(given: Sequence[str | None], known: Collection[str]) -> str:
    new = Counter(label for label in given if label and label not in known)
    dense = 2 * sum(map(bool, given)) > len(given)
    if dense and len(new) >= _FEWEST_FOREIGN and new.total() > _FOREIGN_SHARE * len(given):
        return ", ".join(label for label, _ in new.most_common(_FEWEST_FOREIGN))
    return ""


def _without_column(column: str) -> Callable[[Sentence], Sentence]:
    # Another scheme's relations come with its own choice of heads.
    blanks: dict[str, Any] = dict.fromkeys(["deprel", "head"] if column == "deprel" else [column])
    return lambda each: replace(each, words=tuple(w._replace(**blanks) for w in each.words))


def with_new_tags_paired(corpus: Corpus, first: FirstModel) -> Corpus:
    """A model that gives both UPOS and XPOS must go on doing so. A new tag that comes alone takes
    the other half that the first model most often gives its words."""
    known = set(first.labels.tag_names)
    if not (known and all(map(all, first.labels.tags))):
        return corpus

    def lone(word: Word) -> str | None:
        name = None if word.upos and word.xpos else word.upos or word.xpos
        return None if name in known else name

    votes: dict[str, Counter[str | None]] = defaultdict(Counter)
    gold = [each for each in corpus.taught if any(map(lone, each.words))]
    gold = [each for each in gold if len(each.text) <= SENTENCE_LIMIT]
    if not gold:
        return corpus
    found = Side(first.parse([each.text for each in gold], first.standards[0]))
    guesses = {at: word for word, span, _ in found.words for at in range(*span)}
    for word, (_, end), _ in Side(gold).words:
        if name := lone(word):
            votes[name][guesses[end - 1].xpos if word.upos else guesses[end - 1].upos] += 1

    def paired(word: Word) -> Word:
        if (name := lone(word)) not in votes:
            return word
        other = votes[name].most_common(1)[0][0]
        return word._replace(upos=word.upos or other, xpos=word.xpos or other)

    def change(sentences: Sequence[Sentence]) -> list[Sentence]:
        return [replace(each, words=tuple(map(paired, each.words))) for each in sentences]

    # Dev is not changed: it is scored on what it says.
    return corpus.changed(change, dev=False) if votes else corpus


def _files(sentences: Sequence[Sentence]) -> list[tuple[str | None, list[Sentence]]]:
    return [(source, list(own)) for source, own in groupby(sentences, lambda each: each.source)]
