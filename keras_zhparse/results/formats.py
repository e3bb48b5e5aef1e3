"""Documents as a stream of output text."""

import json
from collections.abc import Iterable, Iterator

from keras_zhparse.errors import ZhparseError
from keras_zhparse.results.display import html
from keras_zhparse.results.display.terminal import draw
from keras_zhparse.results.interchange import to_conllu
from keras_zhparse.results.records import to_record
from keras_zhparse.results.sentence import ParsedText

FORMATS = ("conllu", "json", "brackets", "tree", "html")
# JSON allows these unescaped, but some readers would end the line at them.
_LINE_SEPARATORS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def render(documents: Iterable[ParsedText], form: str | None, terminal: bool) -> Iterator[str]:
    """With no `form`: drawings on a terminal, else CoNLL-U, or brackets if there are no arcs."""
    form = form or ("tree" if terminal else None)
    if form == "html":
        yield html.PAGE_START
    sentences = 0
    for document in documents:
        if form is None and document.sentences:
            form = "brackets" if document.sentences[0].words[0].head is None else "conllu"
        if form == "conllu":
            yield to_conllu(document, sentences + 1)
        elif form == "json":
            line = json.dumps(to_record(document), ensure_ascii=False)
            yield line.translate(_LINE_SEPARATORS) + "\n"
        elif form == "brackets":
            yield _brackets(document)
        elif form is not None:
            yield html.fragment(document) if form == "html" else draw(document)
        sentences += len(document.sentences)
    if form == "html":
        yield html.PAGE_END


def _brackets(document: ParsedText) -> str:
    if any(sentence.brackets is None for sentence in document.sentences):
        raise ZhparseError(
            "--format brackets needs phrase trees, which this model or --tasks leaves out; "
            "use --format conllu"
        )
    return "".join(f"{sentence.brackets}\n" for sentence in document.sentences)
