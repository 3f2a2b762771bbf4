"""The Jobs page says what is missing."""

from datetime import timedelta

from django.urls import reverse
from django.utils import timezone

from worker.models import Job, Worker
from worker.presence import report_presence, unserved_queues
from worker.sweeper import sweep


def warnings_of(client, project):
    page = client.get(reverse("worker:jobs", args=[project.pk])).text
    return page.count("No worker serves"), page.count("No sweeper is running")


def test_a_worker_does_not_count_as_a_sweeper(project, as_admin):
    report_presence(["short", "long"])
    assert warnings_of(as_admin, project) == (0, 1)


def test_a_sweeper_serves_no_queue_and_is_missed_when_it_falls_silent(project, as_admin):
    sweep()
    assert warnings_of(as_admin, project) == (2, 0)
    Worker.objects.update(seen_at=timezone.now() - timedelta(minutes=2))
    assert warnings_of(as_admin, project) == (2, 1)


def test_a_job_that_waits_for_a_gpu_worker_is_warned_of_after_the_setting_has_changed(project):
    assert "gpu" not in unserved_queues()
    Job.objects.create(project=project, kind="count", queue="gpu")
    assert "gpu" in unserved_queues()
