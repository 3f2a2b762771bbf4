from datetime import timedelta

import pytest
from django.db.models import F

from analytics import stored_results
from analytics.overview import AllFigures
from campaigns.assignment.leasing import work_for
from campaigns.lifecycle import close_campaign
from campaigns.simulation import answer_screen
from campaigns.team.annotators import start
from tests import study
from tests.analytics.reading import details_url, results_url, words_of
from tests.browsers import accessibility_faults, fits_its_width
from tests.jobs import run_queued
from translation.systems import edit_system
from worker import jobs
from worker.execution import run_job
from worker.models import Result


@pytest.fixture
def campaign(project):
    return study.opened(project, 4, ("adequacy", "ranking"), pictures=True)


@pytest.fixture
def answer(campaign):
    start(annotator := campaign.annotators.get(), {})
    screens = iter(work_for(annotator).screens)
    return lambda count=1: [answer_screen(annotator, next(screens), study.careful()) for _ in range(count)]


@pytest.fixture
def large(monkeypatch):
    monkeypatch.setattr(stored_results, "MOST_IN_A_REQUEST", 0)


def waiting(project):
    return project.jobs.filter(kind="results", state="queued")


def test_a_small_campaign_is_computed_once_for_each_change(as_lead, project, campaign, answer):
    answer()
    first = stored_results.answer(campaign, AllFigures())
    assert stored_results.answer(campaign, AllFigures()) == first
    assert first.value == AllFigures().compute(campaign)
    seen = as_lead.get(results_url(campaign)).context["state"]
    assert as_lead.get(results_url(campaign), headers={"X-Seen": seen}).status_code == 204
    answer()
    assert "From 2 judgments" in words_of(as_lead.get(results_url(campaign), headers={"X-Seen": seen}))
    edit_system(None, project.systems.first(), "Renamed", "")
    assert "Alpha" not in words_of(as_lead.get(results_url(campaign))) and not waiting(project)


def test_a_polling_page_leaves_to_a_job_what_a_reload_computes(
    as_lead, project, campaign, answer, monkeypatch
):
    monkeypatch.setattr(stored_results, "MOST_IN_A_POLL", 0)
    answer()
    polling = {"X-Seen": as_lead.get(results_url(campaign)).context["state"]}
    answer()
    assert "1 answer has come in since" in words_of(as_lead.get(results_url(campaign), headers=polling))
    Result.objects.update(computed_at=F("computed_at") - timedelta(minutes=30))
    assert "An update is on its way" in words_of(as_lead.get(results_url(campaign), headers=polling))
    assert "From 2 judgments" in words_of(as_lead.get(results_url(campaign)))


def test_a_large_campaign_shows_its_stored_result_and_rests_between_jobs(
    as_lead, api, project, campaign, answer, large
):
    answer(2)
    assert "Computing the results" in words_of(as_lead.get(results_url(campaign)))
    assert api.get("/api/v1" + results_url(campaign)).status_code == 202
    run_job(waiting(project).get().pk)
    answer(3)
    page = words_of(as_lead.get(results_url(campaign)))
    assert "From 2 judgments" in page and "3 answers have come in since" in page
    (flags,) = waiting(project)
    assert flags.arguments["kind"].endswith("QualityQuestion")
    run_job(flags.pk)
    assert as_lead.get(results_url(campaign)).status_code == 200 and not waiting(project)

    Result.objects.update(computed_at=F("computed_at") - timedelta(minutes=30))
    assert "An update is on its way" in words_of(as_lead.get(results_url(campaign)))
    run_queued()
    assert "From 5 judgments" in words_of(as_lead.get(results_url(campaign)))
    close_campaign(None, campaign)
    assert "The campaign has changed since" in words_of(as_lead.get(results_url(campaign)))
    assert waiting(project).count() == 2  # the results, and the flags


def test_a_cancelled_job_is_not_started_again_by_the_next_look(as_lead, project, campaign, answer, large):
    answer()
    as_lead.get(results_url(campaign, "listings/"))
    jobs.cancel(waiting(project).get())
    page = words_of(as_lead.get(results_url(campaign, "listings/")))
    assert "This job was cancelled" in page and not waiting(project)


def test_the_page_follows_the_answers_and_keeps_what_was_unfolded(open_page, lead, campaign, answer):
    answer(11)
    page = open_page(details_url(campaign), user=lead, phone=True)
    page.click("#more-adequacy-systems summary")
    answer()
    page.wait_for_selector("text=From 12 judgments", timeout=60_000)
    assert page.is_visible("#table-adequacy-systems") and fits_its_width(page)
    assert (
        page.locator("#chart-adequacy-intervals img").evaluate("c => c.decode().then(() => c.naturalWidth)")
        == 330
    )
    assert accessibility_faults(page) == []
    page.click("text=Where Alpha beats Beta")
    page.wait_for_selector(".thumbnail img")
    assert fits_its_width(page) and accessibility_faults(page) == []
