"""A large campaign opens on its first listings, and a job prepares the rest."""

import pytest
from django.urls import reverse

from analytics.planning.looks import looks_of, queue_due_looks, schedule_of
from campaigns.assignment import preparation
from campaigns.assignment.leasing import Outlook, work_for
from campaigns.assignment.status import Status, status_of
from campaigns.design import workload
from campaigns.lifecycle import close_campaign, open_campaign
from campaigns.models import Quota
from campaigns.progress import is_finished
from campaigns.team.annotators import add_annotators
from tests import study
from tests.campaigns.test_obstacles import cure, progress
from tests.jobs import run_queued
from tests.study import simulate


@pytest.fixture(autouse=True)
def ten_is_large(monkeypatch):
    monkeypatch.setattr(preparation, "IN_A_REQUEST", 8)
    for module in (preparation, workload):
        monkeypatch.setattr(module, "CHUNK", 4)


def opened_by(api, campaign):
    add_annotators(campaign, 1)
    reply = api.post(reverse("api:open_campaign", args=[campaign.pk]))
    campaign.refresh_from_db()
    assert (reply.status_code, reply.json()["state"]) == (200, "open")
    return reply.json()


def work_of(campaign):
    quotas = Quota.objects.filter(task__campaign=campaign).order_by("task", "order")
    return (
        list(quotas.values_list("listing__position", "order", "places", "wave")),
        list(campaign.tasks.values_list("place_count", "screen_count")),
        campaign.candidates.count(),
    )


def test_a_small_campaign_opens_at_once(api, project):
    reply = opened_by(api, study.draft(project, 8))
    assert (reply["preparing"], reply["job"], project.jobs.count()) == (False, None, 0)


def test_the_links_work_at_once_and_the_job_ends_in_the_same_work(api, project):
    campaign, whole = (study.draft(project, 18, ["adequacy", "ranking"], overlap=True) for _ in range(2))
    open_campaign(None, whole)
    reply = opened_by(api, campaign)
    assert reply["preparing"] and reply["planned_listings"] == 18 and len(work_of(campaign)[0]) == 2 * 8
    assert work_for(campaign.annotators.get()).screens and progress(api, campaign)["obstacles"] == []
    run_queued()
    assert api.get(reverse("api:job", args=[reply["job"]])).json()["state"] == "done"
    campaign.refresh_from_db()
    assert not campaign.preparing and work_of(campaign) == work_of(whole)


def test_a_cancelled_job_is_an_obstacle_with_a_cure(api, project):
    campaign = study.draft(project, 10, ["ranking"])
    api.post(reverse("api:cancel_job", args=[opened_by(api, campaign)["job"]]))
    cure(api, campaign, "unprepared", "[Prepare the rest]")
    run_queued()
    simulate(campaign.annotators.get(), study.careful())
    campaign.refresh_from_db()
    assert is_finished(campaign) and campaign.annotators.get().answer_count == 10


def test_judging_only_the_first_listings_does_not_complete_the_plan(api, project):
    campaign = study.draft(project, 10, ["ranking"])
    opened_by(api, campaign)
    simulate(campaign.annotators.get(), study.careful())
    assert not is_finished(campaign)
    close_campaign(None, campaign)
    run_queued()
    assert not campaign.completed and project.jobs.get().state == "done"


def test_whoever_runs_out_of_prepared_listings_waits_and_is_not_thanked(api, project):
    campaign = study.draft(project, 10, ["ranking"])
    opened_by(api, campaign)
    simulate(annotator := campaign.annotators.get(), study.careful())
    assert (work_for(annotator).outlook, status_of(annotator)) == (Outlook.PAUSED, Status.WORKING)
    run_queued()
    simulate(annotator, study.careful())
    assert (work_for(annotator).outlook, status_of(annotator)) == (Outlook.DONE, Status.FINISHED)
    assert annotator.answer_count == 10


def test_looks_wait_for_the_job_and_are_those_of_the_whole_plan(api, project):
    campaign = study.draft(project, 30, ["ranking"], stopping="sequential", difference=0.2)
    opened_by(api, campaign)
    simulate(campaign.annotators.get(), study.careful())
    queue_due_looks()
    assert schedule_of(campaign).looks == (6, 12, 18, 24, 30) and project.jobs.count() == 1
    run_queued()
    queue_due_looks()
    run_queued()
    assert [look.listings for look in looks_of(campaign)] == [6, 12]


def test_a_large_extension_is_a_job_too(api, project):
    campaign = study.opened(project, 18, sample_size=10)
    url, wish = (
        reverse("api:extend_campaign", args=[campaign.pk]),
        {"sample_size": 18, "annotators_per_listing": 2},
    )
    assert api.post(url, wish).json()["job"]
    assert "still being prepared" in api.post(url, {"annotators_per_listing": 3}).text
    run_queued()
    assert work_of(campaign) == work_of(study.opened(project, 18, annotators_per_listing=2))
