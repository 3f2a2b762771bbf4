"""What every import job does."""

from collections.abc import Sequence
from dataclasses import asdict

from django.urls import reverse

from core.parts import stored_text
from exchange.access import existing_upload
from exchange.formats.files import Problem, in_order
from exchange.models import Upload
from exchange.picture_storing import sharing_pictures
from listings.models import ListingSet
from listings.sets import count_listings
from translation import hidden
from translation.models import Output, Run
from worker.attempts import Attempt
from worker.bulk import insert
from worker.models import Job

ROWS_PER_WRITE = 1_000
MOST_PROBLEMS_KEPT = 20_000


def undo(job: Job) -> None:
    """Pictures that were added stay, so their set is counted again."""
    hidden.discard(job)
    for own in ListingSet.objects.filter(uploads__job=job, uploads__kind=Upload.Kind.PICTURES):
        for each in sharing_pictures(own):
            ListingSet.objects.filter(pk=each.pk).update(picture_count=count_listings(each)["picture_count"])


def begin(attempt: Attempt, upload_id: int) -> Upload:
    upload = existing_upload(pk=upload_id)
    undo(attempt.job)
    return upload


def write_outputs(
    attempt: Attempt, run: Run, ids: list[int], texts: Sequence[str | None], parts: Sequence[str] = ()
) -> None:
    """`texts` are as written. `parts` has each listing's part, in a set that has parts."""
    rows = zip(ids, texts, parts or [""] * len(ids), strict=True)
    if given := {id: stored_text(text, part) for id, text, part in rows if text is not None}:
        columns: dict[str, Sequence[object]] = {
            "run_id": [run.pk] * len(given),
            "listing_id": list(given),
            "text": [text.visible for text in given.values()],
            "html": [text.html for text in given.values()],
        }
        insert(attempt, Output, columns)


def finish(
    attempt: Attempt,
    upload: Upload,
    listing_set: ListingSet | None,
    problems: list[Problem],
    news: bool = False,
) -> None:
    """Mark the upload as imported. If there are problems that are `news`, the job leads to them."""
    upload.listing_set, upload.imported = listing_set, True
    problems = in_order(problems)
    upload.problems = [asdict(problem) for problem in problems[:MOST_PROBLEMS_KEPT]]
    if more := len(problems) - len(upload.problems):
        upload.problems.append(asdict(Problem(None, f"{more:,} further problems are not listed.")))
    upload.save(update_fields=["listing_set", "imported", "problems"])
    target = upload.catalogue or listing_set
    url = reverse("exchange:preview", args=[upload.pk])
    if target and not news:
        url = upload.programme_url or target.get_absolute_url()
    sets = [each.pk for each in upload.sets]
    attempt.finish(
        {"url": url, "listing_set": upload.listing_set_id, "catalogue": upload.catalogue_id, "sets": sets}
    )
