"""Correlations between a metric and people, grouped as in Echizen-ya et al. (2009) and at WMT."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import scipy  # loads its slow parts on first use
from scipy import sparse

from analytics.stats.effects import Codes, Floats
from analytics.stats.meta.outputs import JudgedOutputs
from analytics.stats.meta.results import Correlation, Correlations, TypeCorrelation, resampled
from analytics.stats.resampling import Resampler
from analytics.stats.results import Figure
from analytics.stats.rows import ratio

FEWEST_OUTPUTS = 3
NO_INTERVAL = "No interval is computed for this figure."


def undefined(reason: str, points: int, skipped: int = 0) -> Correlation:
    return Correlation(Figure(reason=reason), Figure(reason=reason), points, 0, skipped)


def why_undefined(metric: Floats, human: Floats) -> str | None:
    """Why no correlation can be given, if so."""
    if len(human) < FEWEST_OUTPUTS:
        return f"A correlation needs at least {FEWEST_OUTPUTS} outputs."
    if not _varies(human):
        return "The annotators gave all of these the same score."
    if not _varies(metric):
        return "The metric gave all of these the same score."
    return None


def correlate(metric: Floats, human: Floats) -> Correlation:
    """Without intervals."""
    if reason := why_undefined(metric, human):
        return undefined(reason, len(human))
    pearson = float(scipy.stats.pearsonr(metric, human).statistic)
    spearman = float(scipy.stats.spearmanr(metric, human).statistic)
    return Correlation(Figure(pearson, reason=NO_INTERVAL), Figure(spearman, reason=NO_INTERVAL), len(human))


def mean_of(correlations: Sequence[Correlation]) -> Correlation:
    """The plain mean of those that are defined, without intervals."""
    defined = [c for c in correlations if c.pearson.value is not None]
    if not defined:
        return undefined("None of the correlations to average is defined.", 0, len(correlations))
    values = np.array([[c.pearson.value, c.spearman.value] for c in defined], float)
    pearson, spearman = (Figure(float(mean), reason=NO_INTERVAL) for mean in values.mean(axis=0))
    points = sum(c.points for c in defined)
    return Correlation(pearson, spearman, points, len(defined), len(correlations) - len(defined))


def correlations(
    outputs: JudgedOutputs, metric: Floats, types: Mapping[str, str], resampler: Resampler
) -> Correlations:
    members: dict[str, list[int]] = {}
    for index, system in enumerate(outputs.systems):
        if types.get(system):
            members.setdefault(types[system], []).append(index)
    everyone = tuple(range(len(outputs.systems)))
    pools = {(index,) for index in everyone} | {tuple(indices) for indices in members.values()} | {everyone}
    points, samples = {}, {}
    for pool in pools:
        rows = np.isin(outputs.system, pool)
        x, y = metric[rows], outputs.median[rows]
        points[pool] = correlate(x, y)
        if points[pool].pearson.value is not None:
            samples[pool] = WeightedSample(x, y, outputs.listing[rows], len(outputs.listings))
    batches = [
        {pool: [sample.pearson(weights), sample.spearman(weights)] for pool, sample in samples.items()}
        for weights in resampler.weights(len(metric))
    ]
    draws = {pool: np.hstack([batch[pool] for batch in batches]) for pool in samples}

    def with_intervals(point: Correlation, parts: Sequence[tuple[int, ...]]) -> Correlation:
        """`point` is the mean over these pools."""
        if point.pearson.value is None or point.spearman.value is None:
            return point
        drawn = np.array([draws[pool] for pool in parts if pool in draws])  # (pools, coefficients, draws)
        r, rho = ratio(np.nansum(drawn, axis=0), np.isfinite(drawn).sum(axis=0))
        pearson, spearman = resampled(point.pearson.value, r), resampled(point.spearman.value, rho)
        return replace(point, pearson=pearson, spearman=spearman)

    def pooled(*systems: int) -> Correlation:
        return with_intervals(points[systems], [systems])

    def within(*systems: int) -> Correlation:
        return with_intervals(mean_of([points[one,] for one in systems]), [(one,) for one in systems])

    reason = why_undefined(metric, outputs.median)
    tau = None if reason else float(scipy.stats.kendalltau(metric, outputs.median).statistic)
    return Correlations(
        by_system={outputs.systems[index]: pooled(index) for index in everyone},
        average=within(*everyone),
        by_type={
            name: TypeCorrelation(tuple(outputs.systems[one] for one in pool), pooled(*pool), within(*pool))
            for name, pool in sorted(members.items())
        },
        pooled=pooled(*everyone),
        kendall=Figure(tau, reason=reason or NO_INTERVAL),
        per_listing=_per_listing(outputs, metric, resampler),
    )


class WeightedSample:
    """Pearson's and Spearman's coefficient of many resamples at once, given as weights on the listings."""

    def __init__(self, x: Floats, y: Floats, listing: Codes, listings: int) -> None:
        self.listing = listing
        # For x and y: each output's rank among the distinct values, and a table (ranks, listings).
        ranks = [np.unique(values, return_inverse=True)[1] for values in (x, y)]
        self.ties = [
            (r, sparse.csr_array((np.ones(len(r)), (r, listing)), (r.max() + 1, listings))) for r in ranks
        ]
        x, y = scipy.stats.zscore(x), scipy.stats.zscore(y)
        terms = (np.ones(len(x)), x, y, x * x, y * y, x * y)
        self.moments = np.array([np.bincount(listing, term, listings) for term in terms])

    def pearson(self, weights: Floats) -> Floats:
        totals = self.moments @ weights
        x, y, xx, yy, xy = ratio(totals[1:], totals[0])
        return _coefficient(xy - x * y, xx - x * x, yy - y * y)

    def spearman(self, weights: Floats) -> Floats:
        ranks, squares = [], []
        for codes, by_listing in self.ties:
            counts = by_listing @ weights  # (distinct values, draws)
            running = np.cumsum(counts, axis=0)
            centred = running - (counts + running[-1]) / 2  # average ranks, less their mean
            squares.append(np.einsum("vd,vd,vd->d", counts, centred, centred))
            ranks.append(centred[codes])
        return _coefficient(np.einsum("od,od,od->d", weights[self.listing], *ranks), *squares)


def _per_listing(outputs: JudgedOutputs, metric: Floats, resampler: Resampler) -> Correlation:
    """All listings at once, since a call of SciPy for each would take most of the study's time."""
    values = pd.DataFrame({"x": metric, "y": outputs.median})
    grouped = values.groupby(outputs.listing)
    sizes = grouped.size().to_numpy()
    defined = (sizes >= FEWEST_OUTPUTS) & (grouped.nunique() > 1).all(axis=1).to_numpy()
    if not defined.any():
        return undefined(f"No source has {FEWEST_OUTPUTS} outputs whose scores vary.", 0, len(sizes))
    estimates = []
    for frame in (values, grouped.rank()):
        x, y = (frame - frame.groupby(outputs.listing).transform("mean")).to_numpy().T
        xy, xx, yy = (np.bincount(outputs.listing, term) for term in (x * y, x * x, y * y))
        r = np.where(defined, np.nan_to_num(ratio(xy, np.sqrt(xx * yy))), 0)
        total, count = resampler.totals(np.column_stack([r, defined])).T
        estimates.append(resampled(np.clip(r[defined].mean(), -1, 1), ratio(total, count)))
    pearson, spearman = estimates
    return Correlation(
        pearson, spearman, int(sizes[defined].sum()), int(defined.sum()), int((~defined).sum())
    )


def _coefficient(covariance: Floats, x_variance: Floats, y_variance: Floats) -> Floats:
    product = np.where(np.minimum(x_variance, y_variance) > 1e-12, x_variance * y_variance, 0)
    return np.clip(ratio(covariance, np.sqrt(product)), -1, 1)


def _varies(values: Floats) -> bool:
    return bool(np.ptp(values) > 1e-11 * np.abs(values).max())
