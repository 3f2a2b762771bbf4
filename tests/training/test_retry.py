"""Where Cancel, Retry and Split lead, and that no Retry is offered that could only fail."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from campaigns.lifecycle import delete_campaign
from exchange import uploads
from listings.models import ListingSet
from listings.sets import delete_set, publish_set
from scoring.tables import metric_table
from tests import make, study
from tests.jobs import run_queued
from tests.training.helpers import ask_for, finished
from training.archives import upload_model
from training.experiments.corpus_comparison import start_corpus_study
from training.lifecycle import delete_model
from training.new_sets import derived_names
from training.split_job import start_split
from translation.runs import delete_run
from worker import jobs


def offers_retry(client, job, page=None):
    return reverse("worker:retry", args=[job.pk]) in client.get(page or job.get_absolute_url()).text


@pytest.mark.parametrize(
    ("page", "is_ours"),
    [("http://testserver/models/1/?page=2", True), ("https://elsewhere.example/", False), ("", False)],
)
def test_cancel_and_retry_return_to_their_page_if_it_is_ours(project, as_admin, page, is_ours):
    job = jobs.enqueue("purge_set", project, "Delete", {"set_id": 0})
    for route, state in [("worker:cancel", "cancelled"), ("worker:retry", "queued")]:
        response = as_admin.post(reverse(route, args=[job.pk]), headers={"Referer": page})
        job.refresh_from_db()
        assert (response.url, job.state) == (page if is_ours else job.get_absolute_url(), state)


def test_a_split_returns_to_the_form_that_asked_for_it_with_its_parts_chosen(project, as_admin):
    whole = make.listing_set(project, 30)
    for route in ("training:new", "study:studies"):
        origin = reverse(route, args=[project.pk])
        query = "?for=study" if route == "study:studies" else "?for=//elsewhere.example"
        as_admin.post(reverse("training:split", args=[project.pk]) + query, {"listing_set": whole.pk})
        result = finished(project.jobs.first())
        assert result["url"].startswith(f"{origin}?")
        form = as_admin.get(result["url"]).context["form"]
        assert form["training_sets"].value() == [str(result["sets"]["train"])]
        assert form["test_set"].value() == str(result["sets"]["test"])


def test_the_parts_of_each_split_get_names_of_their_own_with_one_number(project):
    whole = make.listing_set(project, 30, name="Shop")
    finished(start_split(None, whole, dev_size=0))
    finished(start_split(None, whole))
    assert sorted(project.sets.values_list("name", flat=True)) == [
        "Shop", "Shop (dev 2)", "Shop (test 2)", "Shop (test)", "Shop (train 2)", "Shop (train)",
    ]  # fmt: skip
    long = derived_names(project, "x" * 200, ["y" * 50 + "a", "y" * 50 + "b"]).values()
    assert len(set(long)) == 2 and max(map(len, long)) <= 200


def test_a_job_whose_subject_was_deleted_says_so_and_offers_no_retry(project, sets, admin, as_admin, api):
    model, other = ask_for(sets), make.listing_set(project, 30)
    run = make.run(sets.test, "Vendor", lambda n: "Stuhl")
    files = [("a.txt", SimpleUploadedFile("a.txt", b"x\n"))]
    listings = uploads.start_upload(admin, project, "listings", files)
    outputs = uploads.start_upload(admin, project, "outputs", files, other)
    draft = study.draft(project)
    asked = [
        model.job,
        start_split(admin, other),
        start_corpus_study(admin, project, language="de", training_sets=[sets.train], test_sets=[other]),
        metric_table([run]).job,
        uploads.confirm(admin, listings),
        uploads.confirm(admin, outputs),
        jobs.enqueue("take_looks", project, "Look", {"campaign_id": draft.pk}),
    ]
    for job in asked:
        jobs.cancel(job)
        assert offers_retry(as_admin, job), job
    delete_model(admin, model)
    delete_set(admin, other)
    delete_run(admin, run)
    delete_campaign(admin, draft)
    listings.refresh_from_db()
    uploads.discard(listings)
    for job in asked:
        assert not offers_retry(as_admin, job), job
        reason = api.post(reverse("api:retry_job", args=[job.pk])).data["detail"]
        assert "deleted" in reason or "discarded" in reason
        assert reason in as_admin.get(job.get_absolute_url()).text


def test_refused_data_is_not_offered_again_until_it_has_changed(project, sets, admin, as_admin):
    damaged = upload_model(admin, project, SimpleUploadedFile("Broken.zip", b"no zip file"))
    sets.train = make.listing_set(project, ["red chair"], references=["roter Stuhl"])
    small = ask_for(sets, dev_set=None, options={"tuning_rounds": 0})
    ListingSet.objects.filter(pk=sets.dev.pk).update(field_names=["part"])
    sets.dev.refresh_from_db()
    split = start_split(admin, sets.dev, field="part")
    run_queued()
    for job, page in [(damaged.job, damaged), (small.job, small), (split, split)]:
        job.refresh_from_db()
        assert job.state == "failed" and not offers_retry(as_admin, job, page.get_absolute_url())

    sets.train.listings.create(position=1, key="more", source="blue lamp", references=["blaue Lampe"])
    publish_set(sets.train)
    assert offers_retry(as_admin, small.job)


def test_a_preview_offers_no_retry_once_a_campaign_has_frozen_the_pictures(project, admin, as_admin):
    listing_set = make.listing_set(project, 2)
    files = [("L0.png", SimpleUploadedFile("L0.png", make.png()))]
    upload = uploads.start_upload(admin, project, "pictures", files, listing_set)
    jobs.cancel(uploads.confirm(admin, upload))
    assert ">Retry<" in as_admin.get(upload.get_absolute_url()).text
    ListingSet.objects.filter(pk=listing_set.pk).update(frozen=True)
    page = as_admin.get(upload.get_absolute_url()).text
    assert "A campaign has opened" in page and 'name="confirm"' not in page


def test_no_retry_is_offered_while_another_job_does_the_work(project, as_admin):
    first = jobs.enqueue("purge_set", project, "Delete", {"set_id": 0}, key="same")
    jobs.cancel(first)
    jobs.enqueue("purge_set", project, "Delete", {"set_id": 0}, key="same")
    assert not offers_retry(as_admin, first)
