"""The lead's answers to examples, when a task's options change under them."""

from campaigns.models import Campaign, Example, Task
from campaigns.protocols.base import Protocol, Shown
from core.criteria import Criterion
from core.errors import Refusal


def keep_answers_that_fit(task: Task, protocol: Protocol) -> None:
    """Clear the examples' answers that the new options do not allow. Call it before storing those."""
    answered = task.examples.filter(answer__isnull=False).select_related("listing")
    unfit = [example.pk for example in answered if not _fits(example, task, protocol)]
    task.examples.filter(pk__in=unfit).update(answer=None)


def _fits(example: Example, task: Task, protocol: Protocol) -> bool:
    try:
        readings = protocol.reduce(
            example.answer or {}, Shown(example.texts, bool(example.listing.picture_id))
        )
    except Refusal:
        return False
    old, new = ({one.name: one for one in criteria} for criteria in (task.criteria, protocol.criteria()))
    return all(
        reading.criterion in old
        and _same_point(reading.value, old[reading.criterion], new[reading.criterion])
        for reading in readings
    )


def _same_point(value: float, old: Criterion, new: Criterion) -> bool:
    """A label that is reworded keeps its meaning, unless the scale's points have moved."""
    before, after = ({point.value: point.label for point in scale.points} for scale in (old, new))
    if before.get(value) == after.get(value):
        return True
    moved = any(label in after.values() and after.get(point) != label for point, label in before.items())
    return len(before) == len(after) and not moved and old.lower_is_better == new.lower_is_better


def unanswered_examples(campaign: Campaign) -> int:
    return Example.objects.filter(task__campaign=campaign, answer__isnull=True).count()
