"""How uncertain an estimate is, given that judgments share listings and annotators differ in taste.

An estimate is a weighted sum of judgments. Its variance for these annotators is clustered by listing, or by
document. Annotators also differ in taste, that is in the difference that they see between two systems. The
general variance adds the taste that is observed, and at least the usual taste, since a few annotators can
agree by chance. docs/statistics.md has the formulas.
"""

from dataclasses import dataclass, replace
from math import cbrt, copysign, sqrt

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from analytics.stats.decisions import ALPHA
from analytics.stats.effects import Codes, Floats, crossed, dense, sums
from analytics.stats.power import EXTRA_DF, USUAL_TASTE

# An effective number of annotators or documents below this is treated as a single one.
SEVERAL = 1.5
# Skewness is evident beyond this many of the standard errors that it has in normal samples.
EVIDENT_SKEW = 3
# Less skewness than this raises the t test's 5% by under a quarter of a point (Edgeworth's expansion).
HARMLESS_SKEW = 0.1

ONE_LISTING = "A test needs at least two texts, from different products or documents if they have any."
NO_VARIATION = "The result is the same on every text, so its uncertainty cannot be estimated."


@dataclass(frozen=True)
class Significance:
    """A t test, exact sign tests of a preference, or both. With several, the most cautious counts."""

    variance: float | None = None
    df: float | None = None
    signs: tuple[tuple[int, int], ...] = ()  # won and lost
    skew: float = 0  # of the estimate. A t test errs on the side away from the long tail

    def p_above(self, distance: float) -> float:
        """The t test's one-sided p, for an estimate that lies so far above the value that is tested."""
        assert self.variance
        t = distance / sqrt(self.variance)
        return float(special.stdtr(self.df, -t * halls_factor(t * self.skew)))

    def reach_below(self, tail: float) -> float:
        """The distance at which `p_above` is `tail`."""
        assert self.variance is not None
        critical = -float(special.stdtrit(self.df, tail))
        root = cbrt(1 + critical * self.skew)
        return critical * sqrt(self.variance) * max(1, 3 / (root**2 + root + 1))

    def p(self, estimate: float | None) -> float | None:
        """Two-sided and unadjusted."""
        ps = [sign_test(*counts) for counts in self.signs]
        if estimate is not None and self.variance is not None:
            ps.append(2 * self.scaled(copysign(1, estimate)).p_above(abs(estimate)))
        return max(ps, default=None)

    def interval(self, estimate: float | None, alpha: float = ALPHA) -> tuple[float, float] | None:
        """The values that are not rejected at level `alpha`."""
        ends = []
        for won, lost in self.signs:  # Clopper and Pearson's interval, around an even split
            ends.append(special.betaincinv(won, lost + 1, alpha / 2) - 0.5 if won else -0.5)
            ends.append(0.5 - special.betaincinv(lost, won + 1, alpha / 2) if lost else 0.5)
        if estimate is not None and self.variance is not None:
            ends += [
                estimate - self.reach_below(alpha / 2),
                estimate + self.scaled(-1).reach_below(alpha / 2),
            ]
        return (float(min(ends)), float(max(ends))) if ends else None

    def scaled(self, factor: float) -> "Significance":
        if self.variance is None:
            return self
        return replace(self, variance=self.variance * factor**2, skew=self.skew * copysign(1, factor))


def halls_factor(tilt: float) -> float:
    """Hall's (1992) transformation of t, without its constant term, and only where it is more cautious.

    It multiplies t. `tilt` is t times the estimate's skewness.
    """
    return min(1, 1 + tilt / 3 + tilt**2 / 27)


@dataclass(frozen=True)
class Uncertainty:
    general: Significance = Significance()  # for annotators like these
    these: Significance = Significance()  # for these annotators
    reason: str | None = None  # why there is no test
    taste: float = 0  # the SD between annotators of their true difference, as the general test takes it
    annotators: int = 0
    effective_annotators: float = 0
    above: int = 0  # annotators whose own estimate is above zero
    below: int = 0
    third_moment: float = 0  # of the estimate, by listing

    @property
    def one_annotator(self) -> bool:
        return 0 < self.effective_annotators < SEVERAL

    def scaled(self, factor: float) -> "Uncertainty":
        """Of the estimate times `factor`."""
        above, below = (self.above, self.below) if factor > 0 else (self.below, self.above)
        general, these = self.general.scaled(factor), self.these.scaled(factor)
        if factor < 0:
            general, these = (replace(s, signs=tuple((b, a) for a, b in s.signs)) for s in (general, these))
        scaled = replace(self, taste=self.taste * abs(factor), third_moment=self.third_moment * factor**3)
        return replace(scaled, general=general, these=these, above=above, below=below)

    def with_evident_skew(self) -> "Uncertainty":
        """Scores that could well be symmetric, or are many enough, keep the plain t test."""
        if not (self.these.variance and self.these.df):
            return self
        # The skewness of a mean of n is that of one over √n, whose standard error is √(6 / n).
        least = max(HARMLESS_SKEW, EVIDENT_SKEW * sqrt(6) / (self.these.df + 1))
        if abs(self.third_moment) / self.these.variance**1.5 < least:
            return self
        general, these = (
            replace(test, skew=self.third_moment / test.variance**1.5) if test.variance else test
            for test in (self.general, self.these)
        )
        return replace(self, general=general, these=these)


def sign_test(wins: int, losses: int) -> float:
    """The exact two-sided p, which takes the comparisons to be independent."""
    return min(1.0, 2 * float(special.bdtr(min(wins, losses), wins + losses, 0.5)))


def effective_count(sizes: ArrayLike) -> float:
    """How many clusters of equal size these clusters are worth (Kish's formula)."""
    weights = np.asarray(sizes, dtype=float)
    return float(weights.sum() ** 2 / (weights @ weights)) if weights.any() else 0.0


class Residuals:
    """Weighted residuals of a model's coefficients, summed as the variances need them.

    `influence` is (coefficients, judgments): each judgment's weight in a coefficient times its residual.
    `cluster` is its document, or None to cluster by listing. A cell is one annotator's part of a cluster.
    """

    def __init__(
        self, influence: Floats, parameters: int, listing: Codes, annotator: Codes, cluster: Codes | None
    ) -> None:
        annotator, listing = dense(annotator), dense(listing)
        self.cluster = listing if cluster is None else dense(cluster)
        self.cell = crossed(self.cluster, annotator)
        self.cluster_of_cell, self.annotator_of_cell = np.zeros((2, int(self.cell.max()) + 1), np.intp)
        self.cluster_of_cell[self.cell], self.annotator_of_cell[self.cell] = self.cluster, annotator
        self.by_cell = sums(influence, self.cell)
        self.by_annotator = sums(self.by_cell, self.annotator_of_cell)
        judgments = influence.shape[1]
        self.by_cluster = sums(self.by_cell, self.cluster_of_cell)
        self.clustered = _covariance(self.by_cluster)
        self.clustered *= (judgments - 1) / max(judgments - parameters, 1)
        # The usual taste is a share of the spread between listings, also where documents are the clusters.
        self.unclustered = _covariance(
            self.by_cell if cluster is None else sums(influence, crossed(listing, annotator))
        )

    def uncertainty(
        self, estimate: float, combination: Floats, weights: Floats, *, per_listing: int, size: float = 1
    ) -> Uncertainty:
        """Of a `combination` of the coefficients, in which the judgments have these `weights`.

        A difference on one listing takes `per_listing` judgments: two scores, or one comparison. `size` is
        the variance of taste in this estimate over that in a difference between two systems.
        """
        squares = np.bincount(self.cell, weights * weights)
        clusters = effective_count(np.bincount(self.cluster_of_cell, squares))
        share = np.bincount(self.annotator_of_cell, squares) / squares.sum()
        # Those who judged only other systems have a share that is rounding noise.
        involved = share > 1e-12
        share, own = share[involved], (combination @ self.by_annotator)[involved]
        k, leaning = effective_count(share), np.round(estimate + own / share, 9)
        found = Uncertainty(
            annotators=len(share),
            effective_annotators=k,
            above=int((leaning > 0).sum()),
            below=int((leaning < 0).sum()),
        )
        if clusters < 1 + 1e-9:
            return replace(found, reason=ONE_LISTING)
        by_listing = max(float(combination @ self.clustered @ combination), 0)
        spread = max(float(combination @ self.unclustered @ combination), 0) * per_listing / squares.sum()
        taste = size * USUAL_TASTE**2 * spread / k
        if k > 1 + 1e-9:
            cells = combination @ self.by_cell
            noise = np.bincount(self.annotator_of_cell, cells * cells)[involved] * _correction(len(cells))
            taste = max(taste, (((own * own - noise) / share).sum() + by_listing) / (k - 1))
        df = max(1.0, clusters - 1)
        found = replace(found, taste=sqrt(taste * k) if taste > 1e-15 else 0.0)
        general = Significance(float(by_listing + taste), min(k + EXTRA_DF, df))
        if by_listing < 1e-15:
            return replace(found, reason=NO_VARIATION)
        totals = combination @ self.by_cluster
        third_moment = float(totals * totals @ totals)
        return replace(found, general=general, these=Significance(by_listing, df), third_moment=third_moment)


def _correction(clusters: int) -> float:
    return clusters / max(clusters - 1, 1)


def _covariance(totals: Floats) -> Floats:
    """(coefficients, clusters) -> the sandwich estimate, with the usual small-sample correction."""
    return _correction(totals.shape[1]) * totals @ totals.T
