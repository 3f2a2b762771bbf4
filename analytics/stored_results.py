"""Results are stored with what they were computed from. Large campaigns compute theirs in a job."""

import json
import time
from abc import ABC, abstractmethod
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from math import comb
from typing import Any, ClassVar, Generic, TypeVar

from django.utils import timezone
from django.utils.module_loading import import_string

from analytics.stats import results
from campaigns.access import system_names
from campaigns.models import Campaign
from campaigns.records import results_version
from core.errors import Refusal
from core.serialization import restore
from web.outages import skipped_in_outage
from worker.attempts import Attempt
from worker.models import Job, Result
from worker.results import Computation, Version, digest, is_due, is_fresh, pending_job

# Raise this when an answer's fields change, so that stored ones are computed again.
VERSION = 3
# Up to this many judgments times systems, a request computes the answer itself, in about a second.
MOST_IN_A_REQUEST = 60_000
# The same for a page that polls. It is lower, since each such computation holds up annotators' requests.
MOST_IN_A_POLL = 3_000
# Testing a pair of systems takes as long as this many judgments do, however few the pair has.
WORK_OF_A_PAIR = 100
# New judgments start another job only after this many times the last job's duration, and a least time.
REST, LEAST_REST = 10, timedelta(seconds=30)
REST_AFTER_FAILURE = timedelta(minutes=10)

T = TypeVar("T")


@dataclass(frozen=True)
class CampaignQuestion(ABC, Generic[T]):
    """Something to compute about a campaign. Its fields are JSON values, and its answer is a `gives`."""

    gives: ClassVar[type]
    # About how often it compares every two systems.
    comparisons: ClassVar[int] = 0

    @abstractmethod
    def compute(self, campaign: Campaign) -> T: ...

    def work(self, campaign: Campaign, judgments: int) -> int:
        """To compare with `MOST_IN_A_REQUEST`."""
        systems = campaign.campaign_runs.count()
        # Systems are compared once over all parts, and once more for each.
        comparisons = self.comparisons * (1 + len(campaign.listing_set.parts))
        return judgments * max(3, systems) + comparisons * comb(systems, 2) * WORK_OF_A_PAIR


@dataclass(frozen=True)
class LatestResult(Generic[T]):
    value: T | None  # None until the first job has ended
    version: str
    computed_at: datetime | None
    fresh: bool
    newer_judgments: int
    job: Job | None  # the one that is bringing it up to date, or has just failed to


def answer(
    campaign: Campaign,
    question: CampaignQuestion[T],
    *,
    version: str = "",
    polled: bool = False,
    among: int = 1,
) -> LatestResult[T]:
    """The freshest answer to be had without a wait. The stored one will do if it has the given `version`.

    A request that asks about several campaigns says `among` how many its time is shared.
    """
    current, computation = _current_version(campaign), _computation(campaign, question)
    stored = computation.find()
    if not is_fresh(stored, current) and not (stored.computed_at and _name_of(stored) == version):
        most = MOST_IN_A_POLL if polled else MOST_IN_A_REQUEST
        if question.work(campaign, current.judgments) * among <= most:
            stored = computation.store(*_compute(campaign, question))
        elif _is_due(stored, current):
            # An older answer can be shown without the job.
            with skipped_in_outage() if stored.computed_at else nullcontext():
                stored = computation.queue(current, campaign.project, f"Compute results of {campaign}")
    if stored.computed_at is None:
        return LatestResult(None, "", None, False, current.judgments, stored.job)
    newer = max(0, current.judgments - stored.judgments)
    fresh = not newer and stored.basis == current.basis
    job = None if fresh else pending_job(stored, current)
    return LatestResult(
        _restored(question.gives, stored.text), _name_of(stored), stored.computed_at, fresh, newer, job
    )


@lru_cache(maxsize=2)
def _restored(kind: type, text: str) -> Any:
    """A page's charts each ask for the same answer, and a hundred systems have five thousand pairs."""
    return restore(kind, json.loads(text))


def ready(found: LatestResult[T]) -> T:
    if found.value is None:
        raise Refusal("The results of this large campaign are being computed. Try again in a moment.")
    return found.value


def compute_job(attempt: Attempt, campaign_id: int, kind: str, question: dict[str, Any]) -> None:
    campaign = Campaign.objects.filter(pk=campaign_id, published=True).first()
    if campaign is None:
        return
    try:
        asked = import_string(kind)(**question)
    except (ImportError, TypeError):
        attempt.log("An earlier release asked for this. The page will ask for what it shows now.")
        return
    attempt.progress(0, 1, "Reading the judgments")
    computed = _compute(campaign, asked)
    with attempt.writing():
        _computation(campaign, asked).store(*computed)
        attempt.finish()


def _computation(campaign: Campaign, question: CampaignQuestion[Any]) -> Computation:
    kind = f"{type(question).__module__}.{type(question).__name__}"
    arguments = {"campaign_id": campaign.pk, "kind": kind, "question": asdict(question)}
    return Computation("results", arguments, campaign, shape=[VERSION, results.VERSION])


def _current_version(campaign: Campaign) -> Version:
    revision, judgments = results_version(campaign)
    # Renaming a system changes the sentences.
    return Version(digest([revision, system_names(campaign)]), judgments)


def _name_of(stored: Result) -> str:
    return f"{stored.basis[:8]}.{stored.judgments}"


def _is_due(stored: Result, current: Version) -> bool:
    job = stored.job
    if job and job.can_retry and job.ended_at and timezone.now() >= job.ended_at + REST_AFTER_FAILURE:
        return True
    return is_due(stored, current, max(LEAST_REST, timedelta(seconds=REST * stored.seconds)))


def _compute(campaign: Campaign, question: CampaignQuestion[Any]) -> tuple[dict[str, Any], Version, float]:
    """The answer, what it was computed from, and the seconds that it took."""
    started, version = time.monotonic(), _current_version(campaign)
    # The campaign is read again after its version, so that a change in between leaves this result stale.
    value = question.compute(Campaign.objects.select_related("listing_set").get(pk=campaign.pk))
    return asdict(value), version, time.monotonic() - started
