"""What an annotator's browser receives. Nothing here may depend on which system wrote a text."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import Any

from django.db.models import prefetch_related_objects
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from campaigns.annotating.hints import findings_on, message_of, terms_in
from campaigns.answers import SKIP_REASONS
from campaigns.assignment import queries
from campaigns.design.drafts import protocol_of
from campaigns.design.stretches import NEIGHBOURS
from campaigns.models import Campaign, Candidate, Judgment, Screen
from campaigns.protocols.base import Protocol
from checking.findings import pieces_at
from core.differences import Piece, highlight_differences
from core.languages import writing_direction
from core.markup import outline, with_marks
from core.parts import DESCRIPTION, TITLE
from listings.models import Listing

# The address of a picture, from the screen's listing id, the picture's number from 1, and its id.
PictureUrl = Callable[[int, int, int], str]


def describe_screens(
    campaign: Campaign, screens: Sequence[Screen], picture_url: PictureUrl | None
) -> dict[str, Any]:
    """The screens with their prompts and pages. Without `picture_url` they have no pictures."""
    if campaign.whole_documents:
        prefetch_related_objects(screens, "page")
    pages = {screen.page.token: screen.page for screen in screens if screen.page}
    ids = {screen.listing_id for screen in screens}
    ids.update(row["listing"] for page in pages.values() for row in page.rows)
    listings = {one.pk: one for one in queries.listings(list(ids))}
    further = defaultdict(list)
    pictured = [
        pk for pk, one in listings.items() if picture_url and one.picture_id and one.has_further_pictures
    ]
    for pk, number, picture_id in queries.further_pictures(pictured):
        if picture_id != listings[pk].picture_id:  # it may stand in for a first one that is missing
            further[pk].append((number, picture_id))
    protocols = {task.pk: protocol_of(task) for task in queries.tasks(campaign.pk)} if screens else {}
    context = {
        pk: _context(listing, campaign.set_sizes)
        for pk, listing in listings.items()
        if campaign.show_context and listing.document and not campaign.whole_documents
    }
    prompts: dict[str, Any] = {}
    shown_with: dict[int, int] = {}
    described, described_pages, as_source = [], {}, cache(partial(_source, campaign))
    findings = findings_on(campaign, screens)
    for screen in screens:
        listing, protocol, page = listings[screen.listing_id], protocols[screen.task_id], screen.page
        pictures = []
        if picture_url and listing.picture_id:
            owner = page.rows[0]["listing"] if page and listing.part else listing.pk
            # One address for all of a product's screens, so that a browser loads each picture once.
            shown = shown_with.setdefault(owner, listing.pk)
            pictures = [picture_url(shown, *one) for one in [(1, listing.picture_id), *further[owner]]]
        prompt = f"{screen.task_id}-{int(bool(pictures))}"
        if prompt not in prompts:
            prompts[prompt] = {
                "task": screen.task_id,
                "widget": protocol.widget,
                **protocol.prompt(bool(pictures)),
            }
        own = {
            "token": screen.token,
            "prompt": prompt,
            "practice": screen.kind == Screen.Kind.PRACTICE,
            "picture": pictures[0] if pictures else None,
            "further": pictures[1:],
            "sequence": screen.sequence,
        }
        if not page:
            own |= as_source(listing, protocol) | {
                "context": context.get(listing.pk) if protocol.shows_source else None,
                "texts": _texts(protocol, [(text, "") for text in screen.texts]),
            }
            if screen.token in findings:
                own |= _finding(listing, findings[screen.token])
        else:
            own |= {"page": page.token, "row": [row["listing"] for row in page.rows].index(listing.pk)}
            if page.token not in described_pages:
                rows = [
                    as_source(listings[row["listing"]], protocol) | _row(protocol, row) for row in page.rows
                ]
                described_pages[page.token] = {"whole": page.is_whole, "rows": rows}
        described.append(own)
    return {"prompts": prompts, "pages": described_pages, "screens": described}


def _source(campaign: Campaign, listing: Listing, protocol: Protocol) -> dict[str, Any]:
    source = reference = None
    if protocol.shows_source:
        source = _formatted(listing.source_html) if listing.source_html else listing.source
    if protocol.shows_reference and listing.references:
        html = next(iter(listing.references_html), "")
        reference = _formatted(html) if html else listing.references[0]
    labels = {TITLE: _("Title"), DESCRIPTION: _("Description")} if listing.part else {}
    shown: dict[str, Any] = {
        "part": labels.get(listing.part) or capfirst(listing.part),
        "source": source,
        "reference": reference,
    }
    if protocol.shows_source and protocol.screen_size and (terms := terms_in(campaign, listing)):
        shown["terms"] = terms
    return shown


def _finding(listing: Listing, candidate: Candidate) -> dict[str, Any]:
    def marked(text: str, html: str, side: str) -> object:
        pieces = pieces_at(text, candidate.finding[side])
        return _formatted(html, pieces) if html else pieces

    return {
        "finding": message_of(candidate),
        "source": marked(listing.source, listing.source_html, "source_spans"),
        "texts": [marked(candidate.text, candidate.html, "output_spans")],
    }


def _row(protocol: Protocol, row: Mapping[str, Any]) -> dict[str, Any]:
    return {"asked": row["asked"], "texts": _texts(protocol, row["texts"], marked=row["asked"])}


def _texts(protocol: Protocol, texts: Sequence[tuple[str, str]], *, marked: bool = True) -> list[object]:
    """Each as its pieces or, if it has markup, as an object."""
    visible = [text for text, _html in texts]
    pieces = [[Piece(text, False)] for text in visible]
    if protocol.highlights and marked and texts:
        pieces = highlight_differences(visible)
    return [_formatted(html, own) if html else own for (_text, html), own in zip(texts, pieces, strict=True)]


def _formatted(html: str, pieces: Sequence[Piece] = ()) -> dict[str, object]:
    return {"outline": with_marks(outline(html), pieces), "markup": html}


def _context(listing: Listing, set_sizes: list[int]) -> dict[str, list[str]]:
    """The neighbours' sources only: a system's translations of them would show whose style this is."""
    # Listings that were added later would change what an earlier one is shown with.
    last = min([listing.position + NEIGHBOURS, *(size - 1 for size in set_sizes if size > listing.position)])
    near = Listing.objects.filter(
        listing_set=listing.listing_set_id,
        document=listing.document,
        position__range=(listing.position - NEIGHBOURS, last),
    )
    return {
        "before": [other.source for other in near if other.position < listing.position],
        "after": [other.source for other in near if other.position > listing.position],
    }


def describe_receipt(judgment: Judgment) -> dict[str, Any]:
    """Only practice gets a reply: the reply to an attention check must be that to any other screen."""
    screen = judgment.screen
    if screen.kind != Screen.Kind.PRACTICE or not screen.example or screen.example.answer is None:
        return {"stored": True}
    example = screen.example
    feedback = {
        "passed": bool(judgment.passed),
        "expected": example.answer,
        "explanation": example.explanation,
    }
    return {"stored": True, "feedback": feedback}


def page_settings(campaign: Campaign, sees_pictures: bool = True, /, **urls: str) -> dict[str, Any]:
    """What the page's script starts from."""
    listing_set = campaign.listing_set
    return {
        "urls": urls,
        "source": {
            "lang": listing_set.source_language,
            "dir": writing_direction(listing_set.source_language),
        },
        "target": {
            "lang": listing_set.target_language,
            "dir": writing_direction(listing_set.target_language),
        },
        "widgets": sorted({protocol_of(task).widget for task in campaign.tasks.all()}),
        "documents": campaign.whole_documents,
        # Confirming a finding says all that a flag would, and nothing reads a flag there.
        "flags": not campaign.confirms_findings,
        "skipReasons": {
            reason: str(label)
            for reason, label in SKIP_REASONS.items()
            if sees_pictures or reason != "picture"
        },
        "words": _words(campaign),
    }


def _words(campaign: Campaign) -> dict[str, Any]:
    return {
        "source": _("Source"),
        "listing": _("Listing") if campaign.unit == "listing" else _("Source"),
        "reference": _("Reference"),
        "translation": _("Translation"),
        "numbered": _("Translation {number}"),
        "context": _("For context"),
        "glossary": _("Glossary"),
        "markup": _("Show the markup"),
        "change": _("Change"),
        "judge": _("Judge this"),
        "critical": _("Critical error"),
        "wasSkipped": _("Skipped"),
        "pictureNumber": _("Picture {number}"),
        "empty": _("(empty)"),
        "picture": _("Enlarge the picture"),
        "progress": _("{done} of {total}"),
        "estimate": _("{done} of about {total}"),
        "unsaved": _("Not saved yet: {count}"),
        "offline": _("No connection. Your answers are kept in this browser and are sent when it is back."),
        "loading": _("Loading…"),
        "correcting": _("An earlier screen. Answer again to correct it."),
        "unconfirmed": _("Your earlier answer stands until you confirm this change."),
        "skipped": _("You skipped this screen. You can still answer it."),
        "newTask": _("A new task"),
        "practice": _("Qualifying test") if campaign.pass_mark else _("Practice"),
        "right": _("That matches the expected answer."),
        "wrong": _("Another answer was expected. It is shown above."),
        "next": _("Continue"),
        "inbox": _("Your work"),
        "mayFollow": _("Your answers are saved. More may be waiting under “Your work”, now or later."),
        "goOn": _("Do some more"),
        "lastStep": _("Your answers are saved. To finish, go back to the platform that sent you here."),
        "code": _("Your completion code"),
        "returnToPlatform": _("Return to the platform"),
        "feedback": _("Anything you would like to tell us? (optional)"),
        "send": _("Send"),
        "sent": _("Thank you."),
        "notSent": _("That could not be sent. Please try again."),
        "ends": {
            "done": [_("All done. Thank you!"), _("Your answers are saved. You can close this page.")],
            "too_late": [
                _("There is nothing left to judge."),
                _("Others have taken all the work. Thank you for coming."),
            ],
            "share_done": [
                _("You have done your share. Thank you!"),
                _("Your answers are saved. More work is waiting, if you would like to go on."),
            ],
            "not_open": [_("This campaign has not opened yet."), _("Come back to this link later.")],
            "paused": [
                _("This campaign is paused."),
                _("Your answers are saved. Come back to this link later."),
            ],
            "closed": [_("This campaign has closed."), _("Thank you for taking part.")],
            "failed": [
                _("Thank you for trying."),
                _("Too few of your practice answers matched, so this study cannot give you more work."),
            ],
            "gone": [_("This link does not work."), _("Ask the person who sent it for a new one.")],
            "tried": [_("That is the end of the preview."), _("Nothing was recorded.")],
        },
    }
