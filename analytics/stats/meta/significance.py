"""Whether one metric agrees with people significantly better than another, and the ranks that follow."""

from collections.abc import Callable, Mapping
from itertools import combinations
from math import sqrt

import numpy as np
import scipy  # loads its slow parts on first use
from scipy import special

from analytics.stats.decisions import ALPHA
from analytics.stats.effects import Floats
from analytics.stats.meta.accuracy import calibrate, decided_credit, tie_credit
from analytics.stats.meta.correlation import why_undefined
from analytics.stats.meta.outputs import JudgedOutputs, Pairs
from analytics.stats.meta.results import MetricRanking, MetricTest
from analytics.stats.resampling import Resampler
from analytics.stats.rows import ratio

FEWEST_OUTPUTS = 4  # for Williams' test, which has n - 3 degrees of freedom
DECIDED = "Accuracy on decided pairs; permutation test that swaps whole {}s"
TIE_CALIBRATED = "Tie-calibrated accuracy; PERM-BOTH on pairs of outputs, as at WMT"


def rank_metrics(outputs: JudgedOutputs, pairs: Pairs, resampler: Resampler) -> dict[str, MetricRanking]:
    """The metrics' ranks under each test that these judgments allow."""
    decided, calibrated = {}, {}
    for name, scores in outputs.metrics.items() if len(pairs) else ():
        # Pairs of one listing share outputs and annotators, so whole listings are swapped.
        earned, possible = decided_credit(pairs, scores).by_listing(pairs, resampler.listings).T
        if outputs.documents is not None:
            earned = np.bincount(outputs.documents, earned)
        if possible.any():
            decided[name] = earned / possible.sum()
        credit = tie_credit(pairs, scores, calibrate(pairs, scores))
        calibrated[name] = credit.earned / credit.possible.sum()
    rankings = {}
    if decided:
        rankings["decided"] = _swap_shares(DECIDED.format(outputs.resampled), decided, resampler)
    if calibrated:
        rankings["acc_eq"] = _swap_shares(TIE_CALIBRATED, calibrated, resampler)
    human, zscore = outputs.median, scipy.stats.zscore
    correlated = {name: zscore(x) for name, x in outputs.metrics.items() if not why_undefined(x, human)}
    if correlated and not outputs.ranked:
        rankings["pearson"] = _by_pearson(correlated, zscore(human), resampler)
        rankings["williams"] = _by_williams(correlated, zscore(human))
    return rankings


def _by_pearson(metrics: Mapping[str, Floats], human: Floats, resampler: Resampler) -> MetricRanking:
    """PERM-BOTH (Deutsch, Dror and Roth 2021). A swap of z-scores only moves terms between sums."""
    method = "Pooled Pearson correlation; PERM-BOTH on outputs, as at WMT"
    terms = np.column_stack([term for x in metrics.values() for term in (x, x * x, x * human)]) / len(human)
    whole = dict(zip(metrics, terms.sum(axis=0).reshape(-1, 3), strict=True))
    swapped = dict(zip(metrics, np.split(resampler.half_totals(terms), len(metrics), axis=1), strict=True))

    def pearson(own: str, other: str) -> Floats:
        mean, square, product = (whole[own] - swapped[own] + swapped[other]).T
        return ratio(product, np.sqrt(np.maximum(square - mean * mean, 0)))

    values = {name: float(sums[2]) for name, sums in whole.items()}
    return _ranking(method, values, lambda a, b: _p(pearson(a, b) - pearson(b, a), values[a] - values[b]))


def _by_williams(metrics: Mapping[str, Floats], human: Floats) -> MetricRanking:
    values = {name: float(np.mean(x * human)) for name, x in metrics.items()}

    def test(a: str, b: str) -> float | None:
        return williams(values[a], values[b], float(np.mean(metrics[a] * metrics[b])), len(human))

    return _ranking(
        "Pooled Pearson correlation; Williams test, which takes outputs as independent", values, test
    )


def williams(r1: float, r2: float, r12: float, n: int) -> float | None:
    """The one-sided p that r1 exceeds r2, for two metrics that correlate r12 (Graham and Baldwin 2014)."""
    if n < FEWEST_OUTPUTS or abs(r12) > 1 - 1e-12:
        return None
    k = max(0.0, 1 - r1**2 - r2**2 - r12**2 + 2 * r1 * r2 * r12)
    spread = sqrt(2 * k * (n - 1) / (n - 3) + ((r1 + r2) / 2) ** 2 * (1 - r12) ** 3)
    return float(special.stdtr(n - 3, -(r1 - r2) * sqrt((n - 1) * (1 + r12)) / spread)) if spread else None


def _swap_shares(method: str, shares: Mapping[str, Floats], resampler: Resampler) -> MetricRanking:
    """Rank by a figure that is a sum of shares, which two metrics swap at random."""
    values = {name: float(share.sum()) for name, share in shares.items()}
    swapped = dict(zip(shares, resampler.half_totals(np.column_stack(list(shares.values()))).T, strict=True))

    def test(a: str, b: str) -> float:
        observed = values[a] - values[b]
        return _p(observed - 2 * (swapped[a] - swapped[b]), observed)

    return _ranking(method, values, test)


def _p(draws: Floats, observed: float) -> float:
    misses = int((draws < observed - 1e-12).sum())  # so an undefined draw counts against significance
    return (1 + len(draws) - misses) / (1 + len(draws))


def _ranking(
    method: str, values: Mapping[str, float], test: Callable[[str, str], float | None]
) -> MetricRanking:
    """A new rank starts at the first metric that a member of the current rank significantly beats."""
    order = sorted(values, key=lambda name: -round(values[name], 12))
    ps = {(a, b): test(a, b) for a, b in combinations(order, 2)}
    beats = {pair for pair, p in ps.items() if p is not None and p < ALPHA}
    ranks: dict[str, int] = {}
    rank = 1
    for name in order:
        if any((member, name) in beats for member in ranks if ranks[member] == rank):
            rank += 1
        ranks[name] = rank
    reason = f"The test needs {FEWEST_OUTPUTS} outputs and two metrics that are not perfectly correlated."
    tests = (
        MetricTest(a, b, values[a] - values[b], p, reason if p is None else None) for (a, b), p in ps.items()
    )
    return MetricRanking(method, ranks, tuple(tests))
