import numpy as np
import pytest
import tensorflow as tf

from keras_zhparse.text.lexicon import UNKNOWN, Lexicon


@pytest.mark.parametrize("count", [0, 1, 40, 3000])
def test_every_substring_has_the_number_that_a_dict_gives(count):
    random = np.random.default_rng(count)
    alphabet = list("a的一是𠮷不了人\U0010ffff")
    drawn = ("".join(random.choice(alphabet, random.integers(1, 6))) for _ in range(count))
    numbers = {string: number for number, string in enumerate(dict.fromkeys(drawn), 1)}
    lexicon, text = Lexicon(list(numbers)), "".join(random.choice(alphabet, 2000))
    padded = text + "\0" * lexicon.longest
    expected = [
        [numbers.get(padded[at : at + 1 + more], UNKNOWN) for more in range(lexicon.longest)]
        for at in range(len(text))
    ]
    assert (
        lexicon.substring_ids(tf.constant([list(map(ord, text))]))[0].numpy().tolist() == expected
    )
