"""Write keras_zhparse/text/normal_forms.txt with tensorflow-text's case folding."""

import argparse
import sys
from pathlib import Path

import numpy as np
import tensorflow as tf
import tensorflow_text

HEADER = (
    "# Each line: a code point, then the one that Unicode's NFKC_Casefold turns it into.\n"
    "# Written by tools/build_normal_forms.py.\n"
)
CHARACTERS = np.r_[0:0xD800, 0xE000 : sys.maxunicode + 1].astype(np.int32)  # no surrogates


def normal_forms(code_points: np.ndarray) -> np.ndarray:
    """A character that normalises to none or several stays itself."""
    alone = tf.strings.unicode_encode(code_points[:, None], "UTF-8")
    forms = tf.strings.unicode_decode(tensorflow_text.case_fold_utf8(alone), "UTF-8")
    first = forms[:, :1].to_tensor()[:, 0]
    return np.where(forms.row_lengths() == 1, first, code_points)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    pairs = zip(CHARACTERS, normal_forms(CHARACTERS), strict=True)
    lines = [f"{point:04X} {form:04X}\n" for point, form in pairs if point != form]
    parser.parse_args().out.write_text(HEADER + "".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
