"""An imported campaign's file is read again, and the new campaign replaces the old one."""

from collections.abc import Collection
from contextlib import ExitStack, suppress

from django.core.files.storage import default_storage

from accounts.access import is_admin
from accounts.audit import record
from accounts.models import User
from campaigns.lifecycle import purge_campaign
from campaigns.models import Campaign
from core.errors import Refusal
from exchange import uploads
from exchange.judgments.files import kept_upload
from exchange.models import Upload
from listings.models import ListingSet
from listings.sets import delete_set
from scoring.run_scores import LONGEST_NAME, uploads_of
from worker.attempts import Attempt
from worker.jobs import enqueue


def read_again(user: User, campaign: Campaign) -> Upload:
    """A waiting upload with the same files and choices. The campaign stays until that is imported."""
    if waiting := campaign.uploads.filter(imported=False).first():
        return waiting
    if (kept := kept_upload(campaign)) is None:
        raise Refusal(f"No file of {campaign} is stored. Import the file as a new campaign.")
    with ExitStack() as stack:
        files = [
            (one.name, stack.enter_context(default_storage.open(str(one.file)))) for one in kept.files.all()
        ]
        upload = uploads.start_upload(user, campaign.project, Upload.Kind.JUDGMENTS, files)
    upload.name, upload.choices, upload.campaign = campaign.name, kept.choices, campaign
    upload.save(update_fields=["name", "choices", "campaign"])
    return upload


def may_replace(user: User | None, campaign: Campaign) -> bool:
    """Replacing deletes a closed campaign, which is for admins. A lead may only correct their own import."""
    if user is None:
        return False
    is_theirs = campaign.uploads.filter(imported=True, created_by=user).exists()
    return is_theirs or is_admin(user, campaign.project)


def replace_campaign(user: User | None, old: Campaign, new: Campaign, columns: Collection[str]) -> None:
    """Call it in the transaction that publishes the new one. `columns` are the names in the file.

    If the user may not replace the old campaign, both stay.
    """
    for annotator in old.annotators.exclude(excluded_at=None):
        new.annotators.filter(name=annotator.name).update(
            excluded_at=annotator.excluded_at, exclusion_reason=annotator.exclusion_reason
        )
    # A baseline that was named on the site is not in the file.
    baseline = old.baseline and new.campaign_runs.filter(run__system=old.baseline.system_id).first()
    if baseline:
        Campaign.objects.filter(pk=new.pk).update(
            baseline=baseline.run_id, baseline_named_late=old.baseline_named_late
        )
    if not may_replace(user, old):
        return
    if not Campaign.objects.filter(pk=old.pk, published=True).update(published=False):
        return
    # The set goes too, unless somebody has added to it what the file cannot bring back.
    labels = [name[:LONGEST_NAME] for name in columns]
    has_more = (
        old.listing_set.runs.exclude(pk__in=old.campaign_runs.values("run")).exists()
        or uploads_of(old.listing_set).exclude(label__in=labels).exists()
    )
    record(user, old.project, "deleted", f"campaign {old}, whose file was imported again")
    arguments = {"campaign_id": old.pk, "set_id": None if has_more else old.listing_set_id}
    enqueue("purge_import", old.project, f"Delete the earlier import of {old}", arguments, user=user)


def purge_import(attempt: Attempt, campaign_id: int, set_id: int | None) -> None:
    purge_campaign(campaign_id)
    if set_id and (listing_set := ListingSet.objects.filter(pk=set_id, published=True).first()):
        with suppress(Refusal):  # another campaign or a model uses it
            delete_set(attempt.job.created_by, listing_set)
