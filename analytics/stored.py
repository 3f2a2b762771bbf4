"""Results are stored with what they were computed from. Large campaigns compute theirs in a job."""

import time
from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from django.utils import timezone
from django.utils.module_loading import import_string

from analytics.models import StoredResult
from analytics.restoring import restore
from analytics.stats import results
from campaigns.access import pinned_runs
from campaigns.models import Campaign
from campaigns.records import results_version
from core.errors import Refusal
from translation.scoring.reports import digest
from worker.attempts import Attempt
from worker.jobs import enqueue
from worker.models import Job

# Raise this when an answer's fields change, so that stored ones are computed again.
VERSION = 1
# Judgments times systems that a request may work through: about a second.
MOST_IN_A_REQUEST = 60_000
# While judgments arrive, a job rests this many times as long as it worked, and at least so long.
REST, LEAST_REST = 10, timedelta(seconds=30)
REST_AFTER_FAILURE = timedelta(minutes=10)
MOST_KEPT = 100

T = TypeVar("T")


@dataclass(frozen=True)
class Question(ABC, Generic[T]):
    """Its fields are JSON values. Its answer is a dataclass of the type `gives`."""

    gives: ClassVar[type]

    @abstractmethod
    def compute(self, campaign: Campaign) -> T: ...

    @property
    def key(self) -> str:
        return _digest([type(self).__name__, asdict(self), VERSION, results.VERSION])


class Version(NamedTuple):
    revision: str
    judgments: int


@dataclass(frozen=True)
class Answer(Generic[T]):
    value: T | None  # None until the first job has ended
    version: str
    computed_at: datetime | None
    fresh: bool
    newer_judgments: int
    job: Job | None  # the one that is bringing it up to date, or has just failed to


def answer(campaign: Campaign, question: Question[T], *, version: str = "") -> Answer[T]:
    """The freshest answer to be had without a wait. The stored one will do if it has the given `version`."""
    current, job = _current_version(campaign), None
    stored = StoredResult.objects.filter(campaign=campaign, key=question.key).first()
    if not stored or not (_version_of(stored) == current or _name_of(stored) == version):
        if current.judgments * max(3, campaign.pins.count()) <= MOST_IN_A_REQUEST:
            stored = _store(_compute(campaign, question))
        elif not stored or _is_due(stored, current):
            job = _job_for(campaign, question)
    if not stored:
        return Answer(None, "", None, False, current.judgments, job)
    newer = max(0, current.judgments - stored.judgments)
    fresh = not newer and stored.revision == current.revision
    return Answer(
        restore(question.gives, stored.data), _name_of(stored), stored.computed_at, fresh, newer, job
    )


def ready(found: Answer[T]) -> T:
    if found.value is None:
        raise Refusal("The results of this large campaign are being computed. Try again in a moment.")
    return found.value


def compute_job(attempt: Attempt, campaign_id: int, kind: str, question: dict[str, Any]) -> None:
    campaign = Campaign.objects.filter(pk=campaign_id, published=True).first()
    if campaign is None:
        return
    attempt.progress(0, 1, "Reading the judgments")
    result = _compute(campaign, import_string(kind)(**question))
    with attempt.writing():
        if Campaign.objects.filter(pk=campaign_id, published=True).exists():
            _store(result)
        attempt.finish()


def _current_version(campaign: Campaign) -> Version:
    revision, judgments = results_version(campaign)
    # Renaming a system changes the sentences.
    return Version(_digest([revision, [run.name for run in pinned_runs(campaign)]]), judgments)


def _version_of(stored: StoredResult) -> Version:
    return Version(stored.revision, stored.judgments)


def _name_of(stored: StoredResult) -> str:
    return f"{stored.revision[:8]}.{stored.judgments}"


def _is_due(stored: StoredResult, current: Version) -> bool:
    """What a lead did, such as closing or excluding, shows at once. New judgments wait for a rest to end."""
    rest = max(LEAST_REST, timedelta(seconds=REST * stored.seconds))
    return stored.revision != current.revision or timezone.now() >= stored.computed_at + rest


def _job_for(campaign: Campaign, question: Question[Any]) -> Job:
    key, kind = f"results:{campaign.pk}:{question.key}", type(question)
    last = Job.objects.filter(key=key).first()
    if last and last.can_retry and last.ended_at and timezone.now() < last.ended_at + REST_AFTER_FAILURE:
        return last
    arguments = {"campaign_id": campaign.pk, "kind": f"{kind.__module__}.{kind.__name__}"}
    label = f"Compute results of {campaign}"
    return enqueue("results", campaign.project, label, arguments | {"question": asdict(question)}, key=key)


def _compute(campaign: Campaign, question: Question[Any]) -> StoredResult:
    started, version = time.monotonic(), _current_version(campaign)
    # After the version is read, so that a campaign that closes meanwhile leaves this result stale.
    value = question.compute(Campaign.objects.select_related("listing_set").get(pk=campaign.pk))
    return StoredResult(
        campaign=campaign,
        key=question.key,
        revision=version.revision,
        judgments=version.judgments,
        data=asdict(value),
        computed_at=timezone.now(),
        seconds=time.monotonic() - started,
    )


def _store(result: StoredResult) -> StoredResult:
    StoredResult.objects.bulk_create(
        [result],
        update_conflicts=True,
        unique_fields=["campaign", "key"],
        update_fields=["revision", "judgments", "data", "computed_at", "seconds"],
    )
    kept = StoredResult.objects.filter(campaign=result.campaign).order_by("-computed_at")
    if oldest := list(kept.values_list("id", flat=True)[MOST_KEPT:]):
        StoredResult.objects.filter(pk__in=oldest).delete()
    return result


def _digest(value: object) -> str:
    return digest(value)[:32]
