"""How far a campaign has come."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Count, Exists, F, OuterRef, QuerySet

from campaigns.assignment.quotas import short_quotas
from campaigns.models import Arm, Assignment, Campaign, Screen, Task


@dataclass(frozen=True)
class ArmProgress:
    arm: str
    name: str
    finished: int
    places: int
    ties: int
    ties_ahead: int


@dataclass(frozen=True)
class TaskProgress:
    task: Task
    # Places in the listings' quotas. Once one has tied unseen, it counts only in `ties`: nobody worked on it.
    finished: int
    places: int
    ties: int
    # Empty unless the campaign has picture arms.
    arms: list[ArmProgress]
    # Those that will tie once they are handed out, and so are not in `places` either.
    ties_ahead: int = 0

    @property
    def percent(self) -> int:
        return round(100 * self.finished / self.places) if self.places else 100


def progress_of(campaign: Campaign) -> list[TaskProgress]:
    """Of each task's latest round."""
    return [_task_progress(campaign, task) for task in campaign.tasks.all()]


def _task_progress(campaign: Campaign, task: Task) -> TaskProgress:
    done = task.assignments.filter(state=Assignment.State.HELD, unanswered=0)
    done = done.filter(round=task.round) if task.round > 1 else done
    ties, ahead = Counter[str](), 0
    if task.criteria[0].kind == "rank" and (campaign.whole_documents or task.screen_count < task.place_count):
        tied = done.filter(pk__in=task.screens.filter(kind=Screen.Kind.TIE).values("assignment"))
        work = Screen.objects.filter(assignment=OuterRef("pk"), kind=Screen.Kind.WORK)
        ties = _by_arm(campaign, tied.exclude(Exists(work)))
        if not campaign.extended_at and not campaign.preparing:
            # A place that is no tie has a screen at least.
            ahead = max(0, task.place_count - task.screen_count - ties.total())
    finished = _by_arm(campaign, done) - ties
    each = []
    for arm in Arm.values if campaign.picture_arms else ():
        places = task.place_count // len(Arm) - ties[arm]
        own = max(0, places - task.screen_count // len(Arm)) if ahead else 0
        each.append(
            ArmProgress(arm, Arm.name_of(arm, campaign.unit), finished[arm], places - own, ties[arm], own)
        )
    return TaskProgress(
        task, finished.total(), task.place_count - ties.total() - ahead, ties.total(), each, ahead
    )


def _by_arm(campaign: Campaign, assignments: QuerySet[Assignment]) -> Counter[str]:
    if not campaign.picture_arms:
        return Counter({"": assignments.count()})
    return Counter(dict(assignments.values_list("quota__arm").annotate(Count("id")).order_by()))


@dataclass(frozen=True)
class CampaignEnding:
    """The state of a campaign in which nothing is out and only skipped listings, if any, lack judgments."""

    # Skipped, and waiting for somebody who has not seen them.
    waiting: int
    # Skipped by so many that they are no longer offered.
    given_up: int


def ending_of(campaign: Campaign) -> CampaignEnding | None:
    """None while there is other work. The second annotators for agreement are not waited for."""
    if campaign.state == Campaign.State.DRAFT or campaign.preparing:
        return None
    short, wanted = short_quotas(campaign), campaign.annotators_per_listing
    held = Assignment.objects.filter(
        task__campaign=campaign, round=F("task__round"), state=Assignment.State.HELD
    )
    if short.filter(taken__lt=wanted - F("skips")).exists() or held.filter(unanswered__gt=0).exists():
        return None
    given_up = held.filter(quota__skips__gt=0).exclude(screens__skipped=False)
    return CampaignEnding(
        short.values("listing").distinct().count(), given_up.values("quota__listing").distinct().count()
    )


def is_finished(campaign: Campaign) -> bool:
    """Whether closing now would complete the plan."""
    ending = ending_of(campaign)
    return ending is not None and not ending.waiting
