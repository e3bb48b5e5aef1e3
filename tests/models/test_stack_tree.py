"""The transition parser's beam, and the settings that give its paper's own choices."""

import numpy as np
import pytest
import tensorflow as tf

from keras_zhparse.decoding.transitions import (
    ACTION_COUNT,
    APPEND,
    REDUCE_LEFT,
    REDUCE_RIGHT,
    SHIFT,
)
from keras_zhparse.layers.affine import Affine
from keras_zhparse.models.config import override
from keras_zhparse.models.contracts import Batch, Gold, Words
from keras_zhparse.models.request import Request
from keras_zhparse.text.folding import code_points_of
from keras_zhparse.training.initialisation import new_network
from tests import reference, tiny


def network_with(**changes):
    return tiny.untrained(override(tiny.config("stack-tree-lstm"), changes))


@pytest.fixture
def inputs_of(monkeypatch):
    """What each Affine was last called on."""
    seen, call = {}, Affine.call

    def recording(layer, inputs):
        seen[id(layer)] = inputs.numpy()
        return call(layer, inputs)

    monkeypatch.setattr(Affine, "call", recording)
    return lambda layer: seen[id(layer)]


def derivations(length, steps=(), stack=(), ends=(), heads=()):
    """Every legal sequence of actions, as (Steps, word ends, heads), by a plain stack machine."""
    position, word_open = ends[-1] if ends else 0, bool(steps) and steps[-1][0] <= APPEND
    if position == length and len(stack) == 1:
        yield steps, ends, heads
    firsts = [-1] * 3 + [(0, *ends)[word] for word in stack]
    lasts = [-1] * 2 + [ends[word] - 1 for word in stack]
    known = (0, len(stack), word_open, *firsts[-3:], position, *[-1] * 4, *lasts[-2:])
    outcomes = {}
    if position < length:
        outcomes[SHIFT] = (*stack, len(ends)), (*ends, position + 1), (*heads, 0)
    if position < length and word_open:
        outcomes[APPEND] = stack, (*ends[:-1], position + 1), heads
    if len(stack) > 1:
        for action, (head, dependent) in ((REDUCE_RIGHT, stack[-2:]), (REDUCE_LEFT, stack[:-3:-1])):
            joined = (*heads[:dependent], head + 1, *heads[dependent + 1 :])
            outcomes[action] = (*stack[:-2], head), ends, joined
    for action, outcome in outcomes.items():
        yield from derivations(length, (*steps, (action, *known)), *outcome)


def batch_of(texts):
    characters = tf.ragged.constant([code_points_of(text) for text in texts]).to_tensor()
    free = tf.zeros_like(characters)
    return Batch(characters, tf.constant([len(text) for text in texts]), free, free)


def test_a_wide_beam_finds_the_likeliest_actions(monkeypatch):
    network = network_with(transitions={"tag_size": 0, "beam": 100})
    scorer = network.heads[0].scorer
    scorer.outputs[0].bias.assign([0, -1.5, 0, 0])  # or one long word, with few actions, would win
    texts = ["图书馆大", "我们在", "好", "他买了书", "很好的人", "今天下雨", "学生看报", "在北京"]
    rows = [(text, *each) for text in texts for each in derivations(len(text))]
    owners, steps, ends, heads = zip(*rows, strict=True)
    steps = tf.ragged.constant([np.int32(each) for each in steps]).to_tensor()
    words = Words(tf.ragged.constant(ends).to_tensor(), None, None, None)
    gold = Gold(words=words, steps=steps)
    losses = network.sentence_losses(batch_of(owners), gold, training=False)["actions"]
    likeliest = [np.argmin(np.where(np.array(owners) == text, losses, np.inf)) for text in texts]
    expected = [list(zip(ends[at], heads[at], strict=True)) for at in likeliest]

    def decoded():
        words = network.decode(batch_of(texts), Request(("dep",))).words
        rows = np.stack([words.ends, words.heads], 2)
        return [[(end, governor) for end, governor in row if end] for row in rows]

    assert decoded() == expected
    monkeypatch.setattr(scorer, "beam", 1)
    assert decoded() != expected


def test_the_flat_softmax_is_equation_7(inputs_of):
    network = network_with(transitions={"flat_softmax": True})
    batch, gold = tiny.batch_and_gold(network, tiny.sentences()[:1])
    losses = network.sentence_losses(batch, gold, training=False)
    actions, tags = network.heads[0].scorer.outputs[:2]
    # AP, RR and RL, then each SH(t).
    kernel = np.hstack([actions.kernel.numpy()[:, APPEND:], tags.kernel.numpy()])
    chances = reference.log_softmax(inputs_of(actions)[0] @ kernel)
    taken = [
        ACTION_COUNT - 1 + label if action == SHIFT else action - 1
        for action, label in gold.steps.numpy()[0, :, :2]
    ]
    expected = -chances[range(len(taken)), taken].sum()
    np.testing.assert_allclose(losses["actions"] + losses["tags"], [expected], rtol=1e-5)


@pytest.mark.parametrize(("append", "one_word"), [(1.1, True), (0.9, False)])
def test_under_the_flat_softmax_each_tag_competes_alone(append, one_word):
    network = network_with(transitions={"flat_softmax": True, "beam": 1})
    scorer = network.heads[0].scorer
    for layer, value in ((scorer.combine, 0), (scorer.outputs[0], 0), (scorer.outputs[1], 1)):
        layer.kernel.assign(np.full(layer.kernel.shape, value))
    # Each SH(t) now scores 1, and AP `append`; all SH(t) together would always beat it.
    scorer.combine.bias.assign(np.full(scorer.hidden, 1 / scorer.hidden))
    scorer.outputs[0].kernel.assign(
        np.tile(append * np.eye(ACTION_COUNT)[APPEND], (scorer.hidden, 1))
    )
    batch, _ = tiny.batch_and_gold(network, tiny.sentences()[:1])
    words = network.decode(batch, Request(("dep",))).words
    assert words.counts[0] == (1 if one_word else batch.lengths[0])


@pytest.mark.parametrize("paper", [False, True])
def test_the_papers_dropout_is_fresh_at_each_step_and_before_every_layer(paper, inputs_of):
    dropout = {"dropout": 0.5, "shared_dropout": not paper}
    network = network_with(ngrams=dropout, transitions=dropout | {"full_dropout": paper})
    scorer = network.heads[0].scorer
    # These units are then 1 at every step, unless they are dropped.
    for layer in (scorer.second, scorer.combine):
        layer.set_weights([np.zeros(layer.kernel.shape), np.ones(layer.bias.shape)])
    network.sentence_losses(*tiny.batch_and_gold(network, tiny.sentences()[:1]))
    for inputs in (inputs_of(scorer.slots), inputs_of(scorer.combine)[:, :, : scorer.hidden]):
        dropped = inputs[0] == 0
        assert 0.2 < dropped.mean() < 0.8
        assert (dropped != dropped[0]).any() == paper
    for layer in (scorer.word_input, scorer.outputs[0]):
        assert (inputs_of(layer) == 0).mean() == pytest.approx(0.5 * paper, abs=0.15)


def test_a_long_word_has_its_own_vector_and_the_orders_stay_four(networks):
    word, plain = "中华人民共和国", networks("stack-lstm")
    config = override(plain.settings, {"embedding": {"longest": 32}, "ngrams": {"orders": 4}})
    network = new_network(config, plain.labels, [*word, word], {})
    assert network.width == plain.width
    table = network.embedding.table.numpy()
    substrings = network.embedding.substrings(tf.constant([code_points_of(word)]), False)
    whole, part = substrings.embed(tf.constant([[0, 0]]), tf.constant([[7, 6]]))[0]
    np.testing.assert_array_equal(whole, table[-1])
    np.testing.assert_allclose(part, table[1:7].mean(0), atol=1e-6)
