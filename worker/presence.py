"""Which workers are there, and which queues have none."""

from collections.abc import Sequence
from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from worker.models import Queue, Worker
from worker.running import worker_name


def report_presence(queues: Sequence[str]) -> None:
    Worker.objects.update_or_create(
        name=worker_name(), defaults={"queues": list(queues), "seen_at": timezone.now()}
    )


def present_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(
        seen_at__gte=timezone.now() - timedelta(seconds=settings.JOB_SILENCE_SECONDS)
    )


def unserved_queues() -> list[str]:
    served = {queue for worker in present_workers() for queue in worker.queues}
    needed = [queue for queue in Queue.values if queue != Queue.GPU or settings.GPU_WORKER]
    return [queue for queue in needed if queue not in served]
