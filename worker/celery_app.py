"""Celery carries a job's id to `run_job`, and nothing else."""

from celery import Celery
from django.conf import settings

from worker.running import run_job

app = Celery("evalsite", broker=settings.REDIS_URL)
app.conf.update(
    # Redis would redeliver a late-acknowledged task that outlasts its visibility timeout.
    task_acks_late=False,
    task_ignore_result=True,
    worker_prefetch_multiplier=1,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
)

run_job_task = app.task(name="evalsite.run_job")(run_job)
