"""From a campaign's judgments and attention checks to the figures on each annotator."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import pandas as pd

from analytics.stats.quality.assess import AnnotatorQuality, QualityReport, assess_annotators
from analytics.stats.quality.checks import AttentionCheck, Degraded, KnownAnswer, Repeat
from analytics.stored_results import CampaignQuestion
from campaigns.models import Campaign, Screen
from campaigns.records import criteria_in, judgments_of, marks_of
from core.criteria import UNEDITED

# All real work shows how someone works, whether or not it counts.
WORK = ["counted", "surplus", "unfinished", "excluded"]


@dataclass(frozen=True)
class QualityQuestion(CampaignQuestion[QualityReport]):
    """The report knows annotators by id, so that what is stored holds no names."""

    gives = QualityReport

    def compute(self, campaign: Campaign) -> QualityReport:
        marks = marks_of(campaign).sort_values(["screen", "position"], kind="stable")
        work = marks[marks["status"].isin(WORK)]
        if campaign.imported:
            # An imported position is the order written in the file, which need not be the order shown.
            work = work.drop(columns="position")
        criteria = [criterion for task in campaign.tasks.all() for criterion in criteria_in(task)]
        # Editing everything is no fault, and HTER already shows who edits nothing.
        answered = [one for one in criteria if not one.is_time and not one.name.endswith(UNEDITED)]
        checks = _checks(campaign, marks[marks["criterion"].isin([one.name for one in answered])], work)
        return assess_annotators(work, answered, list(checks))


def by_annotator(report: QualityReport | None) -> dict[int, AnnotatorQuality]:
    return {int(person.annotator): person for person in report.annotators} if report else {}


def count_flagged(campaign: Campaign, report: QualityReport | None) -> int:
    """The annotators with a flag whose judgments still count."""
    flagged = [pk for pk, person in by_annotator(report).items() if person.flags]
    return campaign.annotators.filter(pk__in=flagged, excluded_at=None).count() if flagged else 0


def _checks(campaign: Campaign, marks: pd.DataFrame, work: pd.DataFrame) -> Iterator[AttentionCheck]:
    standing = judgments_of(campaign).filter(status__in=["check", "repeat"])  # type: ignore[misc]
    columns = "screen", "screen__annotator", "screen__kind", "screen__degraded_position", "passed"
    screens: dict[int, list[Any]] = {pk: rest for pk, *rest in standing.values_list(*columns)}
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
    for screen, group in groupby(checked.itertuples(), lambda mark: mark.screen):
        shown = list(group)
        annotator, kind, damaged, _ = screens[screen]
        criterion = shown[0].criterion
        if kind == Screen.Kind.REPEAT and not any(pd.isna(mark.original) for mark in shown):
            yield Repeat(
                annotator, criterion, [mark.original for mark in shown], [mark.value for mark in shown]
            )
        elif kind == Screen.Kind.DEGRADED:
            # In a comparison the original stands on the same screen; otherwise it had a screen of its own.
            copy = shown[damaged]
            beside = [m.value for m in shown if m.position != damaged and m.candidate == copy.candidate]
            original = beside[0] if beside else copy.original
            if not pd.isna(original):
                yield Degraded(annotator, criterion, original, copy.value)
