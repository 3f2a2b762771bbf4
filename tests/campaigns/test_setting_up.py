import json

import pytest
from django.urls import reverse

from campaigns.design.drafts import create_campaign
from campaigns.design.sample import sampled_listings
from campaigns.examples import add_example
from campaigns.lifecycle import close_campaign, open_campaign
from core.errors import Refusal
from tests import make, study

WITH_REFERENCE = {"direct_assessment": {"reference": True}}


def with_three_references(project, **settings):
    listing_set = make.listing_set(project, 12)
    listing_set.listings.filter(position__gte=3).update(references=[])
    return create_campaign(listing_set, study.graded_runs(listing_set), WITH_REFERENCE, **settings)


def test_examples_come_from_outside_the_sample_and_each_has_a_listing_of_its_own(project):
    campaign = study.draft(project, 12, sample_size=8)
    drawn = {add_example(campaign.tasks.get()).listing_id for _ in range(4)}
    assert len(drawn) == 4
    assert drawn.isdisjoint(sampled_listings(campaign))


def test_an_example_has_the_reference_that_its_task_shows(project):
    task = with_three_references(project).tasks.get()
    assert all(add_example(task).listing.references for _ in range(5))
    with pytest.raises(Refusal, match="no listing with the id L5"):
        add_example(task, listing_key="L5")


def test_a_sequential_campaign_left_with_too_few_listings_does_not_open(project):
    campaign = with_three_references(project, stopping="sequential", difference=5)
    with pytest.raises(Refusal, match="sample must be at least 10"):
        open_campaign(None, campaign)


def test_the_picture_arms_go_when_the_picture_study_goes(project, as_lead):
    campaign = study.draft(project, 4, ["adequacy", "picture_study"], pictures=True)
    url = reverse("campaigns:settings", args=[campaign.pk])
    shown = {field.name: field.value() for field in as_lead.get(url).context["form"]}
    as_lead.post(
        url, {name: value for name, value in shown.items() if value is not None} | {"tasks": "adequacy"}
    )
    campaign.refresh_from_db()
    assert (campaign.tasks.count(), campaign.picture_arms) == (1, False)


def test_a_lead_sees_the_welcome_page_of_a_draft(project, as_lead):
    campaign = study.draft(project, consent="We keep **your** answers.", questionnaire="Native language?")
    page = as_lead.get(reverse("annotate:try", args=[campaign.pk]) + "?welcome").text
    assert "<strong>your</strong>" in page
    assert "Native language?" in page


def test_an_overview_that_follows_a_campaign_reloads_once_it_has_closed(project, as_lead):
    campaign = study.opened(project)
    assert "HX-Refresh" not in as_lead.get(campaign.get_absolute_url(), headers={"HX-Request": "true"})
    close_campaign(None, campaign)
    assert "HX-Refresh" in as_lead.get(campaign.get_absolute_url(), headers={"HX-Request": "true"})


@pytest.mark.parametrize("options", [{"\ud83d": 1}, {"questions": "A: \ud83d? | a | b"}])
def test_half_an_emoji_in_a_tasks_options_is_refused(project, api, options):
    url = reverse("api:campaign", args=[study.draft(project).pk])
    body = json.dumps({"tasks": [{"protocol": "custom_scale", "options": options}]})
    assert api.patch(url, body, content_type="application/json").status_code == 400


def test_a_tolerance_that_is_no_number_is_refused(project, api):
    campaign = study.draft(project)
    body = {
        "task": campaign.tasks.get().pk,
        "listing_key": "L0",
        "answer": {"adequacy": 1},
        "tolerance": "nan",
    }
    assert api.post(reverse("api:examples", args=[campaign.pk]), body, format="json").status_code == 400
