"""Choosing, splitting and comparing the sets that models learn from."""

from itertools import combinations

import pytest
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from core.errors import Refusal
from listings.models import ListingSet
from listings.texts import lines_in
from tests import make
from tests.jobs import run_queued
from tests.training.helpers import ask_for, finished, monolingual_set, references_of, trained
from training.experiments.back_translation import start_back_translation
from training.lifecycle import start_training
from training.plans import TrainingPlan
from training.provenance import shared_pictures
from training.split_job import at_random, start_split
from translation.engines.base import Pair, TrainingData
from translation.engines.held_out import held_out_pairs, without_test_lines
from translation.engines.overlap import in_training_data, stock_titles
from worker.models import Job

TITLES = st.lists(st.sampled_from([f"title {n}" for n in range(40)]), min_size=30, max_size=80)


def changed(listing_set, **values):
    ListingSet.objects.filter(pk=listing_set.pk).update(**values)
    return ListingSet.objects.get(pk=listing_set.pk)


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        (lambda s: {"training_sets": []}, "at least one training set"),
        (lambda s: {"dev_set": s.train}, "both a training set and the dev set"),
        (lambda s: {"test_set": s.train}, "both a training set and the test set"),
        (lambda s: {"test_set": s.dev}, "both the dev set and the test set"),
        (lambda s: {"dev_set": changed(s.dev, synthetic=True)}, "dev is synthetic"),
        (lambda s: {"test_set": changed(s.test, synthetic=True)}, "test is synthetic"),
        (lambda s: {"training_sets": [changed(s.train, synthetic=True)], "dev_set": None}, "Add a real one"),
        (lambda s: {"dev_set": changed(s.dev, target_language="fr")}, "dev is en to fr, but en to de"),
        (lambda s: {"dev_set": changed(s.dev, reference_count=0)}, "no reference translations"),
        (lambda s: {"monolingual_sets": [s.test]}, "but de is needed"),
        (lambda s: {"options": {"order": 99}}, "at most 7"),
        (lambda s: {"options": {"resnet": "folder"}}, "no option 'resnet'"),
    ],
)
def test_a_plan_that_cannot_work_is_refused_before_any_job(sets, choices, message):
    with pytest.raises(Refusal, match=message):
        ask_for(sets, **choices(sets))
    assert not Job.objects.exists()


def test_models_get_names_that_no_model_or_system_has(sets):
    make.run(sets.test, "PBSMT", lambda n: "x")
    assert [ask_for(sets).name for _ in range(2)] == ["PBSMT 2", "PBSMT 3"]
    with pytest.raises(Refusal, match="already has a model called PBSMT 2"):
        ask_for(sets, name="PBSMT 2")


@given(TITLES, TITLES, st.integers(0, 99))
def test_a_random_split_gives_each_listing_one_part_and_no_two_parts_share_a_line(titles, references, seed):
    listings = [
        (title.upper() + "!" * (n % 2), reference.replace("title ", "Titel-") if n % 3 else f"own {n}")
        for n, (title, reference) in enumerate(zip(titles[:20], references, strict=False))
    ]
    listings += [(f"other {n}", "") for n in range(30)]
    parts = at_random(listings, {"test": 3, "dev": 2}, seed)
    assert sorted(n for positions in parts.values() for n in positions) == list(range(len(listings)))
    assert len(parts["test"]) >= 3 and len(parts["dev"]) >= 2
    for a, b in combinations(parts.values(), 2):
        data = TrainingData([Pair(*listings[n]) for n in a], dev=[])
        assert not in_training_data(data, [line for n in b for line in listings[n]])


@pytest.mark.parametrize("seed", range(5))
def test_a_stock_title_ties_no_listings_together_and_is_never_the_dev_title(seed):
    stock = [Pair("Item, as pictured", f"Ware {n}") for n in range(400)]
    parts = at_random([(pair.source, pair.target) for pair in stock], {"test": 40, "dev": 20}, seed)
    assert {name: len(own) for name, own in parts.items()} == {"train": 340, "test": 40, "dev": 20}
    own = [Pair("Chair", "Stuhl"), Pair("Table", "Tisch")]
    assert set(held_out_pairs([*stock, *own], stock_titles(stock), seed)) < set(own)


@pytest.mark.parametrize("seed", range(5))
def test_variants_with_one_picture_stay_together_but_a_placeholder_ties_nothing(seed):
    listings, sizes = [(f"title {n}", f"Titel {n}") for n in range(400)], {"test": 40, "dev": 20}
    parts = at_random(listings, sizes, seed, [1 + n // 4 for n in range(400)])
    assert [4 * len({n // 4 for n in own}) for own in parts.values()] == [340, 40, 20]
    assert at_random(listings, sizes, seed, [1] * 200 + [None] * 200) == at_random(listings, sizes, seed)


@pytest.mark.parametrize("seed", range(5))
def test_a_long_chain_of_shared_lines_and_pictures_goes_to_training(seed):
    chain = [(f"title {n // 2}", f"Titel {n}") for n in range(300)]
    own = [(f"other {n}", f"anderer {n}") for n in range(12)]
    parts = at_random([*chain, *own], {"test": 6, "dev": 6}, seed, [1 + (n + 1) // 2 for n in range(300)])
    assert parts["train"] == list(range(300))
    parts = at_random(chain, {"test": 6, "dev": 6}, seed, [1 + (n + 1) // 2 for n in range(300)])
    assert parts == at_random(chain, {"test": 6, "dev": 6}, seed)


def test_a_split_shares_no_picture_and_other_sets_are_told_how_many_they_share(project):
    whole = make.listing_set(project, 130, pictures=True)  # the colours repeat after 64
    made = finished(start_split(None, whole, dev_size=10, test_size=10))["sets"]
    test = ListingSet.objects.get(pk=made["test"])
    assert shared_pictures(test, [made["train"], made["dev"]]) == ""
    few = make.listing_set(project, 3, pictures=True, name="Few")
    assert shared_pictures(whole, [few.pk]).startswith(
        "8 of the 130 listings have a picture from the training"
    )


@pytest.mark.parametrize("translations", [8, 11, 12, 30])
@pytest.mark.parametrize("seed", range(3))
def test_training_loses_nothing_to_the_other_parts_of_a_split(translations, seed):
    listings = [(f"item {n}", f"Ware {n} Art {kind}") for n in range(20) for kind in range(translations)] * 3
    parts = at_random(listings, {"test": len(listings) // 10, "dev": len(listings) // 10}, seed)
    train, dev = ([Pair(*listings[at]) for at in parts[name]] for name in ("train", "dev"))
    test = [line for at in parts["test"] for line in listings[at]]
    _, left_out = without_test_lines(TrainingData(train, dev, test=test))
    assert (left_out.pairs, left_out.dev_pairs) == (0, 0)


def test_stock_titles_are_no_dev_data_however_few_of_their_pairs_the_test_leaves(project):
    def shop(name, kinds):
        titles = [(f"item {n}", f"Ware {n} Art {kind}") for n in range(4) for kind in kinds]
        return make.listing_set(project, [s for s, _ in titles], references=[t for _, t in titles], name=name)

    plan = TrainingPlan("pbsmt", [shop("train", range(12))], test_set=shop("test", range(6)))
    job = start_training(None, project, plan).job
    run_queued()
    job.refresh_from_db()
    assert "too few different titles" in job.error and "10 or more translations" in job.error


def test_the_seed_decides_a_split(sets):
    def test_titles(seed):
        made = finished(start_split(None, sets.train, seed=seed))["sets"]
        parts = {name: ListingSet.objects.get(pk=pk) for name, pk in made.items()}
        assert {name: part.listing_count for name, part in parts.items()} == {
            "train": 120,
            "test": 15,
            "dev": 15,
        }
        return lines_in(parts["test"], "source")

    assert test_titles(1) == test_titles(1) != test_titles(2)


def test_a_split_by_a_field_leads_to_a_form_with_its_parts_chosen(project, as_admin):
    values = ["train", "valid", "train", "test", "train"]
    whole = make.listing_set(project, 5, pictures=True, fields=[{"set_name": value} for value in values])
    changed(whole, field_names=["set_name"])
    as_admin.post(
        reverse("training:split", args=[project.pk]), {"listing_set": whole.pk, "field": "set_name"}
    )
    result = finished(Job.objects.get())
    train = ListingSet.objects.get(pk=result["sets"]["train"])
    assert (train.name, train.picture_count) == ("Titles (train)", 3)
    assert list(train.listings.values_list("position", "key")) == [(0, "L0"), (1, "L2"), (2, "L4")]
    page = as_admin.get(result["url"]).text
    assert f'value="{result["sets"]["valid"]}" selected' in page
    assert as_admin.get(result["url"]).context["form"]["training_sets"].value() == [str(train.pk)]


def test_a_split_that_cannot_work_says_why_and_leaves_no_sets(project):
    whole = changed(make.listing_set(project, 12, fields=[{"id": n} for n in range(12)]), field_names=["id"])
    with pytest.raises(Refusal, match="leave some for training"):
        start_split(None, whole, dev_size=6, test_size=6)
    with pytest.raises(Refusal, match="Its fields are: id"):
        start_split(None, whole, field="set_name")
    job = start_split(None, whole, field="id")
    run_queued()
    job.refresh_from_db()
    assert "this one has 12" in job.error
    assert ListingSet.objects.count() == 1
    with pytest.raises(Refusal, match="for training only"):
        start_split(None, changed(whole, synthetic=True))


def test_back_translation_makes_a_synthetic_set_with_the_real_text_and_pictures(sets, project):
    german = monolingual_set(project, references_of(sets.test), pictures=True)
    backwards = trained(sets, backwards=True, dev_set=None)
    assert (backwards.name, backwards.source_language, backwards.record["dev_pairs"]) == (
        "PBSMT backwards",
        "de",
        15,
    )
    with pytest.raises(Refusal, match="has translations already"):
        start_back_translation(None, backwards, sets.test)

    made = ListingSet.objects.get(pk=finished(start_back_translation(None, backwards, german))["listing_set"])
    assert (made.synthetic, made.published, made.source_language, made.target_language) == (
        True,
        True,
        "en",
        "de",
    )
    assert references_of(made) == lines_in(german, "source")
    assert [each.picture_id for each in made.listings.all()] == [
        each.picture_id for each in german.listings.all()
    ]
    assert (
        sum(a == b for a, b in zip(lines_in(made, "source"), lines_in(sets.test, "source"), strict=True))
        >= 15
    )

    model = trained(sets, training_sets=[sets.train, made], monolingual_sets=[german], allow_overlap=True)
    assert [model.record[count] for count in ("pairs", "synthetic_pairs", "monolingual_lines")] == [
        170,
        20,
        20,
    ]


def test_the_corpus_study_finds_the_like_set_and_counts_unknown_words(sets, project, api, as_lead):
    other = monolingual_set(project, ["Ein Hund in rot", "Neu: Katze"])
    body = {
        "language": "de",
        "training_sets": [sets.train.pk, sets.dev.pk],
        "test_sets": [sets.test.pk, other.pk],
    }
    url = reverse("api:corpus_studies", args=[project.pk])
    rows = finished(Job.objects.get(pk=api.post(url, body, format="json").data["id"]))["rows"]
    assert [row["training_set_names"] for row in rows] == [["train"], ["dev"], ["train", "dev"]]
    assert rows[2]["training_sets"] == rows[0]["training_sets"] + rows[1]["training_sets"]
    alike, unlike = rows[0]["perplexities"]
    assert alike["with_unknown"] < unlike["with_unknown"] / 3
    assert (unlike["words"], unlike["unknown_words"]) == (7, 3)
    assert "42.9%" in as_lead.get(reverse("training:corpora", args=[project.pk])).text
    assert "has no text in en" in api.post(url, {**body, "language": "en"}, format="json").data["detail"]
