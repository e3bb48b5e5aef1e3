"""Stopping a command at once, with its scratch files removed."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

_KILLED_BY_SIGNAL = 128
_STOPPING = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]


class _Stopped(BaseException):
    """Unwinds the stack, as Ctrl-C does. Its argument is the signal."""


@contextmanager
def stopping_cleanly() -> Iterator[None]:
    # A signal that the caller handles or ignores, as nohup does, stays the caller's.
    may_handle = threading.current_thread() is threading.main_thread()
    ours = [each for each in _STOPPING if may_handle and signal.getsignal(each) == signal.SIG_DFL]
    try:
        for number in ours:
            signal.signal(number, _raise_stopped)
        yield
    except _Stopped as stopped:
        signal.signal(stopped.args[0], signal.SIG_DFL)
        signal.raise_signal(stopped.args[0])
        _exit_now(stopped.args[0])  # a container's first process outlives the signal
    except KeyboardInterrupt:
        _exit_now(signal.SIGINT)
    finally:
        for number in ours:
            signal.signal(number, signal.SIG_DFL)


def _raise_stopped(number: int, _frame: object) -> NoReturn:
    raise _Stopped(number)


def _exit_now(number: int) -> NoReturn:
    """Python's own exit would wait for a thread that is inside TensorFlow."""
    if sum(not thread.daemon for thread in threading.enumerate()) > 1:
        with suppress(OSError, KeyboardInterrupt):
            sys.stdout.flush()
        os._exit(_KILLED_BY_SIGNAL + number)
    sys.exit(_KILLED_BY_SIGNAL + number)
