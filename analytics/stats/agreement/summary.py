"""How far annotators agree: overall, two by two, and each with the rest."""

from itertools import compress

import numpy as np

from analytics.stats.agreement import kappa
from analytics.stats.agreement.alpha import NO_OVERLAP, NO_VARIED_ANSWERS, krippendorff_alpha
from analytics.stats.agreement.answers import CodedAnswers, answers
from analytics.stats.effects import Codes, Floats, crossed
from analytics.stats.results import Agreement, AnnotatorAgreement, Figure, KappaMatrix, Label
from analytics.stats.rows import Rows, number, per_group, ratio
from analytics.stats.scales import Binning

MATRIX_ANNOTATORS = 40
PAIRED_ANNOTATORS = 2000
BUSIEST = f"Figures for pairs of annotators cover the {PAIRED_ANNOTATORS:,} busiest. Alpha covers all."
FINE_SCALE = "On a fine scale two answers are hardly ever identical. Read alpha or the weighted kappa."
ROUNDED = "Answers between scale points were rounded to the nearest point, halves upwards."
PAIR_ORDER = "In a ranking, annotators agree on each two distinct outputs, which enter in both orders."


def agreement(rows: Rows, scale: Binning, judgments: Codes) -> Agreement:
    """`rows` include the repeats. `judgments` holds each annotator's count."""
    ranking = rows.criterion.kind == "rank"
    given = answers(rows.counted, scale)
    with_repeats = given if rows.counted is rows else answers(rows, scale)
    paired = _affordable(given, judgments)
    pairs = kappa.annotator_pairs(paired, len(rows.annotators), unordered_pairs=ranking)
    too_fine = FINE_SCALE if given.label is None else None
    cohen = _overall(pairs.kappa, pairs.overlap, too_fine)
    wmt = kappa.wmt_kappa(given) if ranking else None
    written = None if given.written_first is None else kappa.wmt_kappa_as_written(given)
    headline = written or wmt
    self_agreement, repeats = _self_agreement(with_repeats)
    rounded = not ranking and not np.array_equal(given.value, rows.counted.texts.value)
    return Agreement(
        unit="pairs of outputs" if ranking else "outputs" if rows.systems else f"{rows.criterion.noun}s",
        units=int((np.bincount(per_group(given.unit, crossed(given.unit, given.annotator))) > 1).sum()),
        annotator_pairs=len(pairs.overlap),
        labels=_labels(given, scale, ranking),
        observed=_overall(pairs.observed, pairs.overlap, too_fine),
        cohen_kappa=cohen,
        band=None if cohen.value is None else kappa.band(cohen.value),
        weighted_kappa=_overall(pairs.weighted_kappa, pairs.overlap),
        alpha=krippendorff_alpha(given, rows.cluster_noun, unordered_pairs=ranking),
        alpha_distance="interval" if too_fine else "ordinal",
        wmt_kappa=Figure(headline.kappa, headline.reason)
        if headline
        else Figure(reason="WMT's kappa is defined for rankings."),
        wmt=wmt,
        wmt_as_written=written,
        wmt_self=kappa.wmt_self_kappa(with_repeats) if ranking else None,
        self_agreement=self_agreement,
        repeats=repeats,
        matrix=_matrix(pairs, rows.annotators, judgments),
        annotators=_against_the_rest(pairs, rows, judgments, too_fine),
        notes=tuple(compress((PAIR_ORDER, ROUNDED, BUSIEST), (ranking, rounded, paired is not given))),
    )


def _labels(given: CodedAnswers, scale: Binning, ranking: bool) -> tuple[Label, ...]:
    if ranking:
        ties = int(np.count_nonzero(given.label == kappa.TIE))
        return Label("One is better", len(given.value) - ties), Label("A tie", ties)
    label = scale.bin_of(given.value) if given.label is None else given.label
    tallies = np.bincount(label, minlength=len(scale.bins))
    return tuple(Label(bin.label, int(count)) for bin, count in zip(scale.bins, tallies, strict=True))


def _affordable(given: CodedAnswers, judgments: Codes) -> CodedAnswers:
    """When thousands of annotators all overlap, their pairs would not fit into memory."""
    sizes = np.bincount(given.unit)
    if min(int(sizes @ sizes), len(judgments) ** 2) <= PAIRED_ANNOTATORS**2:
        return given
    busiest = np.argsort(-judgments, kind="stable")[:PAIRED_ANNOTATORS]
    return given.take(np.isin(given.annotator, busiest))


def _overall(figures: Floats, overlap: Floats, reason: str | None = None) -> Figure:
    defined = ~np.isnan(figures)
    if not defined.any():
        return Figure(reason=(reason or NO_VARIED_ANSWERS) if len(overlap) else NO_OVERLAP)
    return Figure(float(np.average(figures[defined], weights=overlap[defined])))


def _self_agreement(given: CodedAnswers) -> tuple[Figure, int]:
    label = np.zeros_like(given.unit) if given.label is None else given.label
    agreeing, repeats = kappa.agreeing_pairs(crossed(given.unit, given.annotator), label)
    if not repeats:
        return Figure(reason="No annotator judged anything twice."), 0
    return Figure(reason=FINE_SCALE) if given.label is None else Figure(agreeing / repeats), repeats


def _matrix(pairs: kappa.AnnotatorPairs, names: list[str], judgments: Codes) -> KappaMatrix:
    working = int(np.count_nonzero(judgments))
    shown = np.sort(np.argsort(-judgments, kind="stable")[: min(working, MATRIX_ANNOTATORS)])
    chosen = np.isin(pairs.first, shown) & np.isin(pairs.second, shown)
    row, column = np.searchsorted(shown, pairs.first[chosen]), np.searchsorted(shown, pairs.second[chosen])
    kappas, overlaps = np.full((len(shown),) * 2, np.nan), np.zeros((len(shown),) * 2, int)
    kappas[row, column] = kappas[column, row] = pairs.kappa[chosen]
    overlaps[row, column] = overlaps[column, row] = pairs.overlap[chosen]
    return KappaMatrix(
        annotators=tuple(names[annotator] for annotator in shown),
        kappas=tuple(tuple(map(number, line)) for line in kappas),
        overlaps=tuple(map(tuple, overlaps.tolist())),
        omitted=working - len(shown),
    )


def _against_the_rest(
    pairs: kappa.AnnotatorPairs, rows: Rows, judgments: Codes, too_fine: str | None
) -> tuple[AnnotatorAgreement, ...]:
    annotator, weight = np.concatenate([pairs.first, pairs.second]), np.tile(pairs.overlap, 2)
    size = len(rows.annotators)

    def mean(figures: Floats, for_second: int = 1) -> Floats:
        both = np.concatenate([figures, for_second * figures])
        known = np.where(np.isnan(both), 0, weight)
        return ratio(
            np.bincount(annotator, known * np.nan_to_num(both), size), np.bincount(annotator, known, size)
        )

    overlap = np.bincount(annotator, weight, size)
    cohen, weighted, observed = mean(pairs.kappa), mean(pairs.weighted_kappa), mean(pairs.observed)
    offset = mean(pairs.offset, -1) if rows.criterion.kind == "score" else np.full(size, np.nan)
    no_kappa = np.where(
        overlap > 0, too_fine or NO_VARIED_ANSWERS, "They are paired with no other annotator."
    )
    return tuple(
        AnnotatorAgreement(
            name=rows.annotators[index],
            judgments=int(judgments[index]),
            overlap=int(overlap[index]),
            kappa=number(cohen[index]),
            weighted_kappa=number(weighted[index]),
            observed=number(observed[index]),
            offset=number(offset[index]),
            reason=str(no_kappa[index]) if np.isnan(cohen[index]) else None,
        )
        for index in np.flatnonzero(judgments)
    )
