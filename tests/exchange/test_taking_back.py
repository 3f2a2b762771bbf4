"""The latest addition to a set can be taken back, until something uses it."""

import numpy as np
import pytest
from playwright.sync_api import expect

from campaigns.growth import grow, plan_growth
from campaigns.models import Campaign
from core.errors import Refusal
from exchange.corrections.additions import take_back
from listings.models import Listing, ListingSet, Picture
from scoring.run_scores import store_uploaded
from scoring.tables import metric_table
from tests import make, study
from tests.campaigns.test_added_listings import further
from tests.campaigns.test_growth import begun
from tests.exchange.helpers import confirm, send, stored_files
from tests.jobs import run_queued
from translation.models import Output, Run
from worker.models import Job

LAMP = "title,reference,output: A,output: C,picture,field: brand\nLamp,Lampe,Licht,Leuchte,t.png,Acme\n"


def add(as_admin, listing_set, text=LAMP):
    files = {"more.csv": text, "t.png": make.png()}
    upload = send(as_admin, f"/sets/{listing_set.pk}/listing-uploads/", files)
    confirm(as_admin, upload)
    listing_set.refresh_from_db()
    return upload


def training_on(listing_set, role="training", **job):
    project = listing_set.project
    job = Job.objects.create(project=project, kind="train_model", **job)
    project.trained_models.create(name="M", job=job).uses.create(listing_set=listing_set, role=role)


def test_the_set_and_its_scores_are_as_before(as_admin, admin, project):
    chairs, api = make.listing_set(project, 2), make.api_of(admin)
    run = make.run(chairs, "A", ["roter Stuhl Modell 0 aus Holz", "Stuhl 1"])
    url = f"/api/v1/sets/{chairs.pk}/"

    def stored():
        metric_table([Run.objects.get(pk=run.pk)]), run_queued()
        scores = [cell.score for cell in metric_table([Run.objects.get(pk=run.pk)]).rows[0].cells]
        rows = [list(model.objects.values()) for model in (Listing, Picture, Run, Output)]
        return scores, api.get(url).json(), ListingSet.objects.count(), rows, stored_files()

    before = stored()
    add(as_admin, chairs), add(as_admin, chairs, "title,output: A\nOak table,Tisch\n")
    comet = store_uploaded(run, "COMET", [0.5, 0.7, 0.1, 0.1], higher_is_better=True)
    store_uploaded(run, "Late", [None, None, 0.1, 0.1], higher_is_better=True)
    assert stored()[0] != before[0]
    assert [addition["after"] for addition in api.get(url).json()["additions"]] == [2, 3]
    assert [api.delete(f"{url}additions/{n}/").status_code for n in (2, 3, 3, 2)] == [400, 204, 400, 204]
    assert stored() == before and list(run.scores.filter(uploaded=True)) == [comet]
    comet.refresh_from_db()
    np.testing.assert_allclose([*comet.sentences, comet.score, comet.listing_count], [0.5, 0.7, 0.6, 2])
    assert add(as_admin, chairs).imported


@pytest.mark.parametrize("user", ["campaign", "example", "model"])
def test_listings_in_use_stay(as_admin, admin, project, user):
    campaign = study.draft(project, 2)
    add(as_admin, listing_set := campaign.listing_set)
    if user == "campaign":
        project.campaigns.update(state="closed")
    elif user == "example":
        campaign.tasks.first().examples.create(listing=listing_set.listings.last())
    else:
        training_on(listing_set, state="done")
    with pytest.raises(Refusal, match=f"cannot be taken back: .*{user}"):
        take_back(admin, listing_set, 2)
    assert listing_set.listings.count() == 3 and ListingSet.objects.get().additions


def test_a_growth_that_was_planned_on_them_is_refused(as_admin, admin, project):
    listing_set = begun(project, 2, {"A": 0.6, "B": 0.4}).listing_set
    add(as_admin, listing_set, further(1)), add(as_admin, listing_set, further(2))
    planned = plan_growth(Campaign.objects.get(), sample_size=4)
    take_back(admin, listing_set, 3)
    with pytest.raises(Refusal, match="taken back just now"):
        grow(None, planned)


@pytest.mark.parametrize(
    ("role", "job", "is_added"),
    [
        ("training", {"state": "queued", "queue": "elsewhere"}, False),
        ("dev", {"state": "cancelled", "saved": {"checkpoint": {"a": "b"}}}, False),
        ("training", {"state": "failed"}, True),
        ("test", {"state": "cancelled", "saved": {"checkpoint": {"a": "b"}}}, True),
    ],
)
def test_a_training_does_not_resume_on_a_larger_set(as_admin, project, role, job, is_added):
    training_on(chairs := make.listing_set(project, 2), role, **job)
    upload = add(as_admin, chairs)
    assert (upload.imported, "training of M has not finished" not in upload.job.error) == (is_added, is_added)


def test_on_the_page_until_a_campaign_has_taken_them_up(open_page, as_admin, admin, project):
    listing_set = begun(project, 2, {"A": 0.6, "B": 0.4}).listing_set
    add(as_admin, listing_set, further(1))
    grow(None, plan_growth(Campaign.objects.get(), sample_size=3))
    add(as_admin, listing_set, further(3))
    page = open_page(f"/sets/{listing_set.pk}/listing-uploads/", admin)
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Take it back").click()
    expect(page.get_by_text("Took back 2 listings.")).to_be_visible()
    page.get_by_role("button", name="Take it back").click()
    expect(page.get_by_text("draws on them")).to_be_visible()
    assert listing_set.listings.count() == 3
