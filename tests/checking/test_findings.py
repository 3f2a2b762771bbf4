import csv
import io

import pytest

from checking import check_job
from checking.models import RunCheck, StoredFinding
from checking.status import check_arrivals, kept_checked, status_of
from exchange.corrections.details import forget_scores
from listings.sets import delete_set
from tests import make
from tests.checking.shop import boots, messages, settled
from tests.jobs import run_queued
from training.models import Origin
from translation.models import Run
from translation.runs import delete_run
from worker.jobs import cancel
from worker.models import Job

WRONG_SIZES = [("L1", "“31” became “33”."), ("L5", "“35” became “37”.")]


def test_a_run_is_checked_once_as_it_arrives_and_again_when_it_grows(project, monkeypatch):
    monkeypatch.setattr(check_job, "LISTINGS_AT_ONCE", 3)
    _, _, stylish = boots(project)
    assert [(one.listing.key, one.message) for one in stylish.findings.order_by("id")] == WRONG_SIZES
    check_arrivals()
    assert Job.objects.count() == 1
    stylish.outputs.filter(listing__key="L1").delete()
    Run.objects.filter(pk=stylish.pk).update(output_count=7)
    check_arrivals(), run_queued()
    assert [one.listing.key for one in stylish.findings.all()] == ["L5"]


def test_an_earlier_run_waits_until_it_is_looked_at_and_a_cancelled_check_stays_so(project, as_lead):
    titles = make.listing_set(project, ["size 41"])
    RunCheck.objects.create(run=make.run(titles, "A", ["Größe 43"]), output_count=1)
    check_arrivals()
    assert not Job.objects.exists()
    assert "being checked" in as_lead.get(titles.get_absolute_url()).text
    cancel(Job.objects.get())
    check_arrivals()
    assert "did not finish" in as_lead.get(titles.get_absolute_url()).text and Job.objects.count() == 1


def test_the_glossary_the_settings_and_the_languages_check_again(project, api):
    titles, *_ = boots(project, 2, wrong=())
    assert messages(api, titles) == []
    entry = {"term": "boots", "translations": ["Boots"], "target_language": "de"}
    api.post(f"/api/v1/projects/{project.pk}/glossary/", entry, format="json")
    assert api.get(f"/api/v1/sets/{titles.pk}/checks/").status_code == 202
    assert "still being checked" in api.get(f"/api/v1/sets/{titles.pk}/findings.csv").json()["detail"]
    assert {message for _, message in messages(api, titles)} == {"“boots” should be translated as “Boots”."}
    type(titles).objects.update(target_language="nl")
    assert messages(api, titles) == []
    url = f"/api/v1/sets/{titles.pk}/checks/settings/"
    api.patch(url, {"length_limit": 28}, format="json")
    assert messages(api, titles) == [(key, "It has 29 characters; the limit is 28.") for key in ("L0", "L1")]
    api.patch(url, {"off": ["length"]}, format="json")
    assert messages(api, titles) == []


def test_a_set_that_changes_under_the_job_is_checked_as_it_ends_up(project, monkeypatch):
    titles = make.listing_set(project, ["size 41"])
    run, glossary_of = make.run(titles, "A", ["Größe 43"]), check_job.glossary_of

    def corrected_meanwhile(listing_set):
        if titles.listings.filter(source="size 41").update(source="size 42"):
            forget_scores(titles)
        return glossary_of(listing_set)

    monkeypatch.setattr(check_job, "glossary_of", corrected_meanwhile)
    kept_checked(titles), run_queued()
    titles.refresh_from_db()
    assert status_of(titles).checked_runs == [run] and run.findings.get().message == "“42” became “43”."


def test_new_findings_are_those_about_something_that_the_baseline_got_right(project, api, as_lead):
    titles, _, stylish = boots(project)
    later = make.run(titles, "Later", lambda n: f"Acme Stiefel Größe {99 if n in (1, 2) else 30 + n}")
    assert "baseline first" in api.get(f"/api/v1/sets/{titles.pk}/findings/?new=true").json()["detail"]
    as_lead.post(f"/sets/{titles.pk}/checks/baseline/", {"baseline": stylish.pk})
    assert messages(api, titles, new="true") == [("L2", "“32” became “99”.")]
    row = settled(api, f"sets/{titles.pk}/checks/")["runs"][2]
    assert (row["run"], row["counts"]["number"], row["new"]["number"]) == (later.pk, 2, 1)
    assert "1 new finding" in as_lead.get(f"/sets/{titles.pk}/checks/?new=1").text
    file = b"".join(as_lead.get(f"/sets/{titles.pk}/findings.csv?run={later.pk}").streaming_content)
    assert [row["id"] for row in csv.DictReader(io.StringIO(file.decode("utf-8-sig")))] == ["L1", "L2"]
    other = make.run(make.listing_set(project, 1), "Elsewhere", ["x"])
    assert as_lead.post(f"/sets/{titles.pk}/checks/baseline/", {"baseline": other.pk}).status_code == 400


def test_invented_words_are_findings_once_the_training_text_is_known(project, api):
    titles, _, stylish = boots(project, 1, wrong=())
    assert messages(api, titles) == []
    training = make.listing_set(project, ["x"], references=["Stiefel in Größe"])
    Origin.objects.create(run=stylish, training_set_ids=[training.pk])
    assert messages(api, titles) == [("L0", "“Lederstiefel” is in no source, reference or training text.")]


def test_a_catalogue_counts_by_language_and_descriptions_are_marked(project, as_lead):
    catalogue = project.catalogues.create(name="Spring")
    sources = {"title": "chair 4{n}", "description": "<p>A <b>solid</b> chair of 7 kg</p>"}
    outputs = {
        "de": ["Stuhl 40", "<p>Ein <b>fester</b> Stuhl, 9 kg</p>"],
        "fr": ["chaise 41", "<p>Chaise de 7 kg</p>"],
    }
    for tag, texts in outputs.items():
        make.run(
            last := make.products(project, 1, target=tag, catalogue=catalogue, sources=sources), "A", texts
        )
    check_arrivals(), run_queued()
    page = as_lead.get(catalogue.get_absolute_url()).text
    assert '#findings">1</a>' in page and '#findings">2</a>' in page
    assert "<b><mark>solid</mark></b>" in as_lead.get(f"/sets/{last.pk}/checks/").text
    assert "automatic checks</a> need none" in as_lead.get(f"/sets/{last.pk}/scores/").text


@pytest.mark.parametrize("deleted", ["run", "set"])
def test_findings_go_with_what_they_are_about(project, admin, deleted):
    titles, _, stylish = boots(project)
    delete_run(admin, stylish) if deleted == "run" else delete_set(admin, titles)
    run_queued()
    assert not StoredFinding.objects.exists() and not Run.objects.filter(pk=stylish.pk).exists()
