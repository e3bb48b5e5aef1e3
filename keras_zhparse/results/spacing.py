"""Spacing: the characters that lie in no word."""

# Unicode white space, control characters, U+200B and U+FEFF.
SPACING = "".join(
    map(
        chr,
        [
            *range(0x21),
            *range(0x7F, 0xA1),
            0x1680,
            *range(0x2000, 0x200C),
            *(0x2028, 0x2029, 0x202F, 0x205F, 0x3000, 0xFEFF),
        ],
    )
)
_DROP_SPACING = dict.fromkeys(map(ord, SPACING))


def without_spacing(text: str) -> str:
    return text.translate(_DROP_SPACING)
