import pytest
from django.core.files.storage import default_storage
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils.html import strip_tags

from campaigns.assignment.leasing import work_for
from campaigns.catalogues.languages import start_campaigns
from campaigns.design.workload import workload_of
from campaigns.forms import DraftForm
from campaigns.lifecycle import close_campaign, open_campaign, pause_campaign
from campaigns.models import Campaign, Judgment
from campaigns.records import marks_of
from campaigns.team import crowd
from core.progress import silent
from evalsite.demo import demo_annotator, demo_project, simulated_campaign, tour_of
from evalsite.demo.project import build_demo
from listings.models import Listing, Picture
from releases.decisions import decision_of
from tests import make, study
from tests.campaigns.annotating.driving import Visit
from tests.jobs import run_queued
from translation.engines import ENGINES


def as_first_shown(listing_set):
    """What a browser sends if the lead changes nothing."""
    form = DraftForm(None, listing_set)
    fields = [*form, *(field for options in form.option_forms.values() for field in options)]
    return {field.html_name: field.value() for field in fields if field.value() is not None}


def test_the_forms_defaults_make_a_campaign_with_three_links(project, as_lead):
    listing_set = make.listing_set(project, 14)
    study.graded_runs(listing_set)
    page = as_lead.post(
        reverse("campaigns:new", args=[listing_set.pk]), as_first_shown(listing_set), follow=True
    )
    campaign = Campaign.objects.get()
    assert [task.protocol for task in campaign.tasks.all()] == ["adequacy", "ranking"]
    assert [load.screens for load in workload_of(campaign).tasks] == [(14 + 2) * 3, 14 + 2]
    assert page.text.count("data-copy") == 3
    as_lead.post(reverse("campaigns:open", args=[campaign.pk]))
    assert [task.screen_count for task in campaign.tasks.all()] == [48, 16]


def test_a_second_campaign_on_a_set_is_offered_another_name(project):
    listing_set = study.draft(project).listing_set
    first = as_first_shown(listing_set)["name"]
    Campaign.objects.update(name=first)
    assert first.startswith("Evaluation, ") and as_first_shown(listing_set)["name"] == f"{first} 2"


def test_the_form_of_the_open_link_has_every_setting(project, as_lead):
    page = as_lead.get(reverse("campaigns:open_link", args=[study.draft(project).pk])).text
    assert [name for name in crowd.SETTINGS if f'name="{name}"' not in page] == []


def test_saving_a_draft_keeps_the_order_of_its_tasks(project, as_lead):
    campaign = study.draft(project, 3, ["ranking", "adequacy"], pictures=True)
    typed = as_first_shown(campaign.listing_set) | {"tasks": ["adequacy", "ranking", "picture_study"]}
    as_lead.post(reverse("campaigns:settings", args=[campaign.pk]), typed)
    assert [task.protocol for task in campaign.tasks.all()] == ["picture_study", "ranking", "adequacy"]


def test_links_follow_the_public_address_and_warn_without_one(project, as_lead, settings):
    campaign = study.opened(project)
    url, local = campaign.get_absolute_url(), {"Host": "localhost"}
    assert "work only on this machine" in as_lead.get(url, headers=local).text
    settings.PUBLIC_URL = "http://lab.example:8000"
    page = as_lead.get(url, headers=local).text
    assert "work only on this machine" not in page
    assert f"http://lab.example:8000{campaign.annotators.get().path}" in page


def test_a_campaign_that_cannot_work_is_refused_in_the_form_and_keeps_what_was_typed(project, as_lead):
    listing_set = make.listing_set(project, 3)
    make.run(listing_set, "Alone", str)
    typed = as_first_shown(listing_set) | {"tasks": ["ranking"], "instructions": "Be kind."}
    page = as_lead.post(reverse("campaigns:new", args=[listing_set.pk]), typed)
    assert "Ranking needs at least two systems" in page.text
    assert "Be kind." in page.text
    assert not Campaign.objects.exists()


def test_the_api_runs_a_campaign_on_a_seeded_sample(project, api):
    listing_set = make.listing_set(project, 30)
    study.graded_runs(listing_set)
    body = {
        "name": "By script",
        "tasks": [{"protocol": "ranking", "options": {"ties": False}}],
        "sample_size": 5,
        "seed": 7,
    }
    samples = []
    for _ in range(2):
        pk = api.post(reverse("api:new_campaign", args=[listing_set.pk]), body, format="json").json()["id"]
        added = api.post(reverse("api:annotators", args=[pk]), {"names": ["Ann"]}, format="json").json()
        assert api.post(reverse("api:open_campaign", args=[pk])).json()["state"] == "open"
        annotator = Campaign.objects.get(pk=pk).annotators.get()
        assert added["annotators"][0]["link"].endswith(annotator.path)
        samples.append({screen["source"] for screen in Visit(annotator).work()["screens"]})
    assert samples[0] == samples[1]
    assert len(samples[0]) == 5
    url = reverse("api:campaign", args=[pk])
    assert api.patch(url, {"instructions": "Be kind."}, format="json").json()["instructions"] == "Be kind."
    assert "only its name" in api.patch(url, {"sample_size": 6}, format="json").json()["detail"]


def test_what_is_in_use_cannot_be_deleted_and_the_rest_goes_whole(project, api):
    campaign = study.judged(project, 3, pictures=True)
    set_url = reverse("api:set", args=[campaign.listing_set_id])
    campaign_url = reverse("api:campaign", args=[campaign.pk])
    stored = str(Picture.objects.first().file)
    for url in (set_url, reverse("api:run", args=[campaign.campaign_runs.first().run_id])):
        assert "the campaign Titles uses it" in api.delete(url).json()["detail"]
        assert api.get(url).status_code == 200
    assert "Close the campaign" in api.delete(campaign_url).json()["detail"]
    close_campaign(None, campaign)
    for url in (campaign_url, set_url):
        assert api.delete(url).status_code == 204
        run_queued()
    assert not (Judgment.objects.exists() or Listing.objects.exists() or Picture.objects.exists())
    assert not default_storage.exists(stored)
    assert project.log.filter(action="deleted").count() == 2


@pytest.mark.django_db
def test_the_demo_can_be_annotated_and_its_simulated_study_says_that_it_is():
    project = demo_project()
    for _ in range(2):
        build_demo(project, silent)
    titles = project.sets.get(catalogue=None, document_count=0)
    assert (titles.picture_count, titles.campaigns.count()) == (60, 2)
    releases = project.programmes.get().releases.reverse()
    assert [(one.simulated, decision_of(one).outcome) for one in releases] == [
        (True, outcome) for outcome in ("ship", "blocked", "not_shown")
    ]
    assert not project.campaigns.exclude(listing_set__catalogue=None).filter(simulated=False)
    assert not {system.name.lower() for system in project.systems.all()} & set(ENGINES)
    (product, *_) = work_for(demo_annotator(project)).screens
    assert (product.listing.part, product.listing.further_pictures.count()) == ("title", 2)

    finished, browser = simulated_campaign(project), make.browser_of(make.member(project, "lead"))
    run_queued()
    _, caught, verdict, decision = (browser.get(stop.url).text for stop in tour_of(project))
    assert "“42” became “44”" in caught
    assert "Example A is the best of the 3 systems" in strip_tags(verdict)
    assert "Example 3 is blocked in every language" in strip_tags(decision)
    assert "30 listings with a confirmed wrong number or unit in German, French and Spanish" in decision
    assert finished.completed
    assert marks_of(finished).status.eq("counted").all()
    for route in (
        "campaigns:campaign",
        "analytics:results",
        "analytics:details",
        "meta:metrics",
        "quality:annotators",
        "analytics:export",
    ):
        assert "<strong>simulated</strong>" in browser.get(reverse(route, args=[finished.pk])).text


def test_a_campaign_in_several_languages_is_one_row_and_waits_for_the_lead_once(project, admin, as_admin):
    catalogue = project.catalogues.create(name="Spring")
    for tag in ("de", "fr"):
        study.translated_products(make.products(project, 2, name=tag, target=tag, catalogue=catalogue))
    teams = dict.fromkeys(catalogue.published_sets, 1)
    group = start_campaigns(admin, catalogue, teams, ["Alpha", "Beta"], {"adequacy": {}}, open=True)

    def to_dos():
        return [one.url for one in as_admin.get(project.get_absolute_url()).context["to_dos"]]

    for address in (project.get_absolute_url(), f"/projects/{project.pk}/campaigns/"):
        assert as_admin.get(address).context["campaigns"] == [group]
    assert reverse("planning:catalogue_goals", args=[catalogue.pk]) in as_admin.get(address).text
    assert to_dos() == []
    german, french = group.members
    study.judge(german)
    assert to_dos() == [german.get_absolute_url()]
    pause_campaign(admin, french)
    assert to_dos() == [german.get_absolute_url()]
    open_campaign(admin, french)
    study.judge(french)
    assert to_dos() == [group.get_absolute_url()]


def test_more_campaigns_in_several_languages_take_no_more_queries_to_list(project, admin, as_admin):
    catalogue = project.catalogues.create(name="Spring")
    study.translated_products(make.products(project, 2, catalogue=catalogue))
    chosen, counts = (dict.fromkeys(catalogue.published_sets, 1), ["Alpha"], {"adequacy": {}}), []
    for name in ("First", "Second"):
        group = start_campaigns(admin, catalogue, *chosen, open=False, name=name)
        group.campaigns.update(simulated=name == "Second")
        with CaptureQueriesContext(connection) as queries:
            page = as_admin.get(reverse("campaigns:list", args=[project.pk])).text
        counts.append(len(queries))
    assert counts[1] <= counts[0]
    assert page.count("Adequacy on Spring, in 1 language") == 2 and page.count(">simulated<") == 1
