"""From p-values to decisions: Holm's correction, the confidence sequence, rank ranges and clusters."""

from collections.abc import Collection, Sequence
from math import log, sqrt
from typing import TypeVar

from scipy import special

ALPHA = 0.05
# The levels of intervals, as printed. Showing that a gap lies within a margin takes two one-sided tests.
CONFIDENCE, MARGIN_CONFIDENCE = f"{1 - ALPHA:.0%}", f"{1 - 2 * ALPHA:.0%}"

T = TypeVar("T")


def holm(ps: Sequence[float | None]) -> list[float | None]:
    """Holm's adjusted p-values. A pair that could not be tested is not counted as a test."""
    tested = sorted((p, index) for index, p in enumerate(ps) if p is not None)
    adjusted: list[float | None] = [None] * len(ps)
    floor = 0.0
    for step, (p, index) in enumerate(tested):
        adjusted[index] = floor = min(1.0, max(floor, (len(tested) - step) * p))
    return adjusted


def sequence_level(listings: int, planned_listings: int, pairs: int) -> float:
    """The level below which a pair's p is a difference, however often anyone has looked.

    This is the boundary of the normal-mixture confidence sequence (Waudby-Smith et al., "Time-uniform
    central limit theory"), tuned to be tightest at half the planned listings.
    """
    a = ALPHA / max(pairs, 1)
    x = max(listings, 1) * (-2 * log(a) + log(1 - 2 * log(a))) / (max(planned_listings, 1) / 2)
    z = sqrt((1 + 1 / x) * log((1 + x) / a**2))
    # The floor keeps intervals finite at the start of a very large campaign.
    return max(2 * float(special.ndtr(-z)), 1e-100)


def rank_range(system: str, systems: int, beats: Collection[tuple[str, str]]) -> tuple[int, int]:
    """The best and the worst rank that the significant (winner, loser) pairs leave open."""
    losses = sum(loser == system for _, loser in beats)
    wins = sum(winner == system for winner, _ in beats)
    return 1 + losses, systems - wins


def clusters(order: Sequence[T], beats: Collection[tuple[T, T]]) -> list[int]:
    """Each system's cluster, from 1. A cluster ends where all systems above beat all below."""
    numbers, number = [], 1
    for cut in range(1, len(order) + 1):
        numbers.append(number)
        if all((above, below) in beats for above in order[:cut] for below in order[cut:]):
            number += 1
    return numbers
