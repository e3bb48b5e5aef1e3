import pytest

from keras_zhparse.errors import ZhparseError, ZhparseWarning
from tests.treebank.support import read_text


def row(number, form, head, deprel="dep", misc="_"):
    return f"{number}\t{form}\t_\tX\t_\t_\t{head}\t{deprel}\t_\t{misc}\n"


WORDS = row(1, "我", 2, misc="SpaceAfter=No") + row(2, "用", 0, "HED") + row(3, "_", 2)


@pytest.mark.parametrize(
    ("comment", "text"),
    [
        ("", "我用 _"),
        ("# text = 我\u3000用_\n", "我\u3000用_"),
        ("# text = 你用 _\n", "我用 _"),
        ("# text = 我用\n", "我用 _"),
        ("# text_en = 我 用 _\n", "我用 _"),
    ],
)
def test_text_comment_is_used_only_if_it_agrees(tmp_path, comment, text):
    [sentence] = read_text(tmp_path, comment + WORDS)
    assert sentence.text == text
    assert [text[word.start : word.end] for word in sentence.words] == ["我", "用", "_"]


@pytest.mark.parametrize(("rest", "covered"), [(row(1, "他", 0), 1), ("", 0)])
def test_a_file_cut_short_gets_a_warning(tmp_path, rest, covered):
    text = f"# text = 好\n{row(1, '好', 0)}\n# text = 他 走了\n{rest}"
    with pytest.warns(
        ZhparseWarning, match=f"sample, line 4: .*only {covered} of the 3.*cut short"
    ):
        assert len(read_text(tmp_path, text)) == 1 + covered


def test_columns(tmp_path):
    [sentence] = read_text(tmp_path, WORDS)
    assert sentence.words[1] == (2, "用", 1, 2, "X", None, 0, "root")
    assert sentence.brackets is None


def test_a_file_that_records_no_spacing_does_not_give_the_words_away(tmp_path):
    rows = row(1, "用", 0) + row(2, "New York", 1) + row(3, "3", 1)
    assert read_text(tmp_path, rows)[0].text == "用New York 3"


def test_ranges_and_empty_nodes(tmp_path):
    rows = row("1-2", "我们", "_") + row(1, "我", 3) + row(2, "们", 1) + row("2.1", "要", "_")
    [sentence] = read_text(tmp_path, rows + row(3, "来", 0))
    assert sentence.text == "我们 来"
    assert [word.head for word in sentence.words] == [3, 1, 0]


def test_columns_separated_by_spaces(tmp_path):
    assert read_text(tmp_path, WORDS.replace("\t", "  ")) == read_text(tmp_path, WORDS)


def test_no_heads_or_no_relations(tmp_path):
    [tagged] = read_text(tmp_path, row(1, "我", "_", "_") + row(2, "来", "_", "_"))
    assert [word.head for word in tagged.words] == [None, None]
    [unlabelled] = read_text(tmp_path, row(1, "我", 2, "_") + row(2, "来", 0, "_"))
    assert [word.deprel for word in unlabelled.words] == [None, None]


@pytest.mark.parametrize(
    ("second_row", "cause"),
    [
        (row(2, "乙", 0), "several roots"),
        (row(2, "乙", 2), "cycle"),
        (row(2, "乙", 3) + row(3, "丙", 2), "cycle"),
        (row(2, "乙", 3), "out of range"),
        (row(2, "乙", -1), "not a word's number"),
        (row(1, "乙", 0), "blank line"),
        (row(2, "\u3000", 1), "empty"),
        (row("5-6", "乙丙", "_"), "range"),
        ("2\t乙\t1\n", "columns"),
    ],
)
def test_malformed(tmp_path, second_row, cause):
    with pytest.raises(ZhparseError, match=f"sample, line 3: .*{cause}"):
        read_text(tmp_path, "# sent_id = 1\n" + row(1, "甲", 0) + second_row)


def test_a_constituency_comment_gives_the_phrase_tree(tmp_path):
    rows = row(1, "(", 2) + row(2, "来", 0)
    [sentence] = read_text(tmp_path, f"# constituency = (ROOT (IP (PU -LRB-) (VV 来)))\n{rows}")
    assert sentence.brackets == "(TOP (IP (PU -LRB-) (VV 来)))"
    for wrong in ("(IP (VV 来))", "(IP (PU -LRB-) (VV 来)"):
        with pytest.raises(ZhparseError, match="line 2: this comment"):
            read_text(tmp_path, f"\n# constituency = {wrong}\n{rows}")
