"""What a metric reads."""

from collections.abc import Callable, Sequence
from itertools import starmap
from typing import NamedTuple


class SegmentPicture(NamedTuple):
    digest: str  # of its contents
    read: Callable[[], bytes]


class Segment(NamedTuple):
    """One output with its references, none of them blank, and what it translates."""

    output: str
    references: Sequence[str]
    source: str = ""
    picture: SegmentPicture | None = None


def segments(
    outputs: Sequence[str],
    references: Sequence[Sequence[str]],
    sources: Sequence[str] | None,
    pictures: Sequence[SegmentPicture | None] | None,
) -> list[Segment]:
    count = len(outputs)
    columns = outputs, map(given, references), sources or [""] * count, pictures or [None] * count
    return list(starmap(Segment, zip(*columns, strict=True)))


def given(references: Sequence[str]) -> list[str]:
    if isinstance(references, str):
        raise TypeError("each listing takes a list of references, not one string")
    return [text for text in references if text and not text.isspace()]
