"""The chance that a verdict finds a difference, and the listings and annotators that it takes."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from math import ceil, inf, sqrt

from scipy import special

from analytics.stats.decisions import ALPHA

POWER = 0.8
# The SD between annotators of their true difference, as a share of its SD between listings. It is 0.07 at
# the median of close pairs in public judgments.
USUAL_TASTE = 0.1
# The test adds these degrees of freedom to the number of annotators, since it assumes the usual taste too.
EXTRA_DF = 9
MOST_LISTINGS = 10_000_000
MOST_ANNOTATORS = 1_000


@dataclass(frozen=True)
class PlannedTest:
    """The test of one pair, at the strictest step of Holm's correction over `pairs`."""

    difference: float
    sd: float  # of the difference on one listing
    taste: float | None  # as an SD. None when the verdict is for these annotators only
    pairs: int

    def power(self, listings: float, annotators: int) -> float:
        if listings < 2:
            return 0.0
        error, df = self._error(listings, annotators)
        return float(special.stdtr(df, self.difference / error - self._critical(df)))

    def detectable_difference(self, listings: int, annotators: int) -> float | None:
        """The smallest that so many listings and annotators find with `POWER`."""
        if listings < 2:
            return None
        error, df = self._error(listings, annotators)
        return (self._critical(df) + float(special.stdtrit(df, POWER))) * error

    def _error(self, listings: float, annotators: int) -> tuple[float, float]:
        """The difference's standard error, and its degrees of freedom."""
        variance, df = self.sd**2 / listings, listings - 1
        if self.taste is not None:
            working = min(annotators, listings)
            variance, df = variance + self.taste**2 / working, min(working + EXTRA_DF, df)
        return sqrt(variance), df

    def textbook_listings(self) -> float:
        """The usual sample size formula, which ignores that annotators differ in taste."""
        root = float(special.ndtri(POWER) - special.ndtri(ALPHA / 2 / self.pairs))
        if root * self.sd > self.difference * sqrt(MOST_LISTINGS):
            return inf
        return max(2, ceil((root * self.sd / self.difference) ** 2))

    def listings(self, annotators: int) -> int | None:
        """None if no number of listings is enough for these annotators."""
        return _least(2, MOST_LISTINGS, lambda listings: self.power(listings, annotators) >= POWER)

    def annotators(self, listings: float = MOST_LISTINGS) -> int | None:
        """The fewest who can show the difference on so many listings. One person never speaks for others."""
        fewest = 1 if self.taste is None else 2
        return _least(fewest, MOST_ANNOTATORS, lambda annotators: self.power(listings, annotators) >= POWER)

    def comfortable_annotators(self) -> int | None:
        """The fewest who need no more than twice the textbook's listings."""
        return self.annotators(min(2 * max(self.textbook_listings(), 10), MOST_LISTINGS))

    def smallest_difference(self, annotators: int) -> float:
        """Below this, no number of listings reaches the power."""
        df = annotators + EXTRA_DF
        return (self._critical(df) + float(special.stdtrit(df, POWER))) * (self.taste or 0) / sqrt(annotators)

    def _critical(self, df: float) -> float:
        return -float(special.stdtrit(df, ALPHA / 2 / self.pairs))


def _least(low: int, high: int, is_enough: Callable[[int], bool]) -> int | None:
    found = low + bisect_left(range(low, high + 1), True, key=is_enough)
    return found if found <= high else None
