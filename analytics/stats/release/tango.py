"""Whether critical errors have risen by less than a tolerance, and how many listings it takes to show."""

from bisect import bisect_left
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from analytics.stats.effects import Floats

STEP, MOST_LISTINGS = 10, 50_000
MOST_CRITICAL_MARGIN = 50


def tango_p(listings: int, new: int, mended: int, tolerance: float) -> float:
    """One-sided, against a rise of `tolerance`: Tango's (1998) score test, with a continuity correction."""
    return float(_ps(listings, new, mended, tolerance)) if listings else 1.0


def _ps(listings: int, new: ArrayLike, mended: ArrayLike, tolerance: float) -> Floats:
    new, mended = np.asarray(new), np.asarray(mended)
    b = (2 * listings - new + mended) * tolerance - new - mended
    share = (np.sqrt(b * b + 8 * listings * mended * tolerance * (1 - tolerance)) - b) / (4 * listings)
    spread = np.sqrt(listings * (2 * share + tolerance * (1 - tolerance)))
    return special.ndtr((new - mended + 0.5 - listings * tolerance) / spread)


def chance_to_pass(listings: int, new: float, mended: float, tolerance: float, level: float) -> float:
    """At these true rates. The two counts are small, and are taken to be independent."""
    (b, of_b), (c, of_c) = _likely_counts(listings, new), _likely_counts(listings, mended)
    return float(of_b @ (_ps(listings, b[:, None], c[None], tolerance) < level) @ of_c)


def _likely_counts(listings: int, rate: float) -> tuple[Floats, Floats]:
    mean, reach = listings * rate, 5 * (listings * rate) ** 0.5 + 3
    counts = np.arange(max(0, int(mean - reach)), min(listings, int(mean + reach)) + 1)
    return counts.astype(float), np.diff(special.bdtr(counts, listings, rate), prepend=0)


@cache
def listings_to_pass(new: float, mended: float, tolerance: float, level: float, chance: float) -> int | None:
    """Over all languages. None if no sample that people could judge would do."""
    sizes = range(STEP, MOST_LISTINGS + 1, STEP)
    at = bisect_left(sizes, True, key=lambda n: chance_to_pass(n, new, mended, tolerance, level) >= chance)
    return sizes[at] if at < len(sizes) else None


def passes_flawless(listings: int, tolerance: float, level: float) -> bool:
    """Whether a sample of this size passes if it has no critical error at all."""
    return tango_p(listings, 0, 0, tolerance) < level


def worst_rise(listings: int, new: int, mended: int, level: float) -> float:
    """The narrowest tolerance, per 100 listings and in tenths, under which this sample passes."""
    tenths = range(1, 1000)
    at = bisect_left(tenths, True, key=lambda one: tango_p(listings, new, mended, one / 10 / 100) < level)
    return (at + 1) / 10


def size_for_flawless(tolerance: float, level: float) -> int | None:
    return listings_to_pass(0, 0, tolerance, level, 1)
