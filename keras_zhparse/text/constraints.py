"""What the text itself says about the gap after each character. Arrays are flat, [N]."""

import tensorflow as tf

from keras_zhparse.text.classes import find, following, is_any

FREE, CUT, JOIN = 0, 1, 2

_URL_INNER = r"[\w\-.~:/?#@!$&*+,;=%]|\([\w\-.,%]*\)|\[[\w:.]*\]"
_URL_LAST = r"[\w\-/#&=%+]|\([\w\-.,%]*\)"
_ADDRESS = (
    rf"(?i:(?:https?|s?ftps?|wss?|file)://|www\.)(?:{_URL_INNER})*(?:{_URL_LAST})"
    r"|\w[\w.%+\-]*@[\w\-]+(?:\.[\w\-]+)+"
)
# Between half-width digits a full-width comma ends a clause, so it joins full-width ones only.
_LETTERS_OR_NUMBER = r"(?:[aA]e*)+|[09]+(?:[.p,][09]+)*"
_FULL_WIDTH_NUMBER = r"9(?:c9+)+"


def addresses(code_points: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The gaps inside URLs and e-mail addresses, and the gaps at their ends."""
    printable = (code_points > ord(" ")) & (code_points <= ord("~"))
    inside, last = find(tf.where(printable, code_points, ord(" ")), _ADDRESS)
    return inside, last | (following(inside) & ~inside)


def inside_clusters(classes: tf.Tensor) -> tf.Tensor:
    _, reaches_forward = find(classes, "f|ze*")
    return is_any(following(classes), "ez") | reaches_forward | find(classes, "RR")[0]


def gap_constraints(
    classes: tf.Tensor,
    inside_address: tf.Tensor,
    around_address: tf.Tensor,
    inside_cluster: tf.Tensor,
    segmented: tf.Tensor,
) -> tf.Tensor:
    """Every rule but the sentence limit and the dictionary, the weakest applied first."""
    inside_run = find(classes, _LETTERS_OR_NUMBER)[0] | find(classes, _FULL_WIDTH_NUMBER)[0]
    gaps = tf.where(inside_run | inside_address, JOIN, FREE)
    gaps = tf.where(around_address, CUT, gaps)
    gaps = tf.where(inside_cluster | segmented, JOIN, gaps)
    return tf.where(is_any(following(classes), " \n"), CUT, gaps)
