"""Which jobs wait for which."""

from typing import NamedTuple

from django.utils.module_loading import import_string

from worker.models import Job, Queue
from worker.registry import FOOTPRINTS

# How many short jobs of one kind run at once. Memory sets the limit: a large import takes some hundred MB.
SIDE_BY_SIDE = 4


class Footprint(NamedTuple):
    """What one job, unlike others of its kind, needs of a worker."""

    # It takes seconds and little memory, and so need not wait for the large ones.
    is_small: bool = False
    # Jobs that change the same thing, such as "set 12", run one at a time and in order.
    changes: str = ""
    # Seconds that it may go on after Cancel, to keep answers that are on their way and paid for.
    winding_down: float = 0


class Lane(NamedTuple):
    name: str
    # How many jobs it runs at once.
    size: int


class JobRoute(NamedTuple):
    """A job waits while its lane is full, and for earlier jobs that change the same thing."""

    lane: Lane
    changes: str = ""
    winding_down: float = 0


def route_of(job: Job) -> JobRoute:
    if job.queue != Queue.SHORT:
        return JobRoute(Lane("long", 1))  # a training uses every core, or the whole GPU
    if job.traits.in_turn:
        return JobRoute(Lane("in turn", 1))
    footprint = import_string(FOOTPRINTS[job.kind])(job) if job.kind in FOOTPRINTS else Footprint()
    lane = Lane("small" if footprint.is_small else job.kind, SIDE_BY_SIDE)
    return JobRoute(lane, footprint.changes, footprint.winding_down)
