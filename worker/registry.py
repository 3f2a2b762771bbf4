"""What workers can do. Apps register in `AppConfig.ready` by dotted path, so the site imports no job."""

from dataclasses import dataclass


@dataclass(frozen=True)
class JobKind:
    function: str
    queue: str
    cleanup: str
    shared: bool
    paid: bool
    in_turn: bool
    bulk: bool


KINDS: dict[str, JobKind] = {}
UNKNOWN_KIND = JobKind("", "short", "", shared=False, paid=False, in_turn=False, bulk=False)
FOOTPRINTS: dict[str, str] = {}
CHORES: list[str] = []
URGENT_CHORES: list[str] = []
CLEAN_UP = "clean_up"


def register_job(
    name: str,
    function: str,
    *,
    queue: str = "short",
    cleanup: str = "",
    shared: bool = False,
    paid: bool = False,
    in_turn: bool = False,
    bulk: bool = False,
) -> None:
    """`function(attempt, **arguments)` does the work and may return the job's result.

    `cleanup(job)` removes what a failed or cancelled job left behind, and may be cut short and called
    again. The name is stored with each job, so it must not change.

    A `shared` job only computes what a page shows, so any member may cancel or retry it.
    A `paid` job can spend the project's money, so only admins may, even if somebody else once started it.
    A `bulk` job writes many rows, and so often holds SQLite's write lock.
    Jobs run side by side, but those that are `in_turn`, of any kind, run one at a time and in order.
    """
    KINDS[name] = JobKind(function, queue, cleanup, shared, paid, in_turn, bulk)


def register_footprint(function: str, *kinds: str) -> None:
    """`function(job)` gives a waiting job's `worker.lanes.Footprint`. It must be quick, and cannot fail."""
    FOOTPRINTS.update(dict.fromkeys(kinds, function))


def register_chore(function: str, *, urgent: bool = False) -> None:
    """Each sweep calls `function()`. It should be quick, and queue a job for real work.

    An `urgent` chore is also done between sweeps, so it may run in two threads at once.
    """
    if function not in CHORES:
        CHORES.append(function)
        if urgent:
            URGENT_CHORES.append(function)


register_job(CLEAN_UP, "worker.leftovers.clean_up_job", bulk=True)
