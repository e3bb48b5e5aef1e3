from functools import cache
from types import SimpleNamespace

import tensorflow as tf

from keras_zhparse.text.characters import read_characters
from keras_zhparse.text.constraints import CUT, FREE, JOIN
from keras_zhparse.text.dictionary import EMPTY, Trie, UserDictionary

TRIE = Trie(*(tf.TensorSpec([None], array.dtype) for array in EMPTY))


@cache
def reader(prefer=False):
    def read(rows, segmented, trie):
        return read_characters(rows, ~segmented, segmented, trie, prefer)

    signature = [tf.TensorSpec([None], tf.string), tf.TensorSpec([], tf.bool), TRIE]
    return tf.function(read, signature, autograph=False)


def trie_of(entries, tag_names=(), entities=()):
    return UserDictionary(entries, SimpleNamespace(tag_names=tag_names, entities=entities)).trie


def sentences(text, trie=EMPTY, prefer=False):
    characters = reader(prefer)([text], False, trie)
    pairs = zip(characters.original.numpy(), characters.ends_sentence.numpy(), strict=True)
    return "".join(chr(code) + "‖" * int(ends) for code, ends in pairs).split("‖")[:-1]


def gaps(text, trie=EMPTY, segmented=False):
    characters = reader()([text], segmented, trie)
    return drawn(map(chr, characters.original.numpy()), characters.gaps.numpy())


def drawn(text, gaps):
    """The text, with | where it must be cut and ^ where it may be."""
    marks = {CUT: "|", FREE: "^", JOIN: ""}
    return "".join(each + marks[gap] for each, gap in zip(text, gaps, strict=False))[:-1]
