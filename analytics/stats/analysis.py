"""Every figure of a dashboard, from a frame of observations."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analytics.stats import rankings, scores, verdict
from analytics.stats.agreement import agreement
from analytics.stats.compare import effective_count
from analytics.stats.decisions import ALPHA
from analytics.stats.effects import Codes
from analytics.stats.groups import compare_groups
from analytics.stats.resampling import SEED
from analytics.stats.results import Analysis, Anova, Counts, CriterionResult, Pair, SystemResult, Workload
from analytics.stats.rows import Rows, code, per_group
from analytics.stats.scales import Scale, one_way_anova, scale_of, summarise
from core.criteria import Criterion

# Workloads are even while the effective number of annotators is at least this share of the real one.
EVEN = 0.75


def analyze(
    observations: pd.DataFrame,
    criteria: Sequence[Criterion],
    *,
    planned_listings: int | None = None,
    closed: bool = False,
    by_document: bool = False,
    systems: Sequence[str] = (),
) -> Analysis:
    """`observations` has one row per judgment, criterion and system. Keys are strings, ints or categoricals.

    annotator, listing, criterion, value
    system      missing for a question about the listing
    candidate   optional; rows of one screen that share it are one text, which several systems wrote
    screen      optional; groups the rows of one ranking
    document    optional; with `by_document`, errors are clustered by it
    group       optional; the annotator's group or study arm
    repeat      optional; true for a deliberate repeat, which enters self-agreement only
    position    optional; the order in which a file wrote a ranking, for WMT's published kappa

    Give `planned_listings` unless the planned work was completed: verdicts then stay valid under repeated
    looks, and `closed` says that no more judgments will come. `systems` are listed even before they have any.
    """
    results = tuple(
        _criterion_result(
            code(observations, criterion, by_document=by_document, systems=systems), planned_listings, closed
        )
        for criterion in criteria
    )
    return Analysis(results, planned_listings, by_document, ALPHA, SEED)


def compare_systems(
    rows: Rows, scale: Scale, planned_listings: int | None = None
) -> tuple[tuple[SystemResult, ...], tuple[Pair, ...]]:
    if not rows.systems:
        return (), ()
    kind = rankings if rows.criterion.kind == "rank" else scores
    return kind.compare_systems(rows, scale, planned_listings)


def count(rows: Rows) -> tuple[Counts, Codes]:
    """The counts, and the judgments of each annotator."""
    annotator, identical = rows.texts.annotator, 0
    if rows.criterion.kind == "rank":
        texts = np.bincount(rows.texts.screen)
        annotator = per_group(annotator, rows.texts.screen)[texts > 1]
        identical = int(((texts == 1) & (np.bincount(rows.screen) > 1)).sum())
    judgments = np.bincount(annotator, minlength=len(rows.annotators))
    listings, annotators = np.count_nonzero(np.bincount(rows.listing)), np.count_nonzero(judgments)
    return Counts(len(annotator), int(listings), int(annotators), rows.documents, identical), judgments


def _criterion_result(with_repeats: Rows, planned_listings: int | None, closed: bool) -> CriterionResult:
    rows, criterion, final = with_repeats.counted, with_repeats.criterion, planned_listings is None
    scale = scale_of(criterion, rows.value)
    counts, judgments = count(rows)
    workload, overall = _workload(judgments), summarise(rows.texts.value, scale)
    systems, pairs = compare_systems(rows, scale, planned_listings)
    if not len(rows):
        sentences: tuple[str, ...] = ("No judgment counts." if closed else "There are no judgments yet.",)
    elif pairs:
        sentences = verdict.about_systems(criterion, systems, pairs, ended=final or closed)
    else:
        sentences = verdict.without_pairs(criterion, systems, overall)
    scored = criterion.kind == "score"
    standardise = scored and criterion.standardise and rows.systems
    return CriterionResult(
        criterion=criterion,
        verdict=sentences,
        caveats=verdict.caveats(pairs, counts, workload, final=final),
        method=verdict.method(criterion, pairs, by_document=rows.by_document, final=final),
        counts=counts,
        workload=workload,
        bins=scale.bins,
        overall=overall,
        systems=systems,
        pairs=pairs,
        anova=one_way_anova(rows.value, rows.system, final=final)
        if scored
        else Anova(reason="The ranks of one screen fix each other, so an ANOVA does not apply."),
        standardised=scores.standardised(rows, tested=final) if standardise else None,
        agreement=agreement(with_repeats, scale, judgments),
        groups=compare_groups(rows, pairs, final=final),
    )


def _workload(judgments: Codes) -> Workload | None:
    judgments = judgments[judgments > 0]
    if not len(judgments):
        return None
    effective = effective_count(judgments)
    least, median, most = int(judgments.min()), float(np.median(judgments)), int(judgments.max())
    return Workload(least, median, most, effective, effective >= EVEN * len(judgments))
