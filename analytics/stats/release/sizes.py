"""The listings and annotators that it takes to show that a candidate is within the margin."""

from dataclasses import dataclass
from math import ceil, sqrt

from scipy import special

from analytics.stats.power import EXTRA_DF, MOST_ANNOTATORS

# The planned chance that a candidate as good as the baseline passes each test: quality, and critical errors.
CHANCE = 0.9
FEWEST_LISTINGS = 30
# A team is too small if its taste multiplies the listings by more than this.
MOST_INFLATION = 4
# A fresh sample barely larger than one that settled nothing would seldom do better.
LEAST_GROWTH = 2
# No larger one is advised in place of more listings.
LARGEST_TEAM = 20


@dataclass(frozen=True)
class QualityTest:
    """Of one candidate in one language."""

    room: float  # between its true lead and minus the margin
    sd: float  # of the difference on one listing
    taste: float | None  # as an SD. None when the decision is for these annotators only
    level: float
    power: float

    def listings(self, annotators: int) -> int | None:
        """None if these annotators are too few. One person never speaks for others."""
        if annotators < (1 if self.taste is None else 2):
            return None
        allowed = (self.room / self._quantiles(annotators)) ** 2
        left = allowed - (self.taste or 0) ** 2 / annotators
        return max(FEWEST_LISTINGS, ceil(self.sd**2 / left)) if left * MOST_INFLATION > allowed else None

    def room_lacking(self, annotators: int, listings: int) -> float:
        """The further lead with which so few listings would do."""
        variance = self.sd**2 / listings + (self.taste or 0) ** 2 / annotators
        return self._quantiles(annotators) * sqrt(variance) - self.room

    def _quantiles(self, annotators: int) -> float:
        df = FEWEST_LISTINGS if self.taste is None else annotators + EXTRA_DF
        return float(special.stdtrit(df, 1 - self.level) + special.stdtrit(df, self.power))

    def team_for(self, listings: int) -> int | None:
        """The smallest team with which so few listings would do."""
        counts = range(2, LARGEST_TEAM + 1)
        return next((count for count in counts if 0 < (self.listings(count) or 0) <= listings), None)

    def team(self, at_least: int) -> tuple[int, int] | None:
        """The smallest team of at least so many that will do, and its listings."""
        sizes = ((count, self.listings(count)) for count in range(max(1, at_least), MOST_ANNOTATORS + 1))
        return next(((count, listings) for count, listings in sizes if listings), None)
