import json
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analytics.stats.quality.assess import assess_annotators
from analytics.stats.quality.checks import Degraded, KnownAnswer, Repeat
from tests.analytics.stats.simulated_annotators import CARELESS, RANKING, SCALE, SLIDER, crowd, simulate


def assess(observations, criterion, hidden=()):
    report = assess_annotators(observations, [criterion], hidden)
    json.dumps(asdict(report), allow_nan=False)
    return {person.annotator: person for person in report.annotators}


def flags(people):
    return {name: [flag.kind for flag in person.flags] for name, person in people.items() if person.flags}


def campaign(criterion, seed=0, careful=18, careless=CARELESS, **design):
    random = np.random.default_rng(seed)
    return simulate(crowd(random, careful, careless), criterion, random, **design)


def answers(values, annotator="ann", **columns):
    return pd.DataFrame(
        {"annotator": annotator, "listing": range(len(values)), "system": "A", "value": values, **columns}
    )


@pytest.mark.parametrize(
    ("criterion", "seeds"), [(SCALE, 50), (SLIDER, 10), (RANKING, 10)], ids=["scale", "slider", "ranking"]
)
def test_the_four_careless_and_at_most_one_other_are_flagged_in_nine_seeds_of_ten(criterion, seeds):
    right = 0
    for seed in range(seeds):
        observations, hidden = campaign(criterion, seed, listings=660, checks=15)
        flagged = set(flags(assess(observations, criterion, hidden)))
        right += flagged >= set(CARELESS) and len(flagged) <= 5
    assert right >= 0.9 * seeds


@pytest.mark.parametrize(
    ("criterion", "always_first"),
    [(SCALE, "straight_lining"), (SLIDER, "straight_lining"), (RANKING, "position_bias")],
)
def test_habits_show_without_checks_or_overlap_and_the_report_admits_what_it_cannot_see(
    criterion, always_first
):
    observations, _ = campaign(criterion, listings=440, per_listing=1)
    expected = {"constant": ["straight_lining"], "always-first": [always_first], "too-fast": ["too_fast"]}
    assert flags(assess(observations, criterion)) == expected
    assert "unnoticed for 22 of 22" in assess_annotators(observations, [criterion]).notes[0]


def test_with_much_overlap_guessing_and_a_reversed_scale_show_without_checks():
    observations, _ = campaign(
        SCALE, careful=8, careless=("random", "backwards"), listings=200, per_listing=3
    )
    people = assess(observations, SCALE)
    assert flags(people) == {"random": ["unreliable"], "backwards": ["unreliable"]}
    assert people["random"].flags[0].reason.startswith("Answers look like guessing: correlates")
    assert people["backwards"].flags[0].reason.startswith("May have read the scale backwards")


def test_nobody_is_flagged_for_disagreeing_with_a_guesser():
    observations, _ = campaign(SCALE, careful=5, careless=(), listings=100, per_listing=3)
    random = np.random.default_rng(1)
    alone = answers(random.integers(1, 5, 200), "ann", criterion=SCALE.name)
    guesser = alone.assign(annotator="bob", value=random.integers(1, 5, 200))
    pair = pd.concat([alone, guesser]).assign(listing=lambda rows: rows["listing"] + 1000)
    people = assess(pd.concat([observations, pair]), SCALE, [KnownAnswer("bob", False)] * 6)
    assert flags(people) == {"bob": ["unreliable"]}


def test_agreement_is_the_correlation_with_the_mean_of_the_others():
    table = np.random.default_rng(0).normal(size=(3, 30)) + np.arange(30) / 10
    people = assess(pd.concat(answers(row, name) for name, row in zip("abc", table, strict=True)), SLIDER)
    assert people["a"].agreement.shared == 30
    assert people["a"].agreement.correlation == pytest.approx(
        np.corrcoef(table[0], table[1:].mean(axis=0))[0, 1]
    )


def test_checks_are_counted_in_the_scales_direction():
    hidden = [
        *(KnownAnswer("ann", passed) for passed in (True, True, False)),
        *(Degraded("ann", SCALE.name, *pair) for pair in [(1, 3), (2, 2), (3, 1), (4, 4)]),
        *(Repeat("ann", SCALE.name, [first], [second]) for first, second in [(2, 2), (2, 3), (1, 4)]),
    ]
    ann = assess(answers([]), SCALE, hidden)["ann"]
    assert (ann.known_answers.passed, ann.known_answers.total) == (2, 3)
    assert (ann.degraded.passed, ann.degraded.total) == (1, 3)  # nothing is worse than a 4
    assert (ann.consistency.consistent, ann.consistency.repeats) == (2, 3)
    assert ann.consistency.mean_change == pytest.approx(4 / 9)


def test_a_repeated_ranking_is_compared_pair_by_pair():
    hidden = [Repeat(7, RANKING.name, [1, 2, 3], second) for second in ([1, 3, 4], [2, 1, 3], [3, 2, 1])]
    consistency = assess(answers([]), RANKING, hidden)["7"].consistency
    assert (consistency.consistent, consistency.mean_change) == (2, pytest.approx(4 / 9))


def test_checks_that_everyone_fails_flag_nobody():
    hidden = [KnownAnswer(f"ann{number}", passed) for number in range(12) for passed in [True] + [False] * 9]
    assert not flags(assess(answers([]), SCALE, hidden))


def test_giving_the_top_score_to_nearly_everything_is_no_fault_when_everyone_does():
    rows = pd.concat(answers([1] * 24 + [2] + [1] * 24 + [3], f"ann{number}") for number in range(5))
    assert not flags(assess(rows, SCALE))


def test_giving_up_halfway_shows_as_a_run():
    ann = assess(answers([1, 2, 3, 4] * 10 + [2] * 30), SCALE)["ann"]
    assert [flag.reason for flag in ann.flags] == ["Gave the score 2 on 30 screens in a row."]


def test_a_slider_left_near_one_spot_is_straight_lining():
    assert flags(assess(answers([74, 75, 76, 77] * 5), SLIDER)) == {"ann": ["straight_lining"]}


def test_speed_is_compared_within_each_kind_of_screen():
    rows = pd.concat(
        answers([1, 2, 3, 4] * 3, f"{criterion.name}{number}", criterion=criterion.name, seconds=seconds)
        for criterion, seconds in [(SCALE, 4), (SLIDER, 40)]
        for number in range(4)
    )
    report = assess_annotators(rows, [SCALE, SLIDER])
    assert {(person.speed.relative, person.flags) for person in report.annotators} == {(1, ())}


def test_a_translation_that_several_systems_wrote_is_one_answer():
    rows = pd.concat([answers([2] * 6, candidate="x", screen=1).assign(system=system) for system in "ABC"])
    ann = assess(rows, SCALE)["ann"]
    assert (ann.screens, ann.straight_lining.answers, ann.flags) == (6, 6, ())


def test_questions_about_the_listing_are_assessed_too():
    rows = answers([3] * 20).drop(columns="system")
    assert flags(assess(rows, replace(SCALE, about_listing=True))) == {"ann": ["straight_lining"]}


def test_the_eleven_real_annotators_of_a_public_study_are_not_taken_for_guessers(data):
    rows = pd.read_csv(data / "judgments/ort-likert/segments.csv.gz")
    rows = rows.rename(columns={"rater": "annotator", "item": "listing", "overall": "value"})
    people = assess(rows.sample(frac=1, random_state=0), replace(SLIDER, maximum=6))
    assert len(people) == 11 and not flags(people)


@pytest.mark.filterwarnings("error")
@settings(max_examples=15)
@given(st.sampled_from([SCALE, SLIDER, RANKING]), st.integers(0, 12), st.integers(0, 4), st.integers(0, 99))
def test_any_small_campaign_with_gaps_gives_strict_json_with_reasons(criterion, listings, checks, seed):
    observations, hidden = campaign(
        criterion, seed, 2, ("constant",), listings=listings, per_listing=2, checks=checks
    )
    for column in ("value", "seconds", "position"):
        observations[column] = observations[column].sample(frac=0.8, random_state=seed)
    for person in assess(observations, criterion, hidden).values():
        assert (person.agreement.correlation is None) == bool(person.agreement.reason)
        assert (person.speed.relative is None) == bool(person.speed.reason)
        assert (person.position_bias.share is None) == bool(person.position_bias.reason)
