"""Computing every figure of a campaign's results page."""

from dataclasses import dataclass

import pandas as pd

from analytics.slices import by_part
from analytics.stats.analysis import analyze
from analytics.stats.critical import MARKED
from analytics.stats.results import Analysis
from analytics.stats.rows import number
from analytics.stats.slices import Slice
from analytics.stored_results import CampaignQuestion
from campaigns.access import system_names
from campaigns.assignment.status import judged
from campaigns.models import Campaign, Screen
from campaigns.records import COUNTED, STATUSES, criteria_of, observations_of, rules_of
from exchange.judgments.remarks import critical_outputs


@dataclass(frozen=True)
class Overview:
    analysis: Analysis
    # The analysis with the excluded annotators' judgments too. None if there are no such judgments.
    with_excluded: Analysis | None
    screens: dict[str, int]  # answered screens by status, where there are any
    annotators: int  # whose judgments count
    median_seconds: float | None
    parts: dict[str, tuple[Slice, ...]]  # by criterion, where several parts were judged


@dataclass(frozen=True)
class AllFigures(CampaignQuestion[Overview]):
    gives = Overview
    comparisons = 1

    def compute(self, campaign: Campaign) -> Overview:
        frame, criteria = observations_of(campaign, STATUSES), criteria_of(campaign)
        if unseen := _ties_before_any_answer(campaign):
            frame = frame[~frame["screen"].isin(unseen)].reset_index(drop=True)
        # In an imported campaign, a criterion may cover only some of the systems.
        systems = [] if campaign.imported else system_names(campaign)
        rules = rules_of(campaign)
        if critical := critical_outputs(campaign):
            outputs = pd.MultiIndex.from_arrays([frame["screen"], frame["candidate"].fillna(0).astype(int)])
            frame[MARKED] = outputs.isin(critical)

        def analysis_of(*statuses: str) -> Analysis:
            chosen = frame["status"].isin(statuses)
            rows = frame if chosen.all() else frame[chosen]
            return analyze(rows, criteria, rules, systems=systems)

        answers = frame[["screen", "status", "seconds", "annotator_id"]].drop_duplicates(["screen", "status"])
        screens = {str(status): int(n) for status, n in answers["status"].value_counts().items() if n}
        if skipped := Screen.objects.filter(task__campaign=campaign, skipped=True).count():
            screens["skipped"] = skipped
        counted = answers[answers["status"] == COUNTED]
        return Overview(
            analysis=analysis_of(COUNTED, "repeat"),
            with_excluded=analysis_of(COUNTED, "repeat", "excluded") if "excluded" in screens else None,
            screens=screens,
            annotators=int(counted["annotator_id"].nunique()),
            median_seconds=number(counted["seconds"].dropna().median()),
            parts=by_part(campaign, frame[frame["status"] == COUNTED]) if campaign.listing_set.parts else {},
        )


def _ties_before_any_answer(campaign: Campaign) -> list[int]:
    """Identical outputs tie as they are handed out. In a task that nobody has judged, that is no verdict."""
    found: list[int] = []
    for task in campaign.tasks.filter(screen_count__gt=0):
        if not judged(task.screens.filter(annotator__excluded_at=None)).exists():
            found += task.screens.filter(kind=Screen.Kind.TIE).values_list("id", flat=True)
    return found
