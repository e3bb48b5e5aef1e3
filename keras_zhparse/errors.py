"""The error and the warning that this package shows to its users."""


class ZhparseError(ValueError):
    """A fault in the user's input, files or settings. The message names the cause and remedy."""


class ZhparseWarning(UserWarning):
    """The work went on, but not quite as asked."""
