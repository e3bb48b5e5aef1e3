"""Both trees in text, a word a row, so that a long sentence grows down and not across."""

from keras_zhparse.results.display.common import cells, heads_bottom_up, printable, xpos_tags
from keras_zhparse.results.sentence import ParsedText, Sentence, entity_tags
from keras_zhparse.results.tree import Tree


def draw(document: ParsedText) -> str:
    """Each sentence's text, its drawing and a blank line."""
    return "".join(_draw_sentence(sentence) for sentence in document.sentences)


def _draw_sentence(sentence: Sentence) -> str:
    words = sentence.words
    columns = [
        _phrase_rows(sentence.tree) if sentence.tree else [],
        [word.text for word in words],
        [word.upos or "" for word in words],
        xpos_tags(sentence),
        ["" if tag == "O" else tag for tag in entity_tags(sentence)],
        [word.deprel or "" for word in words],
        _arc_rows(sentence),
    ]
    padded = [_padded(column) for column in columns if any(column)]
    rows = [" ".join(row).rstrip() for row in zip(*padded, strict=True)]
    return "\n".join([printable(sentence.text), *rows]) + "\n\n"


def _padded(column: list[str], fill: str = " ") -> list[str]:
    widths = [cells(text) for text in column]
    widest = max(widths)
    return [
        printable(text) + fill * (widest - width)
        for text, width in zip(column, widths, strict=True)
    ]


def _phrase_rows(tree: Tree) -> list[str]:
    """The root is at the top left, and a phrase's label is on the row of its first word."""
    rows = []
    row = ""
    # For each open phrase: what the rows of its later children begin with, and how many are left.
    margins: list[str] = []
    remaining: list[int] = []
    for node, entering in _drawn_root(tree).walk():
        if not entering:
            if node.word is None:
                margins.pop()
                remaining.pop()
            continue
        margin = ""
        if remaining:
            remaining[-1] -= 1
            more = remaining[-1] > 0
            row += ("┬" if more else "─") if row else margins[-1] + ("├" if more else "└")
            margin = margins[-1] + ("│" if more else " ")
        if node.word is None:
            row += node.label
            margins.append(margin + " " * cells(node.label))
            remaining.append(len(node.children))
        else:
            rows.append(row + "─")
            row = ""
    return _padded(rows, "─")


def _drawn_root(tree: Tree) -> Tree:
    """TOP says nothing when it has one phrase under it."""
    return tree.children[0] if len(tree.children) == 1 and tree.children[0].children else tree


def _arc_rows(sentence: Sentence) -> list[str]:
    """Each head has one upright bar, further out than the bars within its reach."""
    rows = [""] * len(sentence.words)
    own_width = [0] * len(rows)
    for head, dependents in heads_bottom_up(sentence):
        top, bottom = min(head, dependents[0]), max(head, dependents[-1])
        column = max(map(len, rows[top : bottom + 1])) + 1
        own_width[head] = column + 1
        joined = {head, *dependents}
        for index in range(top, bottom + 1):
            row = rows[index].ljust(column)
            if index not in joined:
                rows[index] = row + "│"
                continue
            start = 0 if index == head else own_width[index]
            # A line passes behind the bars that it crosses.
            line = row[start:].replace(" ", "─")
            if index != head:
                line = "<" + line[1:]
            corner = "┐" if index == top else "┘" if index == bottom else "┤"
            rows[index] = row[:start] + line + corner
    return rows
