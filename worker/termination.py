"""How a runner leaves its job when it is told to stop: at once, unless it is in a step that must be whole."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class _State(threading.local):
    """Python handles signals in the main thread, so only that thread's steps put one off."""

    depth = 0
    is_told_to_stop = False


_state = _State()


def exit_on_sigterm() -> None:
    signal.signal(signal.SIGTERM, _stop)


def _stop(*_: object) -> None:
    if not _state.depth:
        sys.exit(1)
    _state.is_told_to_stop = True


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Around a brief step that no transaction can cover, such as deleting rows and then their files."""
    _state.depth += 1
    try:
        yield
    finally:
        _state.depth -= 1
        if _state.is_told_to_stop and not _state.depth:
            _state.is_told_to_stop = False
            sys.exit(1)
