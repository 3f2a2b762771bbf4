"""What annotators said beside their numbers: the errors that they marked, their flags and their comments."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from django.core.cache import cache
from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast

from campaigns.design.drafts import protocol_of
from campaigns.models import Campaign, Judgment, Screen
from campaigns.models.work import REMARKED
from campaigns.protocols.base import Protocol
from campaigns.protocols.error_spans import ErrorSpans
from campaigns.records import COUNTED, judgments_of
from exchange.formats.judgments.spans import errors_in
from exchange.formats.judgments.weights import CRITICAL, Weigher, is_critical, kind_of
from listings.sets import CHUNK

WITH_REMARKS = REMARKED | Q(answer__has_key="errors")
_FIELDS = (
    *("id", "screen", "screen__task", "screen__listing", "screen__annotator__name", "screen__candidate_ids"),
    *("answer", "critical", "comment"),
)


@dataclass(frozen=True, slots=True)
class Remarks:
    """Of one judgment. Errors are marked on a screen of one candidate."""

    judgment: int
    screen: int
    task: int
    listing: int
    annotator: str
    candidates: list[int]
    errors: list[dict[str, Any]] | None  # None where nobody was asked to mark them
    flagged: list[int]  # candidates
    comment: str

    @property
    def critical(self) -> list[int]:
        """The candidates that have a critical error."""
        return self.candidates if any(map(is_critical, self.errors or ())) else self.flagged


def flagged_among(candidates: list[int], positions: list[int] | None) -> list[int]:
    """An example's texts have no candidates."""
    return [candidates[at] for at in positions or () if at < len(candidates)]


def remarks_in(judgments: QuerySet[Judgment]) -> Iterator[Remarks]:
    for pk, screen, task, listing, annotator, shown, answer, flags, comment in judgments.values_list(
        *_FIELDS
    ).iterator(CHUNK):
        errors = errors_in(answer) if answer and len(shown) == 1 else None
        # Other tools can store “No-error” as a span.
        errors = errors and [one for one in errors if kind_of(one["category"], one["severity"])]
        yield Remarks(
            pk, screen, task, listing, annotator, shown, errors, flagged_among(shown, flags), comment
        )


def remarks_of(campaign: Campaign) -> Iterator[Remarks]:
    """In the order of the set. An output that was searched for errors and had none is among them."""
    found = judgments_of(campaign).filter(WITH_REMARKS, status=COUNTED)  # type: ignore[misc]
    return remarks_in(found.order_by("screen__listing__position", "screen"))


def critical_remarks(campaign: Campaign, status: Q) -> Iterator[Remarks]:
    """Of its judgments with that `status`, those that found a critical error."""
    likely, flagged = judgments_of(campaign).filter(status), Q(critical__isnull=False)
    if has_errors(campaign):
        likely = likely.alias(written=Cast("answer", TextField()))
        likely = likely.filter(flagged | Q(written__icontains=CRITICAL))
    else:  # an index finds the flags, without reading every answer
        likely = likely.filter(flagged, screen__in=Judgment.objects.filter(REMARKED).values("screen"))
    return (one for one in remarks_in(likely) if one.critical)


def critical_outputs(campaign: Campaign) -> set[tuple[int, int]]:
    """Each screen and candidate on which the answer that stands found a critical error."""
    found = critical_remarks(campaign, ~Q(status="superseded"))
    return {(one.screen, candidate) for one in found for candidate in one.critical}


def has_errors(campaign: Campaign) -> bool:
    """Whether any output was searched for errors."""
    return _has_answers_with(campaign, "errors", lambda protocol: protocol.marks_errors)


def has_edits(campaign: Campaign) -> bool:
    return _has_answers_with(campaign, "text", lambda protocol: protocol.takes_text)


def _has_answers_with(campaign: Campaign, key: str, gives_it: Callable[[Protocol], bool]) -> bool:
    """Every page of a campaign asks, for its tabs, so this reads no more than it must."""
    answers = Judgment.objects.filter(answer__has_key=key)
    if not campaign.imported:
        tasks = [task for task in campaign.tasks.all() if gives_it(protocol_of(task))]
        return bool(tasks) and answers.filter(screen__task__in=tasks).exists()
    # The search may read all of an imported campaign's judgments. They never change, so it is cached.
    search = answers.filter(screen__task__campaign=campaign).exists
    return bool(
        cache.get_or_set(f"answers-{campaign.pk}-{campaign.created_at.timestamp()}-{key}", search, None)
    )


def has_remarks(campaign: Campaign) -> bool:
    remarked = Judgment.objects.filter(REMARKED).values("screen")
    work = Screen.objects.filter(pk__in=remarked, kind=Screen.Kind.WORK, skipped=False)
    return work.filter(task__campaign=campaign).exists() or has_errors(campaign)


class ErrorWeights:
    """What each error adds to its campaign's penalty."""

    def __init__(self, campaign: Campaign) -> None:
        self._tasks: dict[int, ErrorSpans | Weigher] = {}
        for task in campaign.tasks.all():
            if campaign.imported and (given := task.options.get("weights")):
                self._tasks[task.pk] = Weigher({one["name"]: one["weight"] or 0 for one in given})
            elif not campaign.imported and isinstance(protocol := protocol_of(task), ErrorSpans):
                self._tasks[task.pk] = protocol

    def weighed(self, task: int, errors: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
        """Each with its `weight`, unless they came from a file that gave no penalty."""
        scale = self._tasks.get(task)
        return [{**error, "weight": scale.weight_of(error)} if scale else {**error} for error in errors]
