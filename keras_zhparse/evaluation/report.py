"""An error analysis as one self-contained page."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from html import escape

from keras_zhparse.document import Sentence
from keras_zhparse.evaluation.analysis import LENGTH_LIMITS, Analysis, BadSentence, WrongCut
from keras_zhparse.results.display import html, svg
from keras_zhparse.results.display.common import printable

_COMMONEST = 15
_WORST = 20
_LABELLED = {
    "upos": "UPOS",
    "xpos": "XPOS",
    "las": "Relation",
    "brackets": "Phrase",
    "entities": "Entity",
}
_MEANINGS = {
    "words": "a word's span",
    "upos": "a word and its universal tag",
    "xpos": "a word and the treebank's own tag",
    "uas": "a word and its head",
    "las": "a word, its head and their relation",
    "dep": "a word and its head, without punctuation",
    "brackets": "a phrase's span and label",
    "brackets_no_punct": "a phrase, without punctuation",
    "entities": "an entity's span and label",
}
_STYLE = """<style>
h2 { margin-top: 36px; border-bottom: 1px solid #8886 }
.row { display: flex; flex-wrap: wrap; gap: 16px 48px; align-items: flex-start }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
caption, figcaption { text-align: left; font-weight: bold; padding: 4px 0; white-space: nowrap }
th, td { padding: 2px 10px; text-align: left; vertical-align: top }
tr:nth-child(even) { background: #8882 }
.number { text-align: right }
section { margin-bottom: 40px }
figure { margin: 8px 0; max-width: 100%; overflow-x: auto }
</style>
"""

_Cell = str | int | float | None


def report(
    gold: Sequence[Sentence], predicted: Sequence[Sentence], scores: Mapping[str, float]
) -> str:
    analysis = Analysis(gold, predicted)
    labelled = [name for name in _LABELLED if name in analysis.measures]
    parts = {
        "Scores": _row([_scores(scores), _by_length(analysis)]),
        "Words wrongly cut or joined": _row(_wrong_cuts(analysis)),
        "Commonest confusions": _row(_confusions(analysis, name) for name in labelled),
        "Scores by label": _row(_by_label(analysis, name) for name in labelled),
        "Worst sentences": "".join(
            _sentence(analysis, bad) for bad in analysis.worst_sentences(_WORST)
        ),
    }
    body = "".join(f"<h2>{title}</h2>\n{part}\n" for title, part in parts.items() if part)
    start = html.PAGE_START.replace("</head>", f"{_STYLE}</head>")
    return f"{start}<h1>Error analysis</h1>\n{body}{html.PAGE_END}"


def _scores(scores: Mapping[str, float]) -> str:
    rows: list[Sequence[_Cell]] = [
        (name, value, f"F1 of {_MEANINGS[name]}")
        for name, value in scores.items()
        if name in _MEANINGS
    ]
    rows += (
        (name, 100 * value, "points between confidence and accuracy; lower is better")
        for name, value in scores.items()
        if name not in _MEANINGS
    )
    return _table("Overall", ("Measure", "%", "Meaning"), rows)


def _by_length(analysis: Analysis) -> str:
    names = analysis.sentence_measures()
    columns = [analysis.by_length(name) for name in names]
    starts = [1, *(limit + 1 for limit in LENGTH_LIMITS)]
    bands = [f"{start}–{end}" for start, end in zip(starts, [*LENGTH_LIMITS, ""], strict=True)]
    rows = [
        (bands[band], count, *(each[band].f1() if band in each else None for each in columns))
        for band, count in sorted(Counter(analysis.length_bands()).items())
    ]
    return _table("F1 by sentence length", ("Characters", "Sentences", *names), rows)


def _by_label(analysis: Analysis, measure: str) -> str:
    def share(part: int, whole: int) -> float | None:
        return 100 * part / whole if whole else None

    rows = [
        (label, n.gold, share(n.matched, n.predicted), share(n.matched, n.gold), n.f1())
        for label, n in analysis.by_label(measure).items()
    ]
    return _table(_LABELLED[measure], ("Label", "In gold", "Precision", "Recall", "F1"), rows)


def _confusions(analysis: Analysis, measure: str) -> str:
    if measure == "brackets":
        return ""  # one span may hold a chain of phrases, so their labels do not pair off
    commonest = analysis.confusions(measure).most_common(_COMMONEST)
    rows = [(*labels, count) for labels, count in commonest]
    return _table(_LABELLED[measure], ("Gold", "Predicted", "Times"), rows)


def _wrong_cuts(analysis: Analysis) -> Iterator[str]:
    def kind(cut: WrongCut) -> str:
        return "Cut" if len(cut.gold) == 1 else "Joined" if len(cut.predicted) == 1 else "Shifted"

    cuts = analysis.wrong_cuts().most_common() if "words" in analysis.measures else []
    for title in ("Cut", "Joined", "Shifted"):
        found = [(cut, count) for cut, count in cuts if kind(cut) == title]
        rows = [(" | ".join(cut.gold), " | ".join(cut.predicted), count) for cut, count in found]
        caption = f"{title}: {sum(count for _, count in found)} in all"
        yield _table(caption, ("Gold", "Predicted", "Times"), rows[:_COMMONEST])


def _sentence(analysis: Analysis, bad: BadSentence) -> str:
    rows = []
    for name in analysis.sentence_measures():
        missed, wrong = analysis.differences(name, bad.number)
        if missed or wrong:
            rows.append((name, " | ".join(missed), " | ".join(wrong)))
    has_phrases = "brackets" in analysis.measures
    figures = [_figure("Gold", bad.gold, has_phrases)]
    figures += (_figure("Predicted", sentence, has_phrases) for sentence in bad.predicted)
    return (
        f"<section><h3>Sentence {bad.number}: F1 {bad.f1:.1f}</h3><p>{_text(bad.gold.text)}</p>"
        f"{_row(figures)}{_table('', ('', 'Only in gold', 'Only predicted'), rows)}</section>\n"
    )


def _figure(caption: str, sentence: Sentence, with_phrases: bool) -> str:
    drawing = svg.draw(sentence if with_phrases else replace(sentence, brackets=None))
    return f"<figure><figcaption>{caption}</figcaption>{drawing}</figure>"


def _row(blocks: Iterable[str]) -> str:
    content = "".join(blocks)
    return content and f'<div class="row">{content}</div>'


def _table(caption: str, header: Sequence[str], rows: Sequence[Sequence[_Cell]]) -> str:
    if not rows:
        return ""
    styles = ["" if isinstance(cell, str) else ' class="number"' for cell in rows[0]]

    def line(tag: str, cells: Sequence[_Cell]) -> str:
        pairs = zip(styles, cells, strict=True)
        return (
            f"<tr>{''.join(f'<{tag}{style}>{_text(cell)}</{tag}>' for style, cell in pairs)}</tr>\n"
        )

    lines = line("th", header) + "".join(line("td", row) for row in rows)
    return f"<table>{caption and f'<caption>{caption}</caption>'}\n{lines}</table>"


def _text(cell: _Cell) -> str:
    if cell is None:
        return "–"
    return f"{cell:.1f}" if isinstance(cell, float) else escape(printable(str(cell)))
