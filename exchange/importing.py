"""The import jobs. Listings and outputs are written while hidden, and one transaction publishes them.

An import that was interrupted starts afresh: it takes seconds, and the admin's choices may have changed.
"""

from collections.abc import Sequence
from dataclasses import asdict

from django.conf import settings
from django.urls import reverse

from core.errors import Refusal
from exchange.choosing import choices_of
from exchange.formats.addresses import Fetcher
from exchange.formats.files import Problem, in_order
from exchange.formats.listings import ReadListing
from exchange.formats.listings.reading import check_system_names
from exchange.formats.outputs import OutputsFile
from exchange.models import Upload
from exchange.opening import index_of, open_upload, pictures_wanted_by, set_of
from exchange.picturing import PicturePlan, Wanted, plan_pictures, prepare_pictures
from exchange.uploads import remove_files
from exchange.writing import PICTURES_PER_WRITE, ROWS_PER_WRITE, attach_pictures, chunks, insert
from listings.models import Listing, ListingSet
from listings.sets import count_listings, publish_set, purge_set
from translation.models import Output, Run, System
from translation.runs import publish_run, purge_run, start_run
from worker.attempts import Attempt
from worker.models import Job

MOST_PROBLEMS_KEPT = 20_000


def import_listings(attempt: Attempt, upload_id: int) -> None:
    upload = _begin(attempt, upload_id)
    with open_upload(upload) as opened:
        reading = opened.listings()
        listings = []
        for listing in reading.listings():
            listings.append(listing)
            attempt.progress(0, 1, f"Reading row {listing.row:,}")
        wanted = [Wanted(listing.row, listing.id, listing.picture) for listing in listings]
        plan = plan_pictures(wanted, opened.pictures(), _fetcher(upload))
        bar = _Bar(attempt, rows=len(listings) * (1 + len(reading.systems)), plan=plan)
        with attempt.writing():
            listing_set = ListingSet.objects.create(
                project=upload.project,
                name=opened.set_name(reading),
                source_language=reading.source_language,
                target_language=reading.target_language,
                field_names=list({name: None for listing in listings for name in listing.fields}),
            )
            attempt.save(set_id=listing_set.pk)
        _write_listings(bar, listing_set, listings)
        for column, system in enumerate(reading.systems):
            outputs = [listing.outputs[column] for listing in listings]
            run = _write_run(bar, listing_set, system, reading.table.name, outputs)
            with attempt.writing():
                publish_run(run)  # still hidden with its set
        foreseen = len(plan.problems)
        _write_pictures(bar, listing_set, plan)
    counts = count_listings(listing_set)
    with attempt.writing():
        publish_set(listing_set, counts)
        _finish(
            attempt, upload, listing_set, reading.problems + plan.problems, news=len(plan.problems) > foreseen
        )
    remove_files(upload.files.all())


def import_outputs(attempt: Attempt, upload_id: int) -> None:
    upload = _begin(attempt, upload_id)
    listing_set = set_of(upload)
    index = index_of(listing_set)
    with open_upload(upload) as opened:
        files = {
            file.name: OutputsFile(file, index, choices_of(upload, file.name)).read() for file in opened.texts
        }
    systems = [(name, system) for name, outputs in files.items() for system in outputs.systems]
    check_system_names([system.name for _, system in systems], "This upload")
    bar = _Bar(attempt, rows=len(index.ids) * len(systems))
    runs = [_write_run(bar, listing_set, system.name, name, system.outputs) for name, system in systems]
    with attempt.writing():
        for run in runs:
            publish_run(run)
        _finish(
            attempt, upload, listing_set, [problem for each in files.values() for problem in each.problems]
        )
    remove_files(upload.files.all())


def import_pictures(attempt: Attempt, upload_id: int) -> None:
    """Each picture is useful without the others, so those that were added stay if the job is stopped."""
    upload = _begin(attempt, upload_id)
    listing_set = set_of(upload)
    with open_upload(upload) as opened:
        plan = plan_pictures(pictures_wanted_by(listing_set), opened.pictures(), _fetcher(upload))
        foreseen = len(plan.problems)
        _write_pictures(_Bar(attempt, rows=0, plan=plan), listing_set, plan)
    counts = count_listings(listing_set)
    with attempt.writing():
        ListingSet.objects.filter(pk=listing_set.pk).update(**counts)
        _finish(attempt, upload, listing_set, plan.problems, news=len(plan.problems) > foreseen)
    remove_files(upload.files.all())


def undo(job: Job) -> None:
    """Remove what an attempt wrote. It is read from the database, since a save may have been rolled back."""
    saved = Job.objects.get(pk=job.pk).saved
    for run_id in saved.get("run_ids", []):
        purge_run(run_id)
    if "set_id" in saved:
        purge_set(saved["set_id"])
    System.objects.filter(pk__in=saved.get("new_system_ids", []), runs=None).delete()
    for listing_set in ListingSet.objects.filter(uploads__job=job, uploads__kind=Upload.Kind.PICTURES):
        ListingSet.objects.filter(pk=listing_set.pk).update(**count_listings(listing_set))


class _Bar:
    """Progress through rows and pictures, where a picture takes as long as some hundred rows."""

    PICTURE = 300

    def __init__(self, attempt: Attempt, rows: int, plan: PicturePlan | None = None) -> None:
        self.attempt = attempt
        self.done, self.total = 0, rows + (len(plan.matches) * self.PICTURE if plan else 0)

    def advance(self, steps: int, message: str) -> None:
        self.done += steps
        self.attempt.progress(self.done, self.total, message)


def _begin(attempt: Attempt, upload_id: int) -> Upload:
    upload = Upload.objects.filter(pk=upload_id).first()
    if upload is None:
        raise Refusal("The files of this import were discarded or have expired. Upload them again.")
    undo(attempt.job)
    return upload


def _fetcher(upload: Upload) -> Fetcher | None:
    return Fetcher(allow_private=settings.FETCH_PRIVATE_ADDRESSES) if upload.fetch_pictures else None


def _write_listings(bar: _Bar, listing_set: ListingSet, listings: list[ReadListing]) -> None:
    for chunk in chunks(enumerate(listings), ROWS_PER_WRITE):
        rows = [
            {
                "listing_set_id": listing_set.pk,
                "position": position,
                "key": listing.id,
                "source": listing.source,
                "references": listing.references,
                "picture_name": listing.picture,
                "document": listing.document,
                "fields": listing.fields,
            }
            for position, listing in chunk
        ]
        insert(bar.attempt, Listing, rows)
        bar.advance(len(rows), f"Storing listing {chunk[-1][0] + 1:,} of {len(listings):,}")


def _write_run(
    bar: _Bar, listing_set: ListingSet, system: str, file_name: str, outputs: Sequence[str | None]
) -> Run:
    attempt = bar.attempt
    with attempt.writing():
        is_new = not listing_set.project.systems.filter(name=system).exists()
        run = start_run(listing_set, system, note=file_name)
        attempt.save(
            run_ids=[*attempt.saved.get("run_ids", []), run.pk],
            new_system_ids=attempt.saved.get("new_system_ids", []) + [run.system_id] * is_new,
        )
    pairs = zip(list(listing_set.listings.values_list("id", flat=True)), outputs, strict=True)
    rows = ({"run_id": run.pk, "listing_id": id, "text": text} for id, text in pairs if text is not None)
    for chunk in chunks(rows, ROWS_PER_WRITE * 2):
        insert(attempt, Output, chunk)
        bar.advance(len(chunk), f"Storing the outputs of {system}")
    return run


def _write_pictures(bar: _Bar, listing_set: ListingSet, plan: PicturePlan) -> None:
    batch, done = [], 0
    for positions, prepared in prepare_pictures(plan):
        done += len(positions)
        bar.advance(len(positions) * bar.PICTURE, f"Preparing picture {done:,} of {len(plan.matches):,}")
        if prepared:
            batch.append((positions, prepared))
        if batch and (len(batch) == PICTURES_PER_WRITE or done == len(plan.matches)):
            attach_pictures(bar.attempt, listing_set, batch)
            batch = []


def _finish(
    attempt: Attempt, upload: Upload, listing_set: ListingSet, problems: list[Problem], news: bool = False
) -> None:
    """`news` says that there are problems which the preview could not show. The admin sees those first."""
    upload.listing_set, upload.imported = listing_set, True
    problems = in_order(problems)
    upload.problems = [asdict(problem) for problem in problems[:MOST_PROBLEMS_KEPT]]
    if more := len(problems) - len(upload.problems):
        upload.problems.append(asdict(Problem(None, f"{more:,} further problems are not listed.")))
    upload.save(update_fields=["listing_set", "imported", "problems"])
    url = reverse("exchange:preview", args=[upload.pk]) if news else listing_set.get_absolute_url()
    attempt.finish({"url": url, "set_id": listing_set.pk})
