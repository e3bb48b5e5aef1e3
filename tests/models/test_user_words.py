import random
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
import tensorflow as tf

from keras_zhparse.models.contracts import Batch
from keras_zhparse.models.joint.taggers import without
from keras_zhparse.models.joint.user_words import apply_dictionary
from keras_zhparse.text.constraints import CUT, FREE, JOIN
from keras_zhparse.text.matching import entity_tags
from tests.text.support import drawn, reader, trie_of

SURE, UNSURE, APART = -20, -0.5, 5
LONGEST = 4


@tf.function(autograph=False, reduce_retracing=True)
def applied(batch, ids, kinds, logits):
    ids, kinds = (tf.ensure_shape(each, [None, None, LONGEST]) for each in (ids, kinds))
    return apply_dictionary(batch, SimpleNamespace(ids=ids, kinds=kinds), logits, logits)


def apply(texts, trie, logits, listed=(), own=(), prefer=True):
    """Each text is one sentence, and has a row of `logits`."""
    characters = reader(prefer)(texts, False, trie)
    texts = [text.replace(" ", "") for text in texts]
    lengths = tf.constant(list(map(len, texts)))
    entries, gaps, tag_names = (
        tf.RaggedTensor.from_row_lengths(each, lengths).to_tensor()
        for each in (characters.matches.entries, characters.gaps, characters.tag_names)
    )
    ids, kinds = np.zeros((2, *gaps.shape, LONGEST), np.int32)
    for row, start, last in np.ndindex(ids.shape):
        string = texts[row].ljust(gaps.shape[1] + LONGEST)[start : start + last + 1]
        ids[row, start, last], kinds[row, start, last] = string in own, string in listed
    matches = characters.matches._replace(entries=entries)
    batch = Batch(gaps, lengths, gaps, tag_names, matches=matches)
    return [each.numpy() for each in applied(batch, ids, kinds, tf.constant(logits, tf.float32))]


@pytest.mark.parametrize(
    ("entries", "known", "expected", "tagged"),
    [
        (["和服 N"], {"listed": ["服务"]}, "产^品^和^服^务^员", []),
        (["和服 N"], {"own": ["服务员"]}, "产^品^和^服^务^员", []),
        (["和服 N"], {"own": ["服务"]}, "产^品|和服|务^员", [2]),  # perhaps only a frequent pair
        (["和服 N"], {}, "产^品|和服|务^员", [2]),
        (["和服 N"], {"listed": ["服务"], "prefer": False}, "产^品|和服|务^员", [2]),
        (["服务 N"], {"listed": ["务员"]}, "产^品^和|服务|员", [3]),
        (["品和 N"], {"listed": ["产品"]}, "产|品和|服^务^员", [1]),
        (["产品和 N", "产品和服"], {"listed": ["服务"]}, "产品和|服^务^员", [0]),
        (["服务员 0", "服务 0", "品和 0"], {}, "产^品^和^服^务|员", []),
        (["服务 0"], {}, "产^品^和^服^务^员", []),
        ([], {}, "产^品^和^服^务^员", []),
    ],
)
def test_an_entry_yields_only_to_a_known_and_sure_word(entries, known, expected, tagged):
    text, logits = "产品和服务员", [[UNSURE, APART, APART, SURE, SURE + 1, SURE]]
    gaps, tags, _ = apply([text], trie_of(entries, ["N"]), logits, **known)
    assert (drawn(text, gaps[0]), np.flatnonzero(tags[0]).tolist()) == (expected, tagged)


@pytest.mark.parametrize("prefer", [False, True])
def test_entries_name_entities_of_one_word_or_several(prefer):
    entries = ["甲乙 ORG", "丙 5 nr", "丁", "A. B 店\tORG"]
    trie = trie_of(entries, ["NOUN", "PROPN"], ["ORG", "PER"])
    texts = ["甲乙丙丁a.  b 店", "a.b 店甲 乙"]
    gaps, tags, chosen = apply(texts, trie, np.full((2, 8), UNSURE), prefer=prefer)
    assert drawn("甲乙丙丁a.b店", gaps[0]) == "甲乙|丙|丁|a^.|b|店"
    assert tags[0].tolist() == [2, 0, 2, 0, 0, 0, 0, 0]
    entities = entity_tags(chosen.ravel(), trie).numpy().reshape(chosen.shape)
    assert entities.tolist() == [[1, 2, 3, 0, 1, 2, 2, 2], [0] * 8]


def test_an_address_is_taken_out_of_an_entity_and_what_follows_begins_anew():
    tags, addresses = tf.constant([[1, 2, 2, 2, 3, 3, 0]]), tf.constant([[0, 1, 0, 0, 1, 0, 1]])
    assert without(tags, addresses > 0).numpy().tolist() == [[1, 0, 1, 2, 0, 3, 0]]


def test_preferred_entries_agree_with_a_plain_search():
    draw = random.Random(1)
    words, listed, own = (
        {"".join(draw.choices("甲乙a", k=draw.randint(1, LONGEST))) for _ in range(25)}
        for _ in range(3)
    )
    texts = ["".join(draw.choices("甲乙a", k=draw.randint(1, 30))) for _ in range(60)]
    logits = [draw.choices([SURE, SURE, UNSURE, APART], k=max(map(len, texts))) for _ in texts]
    final, *_ = apply(texts, trie_of(words), logits, listed, own)
    for text, scores, found in zip(texts, logits, final, strict=True):
        expected = [JOIN if text[at : at + 2] == "aa" else FREE for at in range(len(text))]
        scores = [SURE if gap == JOIN else scores[at] for at, gap in enumerate(expected)]
        cuts = [0, *(at for at in range(1, len(text)) if scores[at - 1] == APART), len(text)]
        edges = {0} | {at + 1 for at, gap in enumerate(expected) if gap == FREE}
        for start, stop in pairwise(cuts):
            for end in range(start + 2, stop + 1):
                known = text[start:end] in listed or (end == stop and text[start:end] in own)
                if known and set(scores[start : end - 1]) == {SURE}:
                    edges -= set(range(start + 1, end))
        start = 0
        while start < len(text):
            fitting = [w for w in words if text.startswith(w, start) and start + len(w) in edges]
            size = max(map(len, fitting), default=0) if start in edges else 0
            if size:
                expected[start : start + size] = [JOIN] * (size - 1) + [CUT]
                expected[start - 1] = CUT
            start += max(size, 1)
        assert drawn(text, found) == drawn(text, expected)
