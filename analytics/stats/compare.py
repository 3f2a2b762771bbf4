"""The comparison that decides verdicts, over integer-coded arrays with one entry per judgment.

The model is linear, with listing and annotator effects, and its errors are clustered by both (Cameron,
Gelbach and Miller 2011). Two safeguards keep small samples honest: the variance is never less than either
one-way variance, and the degrees of freedom follow the effective number of clusters.
"""

from dataclasses import dataclass, replace
from itertools import combinations
from math import sqrt

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from analytics.stats.effects import Codes, Floats, crossed, dense, remove_both, remove_means, sums

# With fewer effective annotators than this, clustering by annotator has next to no power.
FEW_ANNOTATORS = 7

NOT_JUDGED = "One of the two systems has no judgments."
CONFOUNDED = "Different annotators judged the two systems, so systems and annotators cannot be told apart."
ONE_LISTING = "A test needs at least two listings."
NO_VARIATION = "The result does not vary between listings, so its uncertainty cannot be estimated."
NO_DECISION = "No comparison of the two systems was decided."


@dataclass(frozen=True)
class Contrast:
    """System `a` minus system `b`. Whatever is None has its `reason`."""

    a: int
    b: int
    difference: float | None = None
    variance: float | None = None
    df: float | None = None
    p: float | None = None  # two-sided and unadjusted
    reason: str | None = None
    paired: bool = True  # False: the systems share no listings, so the model has no listing effects
    few_annotators: bool = False  # True: clustered by listing only, so it holds for these annotators
    sign_test: tuple[int, int] | None = None  # listings won and lost, when p is an exact sign test's

    def interval(self, alpha: float = 0.05) -> tuple[float, float] | None:
        """The differences that a two-sided test at level `alpha` does not reject."""
        if self.sign_test:
            won, lost = self.sign_test  # Clopper and Pearson's interval
            low = special.betaincinv(won, lost + 1, alpha / 2) if won else 0
            high = 1 - special.betaincinv(lost, won + 1, alpha / 2) if lost else 1
            return float(low - 0.5), float(high - 0.5)
        if self.difference is None or self.variance is None or self.df is None:
            return None
        margin = -float(special.stdtrit(self.df, alpha / 2)) * sqrt(self.variance)
        return self.difference - margin, self.difference + margin


def effective_count(sizes: ArrayLike) -> float:
    """How many clusters of equal size these clusters are worth (Kish's formula)."""
    weights = np.asarray(sizes, dtype=float)
    return float(weights.sum() ** 2 / (weights @ weights)) if weights.any() else 0.0


def compare_scores(
    score: ArrayLike,
    system: ArrayLike,
    listing: ArrayLike,
    annotator: ArrayLike,
    *,
    systems: int | None = None,
    cluster: ArrayLike | None = None,
) -> list[Contrast]:
    """Every pair a < b of the systems 0 to `systems` - 1, in the order of `itertools.combinations`.

    Differences are in scale points, whichever end of the scale is best. Codes may have gaps. `cluster`, such
    as each judgment's document, takes the listing's place in the errors but not in the effects.
    """
    score, system = np.asarray(score, dtype=float), np.asarray(system, dtype=np.intp)
    judged = np.bincount(system, minlength=systems or 0) > 0
    pairs = list(combinations(range(len(judged)), 2))
    found = {(a, b): Contrast(a, b, reason=NOT_JUDGED) for a, b in pairs if not (judged[a] and judged[b])}
    if len(found) == len(pairs):
        return list(found.values())
    listing, annotator = dense(np.asarray(listing)), dense(np.asarray(annotator))
    clusters = _Clusters(listing if cluster is None else dense(np.asarray(cluster)), annotator)
    unit = float(np.ptp(score)) or 1.0  # so that the tolerances mean the same on every scale
    for paired in (True, False):
        if len(found) == len(pairs):
            break
        columns = np.zeros((len(judged) + 1, len(score)))  # an indicator per system, then the score
        columns[system, np.arange(len(score))] = 1
        columns[-1] = (score - score[0]) / unit
        if paired:
            remove_both(columns, listing, annotator)
        else:
            remove_means(columns, annotator)
        found |= _fit(columns, clusters, [pair for pair in pairs if pair not in found], unit, paired)
    return [found.get((a, b)) or Contrast(a, b, reason=CONFOUNDED) for a, b in pairs]


def compare_preference(
    won: ArrayLike, listing: ArrayLike, annotator: ArrayLike, *, a: int = 0, b: int = 1
) -> Contrast:
    """Test whether `a` wins half of its decided comparisons with `b`. The difference is its rate minus 0.5.

    `won` is 1 or 0 for each comparison that was not a tie. Pass documents as `listing` to cluster by them.
    """
    won = np.asarray(won, dtype=float)
    if not len(won):
        return Contrast(a, b, reason=NO_DECISION)
    clusters = _Clusters(dense(np.asarray(listing)), dense(np.asarray(annotator)))
    rate, weights = float(won.mean()), np.full(len(won), 1 / len(won))
    variances = [matrix[0, 0] for matrix in clusters.covariances((weights * (won - rate))[None], 1)]
    contrast = clusters.test(Contrast(a, b, rate - 0.5), variances, weights, 1.0)
    if contrast.reason != NO_VARIATION:
        return contrast
    lead = np.bincount(clusters.listing, won - 0.5)
    wins, losses = int((lead > 0).sum()), int((lead < 0).sum())
    if not wins + losses:
        return contrast
    return replace(contrast, p=sign_test(wins, losses), reason=None, sign_test=(wins, losses))


def sign_test(wins: int, losses: int) -> float:
    """The exact two-sided p, which takes the comparisons to be independent."""
    return min(1.0, 2 * float(special.bdtr(min(wins, losses), wins + losses, 0.5)))


class _Clusters:
    def __init__(self, listing: Codes, annotator: Codes) -> None:
        self.listing = listing
        self.few = effective_count(np.bincount(annotator)) < FEW_ANNOTATORS
        self.groupings = [listing] if self.few else [listing, annotator, crossed(listing, annotator)]

    def covariances(self, influence: Floats, parameters: int) -> list[Floats]:
        """The sandwich covariance under each grouping, with the usual small-sample correction."""
        judgments = influence.shape[1]
        matrices = []
        for grouping in self.groupings:
            totals = sums(influence, grouping)  # (coefficients, clusters)
            size = totals.shape[1]
            correction = size / max(size - 1, 1) * (judgments - 1) / max(judgments - parameters, 1)
            matrices.append(correction * totals @ totals.T)
        return matrices

    def test(self, contrast: Contrast, variances: list[float], weights: Floats, unit: float) -> Contrast:
        """Add V, df and p to a difference, which is the sum of `weights` times the scores."""
        assert contrast.difference is not None
        squares = weights * weights
        counts = [effective_count(np.bincount(grouping, squares)) for grouping in self.groupings[:2]]
        if counts[0] < 1 + 1e-9:
            return replace(contrast, reason=ONE_LISTING, few_annotators=self.few)
        variance = variances[0]
        if not self.few:
            by_listing, by_annotator, by_cell = variances
            variance = max(by_listing + by_annotator - by_cell, by_listing, by_annotator)
        if variance < 1e-15:
            return replace(contrast, reason=NO_VARIATION, few_annotators=self.few)
        variance, df = float(variance) * unit * unit, max(1.0, min(counts) - 1)
        p = 2 * float(special.stdtr(df, -abs(contrast.difference) / sqrt(variance)))
        return replace(contrast, variance=variance, df=df, p=p, few_annotators=self.few)


def _fit(
    columns: Floats, clusters: _Clusters, pairs: list[tuple[int, int]], unit: float, paired: bool
) -> dict[tuple[int, int], Contrast]:
    """Least squares on columns from which the effects are gone. Pairs it cannot identify are left out."""
    design, score = columns[:-1], columns[-1]
    values, vectors = np.linalg.eigh(design @ design.T)
    # An absolute tolerance: a relative one would fit rounding noise when nothing is identified.
    kept = values > 1e-7
    unidentified = vectors[:, ~kept]
    pairs = [(a, b) for a, b in pairs if np.abs(unidentified[a] - unidentified[b]).max(initial=0) < 1e-6]
    if not pairs:
        return {}
    weights = (vectors[:, kept] / values[kept]) @ vectors[:, kept].T @ design  # (systems, judgments)
    coefficients = weights @ score
    residuals = score - coefficients @ design
    influence = np.multiply(weights, residuals, out=design)
    covariances = clusters.covariances(influence, int(kept.sum()) + (not paired))
    contrasts = {}
    for a, b in pairs:
        difference = float(coefficients[a] - coefficients[b])
        contrast = Contrast(a, b, difference * unit if abs(difference) > 1e-12 else 0.0, paired=paired)
        variances = [matrix[a, a] + matrix[b, b] - 2 * matrix[a, b] for matrix in covariances]
        contrasts[a, b] = clusters.test(contrast, variances, weights[a] - weights[b], unit)
    return contrasts
