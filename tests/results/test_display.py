import re
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from hypothesis import given

from keras_zhparse.document import Document, Sentence, Word
from keras_zhparse.results.display import html, terminal
from keras_zhparse.treebank.phrases import with_phrases
from tests.sample_documents import (
    NAMED,
    chain,
    document_of,
    documents,
    sentence_of,
    with_entities,
    without_arcs,
)
from tests.treebank.support import seeded

SENTENCE = with_phrases(
    sentence_of("我/PRON/2/nsubj 喜欢/VERB/0/root 新/ADJ/4/amod GPU/X/2/obj 。/PUNCT/2/punct")
)


def svg_of(sentence):
    return ElementTree.fromstring(html.fragment(document_of(sentence))).find("div/svg")


def texts(svg, group):
    return svg.findall(f"g[@class='{group}']/text")


def test_terminal_draws_both_trees():
    assert terminal.draw(document_of(SENTENCE)) == (
        "我喜欢新GPU。\n"
        "IP┬NP────────── 我   PRON  nsubj <──┐\n"
        "  ├VP┬───────── 喜欢 VERB  root  ───┤\n"
        "  │  └NP┬ADJP── 新   ADJ   amod  <┐ │\n"
        "  │     └NP──── GPU  X     obj   ─┘<┤\n"
        "  └──────────── 。   PUNCT punct <──┘\n\n"
    )


def test_terminal_draws_whichever_tree_there_is():
    only_arcs = terminal.draw(document_of(replace(SENTENCE, brackets=None)))
    only_phrases = terminal.draw(document_of(without_arcs(SENTENCE)))
    assert only_arcs.splitlines()[1] == "我   PRON  nsubj <──┐"
    assert only_phrases.splitlines()[1] == "IP┬NP────────── 我   PRON"


def test_terminal_line_passes_behind_a_crossing_bar():
    sentence = sentence_of("a/X/4/dep b/X/4/dep c/X/1/dep d/X/0/dep")
    rows = terminal.draw(document_of(sentence)).splitlines()[1:5]
    assert [row[8:] for row in rows] == ["─┐<┐", "<│─┤", "<┘ │", "───┘"]


@pytest.mark.parametrize(
    ("word", "columns"),
    [("汉", 2), ("Ａ", 2), ("ｱ", 1), ("e\u0301", 1), ("👍🏽", 2), ("👩\u200d🔬", 2), ("🇸🇬", 2)],
)
def test_terminal_pads_by_columns(word, columns):
    drawing = terminal.draw(document_of(sentence_of(f"{word}/X/0/root abcd/X/1/dep")))
    assert drawing.splitlines()[1].startswith(f"{word}{' ' * (4 - columns)} X")


def test_no_control_character_or_direction_override_is_drawn():
    words = (Word(1, "[2J", 1, 4), Word(2, "\u202e好", 5, 7))
    document = document_of(Sentence("\x1b[2J\0\u202e好", 0, 7, words))
    for drawing in (terminal.draw(document), html.fragment(document)):
        assert "[2J" in drawing
        assert not set(drawing) & set("\x1b\0\u202e")


@seeded
@given(documents())
def test_terminal_has_a_row_for_each_word_and_an_arrow_for_each_arc(document):
    drawings = terminal.draw(document).split("\n\n")[:-1]
    for sentence, drawing in zip(document.sentences, drawings, strict=True):
        for word, row in zip(sentence.words, drawing.split("\n")[1:], strict=True):
            assert bool(re.search("<[─│]*[┐┤┘][ │]*$", row)) == bool(word.head)


def test_svg_arcs_run_from_head_to_dependent_under_their_words():
    svg = svg_of(SENTENCE)
    centres = [int(text.get("x")) for text in texts(svg, "words")]

    def word_at(x):
        return min(SENTENCE.words, key=lambda word: abs(centres[word.id - 1] - int(x))).id

    lines, arrows = (path.get("d") for path in svg.findall("g[@class='arcs']/path"))
    arcs = {(word_at(start), word_at(end)) for start, end in re.findall(r"M(\d+).*?H(\d+)", lines)}
    assert arcs == {(2, 1), (4, 3), (2, 4), (2, 5)}
    assert sorted(map(word_at, re.findall(r"M(\d+)", arrows))) == [1, 3, 4, 5]


def test_svg_phrases_stand_above_their_children():
    svg = svg_of(SENTENCE)
    downwards = sorted(texts(svg, "phrases"), key=lambda text: (int(text.get("y")), text.text))
    assert [text.text for text in downwards] == ["IP", "VP", "NP", "ADJP", "NP", "NP"]
    assert downwards[3].get("x") == texts(svg, "words")[2].get("x")


def test_both_drawings_mark_entities_at_their_words():
    rows = terminal.draw(document_of(NAMED)).splitlines()[1:5]
    assert [row.split()[2] for row in rows] == ["B-ORG", "I-ORG", "root", "B-LOC"]
    svg = svg_of(NAMED)
    centres = [int(text.get("x")) for text in texts(svg, "words")]
    bars = re.findall(r"M(\d+) \d+H(\d+)", svg.find("g[@class='entities']/path").get("d"))
    covered = [[x for x in centres if int(left) < x < int(right)] for left, right in bars]
    assert covered == [centres[:2], centres[3:]]
    assert [text.text for text in texts(svg, "entities")] == ["ORG", "LOC"]


def test_svg_draws_whichever_tree_there_is():
    for sentence, expected in [
        (replace(SENTENCE, brackets=None), {"words", "arcs"}),
        (without_arcs(SENTENCE), {"words", "phrases"}),
    ]:
        assert {group.get("class") for group in svg_of(sentence).findall("g[@class]")} == expected


def test_markup_in_words_tags_and_labels_stays_text():
    markup = "\"'><script>alert`1`</script><img/src=x>&lt;"
    word = Word(1, markup, 0, len(markup), markup, markup, 0, markup)
    sentence = Sentence(markup, 0, len(markup), (word,), f"(TOP ({markup} ({markup} {markup})))")
    sentence = with_entities(sentence, (markup, 0, 1))
    tags, data = set(), []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.add(tag)
    parser.handle_data = data.append
    parser.feed(html.PAGE_START + document_of(sentence)._repr_html_() + html.PAGE_END)
    page = {"html", "head", "meta", "title", "style", "body"}
    assert tags == page | {"div", "p", "svg", "g", "text", "path"}
    assert data.count(markup) == 7


def test_long_sentence_fits_its_drawing():
    sentence = with_phrases(chain(1200))
    svg = svg_of(sentence)
    _, top, width, height = map(int, svg.get("viewBox").split())
    assert len(texts(svg, "words")) == 1200
    for text in svg.iter("text"):
        assert 0 < int(text.get("x")) < width
        assert top < int(text.get("y")) < top + height
    assert terminal.draw(document_of(sentence)).count("<") == 1199


def test_blank_document_draws_nothing():
    assert terminal.draw(Document("", ())) == html.fragment(Document("", ())) == ""


def test_arcs_below_a_word_with_no_head_are_drawn():
    sentence = sentence_of("我/PRON/2/nsubj 来/VERB/0/root 他/PRON/4/nsubj 走/VERB/2/conj")
    words = (*sentence.words[:3], sentence.words[3]._replace(head=None, deprel=None))
    assert terminal.draw(document_of(replace(sentence, words=words))).count("<") == 2
