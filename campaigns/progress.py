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


def all_judged(campaign: Campaign) -> bool:
    """Whether closing now would complete the plan. The second annotators for agreement are not waited for."""
    if campaign.state == Campaign.State.DRAFT:
        return False
    tasks = list(campaign.tasks.all())
    free = Need.objects.filter(task__in=tasks, taken__lt=F("quota"))
    if free.filter(taken__lt=campaign.annotators_per_listing - F("skips")).exists():
        return False
    return not Assignment.objects.filter(
        task__in=tasks, state=Assignment.State.HELD, unanswered__gt=0
    ).exists()
