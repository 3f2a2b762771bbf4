"""What a job can count on, from a worker process that polls the table and from one that Celery feeds."""

import os
import signal
import threading
import time
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.utils import timezone

from core.errors import Refusal
from tests import make
from tests.production.processes import Processes, database_url
from tests.services import wait_for
from tests.worker.apps import register
from worker import jobs, sweeper
from worker.kinds import KINDS
from worker.models import Job, Worker
from worker.presence import unserved_queues
from worker.running import claim

pytestmark = pytest.mark.django_db(transaction=True)

HEARTBEAT_SECONDS = 0.2


class Runner:
    def __init__(self, processes):
        self.processes, self.process = processes, None

    def start(self):
        self.process = self.processes.start("evalsite", "worker", "--queues", "short")
        return self.process

    def keep_alive(self):
        if self.process is None or self.process.poll() is not None:
            self.start()


@pytest.fixture(scope="module", params=["embedded", "celery"])
def broker(request):
    return request.getfixturevalue("redis").url if request.param == "celery" else ""


@pytest.fixture(scope="module")
def shared_runner(broker, django_db_setup, tmp_path_factory):
    with Processes(
        tmp_path_factory.mktemp("worker"),
        DATABASE_URL=database_url(),
        REDIS_URL=broker,
        DJANGO_SETTINGS_MODULE="tests.worker.settings",
        EVALSITE_JOB_HEARTBEAT_SECONDS=str(HEARTBEAT_SECONDS),
    ) as processes:
        yield Runner(processes)


@pytest.fixture
def runner(shared_runner, broker, settings, monkeypatch):
    settings.REDIS_URL = broker
    if broker:
        from worker.celery_app import app

        monkeypatch.setitem(app.conf, "broker_write_url", broker)
    known = set(KINDS)
    register()
    shared_runner.keep_alive()
    yield shared_runner
    for name in set(KINDS) - known:
        del KINDS[name]


@pytest.fixture
def project(runner):
    return make.project()


@pytest.fixture
def gate(tmp_path):
    yield tmp_path / "gate"
    (tmp_path / "gate").touch()


def enqueue(project, kind="count", key="", **arguments):
    return jobs.enqueue(kind, project, "Count", arguments, key=key)


def reaches(job, **values):
    wait_for(Job.objects.filter(pk=job.pk, **values).exists)
    job.refresh_from_db()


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


def test_a_job_runs_once_and_keeps_its_result(project, runner):
    job = enqueue(project)
    jobs.send(job)  # a second message
    reaches(enqueue(project, steps=0), state="done")
    job.refresh_from_db()
    assert (job.state, job.attempt, job.result, job.fraction) == ("done", 1, {"steps": 4}, 1)
    assert job.worker.endswith(f":{runner.process.pid}")
    assert written(project) == steps(1, 1, 1, 1)


def test_a_worker_reports_itself_and_leaves_other_queues_alone(project):
    Worker.objects.all().delete()  # the other kind's worker may have reported just before it was killed
    waiting = jobs.enqueue("count", project, "Long", {}, queue="long")
    reaches(enqueue(project), state="done")
    wait_for(lambda: unserved_queues() == ["long"])
    assert Worker.objects.values_list("queues", "device").get() == (["short"], "CPU")
    reaches(waiting, state="queued", attempt=0)


def test_a_job_that_waits_for_a_gpu_worker_is_warned_of_after_the_setting_has_changed(project):
    assert "gpu" not in unserved_queues()
    Job.objects.create(project=project, kind="count", queue="gpu")
    assert "gpu" in unserved_queues()


def test_a_job_that_reports_nothing_still_has_a_heartbeat(project, gate):
    job = held(project, gate, silent=True)
    Job.objects.update(heartbeat_at=timezone.now() - timedelta(minutes=2))
    reaches(job, heartbeat_at__gt=job.heartbeat_at)
    sweeper.sweep()
    gate.touch()
    reaches(job, state="done")
    assert job.attempt == 1


def test_a_cancelled_job_stops_and_is_cleaned_up_and_a_retry_resumes_it(project, gate):
    job, behind = held(project, gate), enqueue(project)
    jobs.cancel(behind)
    jobs.cancel(job)
    reaches(job, state="cancelled")
    assert written(project, "cleaned") == ["Count", "Count"]
    gate.touch()
    jobs.retry(job)
    reaches(job, state="done")
    assert written(project) == steps(1, 1, 2, 2)
    with pytest.raises(Refusal, match="already ended"):
        jobs.cancel(job)


@pytest.mark.parametrize(
    ("error", "message"), [("refusal", "Line 3 is empty."), ("bug", "KeyError: 'colour'")]
)
def test_a_failed_job_says_why_and_can_be_retried(project, error, message):
    job = enqueue(project, error=error)
    reaches(job, state="failed")
    assert (job.error, "Traceback" in job.log) == (message, error == "bug")
    jobs.retry(job)
    reaches(job, state="done", error="")
    assert written(project) == steps(1, 1, 2, 2)


def test_a_full_disk_only_interrupts_a_job(project):
    job = enqueue(project, error="full disk")
    reaches(enqueue(project, steps=0), state="done")
    sweep_a_while_later()
    reaches(job, state="done")
    assert written(project) == steps(1, 1, 2, 2)
    assert "Interrupted: [Errno 28]" in job.log


def test_work_that_is_under_way_is_not_queued_twice(project, gate):
    job = held(project, gate, key="same")
    assert enqueue(project, key="same") == job
    gate.touch()
    reaches(job, state="done")
    again = enqueue(project, key="same")
    assert again != job
    reaches(again, state="done")


def test_a_job_can_start_threads_and_processes(project):
    job = enqueue(project, "spawn")
    reaches(job, ended_at__isnull=False)
    assert (job.error, job.result) == ("", {"roots": [7, 7]})


def test_a_killed_workers_job_goes_on_from_what_it_saved(project, runner, gate):
    job = held(project, gate)
    runner.processes.kill(runner.process)
    gate.touch()
    sweep_a_while_later()
    runner.start()
    reaches(job, state="done")
    assert (written(project), job.interruptions) == (steps(1, 1, 2, 2), 1)


def test_a_stopped_worker_hands_its_job_back_at_once(project, runner, gate):
    job = held(project, gate, silent=True)
    runner.process.terminate()
    assert runner.process.wait() == 0
    job.refresh_from_db()
    assert (job.state, job.interruptions, Worker.objects.count()) == ("queued", 0, 0)
    jobs.cancel(job)


def freeze_between_transactions(process):
    """On SQLite, a process that is frozen while it writes would hold up this one."""
    with transaction.atomic():
        list(Job.objects.select_for_update())
        list(Worker.objects.select_for_update())
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)


def test_a_worker_that_wakes_after_its_job_was_retaken_writes_nothing(project, runner, gate):
    job, frozen = held(project, gate, silent=True), runner.process
    freeze_between_transactions(frozen)
    try:
        # A heartbeat that was on its way may still arrive.
        assert wait_for(lambda: sweep_a_while_later() or claim(job.pk)).job.attempt == 2
        gate.touch()
    finally:
        frozen.send_signal(signal.SIGCONT)
    reaches(enqueue(project, steps=0), state="done")
    job.refresh_from_db()
    assert (job.state, job.attempt, job.saved) == ("running", 2, {"step": 2})
    assert (written(project), written(project, "cleaned")) == (steps(1, 1), [])


def test_a_job_that_kills_every_worker_is_given_up(project, runner, monkeypatch):
    monkeypatch.setattr(sweeper, "MAX_INTERRUPTIONS", 2)
    job = enqueue(project, "die")
    for _ in range(2):
        runner.keep_alive()
        assert runner.process.wait(90) == 9
        sweep_a_while_later()
    job.refresh_from_db()
    assert (job.state, job.attempt, written(project, "cleaned")) == ("failed", 2, ["Count"])
    assert "stopped 2 times" in job.error


def test_of_many_that_claim_a_job_at_once_one_gets_it(project):
    job = Job.objects.create(project=project, kind="count", queue="gpu")
    claims, barrier = [], threading.Barrier(6)

    def try_to_claim():
        barrier.wait()
        claims.append(claim(job.pk))
        connection.close()

    threads = [threading.Thread(target=try_to_claim) for _ in range(6)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [attempt is not None for attempt in claims].count(False) == 5


@pytest.mark.parametrize("broker", ["celery"], indirect=True)
def test_a_job_outlasts_a_broker_that_is_down_and_then_empty(project, redis, gate):
    running = held(project, gate)
    redis.crash()
    try:
        gate.touch()
        reaches(running, state="done")
        job = enqueue(project)
        sweeper.sweep()
        reaches(job, state="queued", sent_at=None)
        Worker.objects.all().delete()
        time.sleep(3 * HEARTBEAT_SECONDS)
        assert "short" in unserved_queues()
    finally:
        redis.start()
    sweeper.sweep()
    reaches(job, state="done", attempt=1)
    wait_for(lambda: "short" not in unserved_queues())


@pytest.mark.parametrize("broker", ["celery"], indirect=True)
def test_a_busy_worker_leaves_waiting_jobs_in_the_broker_for_others(project, redis, gate):
    first = held(project, gate.with_name("first"))
    waiting = [enqueue(project, gate=str(gate)) for _ in range(3)]
    gate.with_name("first").touch()
    reaches(first, state="done")
    reaches(waiting[0], saved__step=2)
    assert redis.client.llen("short") == 2
    gate.touch()
    reaches(waiting[-1], state="done")
