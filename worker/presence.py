"""Which workers are there, which queues have none, and whether a sweeper runs."""

import shutil
import subprocess
import sys
from collections.abc import Sequence
from datetime import timedelta
from importlib.util import find_spec
from textwrap import shorten

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from worker.execution import worker_name
from worker.models import Job, Queue, Worker


def device_for(queues: Sequence[str]) -> str:
    """What a worker of these queues computes on, or nothing if that cannot be found out.

    Only torch knows whether it can use a card. It is asked in a process that ends, and so frees the GPU.
    """
    if set(queues) == {Queue.SHORT} or not (shutil.which("nvidia-smi") and find_spec("torch")):
        return "CPU"
    command = [sys.executable, "-P", "-m", "translation.engines.neural.devices"]
    return shorten(subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout, 100, placeholder="…")


def report_presence(queues: Sequence[str], device: str = "CPU") -> None:
    values = {"queues": list(queues), "device": device, "seen_at": timezone.now()}
    if not Worker.objects.filter(name=worker_name()).update(**values):
        Worker.objects.create(name=worker_name(), **values)


def report_sweeper() -> None:
    """A sweeper is listed as a worker of no queue."""
    report_presence([], device="")


def present_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(
        seen_at__gte=timezone.now() - timedelta(seconds=settings.JOB_SILENCE_SECONDS)
    )


def has_sweeper() -> bool:
    return any(not worker.queues for worker in present_workers())


def unserved_queues() -> list[str]:
    served = {queue for worker in present_workers() for queue in worker.queues}
    # Jobs may have been queued for a GPU worker before the setting changed.
    if not (settings.GPU_WORKER or Job.objects.filter(state=Job.State.QUEUED, queue=Queue.GPU).exists()):
        served.add(Queue.GPU)
    return [queue for queue in Queue.values if queue not in served]
