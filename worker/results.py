"""The one cache of computed results. An entry is deleted with any row that it describes."""

import hashlib
import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Model
from django.db.models.signals import post_delete
from django.utils import timezone

from accounts.models import Project, User
from core.errors import Refusal
from web.outages import skipped_in_outage
from worker.jobs import enqueue
from worker.models import Job, Result, ResultSubject

# Of one kind, about one campaign or set.
MOST_KEPT = 100

_SUBJECT_MODELS: set[type[Model]] = set()


def register_subject(model: type[Model]) -> None:
    """Let results describe this model's rows. Apps call it in `AppConfig.ready`.

    The models belong to apps above this one, so a signal does the work of a cascading foreign key.
    """
    _SUBJECT_MODELS.add(model)
    post_delete.connect(_forget_deleted, model)


def forget(subject: Model) -> None:
    """Delete all that was computed about this row."""
    Result.objects.filter(subjects__name=_name_of(type(subject), subject.pk)).delete()


def _forget_deleted(instance: Model, **_: Any) -> None:
    forget(instance)


def _name_of(model: type[Model], pk: int) -> str:
    if model not in _SUBJECT_MODELS:
        raise LookupError(f"Results about a {model.__name__} would outlive it. Call register_subject.")
    return f"{model._meta.label_lower} {pk}"


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


class Version(NamedTuple):
    """What a value is computed from. Read it first, so that a later change to the data makes it stale."""

    # A digest of everything but the judgments.
    basis: str
    judgments: int = 0


def is_fresh(result: Result, current: Version) -> bool:
    return result.computed_at is not None and Version(result.basis, result.judgments) == current


def is_due(result: Result, current: Version, rest: timedelta = timedelta()) -> bool:
    """Whether a job should compute this result again.

    Judgments arrive all the time, so they cause that only once `rest` has passed since it was last computed.
    Any other change causes it at once.
    """
    if is_fresh(result, current) or (result.job and result.job.is_live):
        return False
    if result.job and result.job.can_retry:
        # It would only fail again, or undo someone's cancelling.
        return result.job_basis != current.basis
    if result.computed_at is None or result.basis != current.basis:
        return True
    return timezone.now() >= result.computed_at + rest


def pending_job(result: Result, current: Version) -> Job | None:
    """The job that is bringing it up to date, or has failed to."""
    if is_fresh(result, current) or not result.job or result.job.state == Job.State.DONE:
        return None
    return result.job


@dataclass(frozen=True)
class Computation:
    """A kind of job with its arguments. They hold the whole question, so a queued job needs no entry."""

    kind: str
    arguments: dict[str, Any]
    # The campaign or set that it is about, and the ids of any other rows that it describes.
    subject: Model
    other_subjects: Mapping[type[Model], Collection[int]] = field(default_factory=dict)
    # Versions of the code that shapes the value, so that one in an older shape is never read.
    shape: object = None

    @cached_property
    def key(self) -> str:
        return digest([self.kind, self.arguments, self.shape])

    def find(self) -> Result:
        """Its entry, or a blank and unsaved one."""
        entries = Result.objects.select_related("job").defer("job__log", "job__arguments")
        return entries.filter(key=self.key).first() or Result()

    @transaction.atomic
    def queue(self, version: Version, project: Project, label: str, user: User | None = None) -> Result:
        if not self._hold_subjects():
            raise Refusal("Some of what this is about has been deleted just now. Look again.")
        job = enqueue(self.kind, project, label, self.arguments, user=user, key=self.key)
        return self._save(job=job, job_basis=version.basis)

    def store(self, value: object, version: Version, seconds: float = 0) -> Result:
        """Keep a JSON value, unless what it describes has been deleted while it was computed."""
        text = json.dumps(value, allow_nan=False)
        fields = {"text": text, "computed_at": timezone.now(), "seconds": seconds, **version._asdict()}
        with skipped_in_outage():
            return self._keep(fields)
        return Result(**fields)

    @transaction.atomic
    def _keep(self, fields: dict[str, Any]) -> Result:
        if not self._hold_subjects():
            return Result(**fields)
        result = self._save(**fields)
        alike = Result.objects.filter(kind=self.kind, subjects__name=self._subject_names[0])
        newest_first = alike.exclude(computed_at=None).order_by("-computed_at")
        if oldest := list(newest_first.values_list("id", flat=True)[MOST_KEPT:]):
            Result.objects.filter(pk__in=oldest).delete()
        return result

    @property
    def _subjects(self) -> list[tuple[type[Model], Collection[int]]]:
        return [(type(self.subject), [self.subject.pk]), *self.other_subjects.items()]

    @property
    def _subject_names(self) -> list[str]:
        return list(dict.fromkeys(_name_of(model, pk) for model, ids in self._subjects for pk in ids))

    def _hold_subjects(self) -> bool:
        """Whether they all exist. The lock makes a deletion wait, so that it finds the new entry."""
        for model, ids in self._subjects:
            rows = model._base_manager.select_for_update(no_key=True).filter(pk__in=ids).order_by("pk")
            if len(rows.values_list("pk")) < len(set(ids)):
                return False
        return True

    def _save(self, **fields: Any) -> Result:
        result, created = Result.objects.update_or_create(key=self.key, kind=self.kind, defaults=fields)
        if created:
            ResultSubject.objects.bulk_create(
                ResultSubject(result=result, name=name) for name in self._subject_names
            )
        return result
