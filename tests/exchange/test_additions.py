"""A set gains listings, whole or not at all, and what it had stays."""

import numpy as np
import pytest

from exchange import additions
from exchange.formats import limits
from listings.models import Listing, ListingSet
from scoring.run_scores import store_uploaded
from scoring.tables import metric_table
from tests import make, study
from tests.exchange.formats.samples import as_csv
from tests.exchange.helpers import confirm, files, outputs_of, send, stored_files
from tests.jobs import run_queued
from translation.models import Output, Run, System
from worker.execution import claim

HEADER = ["id", "title", "reference", "output: A", "picture", "field: brand"]
ROWS = [
    HEADER,
    ["n1", "Oak dining table", "Esstisch aus Eiche massiv", "Esstisch aus Eiche massiv", "t.png", "Acme"],
    ["n2", "red  wooden chair model 0", "roter Stuhl", "roter Stuhl", "", ""],
    ["n3", "Blue wool scarf", "Blauer Schal aus Wolle", "Schal blau", "", ""],
]


@pytest.fixture
def chairs(project):
    made = make.listing_set(project, 2)
    make.run(made, "A", ["roter Stuhl Modell 0 aus Holz", "Stuhl 1"])
    make.run(made, "B", ["Sessel 0", "Sessel 1"])
    return made


def offer(api, listing_set, text, name="more.csv"):
    made = api.post(
        f"/api/v1/sets/{listing_set.pk}/listing-uploads/", {"files": files({name: text})}, "multipart"
    )
    url = f"/api/v1/uploads/{made.json()['id']}/"
    return url, api.get(url + "preview/").json()


@pytest.fixture
def admin_api(admin):
    return make.api_of(admin)


def test_new_listings_follow_the_old_and_scores_follow_them(as_admin, chairs):
    from sacrebleu import corpus_bleu

    a, _ = runs = list(chairs.runs.all())
    ListingSet.objects.update(frozen=True)
    uploaded, old = (
        store_uploaded(a, "COMET", [0.5, 0.7], higher_is_better=True),
        list(Listing.objects.values()),
    )
    metric_table(runs[:1]), run_queued()
    rows = [*ROWS, [old[1]["key"], "Green lamp", "Grüne Lampe", "Lampe", "", ""]]
    upload = send(
        as_admin, f"/sets/{chairs.pk}/listing-uploads/", {"m.csv": as_csv(rows), "t.png": make.png()}
    )
    preview = as_admin.get(upload.get_absolute_url()).context["preview"]
    assert (preview.listings, preview.lacking, preview.systems[0].extends) == (2, ["B"], "A")
    assert [problem.row for problem in preview.problems if "left out" in problem.message] == [3, 5]
    assert confirm(as_admin, upload) == chairs == ListingSet.objects.get()
    chairs.refresh_from_db()
    assert list(Listing.objects.values())[:2] == old
    new = [(one.position, one.key, one.fields, bool(one.picture)) for one in chairs.listings.all()[2:]]
    assert new == [(2, "n1", {"brand": "Acme"}, True), (3, "n3", {}, False)]
    assert (chairs.listing_count, chairs.reference_count, chairs.picture_count) == (4, 4, 1)
    assert chairs.field_names == ["brand"]
    outputs = ["roter Stuhl Modell 0 aus Holz", "Stuhl 1", "Esstisch aus Eiche massiv", "Schal blau"]
    assert outputs_of(chairs) == {"A": outputs, "B": ["Sessel 0", "Sessel 1"]}
    assert [run.output_count for run in Run.objects.all()] == [4, 2]
    uploaded.refresh_from_db()
    np.testing.assert_array_equal(uploaded.sentences, [0.5, 0.7, np.nan, np.nan])
    metric_table([Run.objects.get(pk=a.pk)]), run_queued()
    bleu = metric_table([Run.objects.get(pk=a.pk)]).rows[0].cells[0].score
    assert bleu == pytest.approx(
        corpus_bleu(outputs, [[one.references[0] for one in chairs.listings.all()]]).score
    )


def test_rows_without_ids_are_numbered_on_and_a_new_system_gets_a_run(admin_api, chairs):
    url, preview = offer(admin_api, chairs, "title,output: a,output: C\nOak table,Eichentisch,Tisch\n")
    assert [system["extends"] for system in preview["files"][0]["systems"]] == ["A", ""]
    assert admin_api.post(url + "confirm/").status_code == 202
    run_queued()
    assert chairs.listings.last().key == "3" and System.objects.count() == 3
    assert (outputs_of(chairs)["A"][2:], outputs_of(chairs)["C"]) == (["Eichentisch"], ["Tisch"])


def test_a_column_extends_the_judged_run_or_the_latest_or_the_one_it_names(admin_api, project):
    campaign = study.opened(project, 2)
    listing_set, name = campaign.listing_set, campaign.campaign_runs.first().run.name
    second = make.run(listing_set, name, ["x", "y"]).name

    def extended(*columns):
        rows = [["title", *(f"output: {column}" for column in columns)], ["Lamp", *["Lampe"] * len(columns)]]
        return [
            system["extends"]
            for system in offer(admin_api, listing_set, as_csv(rows))[1]["files"][0]["systems"]
        ]

    assert (extended(name), extended(second)) == ([name], [second])
    project.campaigns.update(state="closed")
    assert (extended(name), extended(name, second)) == ([second], [name, second])


FRENCH = as_csv(
    [
        ["title", "reference"],
        ["Oak dining table for the kitchen", "Table à manger en chêne pour la cuisine"],
        ["Blue wool scarf for women", "Écharpe en laine bleue pour les femmes"],
        ["Black leather shoes with laces", "Chaussures en cuir noir avec des lacets"],
    ]
)
XLIFF = (
    '<xliff version="1.2"><file source-language="en" target-language="fr"><body><trans-unit id="x">'
    "<source>Lamp</source><target>Lampe</target></trans-unit></body></file></xliff>"
)


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("m.csv", FRENCH, "translations are in French"),
        ("m.csv", "id,source (en),reference (fr)\nx,Lamp,Lampe\n", "translations are in French"),
        ("m.xlf", XLIFF, "translations are in French"),
        ("m.csv", "title\nred wooden chair model 1\n", "each of these listings already"),
        ("m.csv", "title\n" + "\n".join(f"Lamp {n}" for n in range(7)), "can take 6 such listings"),
    ],
)
def test_what_does_not_fit_is_refused(admin_api, chairs, monkeypatch, name, text, said):
    monkeypatch.setattr(limits, "ADDED_ROWS", 6)
    url, preview = offer(admin_api, chairs, text, name)
    assert said in preview["error"] and admin_api.post(url + "confirm/").status_code == 400


def test_a_file_too_short_to_tell_is_in_the_languages_of_the_set(admin_api, chairs):
    ListingSet.objects.update(source_language="it", target_language="fr")
    for text in ("title,reference\nLampada,Lampe\n", "title,A,B\nSedia rossa,Chaise rouge,Rouge chaise\n"):
        preview = offer(admin_api, chairs, text)[1]
        assert (preview["error"], preview["source_language"], preview["target_language"]) == ("", "it", "fr")
    assert preview["lacking"] == []


def test_the_admin_overrules_a_language_that_was_only_identified(admin_api, chairs):
    url, _ = offer(admin_api, chairs, FRENCH)
    assert admin_api.patch(url + "preview/", {"target_language": "de"}, format="json").json()["error"] == ""


def test_a_failure_at_the_last_step_leaves_nothing_and_can_be_retried(as_admin, chairs, monkeypatch):
    def stored():
        return [list(model.objects.values()) for model in (ListingSet, Listing, Run, Output)]

    before = stored()
    upload = send(
        as_admin, f"/sets/{chairs.pk}/listing-uploads/", {"m.csv": as_csv(ROWS), "t.png": make.png()}
    )
    with monkeypatch.context() as patch:
        patch.setattr(additions, "record", lambda *_: 1 / 0)
        confirm(as_admin, upload)
    assert stored() == before and stored_files() == ["uploads"] * 2
    assert confirm(as_admin, upload).listing_count == 4


def test_scores_that_are_being_computed_start_over_and_keep_no_listing_out(as_admin, chairs):
    runs = list(chairs.runs.all())
    scoring = claim(metric_table(runs).job.pk)
    confirm(as_admin, send(as_admin, f"/sets/{chairs.pk}/listing-uploads/", {"m.csv": as_csv(ROWS)}))
    chairs.refresh_from_db()
    assert chairs.listing_count == 4 and not scoring.row.exists()
    metric_table(runs := list(Run.objects.filter(pk=runs[0].pk))), run_queued()
    assert metric_table(runs).columns[0].listings == 4
