"""From a campaign's judgments and hidden checks to the figures on each annotator."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from typing import Any

import pandas as pd
from django.db.models import Sum
from django.utils import timezone

from analytics.quality.models import Assessment
from analytics.stats.quality import Check, Degraded, KnownAnswer, QualityReport, Repeat, assess_annotators
from campaigns.models import Campaign, Screen
from campaigns.records import judgments_of, marks_of, results_version
from worker.attempts import Attempt
from worker.jobs import enqueue
from worker.models import Job

# With more answers than this, a job assesses, and at most so often.
IN_REQUEST = 10_000
REST = timedelta(minutes=2)
# All real work shows how someone works, whether or not it counts.
WORK = ["counted", "surplus", "unfinished", "excluded"]


@dataclass(frozen=True)
class Assessed:
    # Annotator id to an AnnotatorQuality as a dictionary.
    annotators: dict[int, dict[str, Any]]
    notes: list[str]
    method: str
    made_at: datetime | None
    # The job that is bringing it up to date.
    job: Job | None


def assessed(campaign: Campaign) -> Assessed:
    version, job = results_version(campaign), None
    stored = Assessment.objects.filter(campaign=campaign).first()
    if stored is None or stored.version != version:
        if (campaign.annotators.aggregate(answers=Sum("answer_count"))["answers"] or 0) <= IN_REQUEST:
            stored = _store(campaign, version, assess(campaign))
        elif stored is None or stored.made_at < timezone.now() - REST:
            label, key = f"Assess the annotators of {campaign}", f"assess {campaign.pk}"
            failed = Job.objects.filter(
                key=key, state=Job.State.FAILED, ended_at__gt=timezone.now() - REST
            ).first()
            job = failed or enqueue(
                "assess_annotators", campaign.project, label, {"campaign_id": campaign.pk}, key=key
            )
    if stored is None:
        return Assessed({}, [], "", None, job)
    people = {int(person["annotator"]): person for person in stored.report["annotators"]}
    return Assessed(people, stored.report["notes"], stored.report["method"], stored.made_at, job)


def assess_job(attempt: Attempt, campaign_id: int) -> None:
    campaign = Campaign.objects.get(pk=campaign_id)
    version = results_version(campaign)
    report = assess(campaign)
    with attempt.writing():
        _store(campaign, version, report)


def _store(campaign: Campaign, version: str, report: QualityReport) -> Assessment:
    return Assessment.objects.update_or_create(
        campaign=campaign, defaults={"version": version, "report": asdict(report)}
    )[0]


def assess(campaign: Campaign) -> QualityReport:
    marks = marks_of(campaign).sort_values(["screen", "position"], kind="stable")
    work = marks[marks["status"].isin(WORK)]
    if campaign.imported:
        # An imported position is the order written in the file, which need not be the order shown.
        work = work.drop(columns="position")
    criteria = [criterion for task in campaign.tasks.all() for criterion in task.criteria]
    return assess_annotators(work, criteria, list(_checks(campaign, marks, work)))


def _checks(campaign: Campaign, marks: pd.DataFrame, work: pd.DataFrame) -> Iterator[Check]:
    standing = judgments_of(campaign).filter(status__in=["check", "repeat"])
    screens = {
        pk: rest
        for pk, *rest in standing.values_list(
            "screen", "screen__annotator", "screen__kind", "screen__degraded_position", "passed"
        )
    }
    for annotator, kind, _, passed in screens.values():
        if kind == Screen.Kind.KNOWN and passed is not None:
            yield KnownAnswer(annotator, passed)

    # A check is read on its task's first criterion, so that it counts once.
    first = [task.criteria[0].name for task in campaign.tasks.all()]
    same = ["annotator", "criterion", "listing", "candidate"]
    checked = marks[
        marks["screen"].isin(screens)
        & marks["status"].isin(["check", "repeat"])
        & marks["criterion"].isin(first)
    ]
    originals = work.drop_duplicates(same)[[*same, "value"]].rename(columns={"value": "original"})
    checked = checked.drop_duplicates(["screen", "position"]).merge(originals, on=same, how="left")
    by_screen: dict[int, list[Any]] = {}
    for mark in checked.itertuples():
        by_screen.setdefault(mark.screen, []).append(mark)
    for screen, shown in by_screen.items():
        annotator, kind, damaged, _ = screens[screen]
        criterion = shown[0].criterion
        if kind == Screen.Kind.REPEAT and not any(pd.isna(mark.original) for mark in shown):
            yield Repeat(
                annotator, criterion, [mark.original for mark in shown], [mark.value for mark in shown]
            )
        elif kind == Screen.Kind.DEGRADED:
            # In a comparison the original stands on the same screen; otherwise it had a screen of its own.
            beside = [
                mark.value
                for mark in shown
                if mark.position != damaged and mark.candidate == shown[damaged].candidate
            ]
            original = beside[0] if beside else shown[damaged].original
            if not pd.isna(original):
                yield Degraded(annotator, criterion, original, shown[damaged].value)
