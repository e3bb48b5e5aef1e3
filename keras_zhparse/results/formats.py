"""Documents as a stream of output text."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from keras_zhparse.errors import ZhparseError
from keras_zhparse.results.display import html
from keras_zhparse.results.display.terminal import draw
from keras_zhparse.results.interchange import to_conllu
from keras_zhparse.results.records import to_json, to_record
from keras_zhparse.results.sentence import ParsedText, Sentence


def _brackets(document: ParsedText) -> str:
    if any(sentence.brackets is None for sentence in document.sentences):
        raise ZhparseError(
            "--format brackets needs phrase trees, which this model or --tasks leaves out; "
            "use --format conllu"
        )
    return "".join(f"{sentence.brackets}\n" for sentence in document.sentences)


def _words(document: ParsedText) -> str:
    return "".join(
        " ".join([word.text for word in sentence.words]) + "\n" for sentence in document.sentences
    )


def _tagged(document: ParsedText) -> str:
    return "".join(
        " ".join([f"{word.text}/{word.upos or word.xpos or '_'}" for word in sentence.words]) + "\n"
        for sentence in document.sentences
    )


_WRITERS = {
    "brackets": _brackets,
    "tree": draw,
    "html": html.fragment,
    "words": _words,
    "tagged": _tagged,
}
FORMATS = ("conllu", "json", *_WRITERS)
_SHOWN_TASKS = {
    "conllu": ("tags", "dep", "ner"),
    "brackets": ("con",),
    "words": ("words",),
    "tagged": ("tags",),
}


def shown_tasks(form: str | None, terminal: bool) -> tuple[str, ...] | None:
    """The tasks whose results a format holds, or None for all."""
    if form is None:  # off a terminal, phrases are shown only where there are no arcs
        return None if terminal else (*_SHOWN_TASKS["conllu"], "con")
    return _SHOWN_TASKS.get(form)


def render(
    documents: Iterable[ParsedText],
    form: str | None,
    terminal: bool,
    next_keys: Callable[[], Mapping[str, Any]] = dict,
) -> Iterator[str]:
    """With no `form`, the first sentence decides. `next_keys` is called once after each document
    is taken, for the keys that its `json` object also gets."""
    if form == "html":
        yield html.PAGE_START
    sentences = 0
    for document in documents:
        keys = next_keys()
        if form is None and document.sentences:
            form = _default_format(document.sentences[0], terminal)
        if form == "conllu":
            yield to_conllu(document, sentences + 1)
        elif form == "json":
            yield to_json({**keys, **to_record(document)}) + "\n"
        elif form is not None:
            yield _WRITERS[form](document)
        sentences += len(document.sentences)
    if form == "html":
        yield html.PAGE_END


def _default_format(sentence: Sentence, terminal: bool) -> str:
    has_arcs = sentence.words[0].head is not None
    if terminal and (has_arcs or sentence.brackets):
        return "tree"
    return "brackets" if sentence.brackets and not has_arcs else "conllu"
