"""What was misunderstood of a file of judgments can be put right, before the import and after it."""

import json

import pytest
from django.core.files.storage import default_storage
from django.urls import reverse

from campaigns.models import Annotator
from campaigns.team import annotators
from exchange.judgments.writer import Writer
from exchange.uploads import expire_uploads
from scoring.run_scores import store_uploaded
from tests import make, study
from tests.analytics.reading import as_file, exported, figures, imported, results_url, uploaded, words_of
from tests.jobs import run_queued

PENALTIES = "Who,ASIN,Vendor,MQM score\n" + "".join(
    f"{who},B{n},{system},{score + n}\n"
    for who in ("ann", "bo")
    for n in range(3)
    for system, score in (("A", 1), ("B", 4))
)
ERRORS = (
    "rater,seg_id,system,target,category,severity\n"
    "ann,1,A,<v>Ein</v> Stuhl,Style,Blocker\nann,1,A,Ein Stuhl,Style,Minor\nann,1,B,Sessel,Style,Major\n"
    "ann,2,A,Tisch,No-error,No-error\nann,2,B,Tafel,Style,Major\n"
)


def means(api, campaign):
    (result,) = figures(api, campaign).values()
    return [(system["name"], system["summary"]["mean"]) for system in result["systems"]]


def import_url(campaign):
    return reverse("api:campaign_import", args=[campaign.pk])


def read_again(api, campaign, **choices):
    url = reverse("api:judgment_upload", args=[api.post(import_url(campaign) + "again/").json()["id"]])
    assert api.patch(url, choices, format="json").json()["campaign"] is None
    api.post(url + "confirm/")
    run_queued()
    return campaign.project.campaigns.get(pk=api.get(url).json()["campaign"])


def test_unticking_lower_is_better_and_choosing_a_role_count(as_lead, api, project):
    url = as_lead.post(reverse("judgments:upload", args=[project.pk]), {"file": as_file(PENALTIES)}).url
    page = as_lead.get(url)
    assert "A has the best mean" in words_of(page) and b'name="was_lower" value="MQM score"' in page.content
    form = {"name": "Spring", "was_lower": "MQM score", "role:Who": "annotator", "role:ASIN": ""}
    assert "B has the best mean" in words_of(as_lead.post(url, form))
    # Ticked again before the page was redrawn.
    assert "A has the best mean" in words_of(as_lead.post(url, form | {"lower_is_better": "MQM score"}))
    as_lead.post(url, form | {"confirm": ""})
    run_queued()
    campaign = project.campaigns.get()
    assert means(api, campaign) == [("B", 5), ("A", 2)] and campaign.annotators.count() == 2


def test_an_empty_list_means_that_higher_is_better(api, project):
    assert means(api, imported(api, project, PENALTIES, lower_is_better=[]))[0] == ("B", 5)


def test_a_file_that_is_refused_still_offers_its_columns(api, project):
    url = uploaded(api, project, "item,system,Year\n1,A,3\n")
    preview = api.get(url + "preview/").json()
    assert "no column of scores" in preview["error"]
    assert preview["columns"][2] == {"name": "Year", "role": "ignore", "examples": ["3"]}
    for roles, error in (({"Year": "score"}, False), ({"Year": None}, True)):
        api.patch(url, {"roles": roles}, format="json")
        assert bool(api.get(url + "preview/").json()["error"]) == error


def test_the_preview_names_an_encoding_that_is_not_unicode(api, project):
    file = "rater,item,system,score,source\nann,1,A,3,Дубовый стул для кухни\n".encode("cp1251")
    (problem,) = api.get(uploaded(api, project, file) + "preview/").json()["problems"]
    assert "not valid Unicode" in problem["message"] and "Дубовый" in problem["message"]


def test_an_unknown_severity_is_not_imported_until_it_has_a_weight(as_lead, api, project):
    url = as_lead.post(reverse("judgments:upload", args=[project.pk]), {"file": as_file(ERRORS)}).url
    form = {"name": "Errors", "confirm": ""}
    assert "Blocker 1 error needs a weight" in words_of(as_lead.post(url, form))
    assert "greater than or equal to 0" in words_of(as_lead.post(url, form | {"weight:Blocker": "-1"}))
    assert not project.jobs.exists()
    as_lead.post(url, form | {"weight:Blocker": "50"})
    run_queued()
    assert means(api, project.campaigns.get()) == [("B", 5), ("A", 25.5)]


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_spans_come_out_in_the_export_and_survive_its_import(as_lead, api, project, format):
    def errors(campaign):
        return [
            json.loads(line)["details"]["errors"]
            for line in exported(as_lead, campaign, "jsonl").splitlines()
        ]

    campaign = imported(api, project, ERRORS, weights={"Blocker": 2})
    assert errors(campaign)[0] == [
        {"start": 0, "end": 3, "severity": "Blocker", "category": "Style"},
        {"start": None, "end": None, "severity": "Minor", "category": "Style"},
    ]
    assert errors(imported(api, project, exported(as_lead, campaign, format))) == errors(campaign)


def test_an_exports_weights_can_change_if_they_were_the_standard_ones(as_lead, api, project):
    standard = exported(as_lead, imported(api, project, ERRORS.replace("Blocker", "Critical")))
    campaign = imported(api, project, standard, weights={"Critical": 5})
    assert means(api, campaign) == [("A", 3), ("B", 5)]
    api.patch(import_url(campaign), {"weights": {"Major": 2}}, format="json")
    assert means(api, campaign) == [("B", 2), ("A", 3)]
    other = imported(api, project, exported(as_lead, campaign))
    assert means(api, other) == [("B", 2), ("A", 3)] and not api.get(import_url(other)).json()["weights"]


def test_the_meaning_of_a_missing_row_can_be_chosen(api, project):
    log = "item,system,severity\n1,A,Major\n1,B,Minor\n2,B,Major\n"
    campaign = imported(api, project, log)
    assert means(api, campaign) == [("A", 2.5), ("B", 3)]
    assert dict(means(api, read_again(api, campaign, missing_rows="unjudged"))) == {"A": 5, "B": 3}


def test_weights_change_after_the_import(as_lead, api, project):
    campaign = imported(api, project, ERRORS, weights={"Blocker": 2})
    assert means(api, campaign) == [("A", 1.5), ("B", 5)]
    url = reverse("judgments:interpretation", args=[campaign.pk])
    assert "Major 2 errors" in words_of(as_lead.get(url))
    as_lead.post(url, {"weight:Major": "0.5", "weight:Minor": "1"})
    assert means(api, campaign) == [("B", 0.5), ("A", 1.5)]
    assert "weights: Major 0.5, Minor 1 and Blocker 2." in words_of(
        as_lead.get(results_url(campaign, "files/report.html"))
    )
    changed = api.patch(import_url(campaign), {"weights": {"blocker": 9}}, format="json").json()
    assert {each["name"]: each["weight"] for each in changed["weights"]} == {
        "Major": 0.5,
        "Minor": 1,
        "Blocker": 9,
    }
    assert means(api, campaign) == means(api, read_again(api, campaign)) == [("B", 0.5), ("A", 5)]


def test_a_direction_changes_after_the_import_even_without_the_file(as_lead, api, project):
    campaign = imported(api, project, PENALTIES)
    assert means(api, campaign)[0] == ("A", 2)
    assert api.delete(reverse("api:judgment_upload", args=[api.get(import_url(campaign)).json()["upload"]]))
    as_lead.post(reverse("judgments:interpretation", args=[campaign.pk]), {"was_lower": "MQM score"})
    assert means(api, campaign)[0] == ("B", 5)
    assert "higher is better for MQM score" in words_of(api.get(f"/api/v1/projects/{project.pk}/log/"))
    assert "No file of" in str(api.post(import_url(campaign) + "again/").json())


@pytest.mark.parametrize(
    "change",
    [{"directions": {"mqm": "higher"}}, {"weights": {"Major": 1, "Mnior": 2}}, {"weights": {"Major": -1}}],
)
def test_a_change_that_makes_no_sense_changes_nothing(api, project, change):
    campaign = imported(api, project, ERRORS, weights={"Blocker": 2})
    assert api.patch(import_url(campaign), change, format="json").status_code == 400
    assert means(api, campaign) == [("A", 1.5), ("B", 5)]


def test_a_campaign_that_was_judged_here_keeps_its_directions(api, project):
    campaign = study.opened(project, 1)
    assert "was judged here" in str(api.patch(import_url(campaign), {}, format="json").json())


def test_reading_the_file_again_replaces_the_campaign_and_its_set(api, admin, lead, project):
    wrong = imported(make.api_of(lead), project, PENALTIES, roles={"Who": "annotator", "Vendor": "field"})
    annotators.exclude(admin, wrong.annotators.get(name="bo"), "guessed")
    right = read_again(make.api_of(lead), wrong, roles={"Vendor": "system"})
    expire_uploads()
    assert (project.campaigns.get(), project.sets.get()) == (right, right.listing_set)
    assert means(api, right) == [("A", 2), ("B", 5)] and project.uploads.get().campaign == right
    assert right.annotators.exclude(excluded_at=None).get().exclusion_reason == "guessed"
    # Erasing the new campaign's annotator would not reach the old one's entry.
    assert "guessed" not in project.log.get(action="excluded").subject


def test_a_lead_cannot_delete_anothers_campaign_by_reading_it_again(api, lead, as_lead, project):
    theirs = imported(api, project, PENALTIES)
    page = as_lead.post(reverse("judgments:read_again", args=[theirs.pk]), follow=True)
    assert "will stand beside the campaign" in words_of(page)
    second = read_again(make.api_of(lead), theirs, roles={"Vendor": "ignore"})
    expire_uploads()
    assert set(project.campaigns.filter(published=True)) == {theirs, second}
    assert means(api, theirs) == [("A", 2), ("B", 5)] and api.get(import_url(theirs)).json()["upload"]


@pytest.mark.parametrize("is_under_way", [False, True])
def test_reading_again_does_not_bring_back_an_erased_name(api, admin, project, monkeypatch, is_under_way):
    campaign = imported(api, project, PENALTIES, roles={"Who": "annotator"})
    upload = api.post(import_url(campaign) + "again/").json()["id"]
    api.post(reverse("api:confirm_judgment_upload", args=[upload]))

    def erase(*_):
        annotators.erase(admin, campaign.annotators.get(name="bo"))

    if is_under_way:
        monkeypatch.setattr(Writer, "write_metrics", erase)
    else:
        erase()
    run_queued()
    expire_uploads()
    assert project.campaigns.get() == campaign and not project.uploads.exists()
    assert not Annotator.objects.filter(name="bo").exists()


def test_the_baseline_carries_over_and_a_set_that_scores_were_added_to_stays(api, project):
    first = imported(api, project, PENALTIES)
    store_uploaded(first.listing_set.runs.first(), "COMET", [0.1, 0.2, 0.3], higher_is_better=True)
    assert (
        api.patch(
            f"/api/v1/campaigns/{first.pk}/", {"baseline": first.campaign_runs.last().run_id}, format="json"
        ).status_code
        == 200
    )
    second = read_again(api, first)
    assert (second.baseline.name, second.baseline.listing_set) == ("B", second.listing_set)
    assert project.campaigns.get() == second and project.sets.filter(published=True).count() == 2


@pytest.mark.parametrize("deed", ["delete the campaign", "erase an annotator"])
def test_the_file_does_not_outlive_what_it_holds(api, admin, project, deed):
    campaign = imported(api, project, PENALTIES, roles={"Who": "annotator"})
    stored = project.uploads.get().files.get().file.name
    expire_uploads()
    assert default_storage.exists(stored)
    if deed == "delete the campaign":
        api.delete(f"/api/v1/campaigns/{campaign.pk}/")
        run_queued()
    else:
        annotators.erase(admin, campaign.annotators.first())
    expire_uploads()
    assert not default_storage.exists(stored)
