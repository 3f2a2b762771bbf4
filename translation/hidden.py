"""Sets and runs that a job writes while they are hidden, since that takes many short transactions.

The job notes each in its saved state in the transaction that makes it, so `discard` finds them all
wherever the job was stopped.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from listings.models import ListingSet
from listings.sets import count_listings, publish_set, purge_set
from translation import runs
from translation.models import Run, System
from worker.attempts import Attempt
from worker.models import Job


def start_set(attempt: Attempt, **fields: Any) -> ListingSet:
    with attempt.writing():
        listing_set = attempt.job.project.sets.create(**fields)
        _note(attempt, "sets", listing_set.pk)
    return listing_set


def start_run(attempt: Attempt, listing_set: ListingSet, system: str, note: str) -> Run:
    with attempt.writing():
        is_new = not listing_set.project.systems.filter(name=system).exists()
        run = runs.start_run(listing_set, system, note=note)
        _note(attempt, "run_ids", run.pk)
        if is_new:
            _note(attempt, "new_system_ids", run.system_id)
    return run


def _note(attempt: Attempt, key: str, pk: int) -> None:
    attempt.save(**{key: [*attempt.saved.get(key, []), pk]})


@contextmanager
def publishing(attempt: Attempt, sets: Iterable[ListingSet]) -> Iterator[None]:
    """The job's last transaction, which publishes these sets. Finish the job inside it."""
    counts = {listing_set: count_listings(listing_set) for listing_set in sets}
    with attempt.writing():
        for listing_set, counted in counts.items():
            publish_set(listing_set, counted)
        yield


def discard(job: Job) -> None:
    """Remove what is still hidden, and the systems that only it brought."""
    saved = job.saved
    # A translation notes its one `run`, and an import of release 1.0.0 its one `set_id`.
    for run_id in filter(None, [*saved.get("run_ids", []), saved.get("run")]):
        runs.purge_run(run_id)
    for set_id in filter(None, [*saved.get("sets", []), saved.get("set_id")]):
        purge_set(set_id)
    System.objects.filter(pk__in=saved.get("new_system_ids", []), runs=None).delete()
