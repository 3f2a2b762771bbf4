"""The texts that approved edits become, in a set or a file."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from campaigns.edits import Approved, approved_edits
from campaigns.models import Campaign
from core.batches import batched
from core.parts import StoredText
from core.wording import counted
from listings.models import Listing
from listings.sets import CHUNK
from translation.checks import CHECKS, Checker, RunContext

_MARKUP = Checker(RunContext(off=CHECKS.keys() - {"markup"}))


@dataclass(frozen=True)
class EditedText:
    listing: Listing
    visible: str
    html: str
    edits: list[Approved]  # those that came to this text

    @property
    def lost_markup(self) -> bool:
        return not self.html and bool(self.listing.source_html or any(one.html for one in self.edits))


def edited_texts(campaign: Campaign) -> Iterator[EditedText]:
    """Each listing's distinct ones, in the order of the set."""
    by_listing = ((pk, list(own)) for pk, own in groupby(approved_edits(campaign), lambda one: one.listing))
    for chunk in batched(by_listing, CHUNK):
        listings = Listing.objects.only("key", "source", "source_html").in_bulk(dict(chunk))
        for pk, edits in chunk:
            alike = defaultdict(list)
            for edit in edits:
                alike[edit.output if edit.is_accepted else edit.text].append(edit)
            for text, own in alike.items():
                yield EditedText(listings[pk], text, _markup(listings[pk], own), own)


def _markup(listing: Listing, edits: list[Approved]) -> str:
    """An editor has the visible text, and cannot mend its tags. So only intact, accepted markup stays."""
    source = StoredText(listing.source, listing.source_html)
    accepted = (StoredText(one.output, one.html) for one in edits if one.html and one.is_accepted)
    return next((text.html for text in accepted if not _MARKUP.findings(source, text)), "")


def markup_note(lost: int) -> str:
    """About so many texts that lost theirs."""
    if not lost:
        return ""
    return (
        f"Markup is left out of {counted(lost, 'text')}: "
        "only an output that was accepted with its tags intact keeps it."
    )
