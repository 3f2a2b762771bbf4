"""How far a campaign has come."""

from dataclasses import dataclass

from django.db.models import Count, F

from campaigns.assignment.quotas import short_quotas
from campaigns.models import Arm, Assignment, Campaign, Task


@dataclass(frozen=True)
class ArmProgress:
    arm: str
    name: str
    finished: int
    places: int


@dataclass(frozen=True)
class TaskProgress:
    task: Task
    # Places in the listings' quotas that hold finished work, of `task.place_count`.
    finished: int
    # Empty unless the campaign has picture arms.
    arms: list[ArmProgress]


def progress_of(campaign: Campaign) -> list[TaskProgress]:
    """Of each task's latest round."""
    found = []
    for task in campaign.tasks.all():
        done = task.assignments.filter(state=Assignment.State.HELD, unanswered=0)
        done = done.filter(round=task.round) if task.round > 1 else done
        if not campaign.picture_arms:
            found.append(TaskProgress(task, done.count(), []))
            continue
        counts = dict(done.values_list("quota__arm").annotate(Count("id")).order_by())
        places = task.place_count // len(Arm)
        arms = [
            ArmProgress(arm, Arm.name_of(arm, campaign.unit), counts.get(arm, 0), places)
            for arm in Arm.values
        ]
        found.append(TaskProgress(task, sum(counts.values()), arms))
    return found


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
