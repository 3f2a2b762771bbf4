"""The job that gives a set's columns other roles.

New runs are written first, hidden, and until then the job can be undone. Then the set itself is hidden
and its listings are rewritten in chunks. From there the only way is forward: whoever finds the job stopped
finishes the rewriting, so that nobody sees a set that is half changed.
"""

import secrets
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.db.models.functions import Substr

from accounts.audit import record
from accounts.models import User
from core.errors import Refusal
from core.parts import stored_text
from core.wording import listed
from exchange.access import existing_set
from exchange.corrections.columns import leaving_runs, plan_roles
from exchange.corrections.details import forget_scores
from exchange.formats import limits
from exchange.formats.listings import ColumnRole
from exchange.formats.listings.reader import ROLE_LABELS
from exchange.models import Upload
from exchange.set_columns import ListingCells, SetColumn, chunk_at
from listings.models import Listing, ListingSet
from listings.sets import CHUNK, count_listings, lock_unfrozen, publish_set
from training.models import SetUse, Trial
from translation import hidden
from translation.runs import add_outputs, hide_run, publish_run, purge_later
from worker.attempts import Attempt
from worker.bulk import taking_turns
from worker.jobs import enqueue
from worker.models import LIVE, Job

KIND = "change_roles"
_REWRITTEN = [
    "key",
    "source",
    "references",
    "source_html",
    "references_html",
    "picture_name",
    "document",
    "fields",
]


def change_roles(
    user: User, listing_set: ListingSet, roles: Mapping[str, str], names: Mapping[str, str]
) -> Job:
    """`roles` and `names` are by the columns' keys. A name is for one that becomes a system or a field."""
    lock_unfrozen(listing_set)  # to refuse before the listings are read
    plan_roles(listing_set, roles, names)
    arguments = {"set_id": listing_set.pk, "roles": dict(roles), "names": dict(names)}
    with transaction.atomic():
        lock_unfrozen(listing_set)
        if earlier := Job.objects.filter(kind=KIND, state__in=LIVE, arguments__set_id=listing_set.pk).first():
            if earlier.arguments == arguments:  # a second click
                return earlier
            raise Refusal(f"The columns of {listing_set} are being changed already. Wait until that is done.")
        require_idle(listing_set)
        return enqueue(
            KIND, listing_set.project, f"Change the columns of {listing_set}", arguments, user=user
        )


def require_idle(listing_set: ListingSet, own: Job | None = None) -> None:
    """A job that is reading the set would mix old texts with new."""
    trainings = SetUse.objects.filter(listing_set=listing_set).values("model__job")
    uses_it = (
        Q(arguments__set_id=listing_set.pk)
        | Q(pk__in=trainings)
        | Q(pk__in=listing_set.uploads.values("job"))
        | Q(pk__in=Upload.objects.filter(catalogue__sets=listing_set).values("job"))
    )
    running = listing_set.project.jobs.filter(uses_it, state=Job.State.RUNNING)
    if job := running.exclude(pk=own.pk if own else 0).first():
        raise Refusal(f"The job “{job}” is working with {listing_set}. Try again when it has ended.")
    learning = SetUse.objects.filter(listing_set=listing_set, model__archive="", model__job__isnull=False)
    for use in learning.exclude(role=SetUse.Role.TEST).select_related("model__job"):
        # One that stopped before its first checkpoint starts afresh, perhaps for want of listings.
        if (job := use.model.job) and (job.is_live or job.saved.get("checkpoint")):
            raise Refusal(
                f"The training of {use} has not finished, and would go on with other texts than it "
                "was started on. Let it finish, or delete the model."
            )


def roles_job(attempt: Attempt, set_id: int, roles: dict[str, str], names: dict[str, str]) -> dict[str, Any]:
    if "columns" not in attempt.saved:
        _prepare(attempt, set_id, roles, names)
    while (share := _advance(attempt.job)) is not None:
        attempt.progress(share, 1, "Rewriting the set")
    return {"url": ListingSet(pk=set_id).get_absolute_url(), "listing_set": set_id}


def finish_or_undo(job: Job) -> None:
    if "columns" in job.saved:
        while _advance(job) is not None:
            pass
    else:
        hidden.discard(job)


def _prepare(attempt: Attempt, set_id: int, roles: dict[str, str], names: dict[str, str]) -> None:
    hidden.discard(attempt.job)
    listing_set = existing_set(set_id)
    columns = plan_roles(listing_set, roles, names)
    runs = {
        each: hidden.start_run(attempt, listing_set, each.final_name, f"the column “{each.key}”")
        for each in columns
        if each.new_role == ColumnRole.OUTPUT
    }
    for start in range(0, listing_set.listing_count if runs else 0, CHUNK):
        attempt.progress(start, listing_set.listing_count, "Storing the outputs")
        chunk = chunk_at(listing_set, columns, start)
        for column, run in runs.items():
            # A part without a reference was not translated, which is not the same as an empty output.
            texts = {
                each.pk: cells[column] for each, cells in chunk.items() if cells[column] or not each.part
            }
            with taking_turns(), attempt.writing():
                add_outputs(run, texts)
    with attempt.writing():
        lock_unfrozen(listing_set)
        existing_set(set_id)
        require_idle(listing_set, attempt.job)
        leaving = leaving_runs(columns)
        if len(runs_leaving := list(listing_set.runs.filter(pk__in=leaving, published=True))) < len(leaving):
            raise Refusal("One of the runs has been deleted meanwhile.")
        for run in runs_leaving:
            hide_run(run)
        for run in runs.values():
            publish_run(run)
        ListingSet.objects.filter(pk=set_id).update(published=False)
        # New ids are written behind this prefix at first, since one may be another listing's old id.
        changes_ids = any(ColumnRole.ID in (each.role, each.new_role) for each in columns if each.new_role)
        prefix = secrets.token_hex(8) if changes_ids else ""
        attempt.save(columns=list(map(asdict, columns)), prefix=prefix, rewritten=0, unprefixed=0)


def _advance(job: Job) -> float | None:
    """Take the next step and note it, in one transaction. Returns the share done, or None at the end."""
    listing_set = ListingSet.objects.filter(pk=job.arguments["set_id"]).first()
    saved = Job.objects.get(pk=job.pk).saved
    if listing_set is None or saved.get("finished"):
        return None
    columns, total = [SetColumn(**each) for each in saved["columns"]], listing_set.listing_count
    rewritten, unprefixed, prefix = saved["rewritten"], saved["unprefixed"], saved["prefix"]
    # Reading comes before the transaction, to keep that short.
    rows = chunk_at(listing_set, columns, rewritten)
    listings = [_recast(listing, cells, prefix) for listing, cells in rows.items()]
    has_prefixes = bool(prefix) and unprefixed < total
    regrouped = any(ColumnRole.DOCUMENT in (each.role, each.new_role) for each in columns if each.new_role)
    counts = {} if listings or has_prefixes else count_listings(listing_set, documents_changed=regrouped)
    with taking_turns(), transaction.atomic():
        if Job.objects.select_for_update().get(pk=job.pk).saved != saved:
            return rewritten / total  # another runner has taken this step
        if listings:
            Listing.objects.bulk_create(
                listings, update_conflicts=True, unique_fields=["id"], update_fields=_REWRITTEN
            )
            saved["rewritten"] += CHUNK
        elif has_prefixes:
            chunk = listing_set.listings.filter(position__range=(unprefixed, unprefixed + CHUNK - 1))
            chunk.update(key=Substr("key", len(prefix) + 1))
            saved["unprefixed"] += CHUNK
        else:
            _publish(job.created_by, listing_set, columns, counts)
            saved["finished"] = True
        Job.objects.filter(pk=job.pk).update(saved=saved)
    return rewritten / total


def _recast(listing: Listing, cells: ListingCells, prefix: str) -> Listing:
    filled = [(column, text) for column, text in cells.items() if text]

    def texts(role: ColumnRole) -> list[str]:
        return [text for column, text in filled if column.final_role == role]

    listing.key = prefix + "".join(texts(ColumnRole.ID) or [str(listing.position + 1)])
    listing.source, listing.source_html = stored_text("".join(texts(ColumnRole.SOURCE)), listing.part)
    listing.picture_name = "".join(texts(ColumnRole.PICTURE))
    listing.stored_references = [stored_text(text, listing.part) for text in texts(ColumnRole.REFERENCE)]
    listing.document = "".join(texts(ColumnRole.DOCUMENT))[: limits.ID_CHARACTERS]
    listing.fields = {each.final_name: text for each, text in filled if each.final_role == ColumnRole.FIELD}
    return listing


def _publish(
    user: User | None, listing_set: ListingSet, columns: list[SetColumn], counts: dict[str, int]
) -> None:
    changed = [each for each in columns if each.new_role]
    for run in listing_set.runs.filter(pk__in=leaving_runs(columns)):
        purge_later(user, run)
    if any(each.new_role == ColumnRole.SOURCE for each in changed):
        Trial.objects.filter(listing__listing_set=listing_set).delete()
    forget_scores(listing_set)
    fields = [each.final_name for each in columns if each.final_role == ColumnRole.FIELD]
    ListingSet.objects.filter(pk=listing_set.pk).update(field_names=fields)
    publish_set(listing_set, counts)
    changes = listed([f"“{each.key}” to “{ROLE_LABELS[each.final_role]}”" for each in changed])
    record(user, listing_set.project, "changed", f"in set {listing_set}, the role of {changes}")
