"""Reading a set's findings: their counts, a selection of them, and their place in the text."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple, Self

from django.db.models import Count, Exists, OuterRef, QuerySet, Subquery

from checking.models import StoredFinding
from checking.status import SetStatus
from core.differences import Piece
from core.errors import Refusal
from translation.checks import CHECKS, kinds
from translation.models import Output, Run

# The checks for errors that misstate the product.
FACTUAL = ("number", "unit", "term")
QUANTITIES = ("number", "unit")


def label_of(check: str) -> str:
    return kinds()[check].label if check in CHECKS else check


def in_context(findings: QuerySet[StoredFinding]) -> QuerySet[Any]:
    """In the order of the set, each with its output's `text` and `html`."""
    output = Output.objects.filter(run=OuterRef("run"), listing=OuterRef("listing"))
    found = findings.annotate(text=Subquery(output.values("text")), html=Subquery(output.values("html")))
    return found.select_related("listing", "run__system").order_by("listing__position", "run", "id")


@dataclass(frozen=True)
class FindingSelection:
    status: SetStatus
    run: Run | None = None
    check: str = ""
    only_new: bool = False

    @classmethod
    def named(cls, status: SetStatus, query: Mapping[str, Any]) -> Self:
        """By `run`, `check` and `new`."""
        asked, check = str(query.get("run") or ""), query.get("check") or ""
        run = next((one.run for one in status.runs if str(one.run.pk) == asked), None)
        if asked and not run:
            raise Refusal("This set has no such run. It may have been deleted.")
        if check and check not in CHECKS:
            raise Refusal(f"There is no such check. Choose from {', '.join(CHECKS)}.")
        only_new = str(query.get("new") or "").lower() not in ("", "0", "false")
        if only_new and all(one.run.pk != status.settings.baseline_id for one in status.runs):
            raise Refusal("Choose a baseline first.")
        return cls(status, run, check, only_new)

    def require_checked(self) -> None:
        """For what must not be done with a part of the findings."""
        is_waiting = any(not one.is_checked for one in self.status.runs if self.run in (None, one.run))
        if is_waiting or (self.only_new and not self.status.baseline):
            raise Refusal("The outputs are still being checked. Try again in a moment.")

    @property
    def findings(self) -> QuerySet[StoredFinding]:
        runs = [run for run in self.status.checked_runs if self.run in (None, run)]
        found = StoredFinding.objects.filter(run__in=runs)
        if self.check:
            found = found.filter(kind=self.check)
        if not self.only_new:
            return found
        if not (baseline := self.status.baseline):
            return found.none()
        alike = baseline.findings.filter(listing=OuterRef("listing"), subject=OuterRef("subject"))
        return found.exclude(Exists(alike))

    @property
    def in_context(self) -> QuerySet[Any]:
        return in_context(self.findings)

    def counts(self) -> dict[int, dict[str, int]]:
        """By run id and check. A check that did not apply to a run is absent."""
        counts = {one.run.pk: dict(one.last.counts) for one in self.status.checked}
        if self.only_new:
            counts = {pk: dict.fromkeys(own, 0) for pk, own in counts.items() if self.status.baseline}
            new = FindingSelection(self.status, only_new=True).findings
            for pk, check, count in new.values_list("run", "kind").annotate(Count("id")).order_by():
                counts[pk][check] = count
        return counts


def pieces_at(text: str, spans: Iterable[Sequence[int]]) -> list[Piece]:
    """The text in pieces, of which those within the spans are marked."""
    return [Piece(one.text, one.is_found) for one in overlaid([Piece(text, False)], spans)]


class FoundPiece(NamedTuple):
    text: str
    differs: bool
    is_found: bool


def overlaid(pieces: Sequence[Piece], spans: Iterable[Sequence[int]]) -> list[FoundPiece]:
    """The pieces of a text, cut again where the spans begin and end."""
    inside = {at for start, end in spans for at in range(start, end)}
    found, offset = [], 0
    for text, differs in pieces:
        for is_found, run in groupby(range(offset, offset + len(text)), inside.__contains__):
            found.append(FoundPiece("".join(text[at - offset] for at in run), differs, is_found))
        offset += len(text)
    return found
