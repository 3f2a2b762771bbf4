"""What a judgment's numbers mean. Protocols and judgment files declare criteria; the statistics read them."""

from dataclasses import dataclass
from typing import Literal

# What one answer can be about, apart from a listing by itself, and the whole that it belongs to.
UNITS = {"part": "product", "product": "product", "segment": "document", "document": "document"}
# Post-editing's criteria are known by the ends of their names, which an export keeps.
HTER, UNEDITED, EDITING_TIME = "hter", "unedited", "editing_time"


@dataclass(frozen=True)
class Point:
    """A labelled point of a scale, such as 1 for "All of it"."""

    value: float
    label: str


@dataclass(frozen=True)
class Criterion:
    """One question that annotators answer with a number: a score on a scale, or a rank among candidates."""

    name: str
    label: str
    kind: Literal["score", "rank"] = "score"
    lower_is_better: bool = False  # a ranking in which 1 is best says True
    minimum: float | None = None
    maximum: float | None = None
    points: tuple[Point, ...] = ()
    standardise: bool = False  # also report z-scores, as WMT's direct assessment does
    about_listing: bool = False  # asked of the listing itself, so its answers have no system
    unit: str = ""  # one of `UNITS`, or empty
    # Without a unit: its listings are documents' segments, each judged by itself. This only changes words.
    in_documents: bool = False

    @property
    def noun(self) -> str:
        """What one answer is about."""
        return self.unit or ("segment" if self.in_documents else "listing")

    @property
    def document_noun(self) -> str:
        return UNITS.get(self.unit, "document")

    @property
    def sampled_noun(self) -> str:
        """What is taken into a sample or left out of it."""
        return UNITS.get(self.unit, self.noun)

    @property
    def is_of_wholes(self) -> bool:
        return self.unit == self.document_noun

    @property
    def is_time(self) -> bool:
        """It was measured and not answered, so annotators need not agree on it."""
        return self.name.endswith(EDITING_TIME)

    @property
    def measure(self) -> str:
        """What a difference between two systems is counted in."""
        return (
            "seconds" if self.is_time else "percentage points" if self.name.endswith(UNEDITED) else "points"
        )

    @property
    def lead_sign(self) -> int:
        """Multiply a difference between two systems by this, and more is better.

        A ranking's differences are shares of wins, whichever way its ranks run.
        """
        return -1 if self.lower_is_better and self.kind != "rank" else 1

    @property
    def span(self) -> float | None:
        """The distance between the scale's ends."""
        return None if self.minimum is None or self.maximum is None else self.maximum - self.minimum
