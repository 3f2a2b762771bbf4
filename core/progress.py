from typing import Protocol


class Progress(Protocol):
    """Is told how far long work has come. It may raise to cancel the work, so call it every few seconds."""

    def __call__(self, done: float, total: float, message: str = "") -> None: ...


def silent(done: float, total: float, message: str = "") -> None:
    """The progress of work that nobody watches."""


def share(progress: Progress, start: float, end: float, message: str = "") -> Progress:
    """The progress of a step that takes the work from `start` to `end`, both between 0 and 1."""
    label = message

    def report(done: float, total: float, message: str = "") -> None:
        progress(start + (end - start) * (done / total if total else 0), 1, message or label)

    return report


def part_of(progress: Progress, index: int, parts: int) -> Progress:
    """The progress of one of several equal parts of the work."""
    return share(progress, index / parts, (index + 1) / parts)
