"""Processes are killed, frozen and starved while annotators work, and a model trains or translates.

After each fault the annotators must get on by themselves, the stored judgments must be those that were
acknowledged, and every job must have ended once, with the result of a job that nothing disturbed.
No worker may have written for an attempt that was not its own.
"""

import os
import random
import resource
import signal
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
import pytest

from tests.production.crowd import Crowd
from tests.production.site import Site
from tests.servers import wait_for

pytestmark = pytest.mark.faults

QUICK = {"EVALSITE_JOB_HEARTBEAT_SECONDS": "0.3", "EVALSITE_JOB_SILENCE_SECONDS": "4"}
# Generous, since the first job of a checkout compiles the decoder.
JOB_SECONDS = 400
IN_TRAINING = "saved -> 'checkpoint' <> '{}'"
IN_TRANSLATION = "EXISTS (SELECT FROM translation_output WHERE run_id = (saved ->> 'run')::int)"
COUNT_ENDINGS = """
    CREATE TABLE endings (job_id bigint);
    CREATE FUNCTION note_ending() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN INSERT INTO endings VALUES (NEW.id); RETURN NULL; END';
    CREATE TRIGGER ending AFTER UPDATE ON worker_job FOR EACH ROW
        WHEN (NEW.state NOT IN ('queued', 'running') AND NEW.ended_at IS NOT NULL
              AND NEW.ended_at IS DISTINCT FROM OLD.ended_at) EXECUTE FUNCTION note_ending();
"""
# Two workers on one job would reach the same result, so only their writes give them away.
NOTE_WRITERS = """
    CREATE TABLE writes (job_id bigint, attempt int, writer text);
    CREATE FUNCTION note_write() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO writes VALUES (NEW.id, NEW.attempt, current_setting('application_name')); RETURN NULL;
    END $$;
    CREATE TRIGGER write AFTER UPDATE ON worker_job FOR EACH ROW
        WHEN (NEW.state <> 'queued') EXECUTE FUNCTION note_write();
"""


class SiteAtWork(Site):
    def prepare(self):
        self.study = self.call("open_study", listings=2000, team=4, annotators_per_listing=4)
        self.training("add_sets")

    def training(self, function, **arguments):
        return self.call(f"tests.production.training.{function}", **arguments)

    def done(self, pk):
        wait_for(lambda: self.call("job", pk=pk)["ended_at"], JOB_SECONDS)
        job = self.call("job", pk=pk)
        assert job["state"] == "done", job["error"] + job["log"]
        return job

    def results_of(self, training_job):
        return [self.training(name, training_job=training_job) for name in ("model_of", "runs_of")]

    def train_and_translate(self, training_job=None):
        pk = self.done(training_job or self.training("train"))["id"]
        self.done(self.training("translate", training_job=pk))
        return self.results_of(pk)

    @contextmanager
    def annotating(self):
        earlier = {key for key, *_ in self.call("ledger")["answers"]}
        with Crowd(self.port, self.study["links"], pause=0.25) as crowd:
            crowd.goes_on(1)
            yield crowd
            crowd.goes_on()
        ledger = self.call("ledger")
        assert ledger["faults"] == {}
        assert sorted(entry for entry in ledger["answers"] if entry[0] not in earlier) == sorted(
            crowd.acknowledged
        )
        assert set(crowd.errors) <= {503, "no connection"}
        assert not any(link.split("/")[2] in self.logs() for link in self.study["links"])


@pytest.fixture(scope="module")
def large(tmp_path_factory, postgresql, redis):
    """The processes of docker-compose.yml."""
    url = postgresql.migrated_database()
    redis.client.flushall()
    with SiteAtWork(tmp_path_factory.mktemp("large"), DATABASE_URL=url, REDIS_URL=redis.url, **QUICK) as site:
        site.prepare()
        site.database = lambda: psycopg.connect(url)
        with site.database() as connection:
            connection.execute(COUNT_ENDINGS + NOTE_WRITERS)
        site.start("evalsite", "sweeper")
        site.worker("short")
        site.long, site.web = site.worker("long"), site.gunicorn()
        site.undisturbed = site.train_and_translate()
        (outputs,) = site.undisturbed[1]
        assert len(set(outputs)) == 1500
        yield site


@pytest.fixture
def site(large):
    yield large
    with large.database() as connection:
        wait_for(lambda: not connection.execute("SELECT FROM worker_job WHERE ended_at IS NULL").rowcount)
        endings = "SELECT state, (SELECT count(*) FROM endings WHERE job_id = id) FROM worker_job"
        assert set(connection.execute(endings)) == {("done", 1)}
        writers = "SELECT count(DISTINCT writer) FROM writes GROUP BY job_id, attempt"
        assert set(connection.execute(writers)) == {(1,)}


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """One machine: SQLite, and `evalsite serve` with its runners."""
    with SiteAtWork(tmp_path_factory.mktemp("small"), **QUICK) as site:
        site.prepare()
        site.web = site.serve()
        yield site


@contextmanager
def caught(site, pk, condition):
    """Hold a running job's row once `condition` is true of it, so that it cannot end before the fault."""
    query = f"SELECT FROM worker_job WHERE id = {pk} AND state = 'running' AND {condition} FOR UPDATE"
    deadline = time.monotonic() + JOB_SECONDS
    with suppress(psycopg.OperationalError), site.database() as connection:
        while not connection.execute(query).rowcount:
            state = connection.execute(f"SELECT state FROM worker_job WHERE id = {pk}").fetchone()[0]
            assert state in ("queued", "running") and time.monotonic() < deadline
            connection.rollback()
            time.sleep(0.005)
        yield


def kill_the_web_server_ten_times(site, start):
    chance = random.Random(0)
    with site.annotating() as crowd:
        # Without pauses, so that kills fall inside requests.
        for _ in range(10):
            crowd.pause = 0
            crowd.goes_on(2)
            time.sleep(chance.random() / 10)
            site.kill(site.web)
            site.web = start()
    assert crowd.errors["no connection"] >= 10


def test_killing_the_web_server_loses_nothing_on_postgresql(site):
    training = site.training("train")
    kill_the_web_server_ten_times(site, site.gunicorn)
    assert site.train_and_translate(training) == site.undisturbed


def test_killing_the_web_server_loses_nothing_on_sqlite(small):
    kill_the_web_server_ten_times(small, small.serve)


def test_training_and_translating_go_on_after_their_worker_is_killed(site):
    def kill_in(pk, condition):
        with caught(site, pk, condition):
            site.kill(site.long)
        site.long = site.worker("long")
        job = site.done(pk)
        assert job["interruptions"] >= 1
        return job

    with site.annotating() as crowd:
        training = kill_in(site.training("train"), IN_TRAINING)
        kill_in(site.training("translate", training_job=training["id"]), IN_TRANSLATION)
    assert "Resuming from the last checkpoint" in training["log"]
    assert site.results_of(training["id"]) == site.undisturbed
    assert not crowd.errors


def test_a_frozen_worker_that_wakes_after_its_job_was_retaken_spoils_nothing(site):
    def freeze_in(pk, condition):
        with caught(site, pk, condition):
            os.killpg(site.long.pid, signal.SIGSTOP)
        wait_for(lambda: site.call("job", pk=pk)["worker"].endswith(f":{other.pid}"))
        os.killpg(site.long.pid, signal.SIGCONT)
        return site.done(pk)

    with site.annotating() as crowd:
        other = site.worker("long")
        training = None
        for ask, condition in [("train", IN_TRAINING), ("translate", IN_TRANSLATION)]:
            # The second worker sleeps until the first has the job.
            other.send_signal(signal.SIGSTOP)
            pk = site.training(ask, **({"training_job": training} if training else {}))
            wait_for(lambda pk=pk: site.call("job", pk=pk)["attempt"])
            other.send_signal(signal.SIGCONT)
            assert freeze_in(pk, condition)["attempt"] >= 2
            training = training or pk
        site.kill(other)
    assert site.results_of(training) == site.undisturbed
    assert not crowd.errors


def test_jobs_outlast_a_redis_that_restarts_and_is_flushed(site, redis):
    with site.annotating() as crowd:
        running = site.training("train")
        with caught(site, running, "true"):
            redis.crash()
        asked_meanwhile = site.training("train")
        crowd.goes_on()
        redis.start()
        site.done(running)
        site.done(asked_meanwhile)

        # With no worker there, the message stays in Redis until it is flushed.
        site.long.terminate()
        site.long.wait()
        forgotten = site.training("translate", training_job=asked_meanwhile)
        assert redis.client.llen("long")
        redis.client.flushall()
        site.long = site.worker("long")
        site.done(forgotten)
    assert site.results_of(asked_meanwhile) == site.undisturbed
    assert not crowd.errors


def test_the_site_and_its_jobs_come_back_after_postgresql_crashes(site, postgresql):
    def crash_in(pk, condition):
        refused = crowd.errors[503]
        with caught(site, pk, condition):
            postgresql.crash()
        try:
            wait_for(lambda: crowd.errors[503] > refused)
            assert not site.is_healthy()
        finally:
            postgresql.start()
        return site.done(pk)["id"]

    with site.annotating() as crowd:
        training = crash_in(site.training("train"), IN_TRAINING)
        crash_in(site.training("translate", training_job=training), IN_TRANSLATION)
    assert site.results_of(training) == site.undisturbed
    assert site.is_healthy()


@contextmanager
def disk_full(process):
    """The process and its descendants can write no further than a file's first kilobyte."""

    def family(pid):
        yield pid
        for path in Path(f"/proc/{pid}/task").glob("*/children"):
            with suppress(OSError):  # a thread that has ended meanwhile
                for child in path.read_text().split():
                    yield from family(int(child))

    def limit(size):
        for pid in family(process.pid):
            with suppress(ProcessLookupError):
                resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    limit(1024)
    try:
        yield
    finally:
        limit(resource.RLIM_INFINITY)


def test_a_job_goes_on_when_its_workers_full_disk_has_room_again(site):
    with site.annotating():
        with disk_full(site.long):
            training = site.training("train")
            wait_for(lambda: (job := site.call("job", pk=training))["interruptions"] or job["ended_at"])
        assert "File too large" in site.call("job", pk=training)["log"]
        assert site.train_and_translate(training) == site.undisturbed


def test_one_machine_comes_back_when_its_full_disk_has_room_again(small, large):
    with small.annotating() as crowd:
        training = small.training("train")
        wait_for(lambda: small.call("job", pk=training)["attempt"])
        with disk_full(small.web):
            wait_for(lambda: all(browser.errors[503] > 10 for browser in crowd.browsers))
            assert not small.call("job", pk=training)["ended_at"]
        assert small.train_and_translate(training) == large.undisturbed


def test_a_restored_backup_gives_the_same_report(site, small, postgresql, tmp_path):
    for number, (old, url) in enumerate([(site, ""), (small, postgresql.migrated_database())]):
        with old.annotating():
            pass
        old.run("evalsite", "backup", tmp_path / f"{number}.zip")
        with Site(tmp_path / str(number), DATABASE_URL=url) as new:
            new.restore(tmp_path / f"{number}.zip")
            restored, original = (one.call("report", campaign=old.study["campaign"]) for one in (new, old))
        assert "Alpha" in original["page"]
        assert restored == original
