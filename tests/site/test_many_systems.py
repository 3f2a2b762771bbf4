"""A set at its limit of systems, and one that release 1.0.0 left beyond it."""

import random
from collections import Counter
from contextlib import contextmanager
from itertools import combinations

import pytest

from campaigns.assignment import leasing
from campaigns.assignment.leasing import work_for
from campaigns.assignment.subsets import LENGTH, subset_plan
from campaigns.design.drafts import create_campaign
from campaigns.growth import plan_growth
from campaigns.team.annotators import start
from core.differences import Piece, highlight_differences
from core.errors import Refusal
from core.limits import MOST_RUNS
from scoring.symbols import symbols_for
from tests import make, study
from tests.exchange.helpers import confirm, outputs_of, send, upload_listings
from tests.jobs import run_queued
from translation.models import Output, Run, System


@pytest.fixture(autouse=True)
def own_storage(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path


def crowded(project, systems, listings=2):
    """Written straight into the tables, as 1.0.0 would have allowed."""
    made = make.listing_set(project, listings)
    named = System.objects.bulk_create(System(project=project, name=f"S{n}") for n in range(systems))
    runs = Run.objects.bulk_create(
        Run(system=system, listing_set=made, published=True, output_count=listings) for system in named
    )
    Output.objects.bulk_create(
        Output(run=run, listing=listing, text=f"roter Stuhl {run.system} {listing}")
        for listing in made.listings.all()
        for run in runs
    )
    return made


def test_a_second_run_of_a_system_takes_a_place_too(project):
    full = crowded(project, MOST_RUNS - 1)
    make.run(full, "S0", ["a", "b"])
    with pytest.raises(Refusal, match=r"has 100 runs of systems, and 1 more would pass the limit of 100"):
        make.run(full, "S0", ["c", "d"])
    assert full.runs.filter(published=True).count() == MOST_RUNS


def test_the_export_of_a_full_set_imports_again(as_admin, project):
    full = crowded(project, MOST_RUNS)
    exported = as_admin.get(f"/sets/{full.pk}/export/", {"as": "csv"}).getvalue()
    again = confirm(as_admin, upload_listings(as_admin, project, {"set.csv": exported}))
    assert outputs_of(again) == outputs_of(full)


def test_a_set_with_more_still_opens_and_is_scored_without_tests(as_admin, api, project):
    old = crowded(project, MOST_RUNS + 1, listings=7)
    page = as_admin.get(old.get_absolute_url()).text
    assert "roter" in page and "S100" in page and "1 to 4 of 7" in page
    api.patch(f"/api/v1/sets/{old.pk}/scores/settings/", {"metrics": ["wer"]}, format="json")
    as_admin.get(f"/sets/{old.pk}/scores/")
    run_queued()
    page = as_admin.get(f"/sets/{old.pk}/scores/").text
    assert page.count('class="score') > MOST_RUNS and "Pairs are tested for up to 100 systems" in page


def test_a_campaign_takes_no_more_than_a_set(project):
    runs = list(crowded(project, MOST_RUNS + 1).runs.all())
    with pytest.raises(Refusal, match="at most 100 systems, not 101"):
        create_campaign(runs[0].listing_set, runs, {"adequacy": {}})
    campaign = create_campaign(runs[0].listing_set, runs[:2], {"adequacy": {}})
    study.open_campaign(None, campaign)
    with pytest.raises(Refusal, match="at most 100 systems, not 101"):
        plan_growth(campaign, runs=runs)


def test_scores_list_the_pairs_of_one_of_many_systems(as_admin, api, project):
    many = crowded(project, 21)
    api.patch(f"/api/v1/sets/{many.pk}/scores/settings/", {"metrics": ["wer"]}, format="json")
    as_admin.get(f"/sets/{many.pk}/scores/")
    run_queued()
    page = as_admin.get(f"/sets/{many.pk}/scores/", {"pairs_of": many.runs.get(system__name="S7").pk}).text
    assert (page.count(" − S7<"), page.count(">S7 − "), page.count(" − S")) == (7, 13, 20)


def test_more_beaten_systems_than_marks_are_counted():
    names = [f"S{n}" for n in range(32)]
    wins = [("bleu", 0, loser) for loser in range(1, 32)] + [("bleu", 1, 2)]
    assert symbols_for(names, wins)[0] == {("bleu", 0): "(31)", ("bleu", 1): "(1)"}
    assert symbols_for(names, wins[:2] + wins[-1:])[0] == {("bleu", 0): "†‡", ("bleu", 1): "‡"}


def test_words_that_any_of_many_texts_lacks_are_marked():
    texts = [f"roter Stuhl {n} aus Holz" for n in range(30)] + ["blauer Stuhl aus Holz"]
    marked = highlight_differences(texts)
    assert marked[3] == [
        Piece("roter", True),
        Piece(" Stuhl ", False),
        Piece("3", True),
        Piece(" aus Holz", False),
    ]
    assert marked[-1] == [Piece("blauer", True), Piece(" Stuhl aus Holz", False)]


@pytest.mark.parametrize(("systems", "size"), [(3, 2), (7, 5), (12, 3)])
def test_the_plan_of_subsets_is_what_its_rule_says(systems, size):
    """Campaigns that are running depend on it staying the same."""
    rng, met, plan = random.Random(4), Counter(), []
    for _ in range(LENGTH):
        shuffled = rng.sample(range(systems), systems)
        chosen = list(min(combinations(shuffled, 2), key=lambda pair: met[frozenset(pair)]))
        rest = [system for system in shuffled if system not in chosen]
        while len(chosen) < size:
            rest.sort(key=lambda system: sum(met[frozenset((system, other))] for other in chosen))
            chosen.append(rest.pop(0))
        met.update(map(frozenset, combinations(chosen, 2)))
        plan.append(chosen + rest)
    assert subset_plan(systems, size, 4) == plan


def test_the_plan_is_not_computed_while_a_lease_holds_the_lock(project, monkeypatch):
    annotator = study.opened(project, 4, ["preference"]).annotators.get()
    start(annotator, {})
    turn_of, computed = leasing.turn_of, []

    @contextmanager
    def watched(annotator):
        before = subset_plan.cache_info().misses
        with turn_of(annotator):
            yield
        computed.append(subset_plan.cache_info().misses - before)

    monkeypatch.setattr(leasing, "turn_of", watched)
    subset_plan.cache_clear()
    assert work_for(annotator).screens
    assert (computed, subset_plan.cache_info().misses) == ([0], 1)


@pytest.mark.parametrize(
    ("route", "content"),
    [
        ("output", "id,output: New\nL0,Stuhl\nL1,Tisch\n"),
        ("listing", "id,title,output: New\nL9,desk,Tisch\n"),
    ],
    ids=["outputs", "further listings"],
)
def test_the_preview_says_that_a_set_is_full(as_admin, project, route, content):
    upload = send(as_admin, f"/sets/{crowded(project, MOST_RUNS).pk}/{route}-uploads/", {"t.csv": content})
    assert "would pass the limit of 100" in as_admin.get(upload.get_absolute_url()).text
