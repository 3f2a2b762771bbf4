"""The approved edits as a file for translation tools."""

from collections.abc import Iterator
from itertools import count

from django.http import StreamingHttpResponse

from accounts.audit import record
from accounts.models import User
from analytics.edits.approvals import require_approved
from analytics.edits.texts import edited_texts
from campaigns.models import Campaign
from core.batches import batched
from core.errors import Refusal
from exchange.formats.bilingual import TranslationUnit, write_tmx, write_xliff
from exchange.judgments.exports import file_name
from listings.sets import CHUNK
from web.downloads import streamed_download

FORMATS = {"tmx": (write_tmx, "application/x-tmx+xml"), "xliff": (write_xliff, "application/xliff+xml")}


def edits_response(user: User, campaign: Campaign, format: str) -> StreamingHttpResponse:
    if format not in FORMATS:
        raise Refusal(f"Edits export as {', '.join(FORMATS)}.")
    require_approved(campaign)
    record(user, campaign.project, "exported", f"the approved edits of campaign {campaign} ({format})")
    write, content_type = FORMATS[format]
    languages = campaign.listing_set.source_language or "und", campaign.listing_set.target_language or "und"
    lines = write(_units(campaign), languages, campaign.name)
    chunks = ("".join(chunk).encode() for chunk in batched(lines, CHUNK))
    return streamed_download(file_name(campaign, "edits", format), chunks, f"{content_type}; charset=utf-8")


def _units(campaign: Campaign) -> Iterator[TranslationUnit]:
    """One for each distinct edit of a listing. After the first, their ids are numbered."""
    taken = set(campaign.listing_set.listings.values_list("key", flat=True))
    last = None
    for text in edited_texts(campaign):
        listing = text.listing
        free = (id for n in count(2) if (id := f"{listing.key}~{n}") not in taken)
        taken.add(id := next(free) if listing == last else listing.key)
        last = listing
        # Both sides have markup or neither has, or translation tools would find tags missing.
        if text.html:
            yield TranslationUnit(id, listing.source_html or listing.source, text.html, is_html=True)
        else:
            note = "The markup is left out." if text.lost_markup else ""
            yield TranslationUnit(id, listing.source, text.visible, note=note)
