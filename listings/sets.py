"""A set's life: written while hidden, published by one update, frozen by a campaign, deleted if unused."""

from typing import Any

from django.db import models, transaction
from django.db.models import Count, F, Q, QuerySet
from django.utils.text import capfirst

from accounts.audit import record
from accounts.models import User
from core.errors import Refusal
from listings.models import Catalogue, FurtherPicture, Listing, ListingSet
from listings.pictures import discard_unused
from worker.attempts import Attempt
from worker.bulk import delete_in_turns, delete_unread
from worker.jobs import enqueue
from worker.termination import uninterrupted

CHUNK = 500


def first_parts(listing_set: ListingSet) -> QuerySet[Listing]:
    """A listing for each product, which holds its photographs."""
    listings = listing_set.listings.all()
    return listings.filter(key=F("document")) if listing_set.parts else listings


def count_listings(listing_set: ListingSet, *, documents_changed: bool = False) -> dict[str, int]:
    """The counts that a set keeps. Take them outside a transaction: they read every listing.

    A set that was stored without a count of documents, as by 1.0.0, gets one only if they were changed.
    """
    counts = listing_set.listings.aggregate(
        listing_count=Count("id"),
        picture_count=Count("picture"),
        reference_count=Count("id", filter=Q(references__0__isnull=False)),
    )
    is_counted = documents_changed or listing_set.document_count or not listing_set.listing_count
    documents = count_documents(listing_set.listings.all(), listing_set.parts) if is_counted else 0
    return counts | {"document_count": documents}


def count_documents(listings: QuerySet[Listing], parts: list[str]) -> int:
    """As `ListingSet.document_count` has it."""
    counts = listings.aggregate(
        rows=Count("id"),
        named=Count("document", distinct=True, filter=~Q(document="")),
        loose=Count("id", filter=Q(document="")),
    )
    documents = counts["named"] + counts["loose"]
    # Documents of one segment each are only listings.
    return documents if counts["named"] and (parts or documents < counts["rows"]) else 0


def publish_set(listing_set: ListingSet, counts: dict[str, int] | None = None) -> None:
    ListingSet.objects.filter(pk=listing_set.pk).update(
        published=True, **(counts or count_listings(listing_set))
    )
    listing_set.refresh_from_db()


def lock_unfrozen(listing_set: ListingSet) -> None:
    """Call in the transaction that changes a set's listings. It keeps a campaign from opening meanwhile."""
    if not ListingSet.objects.filter(pk=listing_set.pk, frozen=False).update(frozen=False):
        raise Refusal(
            f"A campaign has opened on {listing_set}, so its languages, {listing_set.unit}s and pictures "
            "can no longer change, unless you close and delete its campaigns and releases."
        )


def require_unused(thing: models.Model) -> None:
    """Refuse if any row protects `thing`."""
    for field in _referring_fields(type(thing), models.PROTECT):
        if holder := field.model._default_manager.filter(**{field.name: thing}).first():
            raise Refusal(f"{thing} cannot be deleted: the {holder._meta.verbose_name} {holder} uses it.")


def _referring_fields(model: type[models.Model], on_delete: object) -> list["models.ForeignKey[Any, Any]"]:
    """Foreign keys to this model. They are found by reflection, as this app cannot import their apps."""
    return [
        relation.field
        for relation in model._meta.get_fields(include_hidden=True)
        if isinstance(relation, models.ManyToOneRel) and relation.on_delete is on_delete
    ]


def remove_picture(user: User, listing: Listing, number: int = 1) -> str:
    """It goes from all of a product's parts, in each language of its catalogue that is not frozen.

    Its name stays, so that the right one can be uploaded. Returns what was removed, in words.
    """
    listing_set = listing.listing_set
    id = listing.document if listing_set.parts else listing.key
    keys, owner = [id, *(f"{id}#{part}" for part in listing_set.parts)], f"{listing_set.unit} {id}"
    what = f"the picture of {owner}" if number == 1 else f"picture {number} of {owner}"

    def holders(within: ListingSet) -> QuerySet[Any]:
        rows = within.listings.filter(key__in=keys)
        return rows if number == 1 else FurtherPicture.objects.filter(listing__in=rows, number=number)

    with transaction.atomic():
        lock_unfrozen(listing_set)
        picture = holders(listing_set).exclude(picture=None).values_list("picture_id", flat=True).first()
        if picture is None:
            raise Refusal(f"{capfirst(owner)} has no {'picture' if number == 1 else 'such picture'}.")
        sets = (
            listing_set.catalogue.sets.all()
            if listing_set.catalogue
            else ListingSet.objects.filter(pk=listing_set.pk)
        )
        for each in sets.filter(frozen=False, published=True).select_for_update(no_key=True).order_by("pk"):
            if number > 1:
                holders(each).filter(picture=picture).update(picture=None)
            # A further picture may stand in for a first one that is missing.
            if removed := each.listings.filter(key__in=keys, picture=picture).update(picture=None):
                each.picture_count = max(0, each.picture_count - removed)
                each.save(update_fields=["picture_count"])
        record(user, listing_set.project, "deleted", f"{what} in {listing_set.catalogue or listing_set}")
    discard_unused([picture])
    return what


@transaction.atomic
def delete_set(user: User | None, listing_set: ListingSet) -> None:
    ListingSet.objects.filter(pk=listing_set.pk).update(published=False)
    require_unused(listing_set)
    record(user, listing_set.project, "deleted", f"set {listing_set}")
    enqueue("purge_set", listing_set.project, f"Delete {listing_set}", {"set_id": listing_set.pk}, user=user)


def purge_set(set_id: int) -> None:
    """Remove a hidden set, with the pictures that only it had, in short transactions."""
    delete_in_turns(
        Listing.objects.filter(listing_set=set_id, listing_set__published=False), _delete_listings
    )
    with transaction.atomic():
        # The lock makes the last of several purges see that the others have ended.
        own = list(Catalogue.objects.filter(sets=set_id).select_for_update(of=["self"]).values_list("pk"))
        ListingSet.objects.filter(pk=set_id, published=False).delete()
        Catalogue.objects.filter(pk__in=[pk for (pk,) in own], sets=None).delete()


@uninterrupted()  # if it stopped after deleting the listings, their pictures would stay for ever
def _delete_listings(listings: QuerySet[Listing]) -> None:
    pictures = set(listings.filter(picture__isnull=False).values_list("picture_id", flat=True))
    chosen = listings.order_by().values("pk")
    further = FurtherPicture.objects.filter(listing__in=chosen, picture__isnull=False)
    pictures.update(further.values_list("picture_id", flat=True))
    # `delete()` would make an object of each listing, and look for it in every table that may refer to it.
    # The database's foreign keys still refuse to delete a listing that a campaign uses.
    with transaction.atomic():
        for field in _referring_fields(Listing, models.CASCADE):
            field.model._default_manager.filter(**{f"{field.name}__in": chosen}).delete()
        delete_unread(listings)
    discard_unused(pictures)


def purge_job(attempt: Attempt, set_id: int) -> None:
    purge_set(set_id)
