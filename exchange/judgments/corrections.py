"""Putting right how an imported campaign's numbers were understood: directions, and the weights of errors."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, replace

from django.db import transaction

from accounts.audit import record
from accounts.models import User
from campaigns.lifecycle import note_change
from campaigns.models import Campaign, Mark, Task
from core.batches import batched
from core.errors import Refusal
from core.wording import better_end, listed
from exchange.formats.judgments.weights import Weigher, Weight, unknown_weights
from exchange.judgments.choices import changed_choices
from exchange.judgments.files import file_name, kept_upload
from listings.sets import CHUNK


@dataclass(frozen=True)
class Direction:
    name: str
    label: str
    lower_is_better: bool
    direction_is_fixed: bool


@dataclass(frozen=True)
class Interpretation:
    criteria: list[Direction]
    weights: list[Weight]
    upload: int | None  # the number of the upload that still has the file
    file_name: str


def interpretation_of(campaign: Campaign) -> Interpretation:
    task, upload = _task(campaign), kept_upload(campaign)
    fixed = task.options.get("fixed_directions", [])
    return Interpretation(
        [Direction(c.name, c.label, c.lower_is_better, c.name in fixed) for c in task.criteria],
        [Weight(**weight) for weight in task.options.get("weights", [])],
        upload.number if upload else None,
        file_name(upload) if upload else "",
    )


def correct(
    user: User,
    campaign: Campaign,
    directions: Mapping[str, str] | None = None,
    weights: Mapping[str, float] | None = None,
) -> None:
    """`directions` says "lower" or "higher" by criterion. All of it changes, or nothing."""
    directions, weights = directions or {}, weights or {}
    task, was = _task(campaign), interpretation_of(campaign)
    free = [criterion.name for criterion in was.criteria if not criterion.direction_is_fixed]
    if unknown := sorted(directions.keys() - set(free)):
        remedy = f" Choose one of: {', '.join(free)}." if free else ""
        raise Refusal(f"{campaign} has no criterion “{unknown[0]}” whose direction can change.{remedy}")
    if mistakes := unknown_weights(was.weights, weights):
        raise Refusal(mistakes[0])
    criteria = [
        replace(c, lower_is_better=directions[c.name] == "lower") if c.name in directions else c
        for c in task.criteria
    ]
    changes = [f"{better_end(c.lower_is_better)} for {c.name}" for c in criteria if c not in task.criteria]
    options, marks = dict(task.options), {}
    if weights:
        weigher = Weigher({each.name: each.weight or 0 for each in was.weights} | dict(weights))
        marks = _reweighed(task, options["penalties"], weigher)
        options["weights"] = [asdict(weight) for weight in weigher.used()]
        changes += [
            f"{each.name} weighs {each.weight:g}" for each in weigher.used() if each not in was.weights
        ]
    if not changes:
        return
    with transaction.atomic():
        locked = Task.objects.select_for_update().get(pk=task.pk)
        if (locked.options, locked.stored_criteria) != (task.options, task.stored_criteria):
            raise Refusal(f"{campaign} was changed just now. Look at it again.")
        for value, ids in marks.items():
            for chunk in batched(ids, CHUNK):
                Mark.objects.filter(pk__in=chunk).update(value=value)
        Task.objects.filter(pk=task.pk).update(options=options, stored_criteria=[asdict(c) for c in criteria])
        # If the file is read again, it starts with these corrections.
        if upload := kept_upload(campaign):
            upload.choices = changed_choices(upload, {"directions": directions, "weights": weights})
            upload.save(update_fields=["choices"])
        note_change(campaign)
        record(user, campaign.project, "changed", f"campaign {campaign}: {listed(changes)}")


def _task(campaign: Campaign) -> Task:
    if not campaign.imported:
        raise Refusal(f"{campaign} was judged here, so its tasks say what its numbers mean.")
    return campaign.tasks.get()


def _reweighed(task: Task, penalties: Collection[str], weigher: Weigher) -> dict[float, list[int]]:
    """The marks that change, by their new value. It only reads, so that the transaction can be short."""
    changed = defaultdict(list)
    marks = Mark.objects.filter(judgment__screen__task=task, criterion__in=penalties)
    for pk, value, answer in marks.values_list("id", "value", "judgment__answer").iterator(CHUNK):
        if (penalty := weigher.penalty(answer["errors"] if answer else ())) != value:
            changed[penalty].append(pk)
    return changed
