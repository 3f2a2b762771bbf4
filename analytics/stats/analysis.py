"""Every figure of a dashboard, from a frame of observations."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from analytics.stats import rankings, scores
from analytics.stats.agreement.summary import agreement
from analytics.stats.counts import count, workload_of
from analytics.stats.critical import critical_errors
from analytics.stats.critical_result import CriticalErrors
from analytics.stats.decisions import ALPHA
from analytics.stats.groups import compare_groups
from analytics.stats.groups_result import Anova
from analytics.stats.pair_result import PairResult
from analytics.stats.pairs import decide, pairs_of, to_test, with_ranks
from analytics.stats.resampling import SEED
from analytics.stats.results import Analysis, CriterionResult, Statement, SystemResult
from analytics.stats.rows import Rows, code
from analytics.stats.scales import Binning, one_way_anova, scale_of, summarise
from analytics.stats.sentences import method, verdict
from analytics.stats.sentences.assistance import assistance
from analytics.stats.sentences.critical import warning, with_critical
from analytics.stats.sequential import looks
from core.criteria import Criterion
from core.rules import Rules


def analyze(
    observations: pd.DataFrame,
    criteria: Sequence[Criterion],
    rules: Rules | None = None,
    *,
    systems: Sequence[str] = (),
) -> Analysis:
    """`observations` has one row per judgment, criterion and system. Keys are strings, ints or categoricals.

    annotator, listing, criterion, value
    system      missing for a question about the listing
    candidate   optional; rows of one screen that share it are one text, which several systems wrote
    screen      optional; groups the rows of one ranking
    document    optional; where listings share one, errors are clustered by it
    group       optional; the annotator's group or study arm
    repeat      optional; true for a deliberate repeat, which enters self-agreement only
    position    optional; the order in which a file wrote a ranking, for WMT's published kappa
    seen_at_look  optional; the first look of a sequential plan that saw the judgment
    judged_in_round  optional; from 1. Systems are compared only within a round
    marked_critical  optional; true where the annotator marked or flagged a critical error in the output
    predictor:NAME  optional; a metric's `core.predictors`, which assist if the rules have a pool

    Without `rules`, the judgments are those of a completed, fixed plan. `systems` are listed even before
    they have any.
    """
    rules = rules or Rules()
    critical = critical_errors(observations, criteria, rules)
    results = tuple(
        _criterion_result(code(observations, criterion, systems=systems), rules, critical.get(criterion.name))
        for criterion in criteria
    )
    by_document = any(result.by_document for result in results)
    return Analysis(results, rules, rules.planned_listings, by_document, ALPHA, SEED)


def compare_systems(
    rows: Rows, scale: Binning, rules: Rules, *, in_full: bool = True
) -> tuple[tuple[SystemResult, ...], tuple[PairResult, ...]]:
    """Unless `in_full`, the systems lack the figures that are slow to compute and that no verdict needs."""
    if not rows.systems:
        return (), ()
    kind = rankings if rows.criterion.kind == "rank" else scores
    systems, contrasts = kind.compare_systems(rows, scale, rules, in_full=in_full)
    if rules.looks_at(rows.criterion.name):
        decisions = looks.replay(rows, rules)
    else:
        decisions = decide(to_test(contrasts, rows, rules), rows, rules)
    pairs = pairs_of(decisions, systems, rows, rules)
    return with_ranks(systems, pairs), pairs


def _criterion_result(with_repeats: Rows, rules: Rules, critical: CriticalErrors | None) -> CriterionResult:
    rows, criterion, final = with_repeats.counted, with_repeats.criterion, rules.final
    scale = scale_of(criterion, rows.value)
    counts, judgments = count(rows)
    workload, overall = workload_of(judgments), summarise(rows.texts.value, scale)
    systems, pairs = compare_systems(rows, scale, rules)
    if not len(rows):
        sentences: Sequence[str | Statement] = [
            "No judgment counts." if rules.closed else "There are no judgments yet."
        ]
    elif pairs:
        sentences = verdict.about_systems(rows, rules, systems, pairs)
    else:
        sentences = verdict.without_pairs(criterion, systems, overall)
    if critical:
        critical = replace(critical, warning=warning(critical, criterion, pairs))
        sentences = with_critical(sentences, critical, criterion, [system.name for system in systems])
    scored = criterion.kind == "score"
    standardise = scored and criterion.standardise and rows.systems
    helped = assistance(rows, rules.pool, pairs, counts) if rules.pool and rows.assisting and scored else None
    return CriterionResult(
        criterion=criterion,
        verdict=tuple(map(str, sentences)),
        verdict_parts=tuple(Statement(one) if isinstance(one, str) else one for one in sentences),
        caveats=(
            *([helped.summary] if helped else []),
            *method.caveats(rows, rules, pairs, counts, workload),
        ),
        audience=method.audience(rows, rules, pairs, counts),
        method=" ".join(filter(None, [method.method(rows, rules, pairs), helped.method if helped else ""])),
        counts=counts,
        workload=workload,
        bins=scale.bins,
        overall=overall,
        systems=systems,
        pairs=pairs,
        anova=one_way_anova(rows.latest.value, rows.latest.system, final=final)
        if scored
        else Anova(reason="The ranks of one screen fix each other, so an ANOVA does not apply."),
        standardised=scores.standardised(rows.latest, tested=final) if standardise else None,
        agreement=agreement(with_repeats, scale, judgments),
        groups=compare_groups(rows, [pair.against(rules.baseline) for pair in pairs], final=final),
        by_document=rows.by_document,
        baseline=rules.baseline if rules.baseline in rows.systems else None,
        critical=critical,
        assistance=helped,
    )
