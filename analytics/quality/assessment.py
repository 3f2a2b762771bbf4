"""From a campaign's judgments and hidden checks to the figures on each annotator."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from analytics.stats.quality import (
    AnnotatorQuality,
    Check,
    Degraded,
    KnownAnswer,
    QualityReport,
    Repeat,
    assess_annotators,
)
from analytics.stored_results import CampaignQuestion
from campaigns.models import Campaign, Screen
from campaigns.records import criteria_of, judgments_of, marks_of

# All real work shows how someone works, whether or not it counts.
WORK = ["counted", "surplus", "unfinished", "excluded"]


@dataclass(frozen=True)
class Assessment(CampaignQuestion[QualityReport]):
    """The report knows annotators by id, so that what is stored holds no names."""

    gives = QualityReport

    def compute(self, campaign: Campaign) -> QualityReport:
        return _assess(campaign)


def by_annotator(report: QualityReport | None) -> dict[int, AnnotatorQuality]:
    return {int(person.annotator): person for person in report.annotators} if report else {}


def _assess(campaign: Campaign) -> QualityReport:
    marks = marks_of(campaign).sort_values(["screen", "position"], kind="stable")
    work = marks[marks["status"].isin(WORK)]
    if campaign.imported:
        # An imported position is the order written in the file, which need not be the order shown.
        work = work.drop(columns="position")
    return assess_annotators(work, criteria_of(campaign), list(_checks(campaign, marks, work)))


def _checks(campaign: Campaign, marks: pd.DataFrame, work: pd.DataFrame) -> Iterator[Check]:
    standing = judgments_of(campaign).filter(status__in=["check", "repeat"])  # type: ignore[misc]
    screens: dict[int, list[Any]] = {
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
