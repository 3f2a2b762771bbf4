"""The job: score a campaign's runs, and compare each metric with the judgments of one criterion."""

from collections.abc import Sequence
from dataclasses import asdict
from urllib.parse import urlencode

import numpy as np
import pandas as pd
from django.urls import reverse

from analytics.meta.judge_report import judge_report
from analytics.meta.status import (
    MetaFigures,
    ScoreOrigin,
    computation_of,
    criteria_for_metrics,
    metrics_for,
    version_of,
)
from analytics.stats.meta import MetricScores, meta_evaluate
from campaigns.access import pinned_runs
from campaigns.models import Campaign
from campaigns.records import COUNTED, latest_round, observations_of, planned_listings_of, wholes_of
from core.errors import FinalRefusal, Refusal
from core.progress import part_of
from scoring.run_scores import Scored, kept_metrics, score_runs
from scoring.settings import load_metrics, setup_of
from translation.metrics import Uploaded
from translation.metrics.judge import Judge
from translation.models import Run
from worker.attempts import Attempt
from worker.models import Job


def evaluation_job(attempt: Attempt, campaign_id: int, criterion_name: str) -> None:
    campaign = Campaign.objects.filter(pk=campaign_id, published=True).first()
    if campaign is None:
        return
    # The version is read before the data, so that a change in between leaves this result stale.
    version, runs = version_of(campaign), pinned_runs(campaign)
    campaign.refresh_from_db()
    # A sequential plan stops on the systems' differences, not on how the metrics compare.
    final = (campaign.completed and not campaign.extended_at) or planned_listings_of(campaign) is None
    criterion = criteria_for_metrics(campaign)[criterion_name]
    observations = observations_of(campaign, [COUNTED])
    observations = latest_round(
        observations[(observations["criterion"] == criterion.name) & observations["system"].notna()]
    )
    positions = dict(campaign.listing_set.listings.values_list("id", "position"))
    wholes, firsts = wholes_of(campaign, criterion.name), observations.drop_duplicates("listing_id")
    judged = {
        key: [positions[pk] for pk in wholes.get(first, [first])]
        for key, first in zip(firsts["listing"], firsts["listing_id"], strict=True)
    }
    shown = [position for own in judged.values() for position in own]

    progress = part_of(attempt.progress, 0, 2)
    chosen = load_metrics(setup_of(campaign.listing_set), metrics_for(campaign))
    scoring = score_runs(attempt, runs, chosen, progress, campaign.first_listings, shown=shown)
    scored = scoring.metrics + kept_metrics(runs)
    if not scored:
        raise FinalRefusal(" ".join(scoring.refusals) or "The uploaded scores have been deleted meanwhile.")
    metrics, notes = _well_covered([_on_judged(metric, runs, judged) for metric in scored], observations)
    evaluation = meta_evaluate(
        observations,
        criterion,
        metrics,
        system_types={run.name: run.system.type for run in runs if run.system.type},
        final=final,
        progress=part_of(attempt.progress, 1, 2),
    )
    sources = tuple(ScoreOrigin(metric.name, metric.signature, metric.formula.decimals) for metric in scored)
    report = None
    for judge in (metric for metric in scored if isinstance(metric.formula, Judge)):
        scores = _on_judged(judge, runs, judged)
        report = judge_report(campaign, runs, judge, scores, criterion, observations, evaluation)
    findings = MetaFigures(
        evaluation, sources, (*scoring.refusals, *notes, *evaluation.notes), tuple(scoring.notes), report
    )
    url = f"{reverse('meta:metrics', args=[campaign.pk])}?{urlencode({'criterion': criterion.name})}"
    with attempt.writing():
        computation_of(campaign, criterion_name).store(asdict(findings), version)
        attempt.finish({"url": url})


def job_inputs(job: Job) -> str:
    """For `worker.retries`. More judgments do not help where no metric can score the outputs."""
    campaign = Campaign.objects.filter(pk=job.arguments["campaign_id"], published=True).first()
    if campaign is None:
        raise Refusal("The campaign has been deleted.")
    return version_of(campaign).basis


def _on_judged(metric: Scored, runs: Sequence[Run], judged: dict[str, list[int]]) -> MetricScores:
    """Corpus scores cover the judged listings that the metric scored for every run.

    `judged` has the positions that each answer covers. Several are scored together, as a small corpus.
    """
    positions = [position for own in judged.values() for position in own]
    statistics = {
        run.name: metric.runs[run.pk].statistics[positions] for run in runs if run.pk in metric.runs
    }
    common = np.all([rows[:, 0] > 0 for rows in statistics.values()], axis=0)
    formula = metric.formula

    def scores_of(rows: np.ndarray) -> list[float]:
        if len(positions) == len(judged):
            return formula.sentence_scores(rows).tolist()
        wholes = np.split(rows, np.cumsum([len(own) for own in judged.values()])[:-1])
        scores = (formula.corpus_score(whole) if whole[:, 0].all() else None for whole in wholes)
        return [np.nan if score is None else score for score in scores]

    return MetricScores(
        metric.name,
        {name: dict(zip(judged, scores_of(rows), strict=True)) for name, rows in statistics.items()},
        {name: formula.corpus_score(rows[common]) for name, rows in statistics.items()},
        lower_is_better=not formula.higher_is_better,
        label=formula.label,
        direction_is_known=not isinstance(formula, Uploaded),
    )


def _well_covered(
    metrics: list[MetricScores], observations: pd.DataFrame
) -> tuple[list[MetricScores], list[str]]:
    """Leave out metrics with few scores, since only the outputs that all metrics scored are compared."""
    outputs = list(observations[["system", "listing"]].drop_duplicates().itertuples(index=False, name=None))
    covered = {metric.name: int(np.isfinite(metric.of(outputs)).sum()) for metric in metrics}
    usual = float(np.median(list(covered.values())))
    kept, notes = [], []
    for metric in metrics:
        share = f"has scores for only {covered[metric.name]:,} of {len(outputs):,} judged outputs"
        if covered[metric.name] < usual / 2:
            notes.append(f"{metric.label} is left out: it {share}.")
        else:
            kept.append(metric)
    return kept, notes
