import re

import pytest
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from accounts.links import new_secret
from campaigns.answers import SentAnswer, save_answer
from campaigns.models import ApprovedEdit, Judgment, Mark
from campaigns.team.annotators import erase, exclude, restore
from checking.status import kept_checked
from core.differences import changes
from exchange.formats.files import InputFile
from exchange.formats.listings import read_listings
from listings.models import ListingSet
from tests import make, study
from tests.analytics import marking
from tests.analytics.reading import details_url, exported, figures, imported, words_of
from tests.jobs import run_queued
from training.models import Origin
from training.provenance import as_seen, seen_by


def edits(api, campaign, **selection):
    return api.get(reverse("api:edits", args=[campaign.pk]), selection).json()["results"]


def approved(api, campaign):
    return [edit["id"] for edit in edits(api, campaign, show="approved")]


def approve(api, campaign, query="", **body):
    kept_checked(campaign.listing_set), run_queued()
    url = reverse("api:approve_edits", args=[campaign.pk]) + query
    return api.post(url, {"approved": True, **body}, format="json").json().get("changed")


def set_of(api, campaign, use):
    assert api.post(reverse("api:set_of_edits", args=[campaign.pk]), {"use": use}).status_code == 202
    run_queued()
    return ListingSet.objects.get(pk=campaign.project.jobs.filter(kind="set_of_edits").first().result["set"])


@given(*[st.lists(st.sampled_from(["a", "b", "椅", "41", " ", "\n"])).map("".join)] * 2)
def test_changes_give_both_texts_back(before, after):
    found = changes(before, after)
    assert "".join(text for text, kind in found if kind != "deleted") == after.lstrip()
    assert re.sub(r"\s", "", "".join(text for text, kind in found if kind != "inserted")) == re.sub(
        r"\s", "", before
    )


def test_results_give_the_share_without_an_edit_hter_and_time(project, api, as_lead):
    campaign = marking.post_edited(project, 3, 24, annotators_per_listing=2)
    found = figures(api, campaign)
    means = {name: [one["summary"]["mean"] for one in result["systems"]] for name, result in found.items()}
    assert means == {
        "hter": pytest.approx([100 / 12, 300 / 7]),
        "unedited": [50, 0],
        "editing_time": [8.5, 13],
    }
    assert "by 50.00 percentage points" in found["unedited"]["verdict"][0]
    assert "by 4.50 seconds" in found["editing_time"]["verdict"][0]
    words = words_of(as_lead.get(details_url(campaign)))
    assert "HTER: Krippendorff" in words and "Seconds of editing: Krippendorff" not in words


def test_editing_everything_is_no_fault_and_a_break_is_not_editing(project, api):
    campaign = study.opened(project, 15, ["post_editing"])
    marking.answer_all(
        campaign, lambda s: {"answer": {"text": s.texts[0] + " neu" * (1 + s.pk % 4)}, "seconds": 9000}
    )
    assert (
        api.get(reverse("api:quality", args=[campaign.pk])).json()["report"]["annotators"][0]["flags"] == []
    )
    assert set(Mark.objects.filter(criterion="editing_time").values_list("value", flat=True)) == {600}


def test_the_tab_shows_edits_and_approves_a_page_and_undoes_one(project, as_lead, api):
    campaign = marking.post_edited(project, count=12)
    kept_checked(campaign.listing_set), run_queued()
    page = as_lead.get(reverse("edits:edits", args=[campaign.pk])).content.decode()
    assert "aus <del>Buche</del><ins>Eiche</ins>" in page and "<ins>Roter &lt;1&gt; &amp; </ins>" in page
    url, ids = reverse("edits:approve", args=[campaign.pk]), re.search('name="page" value="(.*?)"', page)[1]
    as_lead.post(url, {"page": ids})
    first, *rest = map(int, ids.split())
    assert approved(api, campaign) == [first, *rest] and len(rest) == 19
    as_lead.post(url, {"undo": first})
    assert approved(api, campaign) == rest
    as_lead.post(url + "?system=Beta", {"all": "undo"})
    assert {tuple(edit["systems"]) for edit in edits(api, campaign, show="approved")} == {("Alpha",)}


def test_one_edit_is_approved_for_each_output(project, api):
    campaign = marking.post_edited(project, 2, 2, annotators_per_listing=2)
    assert (approve(api, campaign), approve(api, campaign)) == (4, 0)
    other = edits(api, campaign, show="unapproved")[0]["id"]
    approve(api, campaign, ids=[other])
    assert other in approved(api, campaign) and len(approved(api, campaign)) == 4
    assert approve(api, marking.post_edited(project, count=1), ids=[other]) is None


def test_approving_all_prefers_a_correction_and_passes_over_a_flagged_output(project, api):
    campaign = marking.on_texts(
        project, ["a", "b"], {"S": ["eins", "zwei"]}, ["post_editing"], 2, annotators_per_listing=2
    )

    def answer_of(screen):
        second, (text,) = screen.annotator.name.endswith("2"), screen.texts
        if text == "eins":
            return {"answer": {"text": "Eins" if second else text}}
        return {"answer": {"text": text}, "critical": [0] if second else []}

    approve(api, marking.answer_all(campaign, answer_of))
    assert [edit["text"] for edit in edits(api, campaign, show="approved")] == ["Eins"]


def test_approvals_lapse_with_a_correction_an_exclusion_or_an_erasure(project, api, admin):
    campaign = marking.post_edited(project, count=1)
    annotator, screen = campaign.annotators.get(), Judgment.objects.first().screen
    approve(api, campaign)
    save_answer(annotator, SentAnswer(screen.token, new_secret(), 2, {"text": "Unsinn"}))
    assert [edit["text"] for edit in edits(api, campaign, show="unapproved")] == ["Unsinn"]
    exclude(admin, annotator, "A test")
    assert edits(api, campaign) == []
    assert api.get(reverse("api:export_edits", args=[campaign.pk])).status_code == 400
    restore(admin, annotator)
    assert len(approved(api, campaign)) == 1
    erase(admin, annotator)
    assert edits(api, campaign) == [] and not ApprovedEdit.objects.exists()


def test_references_are_a_new_set_whose_scores_say_whom_they_favour(project, api, as_lead):
    campaign = marking.post_edited(project)
    original, alpha = campaign.listing_set, campaign.campaign_runs.first().run
    before = list(original.listings.values())
    Origin.objects.create(run=alpha, **as_seen(original, [before[0]["id"]]))
    approve(api, campaign, "?system=Alpha")
    made = set_of(api, campaign, "references")
    assert list(original.listings.values()) == before
    assert [one.references for one in made.listings.all()] == [
        [f"roter Stuhl Nummer {n} aus Eiche"] for n in range(4)
    ]

    def outputs(listing_set):
        return {
            run.name: sorted(run.outputs.values_list("listing__key", "text"))
            for run in listing_set.runs.all()
        }

    assert outputs(made) == outputs(original)
    assert seen_by(made.runs.values_list("pk", flat=True)).listing_ids == {made.listings.first().pk}
    url = reverse("scoring:scores", args=[made.pk])
    as_lead.get(url)
    run_queued()
    note = "The references were edited from outputs of Alpha (4). Scores against them favour Alpha."
    assert note in words_of(as_lead.get(url))
    assert note in api.get(reverse("api:score_table", args=[made.pk])).json()["notes"]


def test_a_training_set_has_only_what_was_approved_and_keeps_products_whole(project, api):
    sources = {"title": "chair {n}", "description": "<p>A chair of <b>oak</b></p><ul><li>Size {n}</li></ul>"}
    products = make.products(project, 3, pictures=2, sources=sources)
    runs = study.translated_products(products, {"Alpha": "gut"})
    campaign = study.opened_on(products, runs, ["post_editing"])
    marking.answer_all(campaign, lambda screen: {"answer": {"text": screen.texts[0]}})
    edit = [one for one in edits(api, campaign) if one["part"] == "description"][1]
    approve(api, campaign, ids=[edit["id"]])
    made = set_of(api, campaign, "training")
    assert (made.size, made.reference_count, made.runs.count()) == (1, 1, 0)
    description = made.listings.get(key=edit["key"])
    assert description.references == [edit["text"]] and "<b>Eiche</b>" in description.references_html[0]
    assert made.listings.first().further_pictures.count() == 1


@pytest.mark.parametrize("format", ["tmx", "xliff"])
def test_our_importer_reads_the_file_of_edits(project, api, tmp_path, format):
    campaign = marking.post_edited(project, count=2)
    approve(api, campaign)
    response = api.get(reverse("api:export_edits", args=[campaign.pk]), {"as": format})
    (file := tmp_path / f"edits.{format}").write_bytes(b"".join(response.streaming_content))
    reader = read_listings([InputFile.at(file)])
    found = [(one.source, *one.references) for one in reader.listings()]
    assert found == [(edit["source"], edit["text"]) for edit in edits(api, campaign)]
    assert (reader.source_language, reader.target_language, reader.problems) == ("en", "de", [])


def test_an_accepted_description_keeps_its_markup_and_a_corrected_one_says_that_it_did_not(
    project, api, as_lead, tmp_path
):
    source, output = "<p>A chair of <b>oak</b>, no. {n}</p>", "<p>Ein Stuhl aus <b>Eiche</b>, Nr. {n}</p>"
    products = make.products(project, 3, sources={"title": "chair {n}", "description": source})
    written = [output.format(n=0), output.format(n=1), output.format(n=2).replace("</b>", "")]
    run = make.run(
        products, "Alpha", [text for n, html in enumerate(written) for text in (f"Stuhl {n}", html)]
    )
    campaign = study.opened_on(products, [run], ["post_editing"])
    marking.answer_all(campaign, lambda s: {"answer": {"text": s.texts[0].replace("Nr. 1", "Nummer 1")}})
    approve(api, campaign)
    assert "loses its markup" in words_of(as_lead.get(reverse("edits:edits", args=[campaign.pk])))
    made = set_of(api, campaign, "references")
    assert [one.references_html for one in made.listings.filter(part="description")] == [written[:1], [], []]
    assert "Markup is left out of 2 texts" in words_of(as_lead.get(made.get_absolute_url()))
    for format in ("tmx", "xliff"):
        response = api.get(reverse("api:export_edits", args=[campaign.pk]), {"as": format})
        (file := tmp_path / f"edits.{format}").write_bytes(b"".join(response.streaming_content))
        found = [(one.source, *one.references) for one in read_listings([InputFile.at(file)]).listings()]
        assert found[1::2] == [
            (source.format(n=0), written[0]),
            ("A chair of oak, no. 1", "Ein Stuhl aus Eiche, Nummer 1"),
            ("A chair of oak, no. 2", "Ein Stuhl aus Eiche, Nr. 2"),
        ]
        assert file.read_text().count("<note>The markup is left out.</note>") == 2


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_edits_survive_export_and_import_and_can_be_erased_there(project, api, admin, as_admin, format):
    campaign = marking.post_edited(project, count=2)
    again = imported(api, project, exported(as_admin, campaign, format))

    def texts(one):
        return sorted((e["key"], e["systems"], e["output"], e["text"], e["edited"]) for e in edits(api, one))

    assert texts(again) == texts(campaign) and approve(api, again) == 4
    erase(admin, again.annotators.get())
    assert texts(again) == [] and "Roter <1>" not in exported(as_admin, again).decode()
