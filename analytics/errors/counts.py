"""Errors by system, category and severity, and exactly the ones behind each count."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, replace
from typing import NamedTuple, Self, TypeVar

from analytics.marked_text import gravest_first, names_of
from analytics.slices import criterion_named
from analytics.stored_results import CampaignQuestion
from campaigns.access import pinned_runs, require_systems, system_names
from campaigns.models import Campaign, Mark
from core.errors import Refusal
from exchange.formats.judgments.weights import is_critical
from exchange.judgments.remarks import Remarks, remarks_of

ERROR, FLAG, COMMENT = KINDS = "error", "flag", "comment"
CRITICAL = "critical"  # selects the flags and the critical errors together
MOST_LISTED = 10_000

T = TypeVar("T")


@dataclass(frozen=True)
class Place:
    """Where a remark is stored. Results keep no text, so that erasing an annotator leaves none behind."""

    judgment: int
    kind: str
    number: int  # among the judgment's errors, or its flags


class Remark(NamedTuple):
    place: Place
    systems: frozenset[str]
    category: str = ""
    severity: str = ""
    critical: bool = False


def _systems_by_candidate(campaign: Campaign) -> dict[int, frozenset[str]]:
    names = {run.pk: run.name for run in pinned_runs(campaign)}
    shared: dict[tuple[int, ...], frozenset[str]] = {}
    return {
        pk: shared.setdefault(tuple(runs), frozenset(map(names.__getitem__, runs)))
        for pk, runs in campaign.candidates.values_list("id", "run_ids").iterator()
    }


def each_remark(given: Remarks, systems: Mapping[int, frozenset[str]]) -> Iterator[Remark]:
    """One on a text that several systems wrote counts for each. A comment is about all on its screen."""
    shown = frozenset[str]().union(*(systems[candidate] for candidate in given.candidates))
    for number, error in enumerate(given.errors or ()):
        yield Remark(Place(given.judgment, ERROR, number), shown, *names_of(error), is_critical(error))
    for number, candidate in enumerate(given.flagged):
        yield Remark(Place(given.judgment, FLAG, number), systems[candidate], critical=True)
    if given.comment:
        yield Remark(Place(given.judgment, COMMENT, 0), shown)


def remarks_with_systems(campaign: Campaign) -> Iterator[tuple[Remarks, Mapping[int, frozenset[str]]]]:
    """Each with the systems of every candidate."""
    systems = _systems_by_candidate(campaign)
    for given in remarks_of(campaign):
        # An open campaign may have gained candidates since they were read.
        if not all(map(systems.__contains__, given.candidates)):
            systems = _systems_by_candidate(campaign)
        yield given, systems


class RemarksQuestion(CampaignQuestion[T]):
    def work(self, campaign: Campaign, judgments: int) -> int:
        """It reads each judgment once, however many systems there are."""
        return 2 * judgments


@dataclass(frozen=True)
class ErrorCount:
    system: str
    category: str
    severity: str
    errors: int


@dataclass(frozen=True)
class SystemRemarks:
    system: str
    searched: int  # judgments in which its errors were to be marked
    errors: int
    flags: int
    comments: int


@dataclass(frozen=True)
class ErrorCounts:
    systems: tuple[SystemRemarks, ...]
    cells: tuple[ErrorCount, ...]  # by category, then the gravest first. None is 0
    comments: int  # with those about a listing, which are no system's


@dataclass(frozen=True)
class AllErrors(RemarksQuestion[ErrorCounts]):
    gives = ErrorCounts

    def compute(self, campaign: Campaign) -> ErrorCounts:
        cells, kinds = Counter[tuple[str, str, str]](), Counter[tuple[str, str]]()
        searched, comments = Counter[str](), 0
        for given, systems in remarks_with_systems(campaign):
            if given.errors is not None:
                searched.update(systems[given.candidates[0]])
            comments += bool(given.comment)
            for remark in each_remark(given, systems):
                for system in remark.systems:
                    kinds[system, remark.place.kind] += 1
                    if remark.place.kind == ERROR:
                        cells[system, remark.category, remark.severity] += 1
        names = system_names(campaign)
        ordered = sorted(cells, key=lambda key: (key[1].casefold(), key[1], gravest_first(key[2]), key[0]))
        return ErrorCounts(
            tuple(SystemRemarks(name, searched[name], *(kinds[name, k] for k in KINDS)) for name in names),
            tuple(ErrorCount(*key, cells[key]) for key in ordered),
            comments,
        )


@dataclass(frozen=True)
class Selected:
    places: tuple[Place, ...]  # the first `MOST_LISTED`
    total: int
    listings: int


@dataclass(frozen=True)
class RemarkSelection(RemarksQuestion[Selected]):
    """Marked errors, flags and comments, in the order of the set. Each field narrows the list.

    `kind` is error, flag, comment, or critical for the flags and the critical errors together.
    """

    gives = Selected

    system: str = ""
    kind: str = ""
    category: str = ""
    severity: str = ""
    criterion: str = ""  # only on the listings that it was asked of, as in a file of several languages

    @classmethod
    def checked(cls, campaign: Campaign, query: Mapping[str, object]) -> Self:
        given = cls(**{f.name: str(query.get(f.name, "")).replace("\0", "") for f in fields(cls)})
        require_systems(campaign, given.system)
        if given.kind not in ("", *KINDS, CRITICAL):
            raise Refusal(f"The kind is one of: {', '.join((*KINDS, CRITICAL))}.")
        if given.criterion:
            criterion_named(campaign, given.criterion)
        return replace(given, severity=given.severity.capitalize())

    def takes(self, remark: Remark) -> bool:
        return (
            (remark.critical if self.kind == CRITICAL else self.kind in ("", remark.place.kind))
            and (not self.system or self.system in remark.systems)
            and self.category in ("", remark.category)
            and self.severity in ("", remark.severity)
        )

    def compute(self, campaign: Campaign) -> Selected:
        marks = Mark.objects.filter(judgment__screen__task__campaign=campaign, criterion=self.criterion)
        asked = set(marks.values_list("judgment__screen__listing", flat=True)) if self.criterion else None
        places, total, listings = list[Place](), 0, set()
        for given, systems in remarks_with_systems(campaign):
            if asked is None or given.listing in asked:
                for remark in filter(self.takes, each_remark(given, systems)):
                    total += 1
                    listings.add(given.listing)
                    if total <= MOST_LISTED:
                        places.append(remark.place)
        return Selected(tuple(places), total, len(listings))
