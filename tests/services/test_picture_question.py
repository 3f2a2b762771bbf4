import pytest
from django.urls import reverse

from services.translators import save_translator
from tests import make
from tests.jobs import run_next, run_queued
from tests.loopback_services import error
from tests.services.helpers import time_passes, translator_of
from worker import jobs
from worker.execution import run_job


@pytest.fixture
def job(api, project, llm):
    translator, titles = (
        translator_of(project, llm, prompt="Sell it."),
        make.listing_set(project, 2, pictures=True),
    )
    reply = api.post(reverse("api:picture_question", args=[translator.pk]), {"listing_set": titles.pk})
    return project.jobs.get(pk=reply.json()["id"])


def until_it_ends(job):
    while job.is_live:
        time_passes()
        run_queued()
        job.refresh_from_db()


def test_both_runs_differ_only_in_the_picture_and_the_papers_campaign_is_drafted(project, llm, job):
    run_job(job.pk)
    job.refresh_from_db()
    assert job.is_put_off
    until_it_ends(job)
    campaign = project.campaigns.get(pk=job.result["campaign"])
    assert (campaign.state, [task.protocol for task in campaign.tasks.all()]) == (
        "draft",
        ["adequacy", "ranking"],
    )
    assert {entry.run.name for entry in campaign.campaign_runs.all()} == {"model", "model with picture"}
    assert ["image_url" in str(request.body) for request in llm.requests] == [False, False, True, True]
    assert all(request.body["messages"][0]["content"].startswith("Sell it.") for request in llm.requests)


def test_it_fails_with_the_services_reason_and_a_retry_goes_on(project, llm, job):
    llm.script += [None, None, error(403, "No pictures on this plan")]
    until_it_ends(job)
    assert "No pictures on this plan" in job.error
    jobs.retry(job)
    until_it_ends(job)
    assert (project.campaigns.count(), len(llm.requests)) == (1, 5)


def test_no_campaign_is_drafted_if_only_one_of_the_two_got_another_model(project, llm, job):
    llm.script += [None, None, error(400, "This model cannot see"), error(400, "This model cannot see")]
    until_it_ends(job)
    save_translator(None, project.translators.get(name="model with picture"), model="seeing")
    jobs.retry(job)
    until_it_ends(job)
    assert "more than the picture" in job.error and not project.campaigns.exists()


def test_cancelling_it_cancels_both_translations(llm, job):
    jobs.cancel(job)
    assert not run_next() and not llm.requests
