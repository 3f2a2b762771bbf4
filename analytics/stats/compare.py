"""The estimates that verdicts rest on, over integer-coded arrays with one entry per judgment.

Scores are compared by a linear model with listing and annotator effects, and preferences by the share of
decided comparisons won.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from analytics.stats.effects import Codes, Floats, dense, remove_both, remove_means
from analytics.stats.variance import NO_VARIATION, Residuals, Significance, Uncertainty

NOT_JUDGED = "One of the two systems has no judgments."
CONFOUNDED = "Different annotators judged the two systems, so systems and annotators cannot be told apart."
NO_DECISION = "No comparison of the two systems was decided."


@dataclass(frozen=True)
class Contrast:
    """System `a` minus system `b`."""

    a: int
    b: int
    difference: float | None
    uncertainty: Uncertainty
    paired: bool = True  # False: the systems share no listings, so the model has no listing effects
    wins: int = 0  # of `a`
    ties: int = 0
    losses: int = 0
    # If metrics assisted: the difference by people alone, and the assisted variance as a share of its own.
    unassisted_difference: float | None = None
    assisted_cost: float | None = None

    @classmethod
    def missing(cls, a: int, b: int, reason: str) -> "Contrast":
        return cls(a, b, None, Uncertainty(reason=reason))

    def scaled(self, factor: float) -> "Contrast":
        difference = self.difference and self.difference * factor
        unassisted = self.unassisted_difference and self.unassisted_difference * factor
        uncertainty = self.uncertainty.scaled(factor)
        return replace(self, difference=difference, unassisted_difference=unassisted, uncertainty=uncertainty)

    def reversed(self) -> "Contrast":
        return replace(self.scaled(-1), a=self.b, b=self.a, wins=self.losses, losses=self.wins)


@dataclass(frozen=True)
class ScoreComparison:
    contrasts: list[Contrast]  # every pair a < b, in the order of `itertools.combinations`
    # By system, for its distance from the mean of all. Only if it was asked for and can be estimated.
    standings: dict[int, Uncertainty]


def compare_scores(
    score: ArrayLike,
    system: ArrayLike,
    listing: ArrayLike,
    annotator: ArrayLike,
    *,
    systems: int | None = None,
    cluster: Codes | None = None,
    standings: bool = False,
) -> ScoreComparison:
    """Of the systems 0 to `systems` - 1.

    Differences are in scale points, whichever end of the scale is best. Codes may have gaps. `cluster`, such
    as each judgment's document, replaces the listing in the errors but not in the effects.
    """
    score, system = np.asarray(score, dtype=float), np.asarray(system, dtype=np.intp)
    judged = np.bincount(system, minlength=systems or 0) > 0
    pairs = list(combinations(range(len(judged)), 2))
    found = {(a, b): Contrast.missing(a, b, NOT_JUDGED) for a, b in pairs if not (judged[a] and judged[b])}
    listing, annotator = dense(np.asarray(listing, np.intp)), dense(np.asarray(annotator, np.intp))
    distances: dict[int, Uncertainty] = {}
    for paired in (True, False):
        if len(found) == len(pairs):
            break
        unit = float(np.ptp(score)) or 1.0  # so that the tolerances mean the same on every scale
        columns = np.zeros((len(judged) + 1, len(score)))  # an indicator per system, then the score
        columns[system, np.arange(len(score))] = 1
        columns[-1] = (score - score[0]) / unit
        if paired:
            remove_both(columns, listing, annotator)
        else:
            remove_means(columns, annotator)
        model = _Model(columns, paired, listing, annotator, cluster)
        for contrast in model.contrasts(pair for pair in pairs if pair not in found):
            found[contrast.a, contrast.b] = contrast.scaled(unit)
        if standings and not distances:
            distances = {one: spread.scaled(unit) for one, spread in model.standings(judged).items()}
    contrasts = [found.get((a, b)) or Contrast.missing(a, b, CONFOUNDED) for a, b in pairs]
    return ScoreComparison(contrasts, distances)


def compare_preference(
    won: ArrayLike,
    listing: ArrayLike,
    annotator: ArrayLike,
    *,
    cluster: Codes | None = None,
    a: int = 0,
    b: int = 1,
) -> Contrast:
    """Test whether `a` wins half of its decided comparisons with `b`. The difference is its rate minus 0.5.

    `won` is 1 or 0 for each comparison that was not a tie.
    """
    won = np.asarray(won, dtype=float)
    if not len(won):
        return Contrast.missing(a, b, NO_DECISION)
    rate, weights = float(won.mean()), np.full(len(won), 1 / len(won))
    residuals = Residuals(
        (weights * (won - rate))[None], 1, np.asarray(listing), np.asarray(annotator), cluster
    )
    found = residuals.uncertainty(rate - 0.5, np.ones(1), weights, per_listing=1)
    # On a few comparisons the t test alone errs more than it should.
    signs = [(int(won.sum()), int(len(won) - won.sum()))]
    if found.reason == NO_VARIATION:
        lead = np.bincount(residuals.cluster, won - 0.5)
        if not lead.any():
            return Contrast(a, b, rate - 0.5, found)
        # Every listing has the same majority. If the same people always dissent, that is taste.
        signs.append((int((lead > 0).sum()), int((lead < 0).sum())))
        k = found.effective_annotators
        general = Significance(found.taste**2 / k, max(k - 1, 1)) if found.taste else Significance()
        found = replace(found, reason=None, general=general)
    if found.reason is None:
        general, these = (replace(test, signs=tuple(signs)) for test in (found.general, found.these))
        found = replace(found, general=general, these=these)
    return Contrast(a, b, rate - 0.5, found)


class _Model:
    """Least squares on columns from which the effects are gone. It overwrites them."""

    def __init__(
        self, columns: Floats, paired: bool, listing: Codes, annotator: Codes, cluster: Codes | None
    ) -> None:
        design, score, self.paired = columns[:-1], columns[-1], paired
        values, vectors = np.linalg.eigh(design @ design.T)
        # An absolute tolerance: a relative one would fit rounding noise when nothing is identified.
        kept = values > 1e-7
        self.unidentified = vectors[:, ~kept]
        self.weights = (vectors[:, kept] / values[kept]) @ vectors[:, kept].T @ design  # (systems, judgments)
        self.coefficients = self.weights @ score
        influence = np.multiply(self.weights, score - self.coefficients @ design, out=design)
        parameters = int(kept.sum()) + (0 if paired else 1)
        self.residuals = Residuals(influence, parameters, listing, annotator, cluster)

    def contrasts(self, pairs: Iterable[tuple[int, int]]) -> list[Contrast]:
        """Pairs that the model cannot identify are left out."""
        found, indicators = [], np.eye(len(self.coefficients))
        for a, b in pairs:
            if self._identifies(combination := indicators[a] - indicators[b]):
                difference = float(self.coefficients[a] - self.coefficients[b])
                weights = self.weights[a] - self.weights[b]
                uncertainty = self.residuals.uncertainty(difference, combination, weights, per_listing=2)
                difference = difference if abs(difference) > 1e-12 else 0.0
                found.append(Contrast(a, b, difference, uncertainty.with_evident_skew(), self.paired))
        return found

    def standings(self, judged: np.ndarray) -> dict[int, Uncertainty]:
        centre = judged / judged.sum()
        distances = np.eye(len(judged)) - centre
        if not self._identifies(distances[judged]):
            return {}
        mean_weights = centre @ self.weights
        return {
            int(system): self.residuals.uncertainty(
                float(distances[system] @ self.coefficients),
                distances[system],
                self.weights[system] - mean_weights,
                per_listing=2,
                size=float(distances[system] @ distances[system]) / 2,
            ).with_evident_skew()
            for system in np.flatnonzero(judged)
        }

    def _identifies(self, combination: Floats) -> bool:
        return bool(np.abs(combination @ self.unidentified).max(initial=0) < 1e-6)
