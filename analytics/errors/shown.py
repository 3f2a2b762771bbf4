"""Remarks with their texts, for a page or a sheet."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from analytics.errors.counts import COMMENT, ERROR, Place
from analytics.marked_text import MarkedError, MarkedPiece, marked_pieces
from campaigns.access import pinned_runs
from campaigns.models import Campaign, Candidate, Judgment, Screen
from core.batches import batched
from exchange.judgments.remarks import Remarks, remarks_in
from exchange.judgments.shown_texts import whole_sources
from listings.models import Listing
from listings.sets import CHUNK
from translation.models import Run


@dataclass(frozen=True)
class MarkedTranslation:
    runs: Sequence[Run]
    text: str
    pieces: Sequence[MarkedPiece]

    @property
    def systems(self) -> list[str]:
        return [run.name for run in self.runs]


@dataclass(frozen=True)
class ShownRemark:
    kind: str
    listing: Listing
    part: str  # empty if it is about a whole product
    source: str
    translations: Sequence[MarkedTranslation]  # one, except for a comment
    annotator: str
    comment: str
    error: MarkedError | None

    @property
    def source_pieces(self) -> list[MarkedPiece]:
        return marked_pieces(self.source, [self.error] if self.error else [], source=True)


def shown_remarks(campaign: Campaign, places: Sequence[Place]) -> Iterator[ShownRemark]:
    """The places may come from a stored result, but the texts are read now."""
    runs = {run.pk: run for run in pinned_runs(campaign)}
    for chunk in batched(places, CHUNK):
        judgments = Judgment.objects.filter(pk__in={place.judgment for place in chunk})
        remarks = {one.judgment: one for one in remarks_in(judgments)}
        screens = Screen.objects.in_bulk({one.screen for one in remarks.values()})
        listings = Listing.objects.in_bulk({one.listing for one in remarks.values()})
        candidates = Candidate.objects.in_bulk({pk for one in remarks.values() for pk in one.candidates})
        wholes = whole_sources({screen.page_id for screen in screens.values()})
        for place in chunk:
            given = remarks[place.judgment]
            screen, listing = screens[given.screen], listings[given.listing]
            source = wholes.get(screen.page_id, listing.source)
            # A screen keeps what it showed. An imported one has only its candidates.
            texts = dict(zip(given.candidates, screen.texts, strict=False))
            about = [(candidates[pk], texts.get(pk, candidates[pk].text)) for pk in _about(place, given)]
            marked = given.errors[place.number] if given.errors and place.kind == ERROR else None
            errors = [MarkedError.of(marked, source, about[0][1])] if marked else []
            yield ShownRemark(
                place.kind,
                listing,
                "" if screen.page_id in wholes else listing.part,
                source,
                [
                    MarkedTranslation([runs[pk] for pk in c.run_ids], t, marked_pieces(t, errors))
                    for c, t in about
                ],
                given.annotator,
                given.comment,
                errors[0] if errors else None,
            )


def _about(place: Place, given: Remarks) -> list[int]:
    return given.candidates if place.kind in (ERROR, COMMENT) else [given.flagged[place.number]]
