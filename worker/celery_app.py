"""Celery tells a worker that a job is waiting, and carries nothing but the job's id."""

import logging
import ssl

from celery import Celery
from django.conf import settings
from django.db import close_old_connections
from django.utils import timezone
from kombu.exceptions import OperationalError as BrokerError

from worker.execution import carrying_on, worker_name
from worker.models import Job, Queue
from worker.pool import RunnerPool

logger = logging.getLogger(__name__)

# Celery's Django fix-ups would set Django up again and run its checks.
app = Celery("evalsite", broker=settings.REDIS_URL, fixups=[])
app.conf.update(
    # Redis would redeliver a late-acknowledged task that outlasts its visibility timeout.
    task_acks_late=False,
    task_ignore_result=True,
    # A solo worker fetches nothing while it works. Under a limit, one acknowledgement that Redis missed
    # would stop it from ever fetching again.
    worker_prefetch_multiplier=0,
    worker_enable_remote_control=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_transport_options={"socket_connect_timeout": 2, "socket_timeout": 5, "socket_keepalive": True},
)
if settings.REDIS_URL.startswith("rediss:"):
    # Celery would accept any certificate. The URL's own ssl_ options replace this, and redis-py then checks.
    app.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED}


_pool: RunnerPool


@app.task(name="evalsite.run_job")
def run_job_task(job_id: int) -> None:
    """Any message makes the worker start all the waiting jobs that it has room for."""
    with carrying_on():
        # The database may have restarted while this worker was idle.
        close_old_connections()
        _pool.fill()
    if Queue.SHORT not in _pool.queues:
        # This worker runs one job at a time, so it leaves further messages to other workers.
        _pool.wait_until_idle()


def publish(job: Job) -> bool:
    """Tell a worker of a queued job. One try, as a request may be waiting."""
    try:
        with app.connection_for_write(transport_options={"max_retries": 0}) as broker:
            run_job_task.apply_async([job.pk], queue=job.queue, connection=broker, retry=False)
    except BrokerError as error:
        logger.warning("Job %s waits for the broker: %s", job.pk, error)
        return False
    Job.objects.filter(pk=job.pk, attempt=job.attempt, state=Job.State.QUEUED).update(sent_at=timezone.now())
    return True


def messages_in(queue: str) -> int | None:
    """How many messages the broker holds for a queue, or None if it does not answer."""
    with app.connection_for_write(transport_options={"max_retries": 0}) as broker:
        try:
            return broker.default_channel.queue_declare(queue).message_count
        except (BrokerError, *broker.connection_errors, *broker.channel_errors) as error:
            logger.warning("The broker does not answer: %s", error)
            return None


def broker_answers() -> bool:
    try:
        with app.connection_for_read() as broker:
            broker.ensure_connection(max_retries=0)
    except BrokerError:
        return False
    return True


def consume(pool: RunnerPool) -> None:
    """Jobs run in our own pool: Celery's has no lanes, and its processes cannot start processes."""
    global _pool
    _pool = pool
    app.WorkController(
        hostname=worker_name(),
        queues=pool.queues,
        pool_cls="solo",
        concurrency=1,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    ).start()
