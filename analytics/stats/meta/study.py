"""The whole meta-evaluation of one criterion."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import scipy  # loads its slow parts on first use

from analytics.stats.analysis import count
from analytics.stats.meta import significance
from analytics.stats.meta.accuracy import sentence_accuracy, tie_credit
from analytics.stats.meta.advice import advise
from analytics.stats.meta.correlation import correlations, mean_of
from analytics.stats.meta.outputs import MetricScores, Outputs, Pairs, line_up, pair_up
from analytics.stats.meta.resampling import Resampler
from analytics.stats.meta.results import (
    Advice,
    Counts,
    Disagreement,
    MetaEvaluation,
    MetricRanking,
    MetricResult,
    ScatterPoint,
    TypeAverage,
)
from analytics.stats.meta.systems import SystemLevel
from core.criteria import Criterion
from core.errors import Refusal
from core.progress import Progress, silent

DISAGREEMENTS = 10
SCATTER_POINTS = 1000
NOT_FINAL = (
    "Tests between metrics need a campaign that was completed as planned, and the intervals do not allow for "
    "repeated looks."
)


def meta_evaluate(
    observations: pd.DataFrame,
    criterion: Criterion,
    metrics: Sequence[MetricScores],
    *,
    system_types: Mapping[str, str] | None = None,
    final: bool = True,
    draws: int = 1000,
    seed: int = 0,
    progress: Progress = silent,
) -> MetaEvaluation:
    """Compare `metrics` with the judgments of `criterion`, on the outputs that all of them scored.

    Tests between metrics allow for one look, so they are given only if the judgments are `final`.
    """
    if len({metric.name for metric in metrics}) < len(metrics):
        raise Refusal("Two metrics have the same name. Give each a name of its own.")
    ranked = criterion.kind == "rank"
    outputs = line_up(observations, criterion, metrics)
    usable = [m for m in metrics if m.name in outputs.metrics or m.of_systems(outputs.systems) is not None]
    notes = [f"{m.label or m.name} has no scores for the judged outputs." for m in metrics if m not in usable]
    if outputs.left_out:
        notes.append(f"Judged outputs left out because some metric did not score them: {outputs.left_out}.")
    method = _method(ranked, draws, seed)
    if not outputs.systems or not usable:
        advice = Advice(None, "none", "No output has both a judgment and the metrics' scores yet.")
        counts = Counts(outputs_left_out=outputs.left_out)
        return MetaEvaluation(criterion.name, advice, counts, method, notes=tuple(notes))

    pairs, resampler = pair_up(outputs, ranked), Resampler(len(outputs.listings), draws, seed)
    system_level = SystemLevel(outputs, pairs, ranked, resampler)
    sign = outputs.rows.sign
    results = []
    for done, metric in enumerate(usable):
        label = metric.label or metric.name
        progress(done, len(usable) + 1, label)
        result = MetricResult(metric.name, label, metric.lower_is_better, system_level.agreement(metric))
        scores = outputs.metrics.get(metric.name)
        if scores is None:
            result = replace(result, reason="The metric has no sentence scores.")
        elif ranked:
            reason = "Ranks cannot be compared across listings, so there are no correlations."
            result = replace(result, sentences=sentence_accuracy(pairs, scores, resampler), reason=reason)
        else:
            result = replace(
                result,
                sentences=sentence_accuracy(pairs, scores, resampler),
                correlations=correlations(outputs, scores, system_types or {}, resampler),
                underrated=_disagreements(outputs, metric, sign, direction=1),
                overrated=_disagreements(outputs, metric, sign, direction=-1),
            )
        results.append(result)
    progress(len(usable), len(usable) + 1, "Comparing the metrics")
    rankings = _rankings(outputs, pairs, ranked, resampler)
    if not final:
        rankings = {n: replace(r, ranks=dict.fromkeys(r.ranks, 1), tests=()) for n, r in rankings.items()}
        notes.append(NOT_FINAL)
    human = zip(outputs.systems, system_level.human * (1 if ranked else sign) + 0.0, strict=True)
    return MetaEvaluation(
        criterion=criterion.name,
        advice=advise(results, rankings, len(outputs.listings), final=final),
        counts=_counts(outputs, pairs),
        method=method,
        metrics=tuple(results),
        human_scores={system: float(score) for system, score in human if np.isfinite(score)},
        tie_rate=tie_credit(pairs, np.zeros(len(outputs.mean)), 0).estimate(pairs, resampler),
        type_averages=_type_averages(results),
        rankings=rankings,
        scatter=() if ranked else _scatter(outputs, usable, sign, seed),
        notes=tuple(notes),
        final=final,
    )


def _rankings(outputs: Outputs, pairs: Pairs, ranked: bool, resampler: Resampler) -> dict[str, MetricRanking]:
    rankings = {
        "decided": significance.rank_by_decided_accuracy(outputs, pairs, resampler),
        "acc_eq": significance.rank_by_tie_calibrated_accuracy(outputs, pairs, resampler),
    }
    if not ranked:
        rankings["pearson"] = significance.rank_by_pearson(outputs, resampler)
        rankings["williams"] = significance.rank_by_williams(outputs)
    return {name: ranking for name, ranking in rankings.items() if ranking.ranks}


def _disagreements(
    outputs: Outputs, metric: MetricScores, sign: int, direction: int
) -> tuple[Disagreement, ...]:
    """Percentiles make the two scales comparable, and keep one wild score from filling the table."""
    scores = outputs.metrics[metric.name]
    human, machine = (
        100 * (scipy.stats.rankdata(values) - 0.5) / len(values) for values in (outputs.median, scores)
    )
    gap = direction * (human - machine)
    return tuple(
        Disagreement(
            outputs.listings[outputs.listing[row]],
            outputs.systems[outputs.system[row]],
            float(sign * outputs.median[row]),
            float(metric.sign * scores[row]),
            float(human[row]),
            float(machine[row]),
        )
        for row in np.argsort(-gap, kind="stable")[:DISAGREEMENTS]
        if gap[row] > 0
    )


def _scatter(
    outputs: Outputs, metrics: Sequence[MetricScores], sign: int, seed: int
) -> tuple[ScatterPoint, ...]:
    scores = {m.name: m.sign * outputs.metrics[m.name] for m in metrics if m.name in outputs.metrics}
    rows = np.sort(np.random.default_rng(seed).permutation(len(outputs.median))[:SCATTER_POINTS])
    return tuple(
        ScatterPoint(
            outputs.listings[outputs.listing[row]],
            outputs.systems[outputs.system[row]],
            float(sign * outputs.median[row]),
            {name: float(values[row]) for name, values in scores.items()},
        )
        for row in (rows if scores else ())
    )


def _type_averages(results: Sequence[MetricResult]) -> dict[str, TypeAverage]:
    tables = [result.correlations.by_type for result in results if result.correlations]
    return {
        name: TypeAverage(
            mean_of([table[name].pooled for table in tables]),
            mean_of([table[name].within for table in tables]),
        )
        for name in (tables[0] if tables else ())
    }


def _counts(outputs: Outputs, pairs: Pairs) -> Counts:
    counts, _ = count(outputs.rows)
    return Counts(
        judgments=counts.judgments,
        listings=counts.listings,
        annotators=counts.annotators,
        outputs=len(outputs.mean),
        outputs_left_out=outputs.left_out,
        output_pairs=len(pairs),
    )


def _method(ranked: bool, draws: int, seed: int) -> str:
    human = (
        "Accuracies compare outputs ranked on one screen; a system's score is Expected Wins."
        if ranked
        else "Correlations use each output's median judgment, and accuracies its mean."
    )
    return (
        f"{human} Every figure is oriented so that higher means closer to the annotators. Intervals are 95% "
        f"percentile intervals from {draws:,} resamples of listings, and tests use as many permutations "
        f"(seed {seed}). Tie-calibrated accuracy is calibrated on these same judgments, which flatters it."
    )
