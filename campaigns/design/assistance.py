"""Metrics that assist a campaign: which can, and their scores of its pool, which opening fixes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from accounts.models import User
from campaigns.access import pinned_runs
from campaigns.design.drafts import deciding_task_of, protocol_of
from campaigns.design.sample import shuffled_set
from campaigns.models import Campaign, Predictors
from core.errors import Refusal
from core.predictors import predictors_of
from core.rules import Pool
from core.wording import counted, listed
from listings.models import ListingSet
from scoring.models import RunScores, Setup
from scoring.run_scores import UPLOADED, Scored, kept_metrics, uploads_of
from scoring.settings import counting_metrics
from scoring.tables import score_table
from translation.metrics import load
from translation.models import Output, Run

# The API takes any metric, but those that count words add little to chrF.
OFFERED = ("judge", "comet", "similarity", "chrf3")
# Of all metrics, systems and listings together. Each computation of the results reads them all.
MOST_SCORES = 10_000_000


@dataclass(frozen=True)
class Readiness:
    """What a draft's page says of its metrics."""

    labels: list[str]
    obstacle: str


def label_of(name: str) -> str:
    return name.removeprefix(UPLOADED) if name.startswith(UPLOADED) else load(name).label


def offered_metrics(listing_set: ListingSet, chosen: Sequence[str]) -> dict[str, str]:
    """Their labels by their names."""
    usable = [name for name in OFFERED if listing_set.reference_count or not load(name).needs_reference]
    uploaded = uploads_of(listing_set).order_by("label").values_list("label", flat=True)
    return {
        name: f"{label_of(name)} (uploaded)" if name.startswith(UPLOADED) else label_of(name)
        for name in (*usable, *(UPLOADED + label for label in uploaded), *chosen)
    }


def readiness_of(campaign: Campaign, user: User) -> Readiness | None:
    if not campaign.assisted_by:
        return None
    labels = [label_of(name) for name in campaign.assisted_by]
    try:
        _scored(campaign, pinned_runs(campaign), user)
    except Refusal as refusal:
        return Readiness(labels, str(refusal))
    return Readiness(labels, "")


def fix_predictors(campaign: Campaign, user: User | None) -> tuple[Predictors, Pool]:
    """Of a draft that is being opened. They are not saved."""
    runs, task = pinned_runs(campaign), deciding_task_of(campaign)
    metrics, whole = _scored(campaign, runs, user), shuffled_set(campaign)
    # The pool is what the sample is drawn from: neither identical outputs, nor what the task passes over.
    drawn_from, listings = set(whole.listings_in(whole.compared)), campaign.listings
    if protocol_of(task).shows_reference:
        listings = listings.filter(references__0__isnull=False)
    pool = [
        one for one in listings.values_list("id", "position", "document", named=True) if one.id in drawn_from
    ]
    if not pool:
        raise Refusal(f"{task} has nothing to judge. Choose other systems or tasks, or another set.")
    if len(pool) * len(runs) * len(metrics) > MOST_SCORES:
        raise Refusal(
            f"At most {MOST_SCORES:,} scores can assist a campaign. Choose fewer metrics or systems."
        )
    ids, positions = [one.id for one in pool], [one.position for one in pool]
    for run in runs:
        written = Output.objects.filter(run=run).values_list("listing", flat=True)
        if run.output_count < campaign.set_size and (lacking := set(ids).difference(written)):
            raise Refusal(
                f"{run} lacks {counted(len(lacking), 'output')}, so the systems' samples would "
                "differ. Complete its outputs, leave it out, or open the campaign without metrics."
            )
    scores = np.array([[metric.runs[run.pk].sentences[positions] for run in runs] for metric in metrics]).T
    predictors = Predictors(
        campaign=campaign,
        labels=[metric.formula.label for metric in metrics],
        signatures=[metric.signature for metric in metrics],
        criteria=[one.name for one in task.criteria if one.kind == "score" and not one.about_listing],
    )
    documents = len({one.document or one.id for one in pool}) if any(one.document for one in pool) else 0
    return predictors.holding(ids, [run.pk for run in runs], predictors_of(scores)), Pool(
        len(pool), documents
    )


def _scored(campaign: Campaign, runs: Sequence[Run], user: User | None) -> list[Scored]:
    """Scores that cost nothing are asked for. The others an admin must have started or uploaded."""
    found = {metric.name: metric for metric in kept_metrics(runs)}
    if free := counting_metrics(campaign.assisted_by):
        setup = Setup(metrics=free, with_seen=True)
        table = score_table([[run] for run in runs], setup, with_uploads=False, user=user)
        if table.job and table.job.is_live:
            raise Refusal("The metrics are scoring the outputs. Open the campaign in a moment.")
        for column in table.columns:
            stored = RunScores.objects.filter(run__in=runs, signature=column.signature)
            by_run = {one.run_id: one for one in stored}
            found[column.name] = Scored(column.name, column.signature, load(column.name), by_run)
        if failed := [label_of(name) for name in free if name not in found]:
            why = table.reason or (table.job.error if table.job else " ".join(table.notes))
            raise Refusal(f"{listed(failed)} cannot score these outputs. {why}")
    for name in campaign.assisted_by:
        scored = found[name].runs if name in found else {}
        if lacking := [run.name for run in runs if run.pk not in scored or not scored[run.pk].listing_count]:
            remedy = "upload them" if name.startswith(UPLOADED) else "start it"
            raise Refusal(
                f"{label_of(name)} has no scores for {listed(lacking)}. An admin can {remedy} on the set's "
                "Scores tab, or choose other metrics in this campaign's settings."
            )
    return [found[name] for name in campaign.assisted_by]
