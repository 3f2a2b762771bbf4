"""What the sweeper tells a real Redis, with no worker to take the messages."""

import threading
from datetime import timedelta
from unittest.mock import Mock

import pytest
from django.utils import timezone

from tests.servers import free_port
from worker import celery_app
from worker.attempts import Stopped
from worker.celery_app import app, publish
from worker.execution import claim
from worker.models import Job
from worker.sweeper import sweep, sweeping


@pytest.fixture
def broker(redis, settings, monkeypatch):
    # A database of its own, as other tests' workers listen on the first.
    settings.REDIS_URL = redis.url.removesuffix("0") + "1"
    settings.JOB_HEARTBEAT_SECONDS = 60
    monkeypatch.setitem(app.conf, "broker_write_url", settings.REDIS_URL)
    with redis.client.from_url(settings.REDIS_URL) as client:
        yield client
        client.flushdb()


def sent(project, count, queue="long"):
    jobs = [Job.objects.create(project=project, kind="demo", queue=queue) for _ in range(count)]
    assert all(publish(job) for job in jobs)
    return jobs


def sweep_minutes_later():
    for job in Job.objects.exclude(sent_at=None):
        Job.objects.filter(pk=job.pk).update(sent_at=job.sent_at - timedelta(minutes=2))
    sweep()


def take(queue="long"):
    """The job of the next message, as a worker would get it."""
    with app.connection_for_write() as connection:
        message = connection.default_channel.basic_get(queue, no_ack=True)
        return message and message.decode()[0][0]


def test_jobs_that_only_wait_are_not_sent_again(project, broker):
    jobs = sent(project, 4)
    for _ in range(3):
        sweep_minutes_later()
    assert list(iter(take, None)) == [job.pk for job in jobs]


def test_a_job_that_is_put_off_is_sent_when_its_time_has_come(project, broker):
    [job] = sent(project, 1)
    with pytest.raises(Stopped):
        claim(take()).put_off(3600, "The service is busy.")
    sweep_minutes_later()
    assert (take(), claim(job.pk)) == (None, None)
    Job.objects.update(not_before=timezone.now())
    sweep()
    assert take() == job.pk


def test_whatever_became_of_the_messages_one_for_each_queue_is_enough(project, broker):
    long, short = sent(project, 3), sent(project, 30, "short")
    broker.flushdb()
    sweep()
    assert (take(), take("short")) == (None, None), "a worker may be claiming them"
    for _ in range(3):
        sweep_minutes_later()
    assert (list(iter(take, None)), list(iter(lambda: take("short"), None))) == ([long[0].pk], [short[0].pk])


def test_a_worker_with_no_place_for_them_does_not_make_every_job_be_sent_again(project, broker, monkeypatch):
    monkeypatch.setattr(celery_app, "_pool", Mock(queues=["short"]), raising=False)
    monkeypatch.setattr(celery_app, "close_old_connections", Mock())  # the test's transaction must last
    sent(project, 30, "short")
    for expected in (30, 1, 1):
        assert broker.llen("short") == expected
        for job_id in iter(lambda: take("short"), None):
            celery_app.run_job_task(job_id)
        sweep_minutes_later()


def test_a_cancelled_jobs_message_hides_a_loss_only_until_it_is_taken(project, broker):
    lost, cancelled = sent(project, 2)
    take()
    Job.objects.filter(pk=cancelled.pk).update(state="cancelled")
    sweep_minutes_later()
    assert take() == cancelled.pk
    sweep_minutes_later()
    assert list(iter(take, None)) == [lost.pk]


def test_the_sweep_goes_on_without_a_broker(project, broker, monkeypatch, caplog):
    [job] = sent(project, 1)
    monkeypatch.setitem(app.conf, "broker_write_url", f"redis://127.0.0.1:{free_port()}")
    sweep_minutes_later()
    job.refresh_from_db()
    assert job.sent_at < timezone.now() - timedelta(minutes=1)
    assert "The broker does not answer" in caplog.text


def test_looks_do_not_wait_for_the_next_sweep(db, settings, monkeypatch):
    settings.JOB_HEARTBEAT_SECONDS = 3600
    asked = threading.Event()
    monkeypatch.setattr("worker.sweeper.URGENT_SECONDS", 0.01)
    monkeypatch.setattr("analytics.planning.looks.queue_due_looks", asked.set)
    with sweeping():
        assert asked.wait(30)
