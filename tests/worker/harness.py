"""Real worker processes, and what tests ask of them."""

import os
import signal
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from tests.servers import wait_for
from worker import jobs, sweeper
from worker.models import Job, Worker

HEARTBEAT_SECONDS = 0.2
IN_TURN = "count in turn"


class WorkerProcess:
    def __init__(self, processes):
        self.processes, self.process = processes, None

    def start(self):
        self.process = self.processes.start("evalsite", "worker", "--queues", "short")
        return self.process

    def keep_alive(self):
        if self.process is None or self.process.poll() is not None:
            self.start()


def enqueue(project, kind="count", key="", **arguments):
    return jobs.enqueue(kind, project, "Count", arguments, key=key)


def reaches(job, **values):
    wait_for(Job.objects.filter(pk=job.pk, **values).exists)
    job.refresh_from_db()


def is_cancelled_and_cleaned(job):
    reaches(job, state="cancelled")
    # On a slow machine, even a short clean-up is left to another job.
    wait_for(lambda: not Job.objects.filter(kind="clean_up").exclude(state="done").exists())


def held(project, gate, **arguments):
    job = enqueue(project, gate=str(gate), **arguments)
    reaches(job, saved__step=2)
    return job


def written(project, action="counted"):
    return list(project.log.filter(action=action).order_by("id").values_list("subject", flat=True))


def steps(*attempts):
    return [f"{step} in attempt {attempt}" for step, attempt in enumerate(attempts)]


def sweep_a_while_later():
    earlier = timezone.now() - timedelta(minutes=2)
    Job.objects.update(heartbeat_at=earlier, sent_at=earlier)
    sweeper.sweep()


def freeze_between_transactions(process):
    """On SQLite, a process that is frozen while it writes would hold up this one."""
    with transaction.atomic():
        list(Job.objects.select_for_update())
        list(Worker.objects.select_for_update())
        os.killpg(process.pid, signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
