import random
from itertools import accumulate

import numpy as np
import pytest
import tensorflow as tf

from keras_zhparse.decoding.transitions import APPEND, NOTHING, REDUCE_LEFT, SHIFT, Step, oracle
from keras_zhparse.models.config import override
from keras_zhparse.models.presets import PRESETS
from keras_zhparse.models.stack_tree import search
from keras_zhparse.text.folding import code_points_of
from keras_zhparse.training.initialisation import new_network
from keras_zhparse.treebank.projective import projectivise
from tests import tiny
from tests.treebank.support import random_heads


def test_the_oracles_actions_build_the_tree():
    draw = random.Random(0)
    for size in [*range(1, 12)] * 5:
        heads = projectivise(random_heads(draw, size))
        ends = list(accumulate(draw.randint(1, 3) for _ in heads))
        stack, built_ends, built_heads = [], [], []
        starts = [0, *ends]
        for step in map(Step._make, oracle(ends, range(size), heads, range(size))):
            action, label = step[:2]
            slots = [(step.s0_leftmost, step.s0_rightmost), (step.s1_leftmost, step.s1_rightmost)]
            for word, (leftmost, rightmost) in zip(reversed(stack), slots, strict=False):
                children = [at for at, head in enumerate(built_heads) if head == word + 1]
                assert leftmost == min((starts[c] for c in children if c < word), default=NOTHING)
                assert rightmost == max((starts[c] for c in children if c > word), default=NOTHING)
            if action == SHIFT:
                stack.append(len(built_ends))
                built_ends.append(built_ends[-1] + 1 if built_ends else 1)
                built_heads.append(0)
            elif action == APPEND:
                built_ends[-1] += 1
            else:
                dependent = stack.pop(-2 if action == REDUCE_LEFT else -1)
                built_heads[dependent] = stack[-1] + 1
                assert label == dependent
        assert (built_ends, built_heads) == (ends, heads)


@pytest.mark.parametrize("preset", [name for name, each in PRESETS.items() if each.transitions])
def test_training_and_decoding_give_the_same_actions_the_same_scores(preset, networks, monkeypatch):
    network = networks(preset)
    scorer = network.heads[0].scorer
    batch, gold = tiny.batch_and_gold(network, tiny.sentences()[:8])
    features = network.features(batch)
    trained = scorer.score_steps(features, batch, gold.steps, training=False)
    real = tf.sequence_mask(batch.lengths + gold.words.counts - 1)
    decoded = []

    def follow_the_oracle(_scorer, scores, _state, totals, _batch):
        decoded.append(scores)
        step = gold.steps[:, len(decoded) - 1, None]
        action = tf.where(real[:, len(decoded) - 1, None], step[:, :, 0], APPEND)
        return totals, tf.zeros_like(action), action, step[:, :, 1]

    monkeypatch.setattr(search, "_choose", follow_the_oracle)
    monkeypatch.setattr(scorer, "beam", 1)
    words = search.best_words(scorer, features, batch)
    for expected, steps in zip(trained, zip(*decoded, strict=True), strict=True):
        np.testing.assert_allclose(tf.concat(steps, 1)[real], expected[real], atol=1e-4)
    for found, wanted in zip(words, gold.words, strict=True):
        np.testing.assert_array_equal(found[gold.words.mask], wanted[gold.words.mask])


def test_training_keeps_gold_tags_out_of_the_stack():
    changes = {"embedding": {"forget": 0}, "convolutions": {"dropout": 0}}
    changes |= {"transitions": {"dropout": 0}}
    network = tiny.untrained(override(tiny.config("stack-tree-lstm"), changes))
    batch, gold = tiny.batch_and_gold(network, tiny.sentences()[:1])
    scorer, features = network.heads[0].scorer, network.features(batch)

    def action_scores(training):
        steps = gold.steps.numpy()
        assert steps[0, 0, 0] == SHIFT
        for tag in (0, 1):
            steps[0, 0, 1] = tag
            # The second step has read only the first word's tag.
            yield scorer.score_steps(features, batch, tf.constant(steps), training).actions[0, 1]

    assert np.array_equal(*action_scores(training=True))
    assert not np.allclose(*action_scores(training=False))


def test_a_new_word_starts_apart_from_the_mean_of_its_characters(networks):
    labels = networks("stack-lstm").labels
    network = new_network(tiny.config("stack-lstm"), labels, ["图", "书", "图书", "书图"], {})
    _, first, second, word, other = network.embedding.table.numpy()
    assert np.abs(word - (first + second) / 2).max() > 0.1
    np.testing.assert_allclose(word, other, atol=1e-6)


def test_an_unknown_string_is_the_mean_of_its_characters(networks):
    network = networks("stack-tree-lstm")
    vectors = dict(zip(network.strings, network.embedding.table.numpy()[1:], strict=True))
    substrings = network.embedding.substrings(tf.constant([code_points_of("我们图书馆")]), False)
    known, unknown, long = substrings.embed(tf.constant([[2, 1, 0]]), tf.constant([[5, 3, 5]]))[0]
    np.testing.assert_allclose(known, vectors["图书馆"])
    np.testing.assert_allclose(unknown, (vectors["们"] + vectors["图"]) / 2, atol=1e-6)
    np.testing.assert_allclose(long, sum(vectors[each] for each in "我们图书馆") / 5, atol=1e-6)
