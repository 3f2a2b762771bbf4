"""Differences between systems, corrected by metrics that scored the whole pool of listings.

People judge a random sample. The metrics say how that sample differs from the rest of the pool, and count
only as far as they predict these people's judgments (prediction-powered inference, Angelopoulos et al. 2023).
A metric's liking for a system is the same in the sample and the rest, so it cancels. docs/statistics.md has
the formulas.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from analytics.stats.compare import Contrast, ScoreComparison
from analytics.stats.effects import Codes, Floats, dense, remove_means, sums
from analytics.stats.rows import Mask, Rows, per_group
from analytics.stats.variance import Significance, Uncertainty
from core.rules import Pool

FOLDS = 5
# Of the ridge regression, on the differences between two systems.
PENALTY = 50
# With fewer listings or documents, nothing can be learned about the metrics.
FEWEST_CLUSTERS = 20
# In standard errors. A sample that is further from its pool is not a random one, or missed an outlier.
FURTHEST = 4


def can_assist(rows: Rows, pool: Pool) -> bool:
    """Whether there are enough judgments, all of one round, and listings that nobody has judged."""
    return rows.last_round == 1 and rows.cluster_count >= FEWEST_CLUSTERS and _judged_share(rows, pool) < 1


def balanced(rows: Rows) -> Mask:
    """For each metric, whether the judged listings are like a random sample of the pool."""
    predictors, system, cluster = _by_output(rows)
    found = np.ones(len(rows.assisting), bool)
    for own in (system == code for code in np.unique(system)):
        mean = predictors[own].mean(axis=0)
        totals = sums((predictors[own] - mean).T, dense(cluster[own]))
        # The predictors are stored rounded, and the added constant allows for that.
        found &= np.abs(mean) <= FURTHEST * np.linalg.norm(totals, axis=1) / own.sum() + 1e-3
    return found


def assisted(rows: Rows, pool: Pool, compare: Callable[[Floats], ScoreComparison]) -> ScoreComparison:
    """`compare` fits the linear model to one value for each of the rows."""
    plain = compare(rows.value)
    if not can_assist(rows, pool) or not (usable := balanced(rows)).any():
        return plain
    predictors, system, _ = _by_output(rows)
    # A system's predictors add up to nothing over the pool, which gives their mean over the rest.
    unjudged = -sums(predictors.T, system).T / (pool.listings - np.bincount(system))[:, None]
    distances = (rows.predictors - unjudged[rows.system])[:, usable]
    corrected = compare(rows.value - (distances * _slopes(rows, usable)).sum(axis=1))

    share = _judged_share(rows, pool)
    # The pool is itself a sample of documents, which tells nothing new about those that were judged.
    shares = [share, *([_document_share(rows, pool)] if pool.documents > 1 else [])]
    standings = {
        code: _blended(uncertainty, corrected.standings[code], shares)
        for code, uncertainty in plain.standings.items()
    }
    pairs = zip(plain.contrasts, corrected.contrasts, strict=True)
    return ScoreComparison([_contrast(*pair, shares) for pair in pairs], standings)


def _slopes(rows: Rows, usable: Mask) -> Floats:
    """(rows, metrics). Each row's are fitted to the other folds, so no judgment helps to predict itself."""
    columns = np.vstack([rows.predictors[:, usable].T, rows.value])
    remove_means(columns, dense(rows.listing))
    fold, count = dense(rows.cluster) % FOLDS, len(columns) - 1
    slopes = np.zeros((FOLDS, count))
    for number in range(FOLDS):
        others = columns[:, fold != number]
        remove_means(others, dense(rows.system[fold != number]))
        products = others @ others.T
        # Two outputs' squared distances from their mean add up to half their squared difference.
        slopes[number] = np.linalg.solve(products[:-1, :-1] + PENALTY / 2 * np.eye(count), products[:-1, -1])
    return slopes[fold]


def _contrast(plain: Contrast, corrected: Contrast, shares: list[float]) -> Contrast:
    """Where people's judgments give no test by themselves, the metrics give none either."""
    uncertainty = _blended(plain.uncertainty, corrected.uncertainty, shares)
    before, after = plain.uncertainty.these.variance, uncertainty.these.variance
    if before is None or after is None or plain.difference is None or corrected.difference is None:
        return plain
    return replace(
        plain,
        difference=shares[0] * plain.difference + (1 - shares[0]) * corrected.difference,
        uncertainty=uncertainty,
        unassisted_difference=plain.difference,
        assisted_cost=after / before,
    )


def _blended(plain: Uncertainty, corrected: Uncertainty, shares: list[float]) -> Uncertainty:
    """Metrics know nothing of annotators' taste, so that part of the variance stays as it is."""
    if (before := plain.these.variance) is None:
        return plain
    change = max((1 - share) * ((corrected.these.variance or 0) - before) for share in shares)

    def changed(test: Significance) -> Significance:
        return replace(test, variance=(test.variance or 0) + change)

    return replace(plain, general=changed(plain.general), these=changed(plain.these))


def _by_output(rows: Rows) -> tuple[Floats, Codes, Codes]:
    """The predictors, system and cluster of each output that was judged."""
    row = per_group(np.arange(len(rows)), rows.output)
    return rows.predictors[row], rows.system[row], rows.cluster[row]


def _judged_share(rows: Rows, pool: Pool) -> float:
    return np.count_nonzero(np.bincount(rows.listing)) / pool.listings


def _document_share(rows: Rows, pool: Pool) -> float:
    outside = len(np.unique(rows.listing[rows.document < 0]))
    return min(1, (outside + len(np.unique(rows.document[rows.document >= 0]))) / pool.documents)
