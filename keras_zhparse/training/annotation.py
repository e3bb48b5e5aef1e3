"""A corpus's sentences over their folded characters, as a model's heads learn them."""

import logging
from collections.abc import Mapping, Sequence

from keras_zhparse.document import Sentence, without_spacing
from keras_zhparse.models.config import Ability, Config
from keras_zhparse.tasks import annotated
from keras_zhparse.tasks.annotated import Annotated, Forms
from keras_zhparse.text.folding import fold_strings
from keras_zhparse.training.corpus import has_arcs
from keras_zhparse.treebank.common_words import to_common_words
from keras_zhparse.treebank.phrases import with_phrases
from keras_zhparse.treebank.projective import projectivise
from keras_zhparse.treebank.transforms import character_spans

log = logging.getLogger(__name__)
WordStructures = Mapping[str, Sequence[tuple[int, int]]]


def annotate(
    sentences: Sequence[Sentence], config: Config, structures: WordStructures, common: bool = False
) -> list[Annotated]:
    results, lifted, tasks = [], 0, config.tasks
    texts = fold_strings([without_spacing(sentence.text) for sentence in sentences])
    for sentence, text in zip(sentences, texts, strict=True):
        each = annotated(sentence, tasks)._replace(text=text, common=common)
        if config.can(Ability.ORACLE) and (heads := projectivise(each.heads)) != each.heads:
            each, lifted = each._replace(heads=heads), lifted + 1
        if structures and each.phrases and config.parses_characters:
            each = each._replace(phrases=_with_structures(sentence, each, structures))
        results.append(each)
    if lifted:
        log.info("Projectivised %d of %d training trees", lifted, len(sentences))
    return results


def annotate_forms(
    treebank: Sequence[Sentence],
    common: Sequence[Sentence],
    config: Config,
    structures: WordStructures,
) -> list[Forms]:
    forms: list[Forms] = [(each,) for each in annotate(treebank, config, structures)]
    if config.training.derive_common and config.can(Ability.PARTIAL):
        places = [at for at, each in enumerate(treebank) if has_arcs(each) and each.words[0].upos]
        rewritten = [_in_common_words(treebank[at]) for at in places]
        for at, each in zip(places, annotate(rewritten, config, structures, True), strict=True):
            forms[at] += (each,)
    return forms + [(each,) for each in annotate(common, config, structures, True)]


def _in_common_words(sentence: Sentence) -> Sentence:
    common = to_common_words(sentence)
    return with_phrases(common) if sentence.brackets and not common.brackets else common


def _with_structures(
    sentence: Sentence, folded: Annotated, structures: WordStructures
) -> list[tuple[int, int, tuple[str, ...]]]:
    assert sentence.tree is not None
    originals = [without_spacing(word.text) for word in sentence.words]
    inner = dict(zip(originals, (structures.get(w, ()) for w in folded.words()), strict=True))
    spans = character_spans(sentence.tree, lambda word: inner.get(word, ()))
    return [
        (span.start, span.end, span.phrases)
        for span in spans
        if not span.temporary and (span.end - span.start > 1 or span.tag or span.phrases)
    ]
