import numpy as np
import tensorflow as tf

from keras_zhparse.errors import ZhparseError
from keras_zhparse.text.lexicon import Lexicon

# Folding leaves these marks in forms that BERT seldom or never saw in Chinese text.
_FAMILIAR_FORMS = dict(zip(",:;!?()“”‘’—…", "，：；！？（）「」『』－⋯", strict=True))
_MARKERS = ("[UNK]", "[CLS]", "[SEP]")


class BertTokens:
    """One token for each character."""

    def __init__(self, tokens: list[str]) -> None:
        ids = {token: number for number, token in enumerate(tokens)}
        if not ids.keys() >= set(_MARKERS):
            raise ZhparseError(f"a BERT's vocab.txt must hold {', '.join(_MARKERS)}")
        unknown, self._first_marker, self._last_marker = (ids[marker] for marker in _MARKERS)
        alone = {token: number for token, number in ids.items() if len(token) == 1}
        alone |= {mark: ids[form] for mark, form in _FAMILIAR_FORMS.items() if form in ids}
        self._characters = Lexicon(list(alone))
        self._alone = np.array([unknown, *alone.values()], np.int32)
        self._continuing = np.array(
            [unknown, *(ids.get(f"##{token}", number) for token, number in alone.items())], np.int32
        )
        self._alphanumeric = np.array([False, *(t.isascii() and t.isalnum() for t in alone)])

    def ids_and_mask(self, characters: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """[B, n] -> [B, n + 2], with a marker at either end of each row."""
        known = self._characters.substring_ids(characters)[:, :, 0]
        alphanumeric = tf.gather(self._alphanumeric, known)
        continues = alphanumeric & tf.pad(alphanumeric, [[0, 0], [1, 0]])[:, :-1]
        ids = tf.where(continues, tf.gather(self._continuing, known), tf.gather(self._alone, known))
        ids = tf.pad(ids, [[0, 0], [1, 1]], constant_values=self._first_marker)
        mask = tf.pad(characters > 0, [[0, 0], [2, 0]], constant_values=True)
        is_last = mask & ~tf.pad(mask, [[0, 0], [0, 1]])[:, 1:]
        ids = tf.where(is_last, self._last_marker, ids)
        return ids, mask
