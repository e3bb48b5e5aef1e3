"""Paths through the labels (place in a word, tag), one for each character.

`emissions` is [B, n, 4, tags]. `transitions[a, b]` scores a word tagged b after one tagged a.
A tag cannot change inside a word, so all that a path must recall is its tag and whether its
word is still open: the work for each character is tags², not (4 tags)².
"""

import tensorflow as tf

BEGIN, INSIDE, END, SINGLE = range(4)
_NEVER = -1e9


def log_partition(emissions: tf.Tensor, transitions: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
    """[B]: the log of the sum, over all well-formed paths, of the exponent of their scores."""
    steps = _by_character(emissions)
    weights = tf.exp(transitions)

    def advance(at: tf.Tensor, enter: tf.Tensor, opened: tf.Tensor, total: tf.Tensor) -> tuple:
        begin, inside, end, single = tf.unstack(steps.read(at), 4, axis=1)
        closed = tf.reduce_logsumexp([opened + end, enter + single], 0)
        opened = tf.reduce_logsumexp([opened + inside, enter + begin], 0)
        whole = tf.reduce_logsumexp(closed, 1)
        enter = tf.math.log(tf.matmul(tf.exp(closed - whole[:, None]), weights)) + whole[:, None]
        return at + 1, enter, opened, tf.where(at < lengths, whole, total)

    zeros = tf.zeros_like(emissions[:, 0, 0])
    start = (0, zeros, zeros + _NEVER, zeros[:, 0])
    return tf.while_loop(lambda at, *_: at < tf.shape(emissions)[1], advance, start)[-1]


def viterbi(
    emissions: tf.Tensor, transitions: tf.Tensor, lengths: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    """The best path: whether each character ends a word, and its tag. Both are [B, n]."""
    steps, length = _by_character(emissions), tf.shape(emissions)[1]

    def advance(at: tf.Tensor, enter: tf.Tensor, opened: tf.Tensor, kept: tf.TensorArray) -> tuple:
        begin, inside, end, single = tf.unstack(steps.read(at), 4, axis=1)
        by_begin, by_single = enter + begin > opened + inside, enter + single > opened + end
        closed = tf.maximum(opened + end, enter + single)
        opened = tf.maximum(opened + inside, enter + begin)
        moves = closed[:, None] + tf.transpose(transitions)  # [B, next tag, this tag]
        final = tf.argmax(closed, 1, tf.int32)[:, None] + tf.zeros_like(closed, tf.int32)
        starting = (tf.cast(each, tf.int32) for each in (by_begin, by_single))
        pointers = tf.stack([*starting, tf.argmax(moves, 2, tf.int32), final], 2)
        return at + 1, tf.reduce_max(moves, 2), opened, kept.write(at, pointers)

    zeros = tf.zeros_like(emissions[:, 0, 0])
    start = (0, zeros, zeros + _NEVER, tf.TensorArray(tf.int32, length))
    kept = tf.while_loop(lambda at, *_: at < length, advance, start)[-1]

    def retreat(at: tf.Tensor, closed: tf.Tensor, tag: tf.Tensor, path: tf.TensorArray) -> tuple:
        # Coming in, `closed` and `tag` say whether the next character begins a word, and its tag.
        pointers, last = kept.read(at), at >= lengths - 1
        before = tf.gather(pointers[:, :, 2], tag, batch_dims=1)
        tag = tf.where(last, pointers[:, 0, 3], tf.where(closed > 0, before, tag))
        closed = tf.where(last, 1, closed)
        begins = tf.gather_nd(pointers, tf.stack([tag, closed], 1), batch_dims=1)
        return at - 1, begins, tag, path.write(at, tf.stack([closed, tag]))

    unset = tf.zeros_like(lengths)
    start = (length - 1, unset, unset, tf.TensorArray(tf.int32, length))
    path = tf.while_loop(lambda at, *_: at >= 0, retreat, start)[-1].stack()
    closed, tags = tf.unstack(tf.transpose(path, [1, 2, 0]), 2)
    return (closed > 0) & tf.sequence_mask(lengths, length), tags


def _by_character(emissions: tf.Tensor) -> tf.TensorArray:
    steps = tf.transpose(emissions, [1, 0, 2, 3])
    return tf.TensorArray(tf.float32, tf.shape(steps)[0]).unstack(steps)
