"""One sentence in SVG: the phrase tree above its words, and their entities and arcs below them.

Lengths are pixels. Colours are the page's own text colour and three mid-tones, and nothing is
filled behind a label, so the drawing suits a light or a dark page.
"""

from html import escape

from keras_zhparse.results.display.common import cells, heads_bottom_up, printable, xpos_tags
from keras_zhparse.results.sentence import Sentence
from keras_zhparse.results.tree import Tree

_PHRASE_COLOUR = "#c8681e"
_ARC_COLOUR = "#3884d6"
_ENTITY_COLOUR = "#2a9460"
_FONTS = "ui-monospace,Menlo,Consolas,'DejaVu Sans Mono','Noto Sans CJK SC',monospace"
_WORD_SIZE, _LABEL_SIZE = 19, 12
_CELL_WIDTH = 0.61  # of the font size
_GAP = 14
_LINE = 18
_ENTITY_HEIGHT = 20
_PHRASE_STEP, _ARC_STEP = 30, 13


def draw(sentence: Sentence) -> str:
    words, tags = sentence.words, xpos_tags(sentence)
    rows = [
        (tags, _LABEL_SIZE, 'opacity=".7"'),
        ([word.text for word in words], _WORD_SIZE, 'class="words"'),
        ([word.upos or "" for word in words], _LABEL_SIZE, 'opacity=".7"'),
        ([word.deprel or "" for word in words], _LABEL_SIZE, f'fill="{_ARC_COLOUR}"'),
    ]
    widths = [max(_width(row[i], size) for row, size, _ in rows) for i in range(len(words))]
    entities = [
        (entity.label, entity.words[0].id - 1, entity.words[-1].id)
        for entity in sentence.entities or ()
    ]
    for label, first, stop in entities + (sentence.tree.spans() if sentence.tree else []):
        widths[first] += max(0, _width(label, _LABEL_SIZE) - sum(widths[first:stop]))
    centres = []
    right = _GAP
    for width in widths:
        centres.append(right + width // 2)
        right += width + _GAP

    # The rows of words and labels start at y = 0, so the phrase tree lies at negative y.
    phrases, top = _phrase_tree(sentence.tree, centres) if sentence.tree else ("", 0)
    parts = [phrases]
    y = 0
    for texts, size, style in rows:
        if any(texts):
            y += _LINE + size - _LABEL_SIZE
            labels = "".join(_text(text, x, y - 4) for text, x in zip(texts, centres, strict=True))
            parts.append(f'<g font-size="{size}" {style}>{labels}</g>')
        if entities and size == _WORD_SIZE:
            parts.append(_entities(entities, centres, widths, y + 3))
            y += _ENTITY_HEIGHT
    arcs, bottom = _arcs(sentence, centres, y + 2)
    height = bottom - top + 8
    return (
        f'<svg role="img" aria-label="{escape(printable(sentence.text))}" width="{right}" '
        f'height="{height}" viewBox="0 {top - 4} {right} {height}" fill="currentColor" '
        f'text-anchor="middle" style="display:block;max-width:none;font-family:{_FONTS}">'
        f"{''.join(parts)}{arcs}</svg>"
    )


def _width(text: str, size: int) -> int:
    return round(cells(text) * size * _CELL_WIDTH)


def _text(text: str, x: int, y: int) -> str:
    return f'<text x="{x}" y="{y}">{escape(printable(text))}</text>' if text else ""


def _entities(
    entities: list[tuple[str, int, int]], centres: list[int], widths: list[int], y: int
) -> str:
    """A bar under each entity's words, and its label under the bar."""
    labels, bars = [], []
    for label, first, stop in entities:
        left, right = centres[first] - widths[first] // 2, centres[stop - 1] + widths[stop - 1] // 2
        bars.append(f"M{left} {y}H{right}")
        labels.append(_text(label, (left + right) // 2, y + _LABEL_SIZE + 2))
    return (
        f'<g class="entities" fill="{_ENTITY_COLOUR}" font-size="{_LABEL_SIZE}" font-weight="bold">'
        f'{"".join(labels)}<path d="{"".join(bars)}" stroke="{_ENTITY_COLOUR}" stroke-width="2"/>'
        "</g>"
    )


def _phrase_tree(tree: Tree, centres: list[int]) -> tuple[str, int]:
    """The drawing and its top. Each label sits one step above the highest of its children."""
    labels, lines = [], []
    leaves = iter(centres)
    unclosed: list[list[tuple[int, int]]] = [[]]  # the top centres of each open phrase's children
    for node, entering in tree.walk():
        if node is tree and len(tree.children) == 1:
            continue
        if node.word is not None:
            if entering:
                unclosed[-1].append((next(leaves), 0))
        elif entering:
            unclosed.append([])
        else:
            children = unclosed.pop()
            left, right = children[0][0], children[-1][0]
            x, top = (left + right) // 2, min(y for _, y in children) - _PHRASE_STEP
            bar = top + _PHRASE_STEP - 7
            labels.append(_text(node.label, x, top + 12))
            lines.append(f"M{x} {top + 16}V{bar}M{left} {bar}H{right}")
            lines += (f"M{child_x} {bar}V{child_y}" for child_x, child_y in children)
            unclosed[-1].append((x, top))
    drawing = (
        f'<g class="phrases" fill="{_PHRASE_COLOUR}" font-size="{_LABEL_SIZE}" font-weight="bold">'
        f'{"".join(labels)}<path d="{"".join(lines)}" fill="none" stroke="{_PHRASE_COLOUR}"/></g>'
    )
    return drawing, unclosed[0][0][1]


def _arcs(sentence: Sentence, centres: list[int], y: int) -> tuple[str, int]:
    """The drawing and its bottom. An arc leaves from beside the head and points at the relation."""
    depths = [0] * len(centres)  # of the deepest arc so far under the gap after each word
    lines, arrows = [], []
    for head, dependents in heads_bottom_up(sentence):
        for dependent in sorted(dependents, key=lambda position: abs(position - head)):
            first, last = sorted((head, dependent))
            depth = max(depths[first:last]) + 1
            depths[first:last] = [depth] * (last - first)
            turn = 6 if dependent > head else -6
            start, end, low = centres[head] + turn, centres[dependent], y + 6 + depth * _ARC_STEP
            lines.append(
                f"M{start} {y}V{low - 6}q0 6 {turn} 6H{end - turn}q{turn} 0 {turn} -6V{y + 6}"
            )
            arrows.append(f"M{end} {y}l3.5 7h-7z")
    if not lines:
        return "", y
    drawing = (
        f'<g class="arcs"><path d="{"".join(lines)}" fill="none" stroke="{_ARC_COLOUR}" '
        f'stroke-width="1.2"/><path d="{"".join(arrows)}" fill="{_ARC_COLOUR}"/></g>'
    )
    return drawing, y + 6 + max(depths) * _ARC_STEP
