import pytest
from hypothesis import given
from hypothesis import strategies as st

from keras_zhparse.document import TOP, Tree, without_spacing
from keras_zhparse.treebank import read_treebank, transforms
from keras_zhparse.treebank.transforms import character_spans, tree_from_character_spans
from tests.treebank.support import read_text, real_data, seeded, trees

TREES = trees(
    st.sampled_from(["NP", "NP-C", "-C", "IP-VP", "A+B", "(", ")", "-", "", TOP]),
    st.text("山水()-C+", min_size=1, max_size=6),
)


def suffixes(word):
    return [(start, len(word)) for start in range(1, len(word) - 1, 2)]


def assert_binary(spans, length):
    """Each span is followed by its left subtree and then by its right one."""
    assert len(spans) == 2 * length - 1
    assert spans[0][:2] == (0, length)
    for index, span in enumerate(spans):
        if span.end - span.start > 1:
            left = spans[index + 1]
            right = spans[index + 2 * (left.end - left.start)]
            assert (left.start, left.end, right.end) == (span.start, right.start, span.end)


@seeded
@given(TREES)
def test_each_transform_has_an_exact_inverse(tree):
    joined = transforms.join_unary_chains(tree)
    assert transforms.split_unary_chains(joined) == tree
    assert transforms.unbinarise(transforms.binarise(joined)) == joined
    assert transforms.collapse_words(transforms.expand_words(joined, suffixes)) == joined


@seeded
@given(TREES, st.sampled_from([None, suffixes]))
def test_character_spans_are_a_binary_tree_and_invert(tree, inner_spans):
    characters = "".join(leaf.word for leaf in tree.leaves())
    spans = character_spans(tree, inner_spans)
    assert_binary(spans, len(characters))
    assert tree_from_character_spans(characters, reversed(spans)) == tree


def test_which_nodes_are_temporary(tmp_path):
    [sentence] = read_text(tmp_path, "(IP (VP (NP (NN 企业家)) (VV 来) (AS 了)))")
    assert character_spans(sentence.tree) == [
        (0, 5, ("IP", "VP"), None, False),
        (0, 4, (), None, True),
        (0, 3, ("NP",), "NN", False),
        (0, 2, (), None, True),
        (0, 1, (), None, False),
        (1, 2, (), None, False),
        (2, 3, (), None, False),
        (3, 4, (), "VV", False),
        (4, 5, (), "AS", False),
    ]
    annotated = character_spans(sentence.tree, lambda word: {"企业家": [(1, 3)]}.get(word, []))
    assert (1, 3, (), None, False) in annotated
    assert [span[:2] for span in annotated if span.temporary] == [(0, 4)]


def test_a_branching_top_and_a_word_with_spacing():
    tree = Tree(TOP, (Tree("NR", word="a b"), Tree("PU", word="。")))
    assert character_spans(tree)[:2] == [(0, 3, (), None, False), (0, 2, (), "NR", False)]


def test_a_tree_deeper_than_the_recursion_limit(tmp_path):
    [sentence] = read_text(tmp_path, "(NP (NN 山) " * 1500 + "(NN 水)" + ")" * 1500)
    spans = character_spans(sentence.tree)
    assert str(tree_from_character_spans(sentence.text, spans)) == sentence.brackets


@pytest.mark.parametrize(
    ("words", "cause"),
    [([(0, 2), (1, 3)], "crosses"), ([(0, 2)], "no tagged"), ([(0, 4)], "outside")],
)
def test_spans_that_are_no_tree(words, cause):
    with pytest.raises(ValueError, match=cause):
        tree_from_character_spans("山水画", [transforms.CharacterSpan(*w, tag="NN") for w in words])


def test_every_sinica_tree():
    for sentence in read_treebank(real_data("sinica")):
        characters = without_spacing(sentence.text)
        spans = character_spans(sentence.tree)
        assert_binary(spans, len(characters))
        assert tree_from_character_spans(characters, spans) == sentence.tree
