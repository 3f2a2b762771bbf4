"""Pages offer what can be done next, and nothing that would be refused."""

import pytest
from django.core.files.base import ContentFile
from django.urls import reverse

from campaigns.lifecycle import close_campaign
from campaigns.team.annotators import add_annotators
from studies.forms import StudyForm
from tests import make, study
from tests.exchange.formats.samples import as_csv
from tests.exchange.helpers import confirm, upload_listings
from tests.jobs import run_queued
from tests.training.helpers import shop_sets, trained
from training.models import TrainedModel
from worker import jobs


def test_the_overview_suggests_a_set_with_translations_and_leads_to_all_sets(project, as_lead):
    oldest = make.listing_set(project, name="To judge")
    page = as_lead.get(project.get_absolute_url()).text
    assert "Add a system to To judge" in page and "All 1 sets" not in page
    study.graded_runs(oldest)
    for number in range(5):
        make.listing_set(project, name=f"Training {number}")
    page = as_lead.get(project.get_absolute_url()).text
    assert "Start one on To judge" in page and "All 6 sets" in page


def test_the_overview_leads_to_a_running_study_and_asks_no_system_of_a_monolingual_set(project, as_lead):
    translatable = make.listing_set(project, name="To judge")
    make.listing_set(project, name="German only", target="")
    assert "Add a system to To judge" in as_lead.get(project.get_absolute_url()).text
    running = project.studies.create(name="Listing study")
    page = as_lead.get(project.get_absolute_url()).text
    assert f'href="{running.get_absolute_url()}"' in page and "Add a system" not in page
    running.delete()
    project.sets.filter(pk=translatable.pk).update(target_language="")
    assert "Add a system" not in as_lead.get(project.get_absolute_url()).text


@pytest.mark.parametrize(
    ("kind", "asker", "lead_may"),
    [("demo", "admin", False), ("demo", "lead", True), ("demo", None, False), ("results", None, True)],
)
@pytest.mark.parametrize("action", ["cancel", "retry"])
def test_a_jobs_button_is_shown_to_those_who_may_press_it(
    project, admin, lead, kind, asker, lead_may, action
):
    for visitor in (lead, admin):
        job = jobs.enqueue(kind, project, "Work", {}, user={"admin": admin, "lead": lead}.get(asker))
        if action == "retry":
            jobs.cancel(job)
        browser, url = make.browser_of(visitor), reverse(f"worker:{action}", args=[job.pk])
        offered = url in browser.get(job.get_absolute_url()).text
        assert offered == (browser.post(url).status_code == 302) == (visitor == admin or lead_may)


def test_the_only_admin_is_not_offered_to_step_down(project, as_admin):
    url = reverse("accounts:members", args=[project.pk])
    page = as_admin.get(url).text
    assert "Make lead" not in page and "Remove" not in page
    make.member(project, "admin", "second")
    assert as_admin.get(url).text.count("Make lead") == 2


def test_a_refused_model_can_be_discarded_where_the_refusal_stands(project, as_admin):
    as_admin.post(reverse("training:upload", args=[project.pk]), {"file": ContentFile(b"text", "bad.zip")})
    run_queued()
    page = as_admin.get(TrainedModel.objects.get().get_absolute_url()).text
    assert "cannot be read as a zip file" in page and "Discard this upload" in page


@pytest.mark.slow
def test_plain_titles_can_be_back_translated_whatever_target_language_was_guessed(project, as_admin):
    german = confirm(as_admin, upload_listings(as_admin, project, {"shop.de": "Roter Stuhl\nBlaue Lampe\n"}))
    assert (german.source_language, german.target_language) == ("de", "en")
    assert german in StudyForm(project, None).offered["monolingual_set"]
    model = trained(shop_sets(project), options={"tuning_rounds": 0}, backwards=True)
    assert as_admin.get(model.get_absolute_url()).context["to_back_translate"].offered == [german]


@pytest.mark.parametrize(("name", "hinted"), [("Translation", True), ("Old translation", False)])
def test_the_preview_says_when_one_of_two_translations_became_a_reference(project, as_admin, name, hinted):
    rows = [["Source", name, "New translation"], ["Red wool scarf", "Roter Wollschal", "Rot Wolle Schal"]]
    upload = upload_listings(as_admin, project, {"titles.csv": as_csv(rows)})
    assert ("One system was found" in as_admin.get(upload.get_absolute_url()).text) == hinted


def test_a_closed_campaign_offers_one_download_and_no_setting_that_is_fixed(project, as_lead):
    campaign = study.judged(project, 3)
    close_campaign(None, campaign)
    page = as_lead.get(reverse("analytics:results", args=[campaign.pk])).text
    assert page.count("everything.zip") == 1
    assert "state your own" not in as_lead.get(reverse("planning:plan", args=[campaign.pk])).text


@pytest.mark.parametrize("check_rate", [0, 30])
def test_the_columns_of_hidden_checks_appear_once_there_are_any(project, as_lead, check_rate):
    campaign = study.judged(project, 20, check_rate=check_rate)
    page = as_lead.get(reverse("quality:annotators", args=[campaign.pk])).text
    assert ("Degraded ones caught" in page) == bool(check_rate)


def test_a_draft_says_what_its_picture_study_passes_over_and_asks_for_even_halves(project, as_lead):
    campaign = study.draft(project, 6, ["picture_study"], pictures=True)
    campaign.listing_set.listings.filter(position__lt=2).update(picture=None)
    add_annotators(campaign, 3)
    page = as_lead.get(campaign.get_absolute_url()).text
    assert "Picture study covers 4 of the listings" in page and "Add one more" in page
    add_annotators(campaign, 1)
    assert "Add one more" not in as_lead.get(campaign.get_absolute_url()).text


@pytest.mark.django_db(transaction=True)
def test_the_table_of_a_five_point_scale_is_not_cut_off(project, lead, open_page):
    campaign = study.judged(project, 3, ["adequacy_fluency"])
    page = open_page(reverse("analytics:details", args=[campaign.pk]), user=lead)
    hidden = page.locator(".beside .scroll").evaluate_all(
        "all => all.map(t => t.scrollWidth - t.clientWidth)"
    )
    assert hidden == [0, 0]
