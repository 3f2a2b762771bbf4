"""What a release decision can be."""

from collections.abc import Collection
from typing import Literal

Outcome = Literal["ship", "blocked", "not_shown"]
# From the best to the worst.
EXIT_CODES: dict[Outcome, int] = {"ship": 0, "not_shown": 4, "blocked": 3}
USUAL_TOLERANCE = 0.01


def in_words(outcome: str) -> str:
    """As people read it. Programs get the outcome itself."""
    return "not proven" if outcome == "not_shown" else outcome


def overall(languages: Collection[Outcome]) -> Outcome:
    """A candidate's is that of its worst language."""
    return max(languages, key=list(EXIT_CODES).index)


def best(candidates: Collection[Outcome]) -> Outcome:
    """A release's is that of its best candidate."""
    return min(candidates, key=list(EXIT_CODES).index)
