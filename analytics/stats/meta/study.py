"""The whole meta-evaluation of one criterion."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import scipy  # loads its slow parts on first use

from analytics.stats.counts import count
from analytics.stats.decisions import CONFIDENCE
from analytics.stats.meta import significance
from analytics.stats.meta.accuracy import decided_credit, sentence_accuracy, tie_credit
from analytics.stats.meta.advice import advise
from analytics.stats.meta.correlation import correlations, mean_of
from analytics.stats.meta.hints import direction_hints
from analytics.stats.meta.outputs import JudgedOutputs, MetricScores, line_up, pair_up
from analytics.stats.meta.results import (
    Advice,
    Disagreement,
    MetaCounts,
    MetaEvaluation,
    MetricResult,
    ScatterPoint,
    TypeAverage,
)
from analytics.stats.meta.systems import SystemLevel
from analytics.stats.resampling import DRAWS
from core.criteria import Criterion
from core.errors import Refusal
from core.progress import Progress, silent
from core.wording import listed

DISAGREEMENTS = 10
SCATTER_POINTS = 1000
NO_CORRELATIONS = "Ranks cannot be compared across screens, so there are no correlations."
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
    draws: int = DRAWS,
    seed: int = 0,
    progress: Progress = silent,
) -> MetaEvaluation:
    """Compare `metrics` with the judgments of `criterion`, on the outputs that all of them scored.

    A metric that lacks a system is measured by itself, so that the others keep that system.
    Tests between metrics allow for one look, so they are given only if the judgments are `final`.
    """
    if len({metric.name for metric in metrics}) < len(metrics):
        raise Refusal("Two metrics have the same name. Give each a name of its own.")
    ranked = criterion.kind == "rank"
    judged = line_up(observations, criterion, metrics)
    apart = _set_apart(judged)
    outputs = judged.scored_by(judged.metrics.keys() - apart.keys())
    usable = [m for m in metrics if m.name in judged.metrics or m.of_systems(outputs.systems) is not None]
    notes = [f"{m.shown} has no scores for the judged outputs." for m in metrics if m not in usable]
    if outputs.left_out:
        gaps = {name for name in outputs.metrics if not np.isfinite(judged.metrics[name]).all()}
        gappy = [metric.shown for metric in usable if metric.name in gaps]
        notes.append(
            f"Judged outputs left out for want of a score from {listed(gappy, 'or')}: {outputs.left_out:,}."
        )
    method = _method(outputs, draws, seed)
    if not outputs.systems or not usable:
        advice = Advice.of((), "none", "No output has both a judgment and the metrics' scores yet")
        counts = MetaCounts(outputs_left_out=outputs.left_out)
        return MetaEvaluation(criterion.name, advice, counts, method, notes=tuple(notes))

    system_level, sign = SystemLevel(outputs, draws, seed), outputs.rows.sign
    pairs, resampler = system_level.pairs, system_level.resampler
    results = []
    for done, metric in enumerate(usable):
        progress(done, len(usable) + 1, metric.shown)
        level = system_level
        if metric.name in apart:
            level = SystemLevel(judged.scored_by([metric.name]), draws, seed)
        results.append(replace(_result(metric, level, system_types or {}), lacks=apart.get(metric.name, ())))
    compared = [result for result in results if result.name not in apart]
    progress(len(usable), len(usable) + 1, "Comparing the metrics")
    rankings = significance.rank_metrics(outputs, pairs, resampler)
    by_name = {metric.name: metric for metric in usable}
    leader = by_name[next(iter(rankings["decided"].ranks))] if "decided" in rankings else None
    notes += [_apart_note(judged, m, leader) for m in usable if m.name in apart]
    if not final:
        rankings = {n: replace(r, ranks=dict.fromkeys(r.ranks, 1), tests=()) for n, r in rankings.items()}
        notes.append(NOT_FINAL)
    work, _ = count(outputs.rows)
    human = zip(outputs.systems, system_level.human * (1 if ranked else sign) + 0.0, strict=True)
    return MetaEvaluation(
        criterion=criterion.name,
        advice=advise(compared, rankings, len(outputs.listings), final=final),
        counts=MetaCounts(
            work.judgments, work.listings, work.annotators, len(outputs.mean), outputs.left_out, len(pairs)
        ),
        method=method,
        metrics=tuple(results),
        human_scores={system: float(score) for system, score in human if np.isfinite(score)},
        tie_rate=tie_credit(pairs, np.zeros(len(outputs.mean)), 0).estimate(pairs, resampler),
        type_averages=_type_averages(compared),
        rankings=rankings,
        scatter=() if ranked else _scatter(judged, usable, outputs.metrics, seed),
        notes=tuple(notes),
        hints=direction_hints(results, usable, criterion),
        final=final,
    )


def _set_apart(judged: JudgedOutputs) -> dict[str, tuple[str, ...]]:
    """The metrics that lack scores for more systems than the others do, with the systems that they lack."""
    lacking = {name: judged.systems_lacking(name) for name in judged.metrics}
    votes = Counter(lacking.values())
    least = min(votes, key=lambda systems: (len(systems), -votes[systems]), default=())
    return {name: systems for name, systems in lacking.items() if systems != least}


def _apart_note(judged: JudgedOutputs, metric: MetricScores, leader: MetricScores | None) -> str:
    note = (
        f"{metric.shown} lacks scores for {listed(judged.systems_lacking(metric.name))}, so its figures come "
        "from the outputs that it scored, and it is not ranked."
    )
    both = judged.scored_by([metric.name, leader.name]) if leader else None
    if not leader or not both or not both.systems:
        return note
    pairs = pair_up(both)
    credits = [decided_credit(pairs, both.metrics[one.name]) for one in (metric, leader)]
    if not credits[0].possible.any():
        return note
    own, other = (credit.earned.sum() / credit.possible.sum() for credit in credits)
    return f"{note} On those, it agrees {own:.0%} of the time and {leader.shown} {other:.0%}."


def _result(metric: MetricScores, level: SystemLevel, types: Mapping[str, str]) -> MetricResult:
    outputs, resampler = level.outputs, level.resampler
    result = MetricResult(metric.name, metric.shown, metric.lower_is_better, level.agreement(metric))
    scores = outputs.metrics.get(metric.name)
    if scores is None:
        return replace(result, reason="The metric has no sentence scores.")
    result = replace(result, sentences=sentence_accuracy(level.pairs, scores, resampler))
    if outputs.ranked:
        return replace(result, reason=NO_CORRELATIONS)
    return replace(
        result,
        correlations=correlations(outputs, scores, types, resampler),
        underrated=_disagreements(outputs, metric, direction=1),
        overrated=_disagreements(outputs, metric, direction=-1),
    )


def _disagreements(outputs: JudgedOutputs, metric: MetricScores, direction: int) -> tuple[Disagreement, ...]:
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
            float(outputs.rows.sign * outputs.median[row]),
            float(metric.sign * scores[row]),
            float(human[row]),
            float(machine[row]),
        )
        for row in np.argsort(-gap, kind="stable")[:DISAGREEMENTS]
        if gap[row] > 0
    )


def _scatter(
    judged: JudgedOutputs, metrics: Sequence[MetricScores], compared: Collection[str], seed: int
) -> tuple[ScatterPoint, ...]:
    scores = {m.name: m.sign * judged.metrics[m.name] for m in metrics if m.name in judged.metrics}
    shared = np.flatnonzero(np.all([np.isfinite(scores[name]) for name in compared], axis=0))
    rows = np.sort(np.random.default_rng(seed).permutation(shared)[:SCATTER_POINTS])
    return tuple(
        ScatterPoint(
            judged.listings[judged.listing[row]],
            judged.systems[judged.system[row]],
            float(judged.rows.sign * judged.median[row]),
            {name: float(values[row]) for name, values in scores.items() if np.isfinite(values[row])},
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


def _method(outputs: JudgedOutputs, draws: int, seed: int) -> str:
    human = (
        "Accuracies compare outputs ranked on one screen; a system's score is Expected Wins."
        if outputs.ranked
        else "Correlations use each output's median judgment, and accuracies its mean."
    )
    return (
        f"{human} Every figure is oriented so that higher means closer to the annotators. Intervals are "
        f"{CONFIDENCE} percentile intervals from {draws:,} resamples of {outputs.resampled}s, and tests use "
        f"as many permutations (seed {seed}). Tie-calibrated accuracy is calibrated on these same judgments, "
        "which flatters it."
    )
