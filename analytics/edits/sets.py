"""New sets made of the approved edits. The judged set stays as it was shown."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from accounts.models import User
from analytics.edits.approvals import require_approved
from analytics.edits.texts import EditedText, edited_texts, markup_note
from campaigns.models import Campaign, Judgment
from campaigns.team.annotators import lock_campaign
from core.batches import batched
from core.errors import FinalRefusal, Refusal
from core.parts import StoredText
from listings.models import EditedReference, Listing, ListingSet
from listings.sets import CHUNK
from scoring.models import EditedRun
from training.new_sets import copy_further_pictures, copy_of, inherited_from, start_sets
from training.provenance import copy_origin
from translation import hidden
from translation.access import runs_of
from translation.models import Output, Run
from worker.attempts import Attempt
from worker.bulk import create_in_chunks
from worker.jobs import enqueue
from worker.models import Job
from worker.results import digest

REFERENCES, TRAINING = "references", "training"
NAMES = {REFERENCES: "edited references", TRAINING: "edits for training"}


def start_set_of_edits(user: User, campaign: Campaign, use: str) -> Job:
    """As references, the set has all listings and runs. For training, it has only what was approved."""
    if use not in NAMES:
        raise Refusal(f"A set of edits is for one of: {', '.join(NAMES)}.")
    require_approved(campaign)
    label, arguments = f"Make a set of the edits of {campaign}", {"campaign_id": campaign.pk, "use": use}
    return enqueue("set_of_edits", campaign.project, label, arguments, user=user)


def set_job(attempt: Attempt, campaign_id: int, use: str) -> None:
    hidden.discard(attempt.job)
    if (campaign := Campaign.objects.filter(pk=campaign_id, published=True).first()) is None:
        raise FinalRefusal("The campaign has been deleted.")
    original, erased = campaign.listing_set, _erased_edits(campaign)
    if not (texts := list(edited_texts(campaign))):
        raise Refusal(f"{campaign} no longer has approved edits. Approve some first.")
    simulated = "simulated " if campaign.simulated else ""
    origin = f"Its references are {simulated}post-edits of systems' outputs, approved in {campaign}."
    note = f"{origin} {markup_note(sum(text.lost_markup for text in texts))}".strip()
    fields = inherited_from(original) | {"note": note}
    (made,) = start_sets(attempt, original.name, {NAMES[use]: fields}).values()
    copies = _copy_listings(attempt, original, made, texts, only_edited=use == TRAINING)
    editors = list(_editors(campaign, texts, copies))
    create_in_chunks(attempt, editors)
    edited = Counter(name for row in editors for name in row.systems)
    runs = {run: _copy_run(attempt, run, made, copies) for run in runs_of(original) if use == REFERENCES}
    with hidden.publishing(attempt, [made]):
        lock_campaign(campaign)
        if _erased_edits(campaign) != erased:
            raise Refusal(f"An annotator of {campaign} was erased meanwhile. Try again.")
        EditedRun.objects.bulk_create(
            EditedRun(listing_set=made, run=copy, name=run.name, listings=edited[run.name])
            for run, copy in runs.items()
            if edited[run.name]
        )
        attempt.finish({"url": made.get_absolute_url(), "set": made.pk})


def _erased_edits(campaign: Campaign) -> int:
    return Judgment.objects.filter(screen__task__campaign=campaign, answer__text=None).count()


def _editors(
    campaign: Campaign, texts: Sequence[EditedText], copies: Mapping[int, int]
) -> Iterator[EditedReference]:
    people = dict(campaign.annotators.values_list("pk", "engagement__person"))
    names = {run.pk: run.name for run in runs_of(campaign.listing_set)}
    systems = {(edit.listing, edit.output): set[str]() for text in texts for edit in text.edits}
    # In products and documents, systems that wrote the same have a candidate each, but one approved edit.
    for pk, output, run_ids in campaign.candidates.values_list("listing", "text", "run_ids").iterator(CHUNK):
        if (pk, output) in systems:
            systems[pk, output].update(names[run] for run in run_ids if run in names)
    for text in texts:
        for edit in text.edits:
            yield EditedReference(
                listing_id=copies[edit.listing],
                digest=digest(text.visible),
                annotator_id=None if edit.is_accepted else edit.annotator,
                person_id=None if edit.is_accepted else people[edit.annotator],
                systems=sorted(systems[edit.listing, edit.output]),
            )


def _copy_listings(
    attempt: Attempt,
    original: ListingSet,
    made: ListingSet,
    texts: Sequence[EditedText],
    only_edited: bool,
) -> dict[int, int]:
    """Returns the copies' ids by those of their originals."""
    given = defaultdict(list)
    for text in texts:
        given[text.listing.pk].append(StoredText(text.visible, text.html))
    rows = list(original.listings.values_list("id", "document"))
    # A product stays whole. Its parts without a reference are not trained on.
    products = {document for pk, document in rows if pk in given and original.parts}
    wanted = [pk for pk, document in rows if not only_edited or pk in given or document in products]
    ids: dict[int, int] = {}
    for chunk in batched(wanted, CHUNK):
        attempt.progress(len(ids), len(wanted), f"Copying the {original.row_word}s")
        copies = {
            one.pk: copy_of(one, made, position=position, stored_references=given.get(one.pk, []))
            for position, one in enumerate(Listing.objects.filter(pk__in=chunk), len(ids))
        }
        with attempt.writing():
            Listing.objects.bulk_create(copies.values())
            copy_further_pictures(copies)
        ids |= {pk: copy.pk for pk, copy in copies.items()}
    return ids


def _copy_run(attempt: Attempt, run: Run, made: ListingSet, copies: Mapping[int, int]) -> Run:
    copy = hidden.start_run(attempt, made, run.system.name, run.note)

    def outputs() -> Iterator[Output]:
        for chunk in batched(copies, CHUNK):
            for one in run.outputs.filter(listing__in=chunk):
                yield Output(run=copy, listing_id=copies[one.listing_id], text=one.text, html=one.html)

    count = len(create_in_chunks(attempt, outputs(), f"Copying the outputs of {run}"))
    copy_origin(run, copy, copies)
    with attempt.writing():
        # It is still hidden with its set.
        Run.objects.filter(pk=copy.pk).update(published=True, number=run.number, output_count=count)
    return copy
