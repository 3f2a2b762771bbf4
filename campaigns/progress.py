"""How far a campaign has come."""

from dataclasses import dataclass

from django.db.models import Count, F

from campaigns.models import Assignment, Campaign, Need, Task


@dataclass(frozen=True)
class TaskProgress:
    task: Task
    # Places in the listings' quotas that hold finished work, of `task.place_count`.
    finished: int


def progress_of(campaign: Campaign) -> list[TaskProgress]:
    tasks = list(campaign.tasks.all())
    done = Assignment.objects.filter(task__in=tasks, state=Assignment.State.HELD, unanswered=0)
    counts = dict(done.values_list("task").annotate(Count("id")).order_by())
    return [TaskProgress(task, counts.get(task.pk, 0)) for task in tasks]


@dataclass(frozen=True)
class Ending:
    """The state of a campaign in which nothing is out and only skipped listings, if any, lack judgments."""

    # Skipped, and waiting for somebody who has not seen them.
    waiting: int
    # Skipped by so many that they are no longer offered.
    given_up: int

    @property
    def complete(self) -> bool:
        """Whether closing now would complete the plan."""
        return not self.waiting


def ending_of(campaign: Campaign) -> Ending | None:
    """None while there is other work. The second annotators for agreement are not waited for."""
    if campaign.state == Campaign.State.DRAFT:
        return None
    tasks, wanted = list(campaign.tasks.all()), campaign.annotators_per_listing
    short = Need.objects.filter(task__in=tasks, taken__lt=F("quota")).filter(taken__lt=wanted)
    held = Assignment.objects.filter(task__in=tasks, state=Assignment.State.HELD)
    if short.filter(taken__lt=wanted - F("skips")).exists() or held.filter(unanswered__gt=0).exists():
        return None
    given_up = held.filter(need__skips__gt=0).exclude(screens__skipped=False)
    return Ending(
        short.values("listing").distinct().count(), given_up.values("need__listing").distinct().count()
    )


def all_judged(campaign: Campaign) -> bool:
    ending = ending_of(campaign)
    return ending is not None and ending.complete
