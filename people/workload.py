"""What a person has left to do, and has done."""

import math
from dataclasses import dataclass
from datetime import date

from django.db.models import Sum

from analytics.quality.assessment import QualityQuestion, by_annotator
from analytics.stats.quality.assess import AnnotatorQuality
from analytics.stored_results import answer
from campaigns.assignment.leasing import screens_left
from campaigns.models import Annotator, Campaign
from campaigns.team.timesheet import days_of, worked_between
from core.plans import SECONDS_PER_OUTPUT
from people.models import Engagement, Person

# With fewer answers than this, a pace says little.
FEWEST_FOR_A_PACE = 10
CHARACTERS_A_SECOND = 12
# Colleagues may have rushed, so their pace counts for no less than this share of the assumed one.
LEAST_SHARE_OF_ASSUMED = 0.5
PAY_COLUMNS = ["person", "address", "campaign", "language", "annotator", "answers", "minutes", "excluded"]


@dataclass(frozen=True)
class OpenWork:
    campaign: Campaign
    annotator: Annotator
    deadline: date | None
    minutes: int


def open_work(person: Person) -> list[OpenWork]:
    """What is due first comes first. A paused campaign is still theirs to do."""
    running = [Campaign.State.OPEN, Campaign.State.PAUSED]
    found = []
    for engagement in _engagements(person):
        annotator = engagement.annotator
        if annotator.campaign.state in running and (left := screens_left(annotator)):
            minutes = math.ceil(left * _pace(annotator) / 60)
            found.append(OpenWork(annotator.campaign, annotator, engagement.deadline, minutes))
    return sorted(found, key=lambda work: (work.deadline or date.max, work.campaign.pk))


def _engagements(person: Person) -> list[Engagement]:
    shown = person.engagements.filter(annotator__campaign__published=True)
    return list(shown.select_related("annotator__campaign__listing_set"))


def _pace(annotator: Annotator) -> float:
    """Seconds for an answer: their own, or else their colleagues', or else what the planner assumes."""
    campaign = annotator.campaign
    if annotator.answer_count >= FEWEST_FOR_A_PACE:
        return annotator.seconds / annotator.answer_count
    tasks = campaign.tasks.aggregate(length=Sum("length"), screens=Sum("screen_count"))
    characters = tasks["length"] * campaign.campaign_runs.count() / max(1, tasks["screens"])
    assumed = max(SECONDS_PER_OUTPUT, characters / CHARACTERS_A_SECOND)
    team = campaign.annotators.aggregate(time=Sum("seconds"), answers=Sum("answer_count"))
    if team["answers"] >= FEWEST_FOR_A_PACE:
        return max(team["time"] / team["answers"], LEAST_SHARE_OF_ASSUMED * assumed)
    return assumed


@dataclass(frozen=True)
class PastWork:
    engagement: Engagement
    quality: AnnotatorQuality | None  # None before their first answer, or while a job works it out

    @property
    def minutes(self) -> float:
        return round(self.engagement.annotator.seconds / 60, 1)

    @property
    def checks(self) -> tuple[int, int]:
        """The attention checks that they passed, and all that they had."""
        counts = [self.quality.known_answers, self.quality.degraded] if self.quality else []
        return sum(one.passed for one in counts), sum(one.total for one in counts)


def work_of(engagement: Engagement) -> PastWork:
    annotator = engagement.annotator
    report = answer(annotator.campaign, QualityQuestion()).value if annotator.answer_count else None
    return PastWork(engagement, by_annotator(report).get(annotator.pk))


def pay_rows(people: list[Person], first: date, last: date) -> list[list[str | float]]:
    """A row for each person and campaign with work on these days."""
    rows: list[list[str | float]] = []
    for person in people:
        worked = [(one.campaign_name, one.language, "", "", one.days) for one in person.kept_times.all()]
        for engagement in person.engagements.select_related("annotator__campaign__listing_set").reverse():
            annotator, campaign = engagement.annotator, engagement.annotator.campaign
            excluded = "true" if annotator.excluded_at else "false"
            language = campaign.listing_set.target_language
            worked.append((campaign.name, language, annotator.name, excluded, days_of(annotator)))
        for *where, excluded, days in worked:
            seconds, answers = worked_between(days, first, last)
            if seconds or answers:
                rows.append([person.name, person.address, *where, answers, round(seconds / 60, 1), excluded])
    return rows
