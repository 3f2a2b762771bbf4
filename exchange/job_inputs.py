"""What the jobs that import and correct read, for `worker.retries`."""

from core.errors import Refusal
from exchange.models import Upload
from listings.models import ListingSet
from worker.models import Job


def import_inputs(job: Job) -> None:
    upload = Upload.objects.filter(job=job).select_related("listing_set").first()
    if upload is None:
        raise Refusal("The files of this import were discarded or have expired. Upload them again.")
    if upload.kind in (Upload.Kind.OUTPUTS, Upload.Kind.PICTURES) or "set_id" in job.arguments:
        _require_set(upload.listing_set, unfrozen=upload.kind == Upload.Kind.PICTURES)


def roles_inputs(job: Job) -> None:
    # Once the new columns are decided, the job only has to finish what it began.
    listing_set = ListingSet.objects.filter(pk=job.arguments["set_id"]).first()
    _require_set(listing_set, unfrozen="columns" not in job.saved)


def _require_set(listing_set: ListingSet | None, *, unfrozen: bool) -> None:
    if listing_set is None or not listing_set.published:
        raise Refusal("The set has been deleted.")
    if unfrozen and listing_set.frozen:
        raise Refusal(f"A campaign has opened on {listing_set}, so it can no longer change.")
