"""Listings with their texts and what each annotator answered, for a page of the drill-down."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import zip_longest

from analytics.drilldown import DrilldownEntry, Selection
from analytics.marked_text import MarkedError, MarkedPiece, marked_pieces
from analytics.slices import criterion_named
from campaigns.access import pinned_runs
from campaigns.models import Campaign, Candidate, Mark
from campaigns.records import COUNTED, judgments_of, status_of, wholes_of
from core.criteria import Criterion
from core.differences import Piece, highlight_differences
from exchange.judgments.remarks import WITH_REMARKS, remarks_in
from listings.models import Listing
from translation.models import Run

# Highlighting the differences compares every two texts, so it is done only for a few.
MOST_HIGHLIGHTED_TEXTS = 5


@dataclass(frozen=True)
class Given:
    annotator: str
    value: float
    label: str  # the scale's wording for this value
    status: str


@dataclass(frozen=True)
class Remarked:
    """What an annotator said of a text beside their answer."""

    annotator: str
    errors: Sequence[MarkedError]
    pieces: Sequence[MarkedPiece]  # empty unless words of the text were marked
    flagged: bool
    comment: str


@dataclass
class JudgedPart:
    """The translation of one listing."""

    part: str
    text: str
    html: str
    pieces: Sequence[Piece]


@dataclass(frozen=True)
class JudgedText:
    """A candidate, or without `runs` the listing itself."""

    runs: Sequence[Run]
    passages: Sequence[JudgedPart]
    answers: Sequence[Given]
    remarks: Sequence[Remarked]

    @property
    def text(self) -> str:
        return "\n".join(passage.text for passage in self.passages)


@dataclass(frozen=True)
class JudgedListing:
    listing: Listing
    covered: Sequence[Listing]  # what the answers are about: the listing, or the whole that it begins
    part: str
    entry: DrilldownEntry
    texts: Sequence[JudgedText]

    @property
    def source(self) -> str:
        return "\n".join(listing.source for listing in self.covered)

    @property
    def references(self) -> list[list[JudgedPart]]:
        each = (
            [
                JudgedPart(listing.part, text, html, [Piece(text, False)])
                for text, html in listing.stored_references
            ]
            for listing in self.covered
        )
        return [list(filter(None, passages)) for passages in zip_longest(*each)]

    def candidates(self) -> list[dict[str, object]]:
        """The texts as the API gives them."""
        return [
            {
                "systems": [run.name for run in one.runs],
                "text": one.text,
                "answers": [*map(asdict, one.answers)],
                "remarks": [
                    {key: value for key, value in asdict(given).items() if key != "pieces"}
                    for given in one.remarks
                ],
            }
            for one in self.texts
        ]


def judged_listings(
    campaign: Campaign, selection: Selection, entries: Sequence[DrilldownEntry]
) -> list[JudgedListing]:
    """For a page of entries. The entries may come from a stored result, but the answers are read now."""
    criterion = criterion_named(campaign, selection.criterion)
    found = campaign.listing_set.listings.filter(key__in=[entry.listing for entry in entries])
    listings = {listing.key: listing for listing in found}
    covered = _covered(campaign, criterion, list(listings.values()))
    rows = [row for of_listing in covered.values() for row in of_listing]
    candidates = defaultdict(list)
    for candidate in campaign.candidates.filter(listing__in=rows).order_by("number"):
        candidates[candidate.listing_id].append(candidate)
    runs = {run.pk: run for run in pinned_runs(campaign)}
    candidate_ids = [candidate.pk for listing in listings.values() for candidate in candidates[listing.pk]]
    screen_ids = {screen for entry in entries for screen in entry.screens}
    answers = _answers(campaign, criterion, list(listings.values()), candidate_ids, screen_ids)
    remarks = _remarks(campaign, list(listings.values()), candidates)

    def passages_of(first: Candidate) -> list[JudgedPart]:
        later = (
            (row, one)
            for row in covered[first.listing_id][1:]
            for one in candidates[row.pk]
            if (one.round, one.version) == (first.round, first.version)
        )
        own = [(covered[first.listing_id][0], first), *later]
        return [JudgedPart(row.part, one.text, one.html, [Piece(one.text, False)]) for row, one in own]

    def texts_of(listing: Listing) -> list[JudgedText]:
        if criterion.about_listing:
            return [JudgedText([], [], answers[listing.pk, None], remarks[listing.pk, None])]
        shown = [
            JudgedText([runs[pk] for pk in one.run_ids], passages_of(one), given, remarks[listing.pk, one.pk])
            for one in candidates[listing.pk]
            if (given := answers[listing.pk, one.pk])
        ]
        # The systems asked about come first.
        asked = selection.system, selection.against
        shown.sort(key=lambda one: [name not in map(str, one.runs) for name in asked])
        compared = shown[:2] if selection.against else shown if len(shown) <= MOST_HIGHLIGHTED_TEXTS else []
        for alike in zip(*(one.passages for one in compared), strict=False):
            for passage, pieces in zip(
                alike, highlight_differences([one.text for one in alike]), strict=True
            ):
                passage.pieces = pieces
        return shown

    chosen = ((listings[entry.listing], entry) for entry in entries)
    return [
        JudgedListing(one, covered[one.pk], "" if criterion.is_of_wholes else one.part, entry, texts_of(one))
        for one, entry in chosen
    ]


def _covered(campaign: Campaign, criterion: Criterion, listings: list[Listing]) -> dict[int, list[Listing]]:
    """By each listing's id, those that its answers are about: itself, or the whole that it begins."""
    wholes = wholes_of(campaign, criterion.name)
    ids = {listing.pk: wholes.get(listing.pk, [listing.pk]) for listing in listings}
    found = {listing.pk: listing for listing in listings}
    found |= Listing.objects.in_bulk([pk for own in ids.values() for pk in own[1:]])
    return {first: [found[pk] for pk in own] for first, own in ids.items()}


def _answers(
    campaign: Campaign,
    criterion: Criterion,
    listings: Sequence[Listing],
    candidate_ids: Sequence[int],
    screen_ids: set[int],
) -> dict[tuple[int, int | None], list[Given]]:
    """By listing and candidate. If there are `screen_ids`, only the answers to those screens."""
    marks = Mark.objects.filter(criterion=criterion.name).annotate(status=status_of("judgment__"))
    if criterion.about_listing:
        marks = marks.filter(
            judgment__screen__listing__in=listings, judgment__screen__task__campaign=campaign
        )
    else:
        marks = marks.filter(candidate__in=candidate_ids)
    rows = marks.filter(status__in=[COUNTED, "excluded"]).values_list(
        *("judgment__screen", "judgment__screen__listing", "candidate"),
        *("judgment__screen__annotator__name", "value", "status"),
    )
    labels = {point.value: point.label for point in criterion.points}
    answers: dict[tuple[int, int | None], list[Given]] = defaultdict(list)
    for screen, listing, candidate, name, value, status in rows.order_by("judgment__screen__annotator", "id"):
        if not screen_ids or screen in screen_ids:
            answers[listing, candidate].append(Given(name, value, labels.get(value, ""), status))
    return answers


def _remarks(
    campaign: Campaign, listings: Sequence[Listing], candidates: Mapping[int, Sequence[Candidate]]
) -> dict[tuple[int, int | None], list[Remarked]]:
    """By listing and candidate, from all of the campaign's tasks."""
    judgments = judgments_of(campaign).filter(WITH_REMARKS, screen__listing__in=listings, status=COUNTED)  # type: ignore[misc]
    sources = {listing.pk: listing.source for listing in listings}
    texts = {one.pk: one.text for listing in listings for one in candidates[listing.pk]}
    remarks: dict[tuple[int, int | None], list[Remarked]] = defaultdict(list)
    for given in remarks_in(judgments.order_by("screen__annotator", "id")):
        about: Sequence[int | None] = [*given.candidates] or [None]
        for candidate in about:
            text, flagged = texts.get(candidate or 0, ""), candidate in given.flagged
            errors = [MarkedError.of(error, sources[given.listing], text) for error in given.errors or ()]
            pieces = marked_pieces(text, errors)
            if errors or flagged or given.comment:
                marked = pieces if any(piece.style for piece in pieces) else []
                remarks[given.listing, candidate].append(
                    Remarked(given.annotator, errors, marked, flagged, given.comment)
                )
    return remarks
