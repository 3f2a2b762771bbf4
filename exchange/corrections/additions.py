"""Taking back the listings that were last added to a set."""

from datetime import datetime

from django.db import transaction
from django.db.models import Count, F, Q

from accounts.audit import record
from accounts.models import User
from campaigns.design.sample import allow_cutting_back
from campaigns.models import Example
from core.errors import Refusal
from core.wording import counted
from exchange.corrections.details import forget_scores, update_unless_changed
from exchange.corrections.roles import require_idle
from listings.models import ListingSet
from listings.sets import count_documents, count_listings
from scoring.run_scores import resize_kept_scores
from training.models import SetUse, Trial
from translation.access import runs_of
from translation.models import Output
from translation.runs import hide_run, purge_later
from worker.jobs import enqueue


def take_back(user: User, listing_set: ListingSet, after: int) -> int:
    """Returns how many of its `unit` went. `after` names the addition, so a second click takes no other."""
    if not listing_set.additions or listing_set.additions[-1]["after"] != after:
        raise Refusal(f"Only the latest addition to {listing_set} can be taken back, and only once.")
    *earlier, latest = listing_set.additions
    added = listing_set.listings.filter(position__gte=after)
    kept_fields = listing_set.listings.filter(position__lt=after).values_list("fields", flat=True)
    used = {name for fields in kept_fields.iterator() for name in fields}
    kept = listing_set.listings.filter(position__lt=after)
    documents = count_documents(kept, listing_set.parts) if listing_set.document_count else 0
    gone = listing_set.size - (documents if listing_set.parts else after)
    with transaction.atomic():
        allow_cutting_back(listing_set, after)
        fields = [name for name in listing_set.field_names if name in used]
        update_unless_changed(listing_set, additions=earlier, field_names=fields)
        _require_unused(listing_set, after, datetime.fromisoformat(latest["added_at"]))
        require_idle(listing_set)
        _remove_outputs(user, listing_set, after)
        Trial.objects.filter(listing__in=added).delete()
        # Deleting listings and pictures is slow, so a job does it, from a hidden set.
        hidden = ListingSet.objects.create(project=listing_set.project, name=listing_set.name)
        added.update(listing_set=hidden)
        counts = count_listings(hidden)
        fewer = {name: F(name) - count for name, count in counts.items()}
        update_unless_changed(listing_set, **{**fewer, "document_count": documents})
        resize_kept_scores(listing_set, after)
        forget_scores(listing_set, same_texts=True)
        what = f"{counted(gone, listing_set.unit)} last added to set {listing_set}"
        record(user, listing_set.project, "deleted", f"the {what}")
        enqueue("purge_set", listing_set.project, f"Delete the {what}", {"set_id": hidden.pk}, user=user)
    return gone


def _require_unused(listing_set: ListingSet, after: int, added_at: datetime) -> None:
    stay = f"The added {listing_set.unit}s cannot be taken back"
    examples = Example.objects.filter(listing__listing_set=listing_set, listing__position__gte=after)
    if example := examples.first():
        raise Refusal(
            f"{stay}: {listing_set.row_word} {example.listing} is an example in the campaign "
            f"{example.task.campaign}. Delete that example first."
        )
    since = Q(model__created_at__gt=added_at) | Q(model__job__ended_at__gt=added_at)
    if use := SetUse.objects.filter(since, listing_set=listing_set).exclude(role=SetUse.Role.TEST).first():
        raise Refusal(f"{stay}: the training of the model {use} uses them. Delete that model first.")
    # Only the number is stored, so it cannot be corrected.
    if run := runs_of(listing_set).filter(origin__seen_count__gt=0, created_at__gt=added_at).first():
        raise Refusal(f"{stay}: they count in how much {run} had seen in training. Delete its outputs first.")


def _remove_outputs(user: User, listing_set: ListingSet, after: int) -> None:
    """A run that has no others goes with them."""
    outputs = Output.objects.filter(listing__listing_set=listing_set, listing__position__gte=after)
    counts = dict(outputs.values_list("run").annotate(Count("id")))
    for run in runs_of(listing_set).filter(pk__in=counts):
        run.output_count -= counts[run.pk]
        run.save(update_fields=["output_count"])
        if not run.output_count:
            hide_run(run)
            purge_later(user, run)
    outputs.delete()
