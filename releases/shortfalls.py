"""Samples so small that adding no critical error is not enough to ship, and the least that cures that."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

from analytics.stats.decisions import ALPHA
from analytics.stats.release.tango import MOST_CRITICAL_MARGIN, passes_flawless, size_for_flawless, worst_rise
from core.wording import counted, listed
from releases.models import Comparison, ReleaseRules


@dataclass(frozen=True)
class Shortfall:
    sentence: str
    # The cure is one of these: a larger sample where there is more to judge, or else a wider tolerance.
    listings: int | None = None  # for each language
    critical_margin: float | None = None  # None if not even the widest would do


def shortfall(
    subject: str, sizes: Sequence[tuple[int, int]], rules: ReleaseRules, noun: str, candidates: int = 1
) -> Shortfall | None:
    """`sizes` are each language's sample and what it is drawn from. `subject` says why those are so few."""
    level, tolerance = ALPHA / candidates, rules.critical_margin / 100
    judged, there = sum(size for size, _ in sizes), sum(most for _, most in sizes)
    if passes_flawless(judged, tolerance, level):
        return None
    needed = size_for_flawless(tolerance, level)
    several = " Several candidates need firmer proof than one alone." if candidates > 1 else ""

    def sentence(subject: str, counts: list[int], each: int) -> str:
        size = f"about {each:,}{' in each language' if sizes[1:] else ''}" if needed else "far more"
        if needed and len(set(counts)) > 1:  # those are told as their sum
            size = f"about {needed:,} together"
        return (
            f"{subject} only {_spread(counts, noun)}, so a candidate can ship only if it fixes critical "
            f"errors. Otherwise, ruling out a rise of {rules.critical_margin:g} in 100 takes {size}.{several}"
        )

    if not passes_flawless(there, tolerance, level):
        worst = worst_rise(there, 0, 0, level)
        least = worst if worst <= MOST_CRITICAL_MARGIN else None
        each = ceil((needed or 0) / len(sizes))
        return Shortfall(sentence(subject, [most for _, most in sizes], each), critical_margin=least)

    def is_enough(each: int) -> bool:
        return sum(min(each, most) for _, most in sizes) >= min(there, needed or there)

    each = bisect_left(range(there), True, key=is_enough)
    return Shortfall(sentence("The sample has", [size for size, _ in sizes], each), listings=each)


def _spread(counts: Sequence[int], noun: str) -> str:
    if not counts[1:]:
        return counted(counts[0], noun)
    if len(set(counts)) == 1:
        return f"{counted(counts[0], noun)} in each of {len(counts)} languages"
    return f"{counted(sum(counts), noun)} in {len(counts)} languages together"


def shortfalls_of(comparisons: Sequence[Comparison], rules: ReleaseRules) -> list[Shortfall]:
    """Candidates of the same sizes share one."""
    sizes: dict[str, list[tuple[int, int]]] = {}
    for one in comparisons:
        sizes.setdefault(one.name, []).append((one.sample_size, one.changed))
    found = []
    for own in sizes.values():
        subject = f"{listed([name for name, other in sizes.items() if other == own])} changed"
        found.append(shortfall(subject, own, rules, comparisons[0].listing_set.whole_word, len(sizes)))
    return [one for one in dict.fromkeys(found) if one]
