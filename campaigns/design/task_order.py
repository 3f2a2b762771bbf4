"""The order in which annotators meet a campaign's tasks."""

from collections.abc import Sequence
from itertools import pairwise

from django.db import transaction
from django.db.models import F

from campaigns.design.drafts import deciding_task_of, protocol_of
from campaigns.models import Campaign, Task
from core.errors import Refusal


def can_precede(task: Task, other: Task) -> bool:
    """Questions about a listing come before its translations, which would explain it."""
    return not protocol_of(task).screen_size or bool(protocol_of(other).screen_size)


@transaction.atomic
def order_tasks(campaign: Campaign, task_ids: Sequence[int]) -> None:
    """Screens that are already out keep their order."""
    campaign.refresh_from_db(from_queryset=Campaign.objects.select_for_update(no_key=True))
    if campaign.state == Campaign.State.CLOSED:
        raise Refusal("This campaign has closed, so the order of its tasks stays.")
    tasks = campaign.tasks.in_bulk()
    if sorted(task_ids) != sorted(tasks):
        raise Refusal(f"Give the id of each task once: {', '.join(map(str, tasks))}.")
    ordered = [tasks[pk] for pk in task_ids]
    for task, following in pairwise(ordered):
        if not can_precede(task, following):
            raise Refusal(f"{following} must come before {task}: translations would give its answers away.")
    deciding = deciding_task_of(campaign)
    for position, task in enumerate(ordered):
        Task.objects.filter(pk=task.pk).update(position=position)
    row = Campaign.objects.filter(pk=campaign.pk)
    row.update(revision=F("revision") + 1)
    # The difference that matters is in the points of the task that it was stated for.
    if campaign.difference is not None and deciding != deciding_task_of(campaign):
        row.update(deciding_task=deciding.protocol)
    campaign.refresh_from_db()


def move_up(task: Task) -> None:
    ids = list(task.campaign.tasks.values_list("pk", flat=True))
    index = ids.index(task.pk)
    ids.insert(max(0, index - 1), ids.pop(index))
    order_tasks(task.campaign, ids)
