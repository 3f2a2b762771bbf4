"""Cohen's kappa for every two annotators at once, and WMT's kappa, from counts."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from analytics.stats.agreement.answers import CodedAnswers
from analytics.stats.effects import Codes, Floats, crossed
from analytics.stats.results import WmtKappa
from analytics.stats.rows import per_group, ratio

BANDS = ((0.2, "slight"), (0.4, "fair"), (0.6, "moderate"), (0.8, "substantial"))
TIE = 1


@dataclass(frozen=True)
class AnnotatorPairs:
    """One entry for every two annotators that overlap, first < second. NaN where a figure is undefined."""

    first: Codes
    second: Codes
    overlap: Floats
    observed: Floats
    kappa: Floats
    weighted_kappa: Floats
    offset: Floats  # the first one's mean answer minus the second one's


def band(kappa: float) -> str:
    """Landis and Koch (1977)."""
    kappa = round(kappa, 2)
    return "poor" if kappa < 0 else next((word for top, word in BANDS if kappa <= top), "almost perfect")


def annotator_pairs(
    answers: CodedAnswers, annotators: int, *, unordered_pairs: bool = False
) -> AnnotatorPairs:
    """Sums over two annotators' common units are products of (units, annotators) tables.

    With `unordered_pairs`, each answer counts mirrored too, so the order within a pair does not matter.
    """

    def table(values: np.ndarray, unit: Codes = answers.unit) -> sparse.csr_array:
        shape = int(unit.max(initial=0)) + 1, annotators
        filled = values != 0
        return sparse.csr_array(
            (values[filled].astype(float), (unit[filled], answers.annotator[filled])), shape
        )

    ones = np.ones(len(answers.unit))
    judged = table(ones)
    by_annotator = judged.T.tocsr()
    overlaps = sparse.triu(_product(by_annotator, judged), k=1).tocoo()
    first, second, overlap = overlaps.row, overlaps.col, overlaps.data
    if not len(overlap):
        return AnnotatorPairs(first, second, overlap, overlap, overlap, overlap, overlap)

    def each_mean(values: np.ndarray) -> tuple[Floats, Floats]:
        """The first annotator's mean over the common units, and the second one's."""
        sums = _product(by_annotator, table(values))
        return sums[second, first] / overlap, sums[first, second] / overlap

    def mean_product(values: sparse.csr_array) -> Floats:
        return _product(values.T.tocsr(), values)[first, second] / overlap

    spread = float(np.ptp(answers.value)) or 1.0
    value = (answers.value - (TIE if unordered_pairs else answers.value.min())) / spread
    if answers.label is None:
        observed = chance = np.full(len(overlap), np.nan)
        (x, y), squares = each_mean(value), sum(each_mean(value**2))
    else:
        observed = mean_product(table(ones, answers.unit * answers.labels + answers.label))
        chance, squares = np.zeros((2, len(overlap)))
        means, ties = np.zeros((2, 2, len(overlap)))
        rest = np.ones((2, len(overlap)))
        points = per_group(value, answers.label)
        for label, point in enumerate(points):
            # Each annotator's share of this label. The last has what the others leave.
            is_last = label == len(points) - 1
            shares = np.round(rest, 14) if is_last else np.array(each_mean(answers.label == label))
            rest, means = rest - shares, means + shares * point
            chance, squares = chance + shares.prod(axis=0), squares + shares.sum(axis=0) * point**2
            ties = shares if label == TIE else ties
        x, y = means
        if unordered_pairs:
            chance = ties.prod(axis=0) + (1 - ties).prod(axis=0) / 2
    xy = mean_product(table(value))
    by_chance = 0 if unordered_pairs else x * y
    return AnnotatorPairs(
        first,
        second,
        overlap,
        observed,
        kappa=ratio(observed - chance, np.round(1 - chance, 13)),
        weighted_kappa=1 - ratio(squares - 2 * xy, np.round(squares - 2 * by_chance, 13)),
        offset=(x - y) * spread,
    )


def _product(left: sparse.csr_array, right: sparse.csr_array) -> sparse.csr_array:
    # When most annotators judged most units, the sparse product is many times slower.
    full = right.nnz * 8 > right.shape[0] * right.shape[1]
    product = sparse.csr_array(left @ (right.toarray() if full else right))
    product.sum_duplicates()  # sorts the indices, for quick look-ups
    return product


def agreeing_pairs(group: Codes, label: Codes) -> tuple[int, int]:
    """How many pairs of answers in one group have the same label, and how many pairs there are."""
    agreeing, comparable = (np.bincount(codes) for codes in (crossed(group, label), group))
    return int(agreeing @ (agreeing - 1)) // 2, int(comparable @ (comparable - 1)) // 2


def wmt_kappa(answers: CodedAnswers) -> WmtKappa:
    """WMT's chance model, over pairs in a fixed order and answers by different annotators."""
    assert answers.label is not None
    agreeing, comparable = agreeing_pairs(answers.unit, answers.label)
    own_agreeing, own = agreeing_pairs(crossed(answers.unit, answers.annotator), answers.label)
    return _against_chance(agreeing - own_agreeing, comparable - own, answers.label)


def wmt_kappa_as_written(answers: CodedAnswers) -> WmtKappa:
    """As WMT published it: (A, B) and (B, A) are different units, and an annotator's own repeats count."""
    assert answers.label is not None
    return _against_chance(*agreeing_pairs(_written_unit(answers), answers.label), answers.label)


def wmt_self_kappa(answers: CodedAnswers) -> WmtKappa:
    """Each annotator with themselves. Chance comes from the listings on which they repeated a pair."""
    assert answers.label is not None
    own = crossed(_written_unit(answers), answers.annotator)
    visit = crossed(answers.listing, answers.annotator)
    has_repeat = np.bincount(visit, np.bincount(own)[own] > 1)[visit] > 0
    return _against_chance(*agreeing_pairs(own, answers.label), answers.label[has_repeat])


def _written_unit(answers: CodedAnswers) -> Codes:
    return answers.unit if answers.written_first is None else 2 * answers.unit + answers.written_first


def _against_chance(agreeing: int, comparable: int, labels: Codes) -> WmtKappa:
    counts = agreeing, comparable, int(np.count_nonzero(labels == TIE)), len(labels)
    if not comparable:
        return WmtKappa(None, None, None, *counts, "No pair of outputs was compared twice.")
    observed, ties = agreeing / comparable, float(np.mean(labels == TIE))
    chance = ties**2 + (1 - ties) ** 2 / 2
    if chance == 1:
        return WmtKappa(None, observed, chance, *counts, "Every comparison is a tie.")
    return WmtKappa((observed - chance) / (1 - chance), observed, chance, *counts)
