import sys
import unicodedata
from importlib import resources

import numpy as np
import tensorflow as tf
import tensorflow_text

from keras_zhparse.text.folding import code_points_of, fold, fold_strings

RADICALS = {chr(n) for n in range(0x2E81, 0x2EF4) if n != 0x2E9A}


def test_radicals_fold_to_the_characters_that_they_stand_for():
    assert fold_strings(["⻘⻋⻔⺠⻢⻅⻑⻓⻄⻝⼈"]) == ["青车门民马见长长西食人"]
    assert all("CJK UNIFIED" in unicodedata.name(each) for each in fold_strings(list(RADICALS)))


def test_every_code_point_folds_as_the_op_and_then_the_script_table_have_it():
    characters = [chr(n) for n in range(sys.maxunicode + 1) if not 0xD800 <= n < 0xE000]
    characters = [each for each in characters if each not in RADICALS]
    table = resources.files("keras_zhparse.text").joinpath("script_variants.txt").read_text("utf-8")
    scripts = dict(line for line in table.splitlines() if line[0] != "#")
    forms = map(bytes.decode, tensorflow_text.case_fold_utf8(characters).numpy())
    singles = (form if len(form) == 1 else c for c, form in zip(characters, forms, strict=True))
    expected = code_points_of("".join(scripts.get(each, each) for each in singles))

    text = "".join(characters)
    np.testing.assert_array_equal(fold(tf.constant(code_points_of(text))), expected)
    np.testing.assert_array_equal(code_points_of(*fold_strings([text])), expected)
