"""A system's runs. A run is written while hidden, and one update publishes it."""

from collections.abc import Iterable, Mapping, Sequence

from django.db import transaction
from django.db.models import Count, Sum, TextField, Value
from django.db.models.functions import Coalesce, Length, NullIf

from accounts.audit import record
from accounts.models import User
from core.errors import Refusal
from core.limits import MOST_RUNS
from core.parts import stored_text
from core.wording import counted
from listings.models import Listing, ListingSet
from listings.sets import require_unused
from translation.access import runs_of
from translation.models import Output, Run, System
from translation.systems import next_number, require_distinct_names, system_named
from worker.attempts import Attempt
from worker.bulk import delete_in_turns
from worker.jobs import enqueue

OUTPUTS_ON_A_PAGE, CHARACTERS_ON_A_PAGE = 500, 100_000


def require_room(listing_set: ListingSet, more: int = 1, *, leaving: int = 0) -> None:
    """Release 1.0.0 had no limit. A set that it left with more runs keeps them, and takes no others."""
    if more > 0 and (present := runs_of(listing_set).count() - leaving) + more > MOST_RUNS:
        raise Refusal(
            f"{listing_set} has {counted(present, 'run')} of systems, and {more:,} more would pass the limit "
            f"of {MOST_RUNS}. Delete some on its Systems tab, or upload its file again as another set."
        )


def start_run(listing_set: ListingSet, system_name: str, *, system_type: str = "", note: str = "") -> Run:
    """A hidden run of the named system, which is made if the project has none of that name."""
    system = system_named(listing_set.project, system_name, system_type)
    return Run.objects.create(system=system, listing_set=listing_set, note=note)


def add_outputs(run: Run, texts: Mapping[int, str]) -> None:
    """Write a chunk of outputs, by listing id. Writing a chunk again changes nothing."""
    parts = dict(Listing.objects.filter(pk__in=texts).exclude(part="").values_list("id", "part"))
    stored = {pk: stored_text(written, parts.get(pk, "")) for pk, written in texts.items()}
    outputs = [Output(run=run, listing_id=pk, text=text, html=html) for pk, (text, html) in stored.items()]
    Output.objects.bulk_create(outputs, ignore_conflicts=True)


@transaction.atomic
def publish_run(run: Run) -> None:
    # The set is locked, so that two jobs cannot together take it past the limit of runs.
    require_room(ListingSet.objects.select_for_update(no_key=True).get(pk=run.listing_set_id))
    # While it was hidden, a rename may have handed its name to another system.
    run.system = System.objects.select_for_update().get(pk=Run.objects.get(pk=run.pk).system_id)
    run.number = next_number(run.system, run)
    run.output_count = run.outputs.count()
    run.published = True
    run.save(update_fields=["number", "output_count", "published"])
    require_distinct_names(run.system)


@transaction.atomic
def reassign_run(user: User | None, run: Run, system_name: str) -> None:
    """Give a run to the named system, new or existing. The runs on other sets stay where they are."""
    former, former_name = run.system, run.name
    system = system_named(run.listing_set.project, " ".join(system_name.split()))
    if system == former:
        return
    run.system = System.objects.select_for_update().get(pk=system.pk)
    run.number = next_number(run.system, run)
    run.save(update_fields=["system", "number"])
    _unnumber_lone_run(former, run.listing_set)
    require_distinct_names(run.system)
    record(user, system.project, "moved", f"the outputs of {former_name} for {run.listing_set} to {system}")


def _unnumber_lone_run(system: System, listing_set: ListingSet) -> None:
    """A system's only run on a set is number 1. Several keep their numbers, which reports refer to."""
    remaining = system.runs.filter(listing_set=listing_set, published=True)
    if remaining.count() == 1 and system.name not in [run.name for run in runs_of(listing_set)]:
        remaining.update(number=1)


def listings_on_a_page(listing_set: ListingSet, runs: Sequence[Run], most: int) -> int:
    """How many listings to show on a page: `most`, or fewer if the first ones have many or long outputs."""
    first = Output.objects.filter(run__in=runs, listing__in=listing_set.listings.filter(position__lt=most))
    sizes = first.aggregate(outputs=Count("id"), characters=Sum(Length("text"), default=0))
    listings = min(most, listing_set.listing_count)
    pages = max(sizes["outputs"] / OUTPUTS_ON_A_PAGE, sizes["characters"] / CHARACTERS_ON_A_PAGE)
    return most if pages <= 1 else max(1, int(listings / pages))


def outputs_by_listing(
    runs: Sequence[Run], listings: Iterable[Listing], *, as_written: bool = False
) -> dict[int, dict[int, str]]:
    """Listing id to run id to text, for a page or a chunk of listings."""
    texts: dict[int, dict[int, str]] = {listing.pk: {} for listing in listings}
    rows = Output.objects.filter(run__in=runs, listing__in=texts)
    column = Coalesce(NullIf("html", Value("")), "text", output_field=TextField()) if as_written else "text"
    for listing_id, run_id, text in rows.values_list("listing_id", "run_id", column):
        texts[listing_id][run_id] = text
    return texts


@transaction.atomic
def delete_run(user: User, run: Run) -> None:
    hide_run(run)
    record(user, run.listing_set.project, "deleted", f"the outputs of {run} for {run.listing_set}")
    purge_later(user, run)


def hide_run(run: Run) -> None:
    """Call it in a transaction, which a campaign that uses the run rolls back."""
    Run.objects.filter(pk=run.pk).update(published=False)
    require_unused(run)
    _unnumber_lone_run(run.system, run.listing_set)


def purge_later(user: User | None, run: Run) -> None:
    label = f"Delete the outputs of {run} for {run.listing_set}"
    enqueue("purge_run", run.listing_set.project, label, {"run_id": run.pk}, user=user)


def purge_run(run_id: int) -> None:
    """Remove a hidden run in short transactions."""
    for run in Run.objects.filter(pk=run_id, published=False):
        delete_in_turns(run.findings.all())
    delete_in_turns(Output.objects.filter(run=run_id, run__published=False))
    Run.objects.filter(pk=run_id, published=False).delete()


def purge_job(attempt: Attempt, run_id: int) -> None:
    purge_run(run_id)
