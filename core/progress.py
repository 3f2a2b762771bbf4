from typing import Protocol


class Progress(Protocol):
    """Hears how far long work has come. It may raise to cancel the work, so call it every few seconds."""

    def __call__(self, done: float, total: float, message: str = "") -> None: ...


def silent(done: float, total: float, message: str = "") -> None:
    """The progress of work that nobody watches."""
