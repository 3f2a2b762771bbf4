"""Putting a stored set right: its languages, its columns' roles and its pictures."""

import pytest
import sacrebleu

from campaigns.design.drafts import create_campaign
from campaigns.lifecycle import close_campaign, delete_campaign, open_campaign
from core.errors import Refusal
from exchange import set_columns
from exchange.corrections import roles
from listings.models import ListingSet, Picture
from releases.programmes import delete_programme
from releases.scheduler import delete_release
from scoring import table_job
from scoring.models import Setup
from scoring.run_scores import store_uploaded
from scoring.tables import metric_table, score_table
from tests import make, study
from tests.exchange.helpers import outputs_of, stored_files
from tests.jobs import run_queued
from tests.releases import shop
from training.models import Origin
from translation.models import Run
from worker import jobs
from worker.models import Job

TITLES = [f"red wooden chair model {n}" for n in range(5)]
HUMAN = [f"roter Stuhl Modell {n} aus Holz" for n in range(5)]
ALPHA = [f"roter Stuhl Modell {n} von Holz" for n in range(5)]
VENDOR = [f"ein roter Stuhl Modell {n} von Holz" for n in range(5)]


@pytest.fixture
def stored(project, monkeypatch):
    for module in (set_columns, roles):
        monkeypatch.setattr(module, "CHUNK", 2)
    fields = [{"Vendor": text, "SKU": f"L{4 - n}", "Brand": "Acme"} for n, text in enumerate(VENDOR)]
    made = make.listing_set(project, TITLES, references=HUMAN, fields=fields)
    made.field_names = list(fields[0])
    made.save()
    make.run(made, "Alpha", ALPHA)
    return made


def ask(api, listing_set, new_roles, **names):
    return api.patch(
        f"/api/v1/sets/{listing_set.pk}/columns/", {"roles": new_roles, "names": names}, format="json"
    )


def change(api, listing_set, new_roles, **names):
    response = ask(api, listing_set, new_roles, **names)
    assert response.status_code == 202, response.json()
    run_queued()
    assert Job.objects.get(pk=response.json()["id"]).state == "done"
    listing_set.refresh_from_db()


def column(listing_set, name):
    return list(listing_set.listings.values_list(name, flat=True))


def contents(listing_set):
    return list(listing_set.listings.values()), outputs_of(listing_set), sorted(listing_set.field_names)


def bleu(listing_set):
    def table():
        return metric_table(list(Run.objects.filter(listing_set=listing_set, published=True)))

    table()
    run_queued()
    return {row.name: row.cells[0].score for row in table().rows}


def expected_bleu(outputs, *references, **options):
    return pytest.approx(sacrebleu.corpus_bleu(outputs, references, **options).score)


def test_a_reference_and_a_field_become_systems_and_scores_follow(api, stored, project):
    assert bleu(stored) == {"Alpha": expected_bleu(ALPHA, HUMAN)}
    store_uploaded(stored.runs.get(), "COMET", [0.5] * 5, higher_is_better=True)
    change(api, stored, {"reference 1": "output", "field: Vendor": "reference"}, **{"reference 1": "Anna"})
    assert outputs_of(stored) == {"Alpha": ALPHA, "Anna": HUMAN}
    assert (stored.field_names, stored.reference_count) == (["SKU", "Brand"], 5)
    assert [each.label for each in stored.runs.first().scores.all()] == ["COMET"]
    assert bleu(stored) == {"Alpha": expected_bleu(ALPHA, VENDOR), "Anna": expected_bleu(HUMAN, VENDOR)}
    assert "“reference 1” to “a system's output”" in str(project.log.first())


def test_every_change_but_leaving_out_can_be_taken_back(api, stored):
    before = contents(stored)
    there = {
        "title": "reference",
        "reference 1": "source",
        "output: Alpha": "field",
        "field: SKU": "id",
        "field: Brand": "document",
    }
    change(api, stored, there)
    assert (column(stored, "source"), column(stored, "references")) == (HUMAN, [[each] for each in TITLES])
    assert (column(stored, "key"), column(stored, "document")) == (
        ["L4", "L3", "L2", "L1", "L0"],
        ["Acme"] * 5,
    )
    assert (stored.listings.first().fields, Run.objects.count()) == (
        {"id": "L0", "Alpha": ALPHA[0], "Vendor": VENDOR[0]},
        0,
    )
    back = {
        "title": "reference",
        "reference 1": "source",
        "field: Alpha": "output",
        "field: id": "id",
        "id": "field",
        "document": "field",
    }
    change(api, stored, back, id="SKU", document="Brand")
    assert contents(stored) == before


def test_without_a_column_of_ids_listings_are_numbered(api, stored):
    change(api, stored, {"id": "ignore", "reference 1": "ignore"})
    assert (column(stored, "key"), stored.reference_count) == (["1", "2", "3", "4", "5"], 0)
    listed = api.get(f"/api/v1/sets/{stored.pk}/columns/").json()["results"]
    assert listed[2] == {"key": "output: Alpha", "role": "output", "examples": ALPHA[:2]}


@pytest.mark.parametrize(
    ("new_roles", "names", "message"),
    [
        ({"title": "field"}, {}, "needs source texts"),
        ({"title": "source"}, {}, "has that role already"),
        ({"Title": "id"}, {}, "has no column “Title”"),
        ({"field: Brand": "id"}, {}, "listings L0 and L1 have “Acme”"),
        ({"field: SKU": "source", "reference 1": "source"}, {}, "cannot both be the title"),
        ({"reference 1": "field"}, {"reference 1": "SKU"}, "Two fields would be called “SKU”"),
        ({"reference 1": "output", "field: Vendor": "output"}, {"reference 1": "vendor"}, "Two systems"),
    ],
)
def test_roles_that_do_not_fit_are_refused(api, stored, new_roles, names, message):
    assert message in ask(api, stored, new_roles, **names).json()["detail"]
    assert not Job.objects.exists()


def test_what_would_mix_texts_up_is_refused(api, stored):
    stored.listings.filter(position=3).update(references=["a", "b"], fields={})
    assert "empty for listing L3" in ask(api, stored, {"field: Vendor": "source"}).json()["detail"]
    assert "fewer references" in ask(api, stored, {"reference 2": "output"}).json()["detail"]
    Origin.objects.create(run=stored.runs.get())
    assert "translations of the present texts" in ask(api, stored, {"id": "source"}).json()["detail"]
    create_campaign(stored, list(stored.runs.all()), {"adequacy": {}}, name="Pilot")
    assert "the campaign Pilot uses it" in ask(api, stored, {"output: Alpha": "reference"}).json()["detail"]
    metric_table(list(stored.runs.all()))
    Job.objects.update(state="running")
    assert "is working with Titles" in ask(api, stored, {"field: Brand": "ignore"}).json()["detail"]


SWAP = {"title": "output", "reference 1": "source", "field: SKU": "id"}


def test_a_set_can_change_again_once_its_last_opened_campaign_is_deleted(project, admin):
    first = study.opened(project)
    titles = first.listing_set
    second = study.opened_on(titles, list(titles.runs.all()), ["adequacy"])
    create_campaign(titles, list(titles.runs.all()), {"adequacy": {}})
    for campaign, is_frozen in ((first, True), (second, False)):
        close_campaign(None, campaign)
        delete_campaign(admin, campaign)
        run_queued()
        titles.refresh_from_db()
        assert titles.frozen == is_frozen


@pytest.mark.parametrize("whole", [False, True])
def test_a_set_stays_frozen_until_its_release_is_deleted_too(project, admin, whole):
    programme = shop.programme(admin, shop.catalogue(project, ["de"]))
    shop.add(programme, "New", shop.text("gut"))
    release = shop.decided(admin, programme)
    for campaign in project.campaigns.all():
        delete_campaign(admin, campaign)
    run_queued()
    assert not project.campaigns.exists() and project.sets.get().frozen
    delete_programme(admin, programme) if whole else delete_release(admin, release)
    assert not project.sets.get().frozen


def test_a_job_that_fails_early_changes_nothing(api, stored, monkeypatch):
    before = contents(stored)
    ask(api, stored, SWAP)
    ListingSet.objects.update(frozen=True)
    run_queued()
    stored.refresh_from_db()
    assert "A campaign has opened" in Job.objects.get().error
    assert (stored.published, contents(stored), Run.objects.count()) == (True, before, 1)


@pytest.mark.parametrize("ending", ["cancelled", "died"])
def test_a_job_that_stops_halfway_is_finished(api, stored, monkeypatch, ending):
    draft = create_campaign(stored, list(stored.runs.all()), {"adequacy": {}})
    job, advance = Job.objects.get(pk=ask(api, stored, SWAP).json()["id"]), roles._advance

    def stop_after_one(job):
        advance(job)
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(roles, "_advance", stop_after_one)
        run_queued()
    assert column(stored, "source") == HUMAN[:2] + TITLES[2:]
    assert api.get(f"/api/v1/sets/{stored.pk}/").status_code == 404
    with pytest.raises(Refusal, match="being changed"):
        open_campaign(None, draft)
    Job.objects.update(state="queued")  # as the sweeper does
    jobs.cancel(job) if ending == "cancelled" else run_queued()
    stored.refresh_from_db()
    assert (stored.published, column(stored, "source"), column(stored, "key")[0]) == (True, HUMAN, "L4")
    assert outputs_of(stored) == {"Alpha": ALPHA, "title": TITLES}


def test_the_page_keeps_the_choices_beside_a_refusal(as_admin, stored):
    form = {"columns": "", "c1-key": "field: Vendor", "c1-role": "output", "c1-name": "My vendor"}
    address = f"/sets/{stored.pk}/settings/"
    page = as_admin.post(address, {**form, "c2-key": "title", "c2-role": "ignore"}).text
    assert ("A set needs source texts" in page, 'value="My vendor"' in page) == (True, True)
    assert as_admin.post(address, form).url == as_admin.post(address, form).url  # one job for two clicks
    run_queued()
    assert outputs_of(stored) == {"Alpha": ALPHA, "My vendor": VENDOR}


def test_scores_follow_a_change_of_language(api, as_admin, project):
    references, outputs = (
        ["红色的橡木餐椅两把", "蓝色的羊毛围巾一条"],
        ["红色的橡木椅子两把", "蓝色的羊毛围巾"],
    )
    made = make.listing_set(project, ["a", "b"], references=references)
    run = make.run(made, "Alpha", outputs)
    assert bleu(made) == {"Alpha": 0}
    assert (
        api.patch(f"/api/v1/sets/{made.pk}/", {"target_language": "zh_cn"}).json()["target_language"]
        == "zh-CN"
    )
    assert not run.scores.exists()
    assert bleu(made) == {"Alpha": expected_bleu(outputs, references, tokenize="zh")}
    assert str(project.log.first()) == "admin changed the languages of set Titles from en → de to en → zh-CN"

    address = f"/sets/{made.pk}/settings/"
    assert "is not a language tag" in as_admin.post(address, {"name": "X", "source_language": "?"}).text
    as_admin.post(address, {"name": "Mine", "source_language": "French", "target_language": ""})
    assert ListingSet.objects.values_list("name", "source_language", "target_language").get() == (
        "Mine",
        "fr",
        "",
    )


def test_a_picture_is_removed_and_its_file_goes_with_its_last_listing(api, as_admin, project):
    made = make.listing_set(project, 2, pictures=True)
    first, second = made.listings.all()
    shared = make.listing_set(project, 1, pictures=True)
    response = as_admin.post(f"/listings/{first.pk}/remove-picture/?q=chair&page=1")
    assert response.url == f"/sets/{made.pk}/?q=chair&page=1"
    assert api.delete(f"/api/v1/listings/{second.pk}/picture/").status_code == 204
    assert api.delete(f"/api/v1/listings/{second.pk}/picture/").status_code == 400
    made.refresh_from_db()
    assert (made.picture_count, column(made, "picture"), len(stored_files())) == (0, [None, None], 2)
    assert Picture.objects.get() == shared.listings.get().picture


def test_once_a_campaign_has_opened_only_the_name_changes(api, as_admin, project):
    made = make.listing_set(project, 2, pictures=True)
    open_campaign(None, create_campaign(made, [make.run(made, "A", ["x", "y"])], {"adequacy": {}}))
    for response in [
        api.patch(f"/api/v1/sets/{made.pk}/", {"target_language": "fr"}),
        ask(api, made, {"reference 1": "output"}),
        api.delete(f"/api/v1/listings/{made.listings.first().pk}/picture/"),
    ]:
        assert "A campaign has opened" in response.json()["detail"]
    assert "remove-picture" not in as_admin.get(made.get_absolute_url()).text
    assert (
        api.patch(f"/api/v1/sets/{made.pk}/", {"name": "New", "target_language": "de"}).json()["name"]
        == "New"
    )


def test_a_job_keeps_nothing_that_it_read_from_a_set_that_has_changed_since(api, project, monkeypatch):
    made = make.listing_set(project, TITLES, references=HUMAN)
    corpus = make.listing_set(project, TITLES, references=VENDOR, name="Corpus")
    rows, setup = [[make.run(made, "Alpha", ALPHA)]], Setup(metrics=["nmg_wn"], corpus_id=corpus.pk)
    score_runs = table_job.score_runs

    def score_while_the_corpus_changes(*arguments, **options):
        scoring = score_runs(*arguments, **options)
        swapped = {"source_language": "de", "target_language": "en"}
        assert api.patch(f"/api/v1/sets/{corpus.pk}/", swapped).status_code == 200
        return scoring

    score_table(rows, setup)
    with monkeypatch.context() as patch:
        patch.setattr(table_job, "score_runs", score_while_the_corpus_changes)
        run_queued()
    assert score_table(rows, setup).job.is_live
    run_queued()
    assert score_table(rows, setup).job is None
