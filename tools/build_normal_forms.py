"""Write keras_zhparse/text/normal_forms.txt with tensorflow-text's case folding, and Unicode's
table of the ideographs that radicals stand for."""

import argparse
import re
import sys
from pathlib import Path

import numpy as np
import tensorflow as tf
import tensorflow_text

HEADER = (
    "# Each line: a code point, then the one that Unicode's NFKC_Casefold turns it into,\n"
    "# or for a radical its Equivalent_Unified_Ideograph.\n"
    "# Written by tools/build_normal_forms.py.\n"
)
CHARACTERS = np.r_[0:0xD800, 0xE000 : sys.maxunicode + 1].astype(np.int32)  # no surrogates
RADICALS = range(0x2E80, 0x2F00)  # PDFs give these for characters, and NFKC leaves most alone


def normal_forms(code_points: np.ndarray) -> np.ndarray:
    """A character that normalises to none or several stays itself."""
    alone = tf.strings.unicode_encode(code_points[:, None], "UTF-8")
    forms = tf.strings.unicode_decode(tensorflow_text.case_fold_utf8(alone), "UTF-8")
    first = forms[:, :1].to_tensor()[:, 0]
    return np.where(forms.row_lengths() == 1, first, code_points)


def ideographs_of_radicals(table: Path) -> dict[int, int]:
    """Lines are `2E81 ; 5382` or `2E8C..2E8D ; 5C0F`."""
    pattern = r"^(\w+)(?:\.\.(\w+))? *; *(\w+)"
    return {
        point: int(ideograph, 16)
        for first, last, ideograph in re.findall(pattern, table.read_text("utf-8"), re.MULTILINE)
        for point in range(int(first, 16), int(last or first, 16) + 1)
        if point in RADICALS
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("radicals", type=Path, help="Unicode's EquivalentUnifiedIdeograph.txt")
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    forms = dict(zip(CHARACTERS.tolist(), normal_forms(CHARACTERS).tolist(), strict=True))
    pairs = (forms | ideographs_of_radicals(arguments.radicals)).items()
    lines = [f"{point:04X} {form:04X}\n" for point, form in pairs if point != form]
    arguments.out.write_text(HEADER + "".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
