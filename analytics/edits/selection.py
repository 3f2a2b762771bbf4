"""Which of a campaign's edits a page lists or approves, and how it shows them."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from campaigns.access import pinned_runs, require_systems
from campaigns.edits import edits_of
from campaigns.models import Campaign, Mark
from core.differences import EditPiece, changes
from core.errors import Refusal
from listings.models import Listing
from translation.models import Run

SHOWN: dict[str, dict[str, Any]] = {
    "edited": {"value": 0},
    "unchanged": {"value__gt": 0},
    "approved": {"approved": True},
    "unapproved": {"approved": False},
}


@dataclass(frozen=True)
class EditSelection:
    """The edits that count, in the order of the set. `show` is edited, unchanged, approved or unapproved."""

    system: str = ""
    show: str = ""

    @classmethod
    def checked(cls, campaign: Campaign, query: Mapping[str, object]) -> Self:
        given = cls(**{field.name: str(query.get(field.name, "")) for field in fields(cls)})
        require_systems(campaign, given.system)
        if given.show not in ("", *SHOWN):
            raise Refusal(f"Show one of: {', '.join(SHOWN)}.")
        return given

    def edits(self, campaign: Campaign) -> QuerySet[Mark]:
        edits = edits_of(campaign).filter(**SHOWN.get(self.show, {}))
        if not self.system:
            return edits
        run = next(run.pk for run in pinned_runs(campaign) if run.name == self.system)
        # SQLite cannot look into a JSON list, but few lists of runs are distinct.
        candidates = campaign.candidates.annotate(runs=Cast("run_ids", TextField()))
        lists = [
            text for text in candidates.values_list("runs", flat=True).distinct() if run in json.loads(text)
        ]
        return edits.filter(candidate__in=candidates.filter(runs__in=lists).values("pk"))


@dataclass(frozen=True)
class Edit:
    id: int  # its judgment's
    listing: Listing
    runs: list[Run]
    annotator: str
    output: str
    text: str
    edited: bool
    seconds: float | None
    comment: str
    flagged: bool
    approved: bool

    @property
    def systems(self) -> list[str]:
        return [run.name for run in self.runs]

    @property
    def changes(self) -> list[EditPiece]:
        return changes(self.output, self.text)


def with_texts(edits: QuerySet[Mark]) -> QuerySet[Mark]:
    return edits.select_related("candidate__listing", "judgment__screen__annotator")


def shown_edits(campaign: Campaign, marks: Iterable[Any]) -> list[Edit]:
    """For a page of `with_texts`."""
    runs = {run.pk: run for run in pinned_runs(campaign)}
    return [
        Edit(
            id=mark.judgment_id,
            listing=mark.candidate.listing,
            runs=[runs[pk] for pk in mark.candidate.run_ids],
            annotator=mark.judgment.screen.annotator.name,
            output=mark.candidate.text,
            text=mark.judgment.answer["text"],
            edited=not mark.value,
            seconds=mark.judgment.seconds,
            comment=mark.judgment.comment,
            flagged=bool(mark.judgment.critical),
            approved=mark.approved,
        )
        for mark in marks
    ]
