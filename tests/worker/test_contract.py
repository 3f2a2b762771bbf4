"""What a job can count on, from a worker process that polls the table and from one that Celery feeds."""

import os
import signal
import time
from datetime import timedelta
from pathlib import Path

import pytest
from django.utils import timezone

from core.errors import Refusal
from tests import make
from tests.production.processes import Processes, database_url
from tests.servers import wait_for
from tests.worker.apps import register
from tests.worker.harness import (
    HEARTBEAT_SECONDS,
    IN_TURN,
    WorkerProcess,
    enqueue,
    freeze_between_transactions,
    held,
    is_cancelled_and_cleaned,
    reaches,
    steps,
    sweep_a_while_later,
    written,
)
from worker import jobs, sweeper
from worker.execution import claim
from worker.lanes import SIDE_BY_SIDE
from worker.models import Job, Worker
from worker.presence import unserved_queues
from worker.registry import KINDS

pytestmark = pytest.mark.django_db(transaction=True)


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
        # A user's own script, in the folder where they start the worker.
        (processes.folder / "core.py").write_text("raise SystemExit")
        yield WorkerProcess(processes)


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


def test_a_job_runs_once_and_keeps_its_result(project, runner):
    job = enqueue(project, IN_TURN)
    jobs.send(job)  # a second message
    reaches(enqueue(project, IN_TURN, steps=0), state="done")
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


def test_a_job_that_reports_nothing_still_has_a_heartbeat(project, gate):
    job = held(project, gate, silent=True)
    Job.objects.update(heartbeat_at=timezone.now() - timedelta(minutes=2))
    reaches(job, heartbeat_at__gt=job.heartbeat_at)
    sweeper.sweep()
    gate.touch()
    reaches(job, state="done")
    assert job.attempt == 1


def test_a_cancelled_job_stops_and_is_cleaned_up_and_a_retry_resumes_it(project, gate):
    job, behind = held(project, gate, kind=IN_TURN), enqueue(project, IN_TURN)
    jobs.cancel(behind)
    jobs.cancel(job)
    is_cancelled_and_cleaned(job)
    assert written(project, "cleaned") == ["Count", "Count"]
    gate.touch()
    jobs.retry(job)
    reaches(job, state="done")
    assert written(project) == steps(1, 1, 2, 2)
    with pytest.raises(Refusal, match="already ended"):
        jobs.cancel(job)


@pytest.mark.parametrize("compiled", [False, True])
def test_a_job_that_reports_nothing_is_cancelled_all_the_same_and_leaves_nothing(project, runner, compiled):
    job = enqueue(project, "grind", compiled=compiled)
    reaches(job, saved__has_key="pid")
    assert job.saved["niceness"] > os.nice(0) and Path(job.saved["folder"]).exists()
    jobs.cancel(job)
    is_cancelled_and_cleaned(job)
    assert written(project, "cleaned") == ["Count"]
    assert written(project, "unwound") == ([] if compiled else ["Count"])
    with pytest.raises(ProcessLookupError):
        os.kill(job.saved["pid"], 0)
    wait_for(lambda: not Path(job.saved["folder"]).parent.exists())
    reaches(enqueue(project), state="done", worker=job.worker)


def test_a_cancelled_job_does_not_wait_for_a_long_clean_up_but_its_retry_does(project, gate):
    job = jobs.enqueue("count", project, str(gate), {"gate": str(gate)})
    reaches(job, saved__step=2)
    jobs.cancel(job)
    reaches(job, state="cancelled")
    with pytest.raises(Refusal, match="still being removed"):
        jobs.retry(job)
    gate.touch()
    reaches(Job.objects.get(kind="clean_up"), state="done")
    assert written(project, "cleaned") == [str(gate)]
    jobs.retry(job)
    reaches(job, state="done")


def test_a_job_waits_only_for_a_place_in_its_lane_and_for_earlier_changes_to_the_same_thing(project, gate):
    first = held(project, gate.with_name("first"))
    others = [held(project, gate) for _ in range(SIDE_BY_SIDE - 1)]
    one_too_many = jobs.enqueue("count", project, "A large change to the set", {})
    behind_it = jobs.enqueue("count", project, "A small change to the set", {})
    reaches(jobs.enqueue("count", project, "A small job", {}), state="done")
    reaches(enqueue(project, IN_TURN), state="done")
    assert Job.objects.filter(state="queued").count() == 2
    gate.with_name("first").touch()
    reaches(behind_it, state="done")
    reaches(one_too_many, state="done", ended_at__lte=behind_it.started_at)
    gate.touch()
    for job in (first, *others):
        reaches(job, state="done", attempt=1)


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
    job = enqueue(project, IN_TURN, error="full disk")
    reaches(enqueue(project, IN_TURN, steps=0), state="done")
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
    quiet, stumbling = held(project, gate, silent=True), enqueue(project, "stumble")
    reaches(stumbling, saved__step=2)
    runner.process.terminate()
    assert runner.process.wait(90) == 0, runner.processes.logs()[-5000:]
    for job in (quiet, stumbling):
        job.refresh_from_db()
        assert (job.state, job.interruptions, Worker.objects.count()) == ("queued", 0, 0)
        jobs.cancel(job)


def test_a_worker_that_wakes_after_its_job_was_retaken_writes_nothing(project, runner, gate):
    job, frozen = held(project, gate, kind=IN_TURN, silent=True), runner.process
    freeze_between_transactions(frozen)
    try:
        # A heartbeat that was on its way may still arrive.
        assert wait_for(lambda: sweep_a_while_later() or claim(job.pk)).job.attempt == 2
        gate.touch()
    finally:
        os.killpg(frozen.pid, signal.SIGCONT)
    reaches(enqueue(project, IN_TURN, steps=0), state="done")
    job.refresh_from_db()
    assert (job.state, job.attempt, job.saved) == ("running", 2, {"step": 2})
    assert (written(project), written(project, "cleaned")) == (steps(1, 1), [])


def test_a_job_that_kills_every_runner_is_given_up(project, runner, monkeypatch):
    monkeypatch.setattr(sweeper, "MAX_INTERRUPTIONS", 2)
    job = enqueue(project, "die")
    for number in (1, 2):
        reaches(job, attempt=number, log__endswith="ended with the status 9\n")
        running = Job.objects.filter(state="running", attempt=number)
        # Its last heartbeat may still be on its way.
        wait_for(lambda running=running: sweep_a_while_later() or not running.exists())
    job.refresh_from_db()
    assert (job.state, job.attempt, written(project, "cleaned")) == ("failed", 2, ["Count"])
    assert "stopped 2 times" in job.error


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
def test_a_busy_worker_of_long_jobs_leaves_the_others_in_the_broker(project, runner, redis, gate):
    def enqueue_long(gate):
        return jobs.enqueue("count", project, "Long", {"gate": str(gate)}, queue="long")

    redis.client.delete("long")
    worker = runner.processes.start("evalsite", "worker", "--queues", "long")
    try:
        reaches(first := enqueue_long(gate.with_name("first")), saved__step=2)
        waiting = [enqueue_long(gate) for _ in range(3)]
        gate.with_name("first").touch()
        reaches(first, state="done")
        reaches(waiting[0], saved__step=2)
        assert redis.client.llen("long") == 2
        gate.touch()
        reaches(waiting[-1], state="done")
    finally:
        runner.processes.kill(worker)
