"""Krippendorff's alpha from sums per listing, so that resampling listings is one matrix product."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse

from analytics.stats import resampling
from analytics.stats.agreement.answers import CodedAnswers
from analytics.stats.effects import Codes, Floats, crossed, dense
from analytics.stats.results import Figure
from analytics.stats.rows import per_group, ratio

NO_OVERLAP = "Nothing was judged by two annotators."
NO_VARIED_ANSWERS = "The shared answers do not vary, so agreement cannot be told from chance."
FEWEST_FOR_INTERVAL = 5  # listings


def krippendorff_alpha(answers: CodedAnswers, cluster_noun: str, *, unordered_pairs: bool = False) -> Figure:
    """Ordinal on a scale of points, interval on a fine one.

    With `unordered_pairs`, each answer also counts mirrored, since which output comes first is arbitrary.
    """
    cell = crossed(answers.unit, answers.annotator)
    annotators = np.bincount(per_group(answers.unit, cell))[answers.unit]
    shared = annotators > 1
    if not shared.any():
        return Figure(reason=NO_OVERLAP)
    unit, cell, others = dense(answers.unit[shared]), dense(cell[shared]), annotators[shared] - 1
    bundle = resampling.bundles(answers.cluster[shared])
    weight = 1 / np.bincount(cell)[cell]  # an annotator who answered twice still counts once
    formula: Callable[[Floats], Floats]
    if answers.label is None:
        totals, formula = _moments(answers.value[shared], unit, bundle, weight, others), _interval
    else:
        pairs = partial(_label_pairs, answers.label[shared], answers.labels, bundle, weight, others)
        totals, formula = pairs(unit) - pairs(cell), _ordinal
        if unordered_pairs:
            totals = (totals + totals[:, ::-1, ::-1]) / 2
    alpha = float(formula(totals.sum(axis=0)))
    # Which of two ranked outputs is the first is arbitrary, so equal answers on those do vary.
    if np.isnan(alpha) or not (unordered_pairs or np.ptp(answers.value[shared])):
        return Figure(reason=NO_VARIED_ANSWERS)
    if len(totals) < FEWEST_FOR_INTERVAL:
        return Figure(alpha, f"An interval needs {FEWEST_FOR_INTERVAL} {cluster_noun}s with two annotators.")
    drawn = resampling.Resampler(len(totals)).totals(totals.reshape(len(totals), -1))
    samples = formula(drawn.reshape(-1, *totals.shape[1:]))
    low, high = resampling.middle(samples[~np.isnan(samples)])
    return Figure(alpha, None, float(low), float(high))


def _label_pairs(
    label: Codes, labels: int, bundle: Codes, weight: Floats, others: Codes, group: Codes
) -> Floats:
    """(bundles, labels, labels): Krippendorff's coincidences among all answers of one group."""
    groups, bundles = int(group.max()) + 1, int(bundle.max()) + 1
    left = sparse.csr_array((weight / others, (bundle * labels + label, group)), (bundles * labels, groups))
    right = sparse.csr_array((weight, (group, label)), (groups, labels))
    return (left @ right).toarray().reshape(bundles, labels, labels)


def _ordinal(coincidences: Floats) -> Floats:
    margins = coincidences.sum(axis=-1)
    middles = margins.cumsum(axis=-1) - margins / 2
    distance = (middles[..., :, None] - middles[..., None, :]) ** 2
    expected = (margins[..., :, None] * margins[..., None, :] * distance).sum(axis=(-1, -2))
    observed = (coincidences * distance).sum(axis=(-1, -2))
    return 1 - (margins.sum(axis=-1) - 1) * ratio(observed, np.round(expected, 6))


def _moments(value: Floats, unit: Codes, bundle: Codes, weight: Floats, others: Codes) -> Floats:
    """(bundles, 4): the count, the sum, the sum of squares and the disagreement within units."""
    value = (value - value.min()) / (np.ptp(value) or 1)
    centre = (np.bincount(unit, weight * value) / np.bincount(unit, weight))[unit]
    terms = (1, value, value**2, (value - centre) ** 2 * (others + 1) / others)
    return np.column_stack([np.bincount(bundle, weight * term) for term in terms])


def _interval(moments: Floats) -> Floats:
    count, total, squares, within = moments.T
    return 1 - (count - 1) / count * ratio(within, np.round(squares - total**2 / count, 12))
