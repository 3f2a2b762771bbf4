"""The import jobs. Listings and outputs are written while hidden, and one transaction publishes them.

An import that was interrupted starts afresh: it takes seconds, and the admin's choices may have changed.
"""

from collections.abc import Sequence
from dataclasses import asdict

from django.conf import settings
from django.db import connection
from django.urls import reverse

from core.batches import batched
from core.http import Fetcher
from exchange.access import existing_upload
from exchange.additions import Addition
from exchange.choices import choices_of
from exchange.corrections.roles import require_idle
from exchange.formats.files import Problem, in_order
from exchange.formats.listings import ReadListing
from exchange.formats.listings.reader import check_system_names
from exchange.formats.outputs import OutputsFile
from exchange.formats.pictures import is_address
from exchange.formats.row_order import check_files_beside
from exchange.models import Upload
from exchange.picture_matching import PicturePlan, Wanted, plan_pictures, prepare_pictures
from exchange.upload_files import index_of, open_upload, pictures_wanted_by, set_of
from exchange.uploads import remove_files
from listings.models import Listing, ListingSet
from listings.picture_files import PreparedPicture
from listings.pictures import discard_unused, storing_pictures
from listings.sets import count_listings, lock_unfrozen, publish_set
from translation import hidden
from translation.models import Output, Run
from translation.runs import publish_run
from worker.attempts import Attempt
from worker.bulk import insert, taking_turns
from worker.jobs import start_over
from worker.models import Job
from worker.registry import KINDS

ROWS_PER_WRITE = 1_000
PICTURES_PER_WRITE = 40
MOST_PROBLEMS_KEPT = 20_000


def import_listings(attempt: Attempt, upload_id: int, listings: int, set_id: int | None = None) -> None:
    """`listings` is the preview's count, for the progress bar: the file is stored as it is read.

    Further listings for the set `set_id` are written as a hidden set too, and then moved.
    """
    upload = _begin(attempt, upload_id)
    if set_id:
        with attempt.writing():
            _interrupt_reports(set_of(upload))
            require_idle(set_of(upload), attempt.job)
    with open_upload(upload) as opened:
        reader, pictures = opened.listings(), opened.pictures()
        unconfirmed = check_files_beside(reader, choices_of(upload)).problems
        addition = Addition(opened, reader) if set_id else None
        listing_set = hidden.start_set(
            attempt,
            name=opened.set_name(reader),
            source_language=reader.source_language,
            target_language=reader.target_language,
        )
        systems = addition.systems if addition else [run.system for run in reader.runs]
        runs = [hidden.start_run(attempt, listing_set, system, reader.table.name) for system in systems]
        wanted: list[Wanted] = []
        field_names: dict[str, object] = {}
        for chunk in batched((addition or reader).listings(), ROWS_PER_WRITE):
            _write_listings(attempt, listing_set, runs, chunk, start=len(wanted))
            for listing in chunk:
                wanted.append(Wanted(listing.row, listing.id, listing.picture))
                field_names.update(listing.fields)
            attempt.progress(len(wanted), listings, f"Storing listing {len(wanted):,} of {listings:,}")
        if not addition:
            for run, name in zip(runs, reader.runs, strict=True):
                with attempt.writing():
                    publish_run(run)  # still hidden with its set
                    Run.objects.filter(pk=run.pk).update(number=name.number)
        plan = plan_pictures(wanted, pictures, _fetcher(upload))
        news = _write_pictures(attempt, listing_set, plan)
    counts = count_listings(listing_set)
    with attempt.writing():
        if addition:
            _interrupt_reports(addition.listing_set)
            listing_set = addition.move_in(attempt.job, listing_set, runs, counts, list(field_names))
        else:
            ListingSet.objects.filter(pk=listing_set.pk).update(field_names=list(field_names))
            publish_set(listing_set, counts)
        _finish(attempt, upload, listing_set, reader.problems + plan.problems + unconfirmed, news)
    remove_files(upload.files.all())


def import_outputs(attempt: Attempt, upload_id: int) -> None:
    upload = _begin(attempt, upload_id)
    listing_set = set_of(upload)
    index, ids = index_of(listing_set), list(listing_set.listings.values_list("id", flat=True))
    with open_upload(upload) as opened:
        files = {
            text.name: OutputsFile(text, index, choices_of(upload, text.name)).read() for text in opened.texts
        }
    systems = [(name, system) for name, outputs in files.items() for system in outputs.systems]
    check_system_names([system.name for _, system in systems], "This upload")
    runs = [hidden.start_run(attempt, listing_set, system.name, name) for name, system in systems]
    for start in range(0, len(ids), ROWS_PER_WRITE):
        part = slice(start, start + ROWS_PER_WRITE)
        for run, (_, system) in zip(runs, systems, strict=True):
            _write_outputs(attempt, run, ids[part], system.outputs[part])
        attempt.progress(start, len(ids), f"Storing the outputs for listing {start + 1:,} of {len(ids):,}")
    with attempt.writing():
        for run in runs:
            publish_run(run)
        problems = [problem for each in files.values() for problem in each.problems + each.order.problems]
        _finish(attempt, upload, listing_set, problems)
    remove_files(upload.files.all())


def import_pictures(attempt: Attempt, upload_id: int) -> None:
    """Each picture is useful without the others, so those that were added stay if the job is stopped."""
    upload = _begin(attempt, upload_id)
    listing_set = set_of(upload)
    with open_upload(upload) as opened:
        plan = plan_pictures(pictures_wanted_by(listing_set), opened.pictures(), _fetcher(upload))
        news = _write_pictures(attempt, listing_set, plan)
    counts = count_listings(listing_set)
    with attempt.writing():
        ListingSet.objects.filter(pk=listing_set.pk).update(**counts)
        _finish(attempt, upload, listing_set, plan.problems, news)
    remove_files(upload.files.all())


def undo(job: Job) -> None:
    """Pictures that were added stay, so their set is counted again."""
    hidden.discard(job)
    for listing_set in ListingSet.objects.filter(uploads__job=job, uploads__kind=Upload.Kind.PICTURES):
        ListingSet.objects.filter(pk=listing_set.pk).update(**count_listings(listing_set))


def _begin(attempt: Attempt, upload_id: int) -> Upload:
    upload = existing_upload(pk=upload_id)
    undo(attempt.job)
    return upload


def _interrupt_reports(listing_set: ListingSet) -> None:
    """Restart the jobs that compute the set's scores, so that they do not keep new listings out."""
    shared = [name for name, kind in KINDS.items() if kind.shared]
    start_over(listing_set.project.jobs.filter(kind__in=shared, arguments__set_id=listing_set.pk))


def _fetcher(upload: Upload) -> Fetcher | None:
    return Fetcher(allow_private=settings.FETCH_PRIVATE_ADDRESSES) if upload.fetch_pictures else None


def _write_listings(
    attempt: Attempt, listing_set: ListingSet, runs: list[Run], chunk: list[ReadListing], start: int
) -> None:
    columns: dict[str, Sequence[object]] = {
        "listing_set_id": [listing_set.pk] * len(chunk),
        "position": range(start, start + len(chunk)),
        "key": [listing.id for listing in chunk],
        "source": [listing.source for listing in chunk],
        "references": [listing.references for listing in chunk],
        "picture_name": [listing.picture for listing in chunk],
        "document": [listing.document for listing in chunk],
        "fields": [listing.fields for listing in chunk],
    }
    insert(attempt, Listing, columns)
    ids = list(listing_set.listings.filter(position__gte=start).values_list("id", flat=True))
    for column, run in enumerate(runs):
        _write_outputs(attempt, run, ids, [listing.outputs[column] for listing in chunk])


def _write_outputs(attempt: Attempt, run: Run, ids: list[int], texts: Sequence[str | None]) -> None:
    if given := {id: text for id, text in zip(ids, texts, strict=True) if text is not None}:
        run_ids = [run.pk] * len(given)
        insert(attempt, Output, {"run_id": run_ids, "listing_id": list(given), "text": list(given.values())})


def _write_pictures(attempt: Attempt, listing_set: ListingSet, plan: PicturePlan) -> bool:
    """Prepare and store the pictures. Returns whether that found problems that the preview lacked."""
    batch, done, foreseen, total = [], 0, len(plan.problems), len(plan.matches)
    is_fetching = any(is_address(picture.name) for picture in plan.matches.values())
    verb = "Downloading" if is_fetching else "Preparing"
    if is_fetching:
        attempt.update(fraction=0, message=f"Downloading picture 1 of {total:,}")
    for positions, prepared in prepare_pictures(plan):
        done += len(positions)
        attempt.progress(done, total, f"{verb} picture {done:,} of {total:,}")
        if prepared:
            batch.append((positions, prepared))
        if batch and (len(batch) == PICTURES_PER_WRITE or done == total):
            attach_pictures(attempt, listing_set, batch)
            batch = []
    return len(plan.problems) > foreseen


def attach_pictures(
    attempt: Attempt, listing_set: ListingSet, batch: Sequence[tuple[list[int], PreparedPicture]]
) -> None:
    """Store pictures and give them to the listings at these positions, or leave no trace of them."""
    positions = [position for own, _ in batch for position in own]
    had_one = listing_set.listings.filter(
        position__range=(min(positions), max(positions)), picture__isnull=False
    )
    replaced = set(had_one.values_list("picture_id", flat=True))
    with (
        storing_pictures(listing_set.project, [prepared for _, prepared in batch]) as record,
        taking_turns(),
        attempt.writing(),
        connection.cursor() as cursor,
    ):
        lock_unfrozen(listing_set)
        cursor.executemany(
            f"UPDATE {Listing._meta.db_table} SET picture_id = %s "
            "WHERE listing_set_id = %s AND position = %s",
            [
                (picture.pk, listing_set.pk, position)
                for picture, (own, _) in zip(record(), batch, strict=True)
                for position in own
            ],
        )
    for chunk in batched(replaced, 500):
        discard_unused(chunk)


def _finish(
    attempt: Attempt, upload: Upload, listing_set: ListingSet, problems: list[Problem], news: bool = False
) -> None:
    """Mark the upload as imported. If there are problems that are `news`, the job leads to them."""
    upload.listing_set, upload.imported = listing_set, True
    problems = in_order(problems)
    upload.problems = [asdict(problem) for problem in problems[:MOST_PROBLEMS_KEPT]]
    if more := len(problems) - len(upload.problems):
        upload.problems.append(asdict(Problem(None, f"{more:,} further problems are not listed.")))
    upload.save(update_fields=["listing_set", "imported", "problems"])
    url = reverse("exchange:preview", args=[upload.pk]) if news else listing_set.get_absolute_url()
    attempt.finish({"url": url, "listing_set": listing_set.pk})
