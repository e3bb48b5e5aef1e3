"""What each code point folds to. This needs no TensorFlow, so that `extract` can fold too."""

from functools import cache
from importlib import resources


def _lines(name: str) -> list[str]:
    table = resources.files(__package__).joinpath(name).read_text("utf-8")
    return [line for line in table.splitlines() if line[0] != "#"]


@cache
def foldings() -> dict[int, int]:
    """Each code point that changes: to its normal form, and from there to one script."""
    pairs = map(str.split, _lines("normal_forms.txt"))
    scripts = {ord(line[0]): ord(line[1]) for line in _lines("script_variants.txt")}
    forms = {int(point, 16): int(form, 16) for point, form in pairs}
    return scripts | {point: scripts.get(form, form) for point, form in forms.items()}
