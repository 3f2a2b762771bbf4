"""Systems and their runs. A run is written while hidden, and one update publishes it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from django.db import IntegrityError, transaction
from django.db.models import Max

from accounts.log import record
from accounts.models import User
from core.colours import SYSTEM_COLOURS
from core.errors import Refusal
from listings.models import Listing, ListingSet
from listings.sets import require_unused
from listings.turns import delete_in_turns
from translation.models import Output, Run, System
from worker.attempts import Attempt
from worker.jobs import enqueue


def start_run(listing_set: ListingSet, system_name: str, *, system_type: str = "", note: str = "") -> Run:
    """A hidden run of the named system, which is made if the project has none of that name."""
    systems = listing_set.project.systems
    defaults = {"type": system_type, "colour": systems.count() % len(SYSTEM_COLOURS)}
    system, _ = systems.get_or_create(name=system_name, defaults=defaults)
    if system_type and not system.type:
        systems.filter(pk=system.pk).update(type=system_type)
    return Run.objects.create(system=system, listing_set=listing_set, note=note)


def add_outputs(run: Run, texts: Mapping[int, str]) -> None:
    """Write a chunk of outputs, by listing id. Writing a chunk again changes nothing."""
    outputs = [Output(run=run, listing_id=listing_id, text=text) for listing_id, text in texts.items()]
    Output.objects.bulk_create(outputs, ignore_conflicts=True)


@transaction.atomic
def publish_run(run: Run) -> None:
    System.objects.select_for_update().get(pk=run.system_id)
    earlier = Run.objects.filter(system=run.system_id, listing_set=run.listing_set_id, published=True)
    run.number = (earlier.exclude(pk=run.pk).aggregate(last=Max("number"))["last"] or 0) + 1
    run.output_count = run.outputs.count()
    run.published = True
    run.save(update_fields=["number", "output_count", "published"])
    _require_distinct_names(run.system)


def _require_distinct_names(system: System) -> None:
    """Results know a run by its name, and a system may be called as another's second run is."""
    runs = Run.objects.filter(published=True, listing_set__in=system.runs.values("listing_set"))
    uses = Counter((run.listing_set, run.name) for run in runs.select_related("system", "listing_set"))
    for (listing_set, name), number in uses.items():
        if number > 1:
            raise Refusal(f"{listing_set} would have two runs called {name}. Give one system another name.")


def outputs_by_listing(runs: Sequence[Run], listings: Iterable[Listing]) -> dict[int, dict[int, str]]:
    """Listing id to run id to text, for a page or a chunk of listings."""
    texts: dict[int, dict[int, str]] = {listing.pk: {} for listing in listings}
    rows = Output.objects.filter(run__in=runs, listing__in=texts).values_list("listing_id", "run_id", "text")
    for listing_id, run_id, text in rows:
        texts[listing_id][run_id] = text
    return texts


def edit_system(system: System, name: str, system_type: str) -> None:
    system.name, system.type = name, system_type
    try:
        with transaction.atomic():
            system.save(update_fields=["name", "type"])
            _require_distinct_names(system)
    except IntegrityError:
        raise Refusal(f"The project already has a system called {name}.") from None


@transaction.atomic
def delete_run(user: User, run: Run) -> None:
    Run.objects.filter(pk=run.pk).update(published=False)
    require_unused(run)
    project, subject = run.listing_set.project, f"the outputs of {run} for {run.listing_set}"
    record(user, project, "deleted", subject)
    enqueue("purge_run", project, f"Delete {subject}", {"run_id": run.pk}, user=user)


def purge_run(run_id: int) -> None:
    """Remove a hidden run in short transactions."""
    delete_in_turns(Output.objects.filter(run=run_id, run__published=False))
    Run.objects.filter(pk=run_id, published=False).delete()


def purge_job(attempt: Attempt, run_id: int) -> None:
    purge_run(run_id)
