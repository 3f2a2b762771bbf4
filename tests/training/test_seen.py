"""Test data never helps a model: it is kept out of training, or else out of the comparison."""

import pytest
import sacrebleu
from django.urls import reverse

from campaigns.design.drafts import create_campaign, edit_campaign
from campaigns.design.sample import sampled_listings
from campaigns.growth import grow, plan_growth
from campaigns.lifecycle import open_campaign
from campaigns.progress import is_finished
from campaigns.team.annotators import add_annotators
from core.errors import Refusal
from exchange.corrections.details import forget_scores
from listings.sets import delete_set
from listings.texts import lines_in
from scoring.settings import change_setup
from studies.design import Design
from tests import make, study
from tests.jobs import run_queued
from tests.study import simulate
from tests.training.helpers import (
    ask_for,
    finished,
    monolingual_set,
    outputs_of,
    references_of,
    shop_set,
    trained,
)
from tests.translation.engines.shop import titles
from training.corpora import training_data
from training.lifecycle import delete_model, start_training
from training.models import Origin
from training.other_test_sets import OtherTestSets
from training.provenance import seen_by
from training.translate_job import enqueue_on_set, start_translation

UNTUNED = {"tuning_rounds": 0}


def unreported(*arguments):
    pass


def likely_test_sets(sets, **choices):
    return [each.name for each in OtherTestSets(ask_for(sets, **choices)).likely(unreported)]


@pytest.mark.parametrize("named", [True, False])
def test_a_catalogue_that_holds_the_test_references_gives_the_clean_model(sets, project, as_lead, named):
    other = ["Ein Stuhl in gelb", "Ein Tisch"]
    catalogue = [text.upper() for text in references_of(sets.test) + references_of(sets.dev)]
    repeats = shop_set(project, "repeats", titles()[:2] + titles()[30:32])
    back_translated = make.listing_set(project, ["a chair"], references=references_of(sets.test)[5:6])
    back_translated.synthetic = True
    back_translated.save()
    leaked = trained(
        sets,
        training_sets=[sets.train, repeats, back_translated],
        monolingual_sets=[monolingual_set(project, [*catalogue, *other])],
        test_set=sets.test if named else None,
        options=UNTUNED,
    )
    clean = trained(
        sets,
        training_sets=[sets.train, shop_set(project, "no repeats", titles()[30:32])],
        monolingual_sets=[monolingual_set(project, other)],
        options=UNTUNED,
    )
    assert leaked.record["files"] == clean.record["files"]
    assert (leaked.record["left_out_pairs"], leaked.record["left_out_monolingual_lines"]) == (3, 30)
    page = as_lead.get(leaked.get_absolute_url()).text
    assert "3 training pairs and 30 monolingual lines." in page
    assert ("That includes the lines of test," in page) != named
    assert ("test takes 20 of the 32 listings of German only." in page) != named
    assert not clean.warnings
    assert finished(start_translation(None, leaked, sets.test))["seen_count"] == 0


def test_other_sets_are_kept_out_unless_they_are_training_data_under_another_name(sets, project):
    pairs = titles()
    shop_set(project, "the whole", pairs)
    french = shop_set(project, "French", pairs[30:35])
    french.target_language = "fr"
    french.save()
    ask_for(sets, training_sets=[shop_set(project, "a small training set", pairs[40:60])])
    make.listing_set(project, [pairs[61].source], references=False, name="only titles")
    judged = make.listing_set(project, [pairs[62].source], references=False, name="judged")
    make.run(judged, "Production", lambda n: "x")
    shop_set(project, "sample", pairs[70:80])
    assert likely_test_sets(sets) == ["judged", "sample"]
    assert likely_test_sets(sets, allow_overlap=True) == []


def test_a_set_whose_lines_only_a_catalogue_has_is_kept_out(sets, project):
    catalogue = monolingual_set(project, references_of(sets.test))
    assert likely_test_sets(sets) == []
    assert likely_test_sets(sets, monolingual_sets=[catalogue]) == ["test"]


def test_a_small_training_set_beside_a_large_one_is_not_lost_to_the_set_it_was_split_from(sets, project):
    pairs = titles()
    shop_set(project, "Shop", pairs[:20] + pairs[30:60])
    own, large = shop_set(project, "Shop (train)", pairs[30:60]), shop_set(project, "large", pairs[60:])
    catalogue = monolingual_set(project, [pair.target for pair in pairs[:20]] + ["Ein Tisch"])
    model = trained(sets, training_sets=[own, large], monolingual_sets=[catalogue], options=UNTUNED)
    assert (model.record["left_out_pairs"], model.record["left_out_monolingual_lines"]) == (0, 20)

    for number in range(3):
        shop_set(project, f"third {number}", pairs[30 + number : 60 : 3])
    assert len(likely_test_sets(sets, training_sets=[own, large])) == 1


def test_a_held_out_dev_set_has_no_test_line_and_all_references_are_kept_out(sets, project, tmp_path):
    test = shop_set(project, "large", titles()[30:130])
    test.listings.filter(position=0).update(references=["first", "second"])
    data = training_data(ask_for(sets, dev_set=None, test_set=test), [], tmp_path, unreported)
    assert len(data.dev) == 5 and set(data.dev) <= set(titles()[130:])
    assert not set(data.dev) & set(data.pairs) and {"first", "second"} <= set(data.test)


def test_the_studys_backward_model_keeps_the_test_set_out_and_does_not_translate_it(sets, project):
    design = Design(
        [sets.train, shop_set(project, "repeats", titles()[:3])],
        sets.test,
        sets.dev,
        options={"pbsmt": UNTUNED},
    )
    model = start_training(None, project, design.plan("pbsmt", backwards=True))
    assert "translation_job" not in finished(model.job)
    model.refresh_from_db()
    assert (model.record["pairs"], model.record["left_out_pairs"]) == (150, 3)


@pytest.fixture
def later(sets, pbsmt, project):
    """A set that came after the model, which has seen two of its sources, one reference and a dev listing."""
    known, new = titles()[30:33], titles()[:12]
    sources = [known[0].source.upper(), known[1].source, "Other words", lines_in(sets.dev, "source")[0]]
    references = ["Anders", known[1].target, f"{known[2].target}!", "Noch anders"]
    made = make.listing_set(
        project,
        [*sources, *(pair.source for pair in new)],
        references=[*references, *(pair.target for pair in new)],
        name="Later",
    )
    made.result = finished(start_translation(None, pbsmt, made))
    made.model_run = made.runs.get()
    made.rival = make.run(made, "Rival", lambda n: "Neu: Stuhl in rot, mit Karton")
    made.ids = list(made.listings.values_list("id", flat=True))
    change_setup(made, metrics=["bleu"])
    return made


def scores(api, listing_set):
    url = reverse("api:score_table", args=[listing_set.pk])
    api.get(url), run_queued()
    return api.get(url).json()


def test_all_systems_are_scored_on_the_unseen_listings_until_one_asks_for_all(later, api, as_lead):
    def assert_scored_from(first, table):
        for row, run in zip(table["systems"], [later.model_run, later.rival], strict=True):
            expected = sacrebleu.corpus_bleu(outputs_of(run)[first:], [references_of(later)[first:]])
            assert row["scores"][0]["score"] == pytest.approx(expected.score)
        # The test of significance is of the same listings.
        (test,), found = table["comparisons"], {row["name"]: row["scores"][0] for row in table["systems"]}
        assert test["difference"] == pytest.approx(found[test["a"]]["score"] - found[test["b"]]["score"])

    said = "4 of the 16 listings occur in the training data of PBSMT."
    assert later.result["warning"] == said
    assert_scored_from(4, table := scores(api, later))
    assert table["seen"] == {"runs": [later.model_run.pk], "listings": 4, "unseen": 12, "included": False}
    assert table["notes"][0] == f"{said} All systems are scored on the 12 other listings."
    url = reverse("scoring:scores", args=[later.pk])
    assert table["notes"][0] in as_lead.get(url).text
    assert said in as_lead.get(reverse("meta:scores_file", args=[later.pk, "scores.md"])).getvalue().decode()
    differences = api.get(reverse("api:score_differences", args=[later.pk])).data["results"]
    assert {row["listing"] for row in differences} == set(later.ids[4:])
    assert (
        api.get(reverse("api:run_scores", args=[later.model_run.pk])).data["results"][0]["seen_listings"] == 4
    )

    as_lead.post(url, {"with_seen": "true"})
    assert_scored_from(0, table := scores(api, later))
    assert table["seen"]["included"] and "flatter a system" in as_lead.get(url).text

    change_setup(later, with_seen=False, hidden_run_ids=[later.model_run.pk])
    assert (table := scores(api, later))["seen"] is None and table["metrics"][0]["listings"] == 16


def test_a_set_that_was_seen_whole_gets_no_score_and_no_campaign(sets, pbsmt, api, as_lead):
    finished(start_translation(None, pbsmt, sets.dev))
    change_setup(sets.dev, metrics=["bleu"])
    table = scores(api, sets.dev)
    assert (table["systems"], table["seen"]["unseen"]) == ([], 0) and "None is left" in table["reason"]
    page = as_lead.get(reverse("scoring:scores", args=[sets.dev.pk])).text
    assert "None is left" in page and "Score all listings" in page and 'id="scores"' not in page
    with pytest.raises(Refusal, match="Every source is in the training data"):
        open_campaign(None, create_campaign(sets.dev, list(sets.dev.runs.all()), {"adequacy": {}}))


def test_the_picture_check_leaves_out_seen_listings(sets, pbsmt, project):
    def check(name, pairs):
        """The job takes any engine, and PBSMT is the quickest to train."""
        pictured = make.listing_set(
            project, [p.source for p in pairs], references=[p.target for p in pairs], pictures=True, name=name
        )
        return enqueue_on_set("check_pictures", "Shuffle", None, pbsmt, pictured)

    found = finished(check("Mixed", titles()[:6] + titles()[30:34]))
    assert (found["listings"], found["seen_listings"]) == (6, 4)
    known = check("Known", titles()[30:34])
    run_queued()
    known.refresh_from_db()
    assert "has seen all of Known" in known.error and known.retry_obstacle


def test_a_campaign_judges_the_unseen_listings_until_one_asks_for_all(later, api, as_lead):
    campaign = create_campaign(later, [later.model_run, later.rival], {"adequacy": {}}, overlap=False)
    assert sorted(sampled_listings(campaign)) == later.ids[4:]
    assert "no system is judged on them" in as_lead.get(campaign.get_absolute_url()).text
    edit_campaign(campaign, judge_seen=True)
    assert sorted(sampled_listings(campaign)) == later.ids
    assert "does not leave them out" in as_lead.get(campaign.get_absolute_url()).text

    edit_campaign(campaign, judge_seen=False)
    [annotator] = add_annotators(campaign, 1)
    open_campaign(None, campaign)
    assert (campaign.seen_listings, sorted(sampled_listings(campaign))) == (4, later.ids[4:])
    simulate(annotator, study.careful())
    results = api.get(reverse("api:results", args=[campaign.pk])).data
    assert results["seen_note"].startswith("4 of the 16") and "the 12 unseen listings" in results["methods"]


def test_the_round_of_an_added_model_leaves_out_what_it_had_seen(later):
    campaign = create_campaign(later, [later.rival], {"adequacy": {}}, overlap=False)
    [annotator] = add_annotators(campaign, 1)
    open_campaign(None, campaign)
    growth = plan_growth(campaign, runs=[later.model_run])
    assert "leaves out 4 more listings" in growth.consequences[-1]
    grow(None, growth)
    simulate(annotator, study.careful())
    quotas = campaign.tasks.get().quotas.filter(round=2)
    assert sorted(quotas.values_list("listing", flat=True)) == later.ids[4:] and is_finished(campaign)


def test_seen_listings_follow_corrections_and_are_found_for_runs_of_release_1(later, sets, pbsmt, admin):
    def seen():
        return sorted(seen_by([later.model_run.pk]).listing_ids)

    def as_release_1_stored_it():
        Origin.objects.update(seen_listing_ids=[], seen_count=2, checked_revision=None)

    as_release_1_stored_it()
    assert seen() == later.ids[:4] and Origin.objects.get().seen_count == 4
    later.listings.filter(position=4).update(references=["x", references_of(sets.train)[9]])
    forget_scores(later)
    assert seen() == later.ids[:5]

    delete_model(admin, pbsmt)
    forget_scores(later)
    assert seen() == later.ids[:5]
    as_release_1_stored_it()
    assert seen() == [*later.ids[:3], later.ids[4]]
    as_release_1_stored_it()
    delete_set(admin, sets.train)
    assert seen() == later.ids and seen_by([later.model_run.pk]).untraced
