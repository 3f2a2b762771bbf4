"""What the sweeper tells a real Redis, with no worker to take the messages."""

from datetime import timedelta

import pytest
from django.utils import timezone

from tests.services import free_port
from worker.celery_app import app, publish
from worker.models import Job
from worker.sweeper import sweep


@pytest.fixture
def broker(redis, settings, monkeypatch):
    # A database of its own, as other tests' workers listen on the first.
    settings.REDIS_URL = redis.url.removesuffix("0") + "1"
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


def test_what_a_flush_lost_is_sent_once_although_newer_jobs_wait(project, broker):
    lost, other = sent(project, 3), sent(project, 1, "short")
    broker.flushdb()
    newer = sent(project, 2)
    for _ in range(3):
        sweep_minutes_later()
    assert list(iter(take, None)) == [job.pk for job in newer + lost]
    assert (take("short"), take("short")) == (other[0].pk, None)


def test_a_message_that_died_with_its_worker_is_replaced_but_not_while_the_worker_may_be_claiming_it(
    project, broker
):
    first, second = sent(project, 2)
    assert take() == first.pk
    sweep()
    assert broker.llen("long") == 1
    sweep_minutes_later()
    assert list(iter(take, None)) == [second.pk, first.pk]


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
