"""From a figure to the listings behind it, with what each annotator answered."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, NamedTuple, Self

from analytics.slicing import criterion_named, require_way, slice_column
from analytics.stats import why
from analytics.stats.scales import scale_of
from analytics.stored import Question
from analytics.tables import written
from campaigns.access import pinned_runs
from campaigns.models import Campaign, Mark
from campaigns.records import COUNTED, observations_of, status_of
from core.criteria import Criterion
from core.differences import Piece, mark_differences
from core.errors import Refusal
from core.wording import counted
from listings.models import Listing
from translation.models import Run

if TYPE_CHECKING:
    import pandas as pd

MOST_LISTINGS = 2_000
# Marking differences compares every two texts.
MOST_MARKED_TEXTS = 5


@dataclass(frozen=True)
class Entry:
    listing: str
    figure: float | None  # what the list is ordered by
    summary: str


@dataclass(frozen=True)
class Entries:
    entries: tuple[Entry, ...]  # the first `MOST_LISTINGS`
    total: int
    answer: str  # the label of the chosen answer


@dataclass(frozen=True)
class Selection(Question[Entries]):
    """With `system`, its worst listings come first, compared with `against` if that is given.

    Without, those come first on which annotators disagree most. The other fields narrow the list.
    """

    gives = Entries

    criterion: str = ""
    system: str = ""
    against: str = ""
    answer: str = ""  # the number of a bar of the distribution, from 1
    annotator: str = ""
    by: str = ""
    slice: str = ""

    @classmethod
    def checked(cls, campaign: Campaign, query: Mapping[str, object]) -> Self:
        given = {field.name: str(query.get(field.name, "")).replace("\0", "") for field in fields(cls)}
        given["criterion"] = criterion_named(campaign, given["criterion"]).name
        systems = [run.name for run in pinned_runs(campaign)]
        for name in (given["system"], given["against"]):
            if name and name not in systems:
                raise Refusal(f"{campaign} has no system “{name}”. Choose one of: {', '.join(systems)}.")
        if given["system"] in ("", given["against"]):
            given["against"] = ""
        if given["by"]:
            require_way(campaign, given["by"])
        if given["annotator"] and not campaign.annotators.filter(name=given["annotator"]).exists():
            raise Refusal(f"{campaign} has no annotator “{given['annotator']}”.")
        return cls(**given)

    def compute(self, campaign: Campaign) -> Entries:
        criterion = criterion_named(campaign, self.criterion)
        frame = observations_of(campaign, [COUNTED])
        frame = frame[frame["criterion"] == criterion.name]
        scale = scale_of(criterion, frame["value"].to_numpy())
        if self.by:
            member, labels = why.members(slice_column(campaign, frame, self.by))
            frame = frame[member == (labels.index(self.slice) if self.slice in labels else -1)]
        chosen, answer = frame[frame["system"] == self.system] if self.system else frame, ""
        if self.annotator:
            chosen = chosen[chosen["annotator"] == self.annotator]
        if self.answer:
            numbers = {str(number + 1): number for number in range(len(scale.bins))}
            bar = numbers.get(self.answer, -1)
            chosen = chosen[scale.bin_of(chosen["value"].to_numpy()) == bar]
            answer = scale.bins[bar].label if bar >= 0 else ""
        frame = frame[frame["listing_id"].isin(chosen["listing_id"])]
        entries = self._ordered(frame, criterion) if len(frame) else []
        return Entries(tuple(entries[:MOST_LISTINGS]), len(entries), answer)

    def _ordered(self, frame: "pd.DataFrame", criterion: Criterion) -> list[Entry]:
        mean = "Mean rank" if criterion.kind == "rank" else "Mean"
        if self.against:
            return [
                Entry(
                    gap.listing,
                    gap.lead,
                    f"{mean} {written(gap.a)} for {self.system}, {written(gap.b)} for {self.against}",
                )
                for gap in why.listing_gaps(frame, criterion, self.system, self.against)
            ]
        if self.system:
            means = frame[frame["system"] == self.system].groupby("listing", observed=True)["value"].mean()
            return [
                Entry(str(key), float(value), f"{mean} {written(value)} for {self.system}")
                for key, value in means.sort_values(
                    ascending=not criterion.lower_is_better, kind="stable"
                ).items()
            ]
        entries = {
            one.listing: Entry(
                one.listing,
                one.disagreement,
                f"{counted(one.annotators, 'annotator')}, "
                + (f"typically {written(one.disagreement)} apart" if one.disagreement else "who agree"),
            )
            for one in why.disagreements(frame, criterion)
        }
        alone = (key for key in frame["listing"].unique() if key not in entries)
        return [*entries.values(), *(Entry(key, None, "No two annotators judged the same") for key in alone)]


class Given(NamedTuple):
    annotator: str
    value: float
    label: str  # of the scale's point
    status: str


@dataclass(frozen=True)
class JudgedText:
    """A candidate, or without `runs` the listing itself."""

    runs: Sequence[Run]
    text: str
    pieces: Sequence[Piece]
    answers: Sequence[Given]


@dataclass(frozen=True)
class JudgedListing:
    listing: Listing
    entry: Entry
    texts: Sequence[JudgedText]


def judged_listings(
    campaign: Campaign, selection: Selection, entries: Sequence[Entry]
) -> list[JudgedListing]:
    """For a page of entries. The answers are today's, whenever the order was computed."""
    criterion = criterion_named(campaign, selection.criterion)
    found = campaign.listing_set.listings.filter(key__in=[entry.listing for entry in entries])
    listings = {listing.key: listing for listing in found}
    candidates = defaultdict(list)
    for candidate in campaign.candidates.filter(listing__in=listings.values()).order_by("number"):
        candidates[candidate.listing_id].append(candidate)
    runs = {run.pk: run for run in pinned_runs(campaign)}
    answers = _answers(
        campaign, criterion, list(listings.values()), [c.pk for cs in candidates.values() for c in cs]
    )

    def texts_of(listing: Listing) -> list[JudgedText]:
        if criterion.about_listing:
            return [JudgedText([], "", [], answers[listing.pk, None])]
        shown = [
            ([runs[pk] for pk in candidate.run_ids], candidate.text, answers[listing.pk, candidate.pk])
            for candidate in candidates[listing.pk]
            if answers[listing.pk, candidate.pk]
        ]
        # The systems asked about come first.
        shown.sort(
            key=lambda one: [name not in map(str, one[0]) for name in (selection.system, selection.against)]
        )
        marked = mark_differences(
            [text for _, text, _ in shown[: 2 if selection.against else MOST_MARKED_TEXTS]]
        )
        if len(shown) > MOST_MARKED_TEXTS and not selection.against:
            marked = []
        marked += [[Piece(text, False)] for _, text, _ in shown[len(marked) :]]
        return [
            JudgedText(by, text, pieces, given)
            for (by, text, given), pieces in zip(shown, marked, strict=True)
        ]

    return [
        JudgedListing(listings[entry.listing], entry, texts_of(listings[entry.listing])) for entry in entries
    ]


def _answers(
    campaign: Campaign, criterion: Criterion, listings: Sequence[Listing], candidate_ids: Sequence[int]
) -> dict[tuple[int, int | None], list[Given]]:
    """By listing and candidate."""
    marks = Mark.objects.filter(criterion=criterion.name).annotate(status=status_of("judgment__"))
    if criterion.about_listing:
        marks = marks.filter(
            judgment__screen__listing__in=listings, judgment__screen__task__campaign=campaign
        )
    else:
        marks = marks.filter(candidate__in=candidate_ids)
    rows = marks.filter(status__in=[COUNTED, "excluded"]).values_list(
        "judgment__screen__listing", "candidate", "judgment__screen__annotator__name", "value", "status"
    )
    labels = {point.value: point.label for point in criterion.points}
    answers: dict[tuple[int, int | None], list[Given]] = defaultdict(list)
    for listing_id, candidate_id, name, value, status in rows.order_by("judgment__screen__annotator", "id"):
        answers[listing_id, candidate_id].append(Given(name, value, labels.get(value, ""), status))
    return answers
