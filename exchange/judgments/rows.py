"""The rows of Evalsite's own export: one for each judgment, criterion and system."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from campaigns.access import pinned_runs
from campaigns.models import Campaign, Candidate, Mark
from campaigns.records import criteria_of, group_of, judgments_of, planned_listings_of
from core.batches import batched
from listings.models import Listing
from listings.sets import CHUNK


class Row(NamedTuple):
    campaign: str
    task: str
    protocol: str
    annotator: str
    group: str
    listing: str
    document: str
    system: str
    criterion: str
    value: float | None
    status: str
    kind: str
    best: str
    minimum: float | None
    maximum: float | None
    screen: int
    screen_kind: str
    candidate: int | None
    position: int | None
    seconds: float | None
    answered_at: str | None
    source: str
    translation: str
    skip_reason: str
    comment: str
    details: Any  # the answer as the browser sent it
    planned_listings: int | None
    simulated: bool | str


_JUDGMENT = (
    *("id", "status", "answer", "skip_reason", "comment", "seconds", "answered_at", "screen_id"),
    *("screen__task_id", "screen__annotator_id", "screen__listing_id", "screen__kind"),
    *("screen__candidate_ids", "screen__texts"),
)


def rows_of(campaign: Campaign) -> Iterator[Row]:
    """In the order in which the answers arrived, holding a few hundred judgments in memory at a time."""
    judgments = judgments_of(campaign).order_by("id").values_list(*_JUDGMENT, named=True).iterator(CHUNK)
    for chunk in batched(judgments, CHUNK):
        yield from _rows(campaign, chunk)


def _rows(campaign: Campaign, judgments: Sequence[Any]) -> Iterator[Row]:
    tasks, planned = campaign.tasks.in_bulk(), planned_listings_of(campaign)
    criteria = {criterion.name: criterion for criterion in criteria_of(campaign)}
    systems = {run.pk: run.name for run in pinned_runs(campaign)}
    annotators = campaign.annotators.only("name", "group", "arm", "campaign").in_bulk(
        {judgment.screen__annotator_id for judgment in judgments}
    )
    listings = Listing.objects.only("key", "document", "source").in_bulk(
        {judgment.screen__listing_id for judgment in judgments}
    )
    marks = _marks(judgments)
    candidates = Candidate.objects.in_bulk({mark[1] for given in marks.values() for mark in given} - {None})
    for judgment in judgments:
        task, listing = tasks[judgment.screen__task_id], listings[judgment.screen__listing_id]
        annotator, texts = annotators[judgment.screen__annotator_id], judgment.screen__texts
        for name, candidate_id, position, value in marks[judgment.id]:
            criterion, candidate = criteria.get(name), candidates.get(candidate_id)
            # A hidden check shows a text that no system wrote.
            shown = texts[position] if position is not None and position < len(texts) else None
            for run_id in candidate.run_ids if candidate else [None]:
                yield Row(
                    campaign=campaign.name,
                    task=task.label,
                    protocol=task.protocol,
                    annotator=annotator.name,
                    group=group_of(annotator),
                    listing=listing.key,
                    document=listing.document,
                    system=systems[run_id] if run_id else "",
                    criterion=name,
                    value=int(value) if value is not None and value.is_integer() else value,
                    status=judgment.status,
                    kind=criterion.kind if criterion else "",
                    best=("low" if criterion.lower_is_better else "high") if criterion else "",
                    minimum=criterion.minimum if criterion else None,
                    maximum=criterion.maximum if criterion else None,
                    screen=judgment.screen_id,
                    screen_kind=judgment.screen__kind,
                    candidate=candidate_id,
                    position=position,
                    seconds=judgment.seconds,
                    answered_at=judgment.answered_at and judgment.answered_at.isoformat(),
                    source=listing.source,
                    translation=shown if shown is not None else candidate.text if candidate else "",
                    skip_reason=judgment.skip_reason,
                    comment=judgment.comment,
                    details=judgment.answer,
                    planned_listings=planned,
                    simulated=campaign.simulated,
                )


def _marks(judgments: Sequence[Any]) -> dict[int, list[Any]]:
    """Each judgment's criterion, candidate, position and value. A skip has the candidates it passed by."""
    marks = defaultdict(list)
    stored = Mark.objects.filter(judgment__in=[judgment.id for judgment in judgments]).order_by("id")
    for judgment_id, *mark in stored.values_list("judgment", "criterion", "candidate", "position", "value"):
        marks[judgment_id].append(mark)
    for judgment in judgments:
        if judgment.id not in marks:
            shown: list[Any] = list(enumerate(judgment.screen__candidate_ids)) or [(None, None)]
            marks[judgment.id] = [["", candidate, position, None] for position, candidate in shown]
    return marks
