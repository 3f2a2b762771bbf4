import json
from dataclasses import asdict, replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from analytics.stats.boundaries import OBrienFleming, constant
from analytics.stats.planning import plan_campaign
from analytics.stats.sequential import Look, SequentialPlan, next_look, saving, take_look
from core.criteria import Criterion
from core.errors import Refusal

SCALE = Criterion("q", "Quality")
RANKING = Criterion("q", "Ranking", kind="rank", lower_is_better=True)
PLAN = SequentialPlan(SCALE, ("A", "B", "C"), 0.3, (40, 80, 120, 160, 200), 180)


def observations(table, annotators=20):
    listing, system = np.indices(np.shape(table)).reshape(2, -1)
    columns = {
        "annotator": listing % annotators,
        "listing": listing,
        "system": np.array(list("ABCD"))[system],
    }
    return pd.DataFrame({**columns, "value": np.ravel(table)})


def run(plan, table, annotators=20):
    """Judge only the systems still shown, and store every look as the site does."""
    table, looks, done = np.array(table, float), [], 0
    while due := next_look(plan, looks):
        table[done:, ~np.isin(plan.systems, looks[-1].showing if looks else plan.systems)] = np.nan
        look = take_look(plan, looks, observations(table[:due], annotators))
        looks.append(Look.from_dict(json.loads(json.dumps(asdict(look), allow_nan=False))))
        assert looks[-1] == look
        done = due
    return looks


def scores(means, sd=0.7, seed=0, listings=200):
    random = np.random.default_rng(seed)
    return means + random.normal(0, sd, (listings, len(means))) + random.normal(size=(listings, 1))


def states(look):
    return {pair.a + pair.b: pair.better or pair.state for pair in look.pairs}


@pytest.mark.parametrize(("alpha", "published"), [(0.1, 1.751), (0.05, 2.040), (0.01, 2.621)])
def test_the_boundaries_have_the_published_constants(alpha, published):
    """Jennison and Turnbull (2000), Group Sequential Methods, for five looks."""
    assert constant(alpha) == pytest.approx(published, abs=0.0005)


def test_the_boundaries_hold_their_level_on_simulated_walks():
    z = np.random.default_rng(0).normal(size=(400_000, 5)).cumsum(axis=1) / np.sqrt(np.arange(1, 6))
    different = stats.norm.isf([OBrienFleming().different(look, 0.05 / 3) / 2 for look in range(1, 6)])
    within = stats.norm.isf([OBrienFleming().within(look, 0.05) / 2 for look in range(1, 6)])
    assert (np.abs(z) > different).any(axis=1).mean() == pytest.approx(0.05 / 3, rel=0.04)
    assert (z > within).any(axis=1).mean() == pytest.approx(0.05, rel=0.04)


def test_a_clearly_bad_system_is_retired_and_the_rest_go_on():
    looks = run(PLAN, scores([0, 0, -3]))
    assert states(looks[0]) == {"AB": "open", "AC": "A", "BC": "B"}
    assert (looks[0].showing, looks[0].close) == (("A", "B"), False)
    last = looks[-1]
    assert (states(last)["AB"], last.close, last.showing, last.unbeaten) == ("within", True, (), ("A", "B"))
    assert -0.3 < last.pairs[0].low < last.pairs[0].high < 0.3
    saved = saving(PLAN, looks)
    assert (saved.judgments, saved.fixed_judgments) == (40 + 2 * last.listings, 540)
    with pytest.raises(Refusal, match="never taken again"):
        take_look(PLAN, looks, observations(scores([0, 0, 0])))


def test_a_verdict_stands_whatever_comes_later():
    first = take_look(PLAN, [], observations(scores([0, 0, -3])[:40]))
    second = take_look(PLAN, [first], observations(scores([0, 0, 3])[:80]))
    assert second.pairs[1:] == first.pairs[1:]


def test_pairs_found_different_hand_their_alpha_to_the_rest():
    nothing, two = (
        take_look(PLAN, [], observations(scores(means)[:40])) for means in ([0, 0, 0], [0, 0, -3])
    )
    assert nothing.pairs[0].threshold == OBrienFleming().different(1, 0.05 / 3)
    assert two.pairs[0].threshold == pytest.approx(2 * stats.norm.sf(2.040 * 5**0.5), rel=0.01)


def test_lower_is_better_turns_the_verdict_round():
    plan = replace(PLAN, criterion=replace(SCALE, lower_is_better=True))
    assert states(run(plan, scores([0, 2, 4]))[-1]) == {"AB": "A", "AC": "A", "BC": "B"}


def test_seeking_only_the_winner_stops_once_the_others_are_beaten():
    table = scores([3, 0, 0])
    (look,) = run(replace(PLAN, winner_only=True), table)
    assert (states(look), look.unbeaten) == ({"AB": "A", "AC": "A", "BC": "dropped"}, ("A",))
    assert len(run(PLAN, table)) > 1


def test_what_is_open_after_the_fifth_look_is_inconclusive():
    looks = run(PLAN, scores([0, 0, 0], sd=9))
    assert [look.close for look in looks] == [False] * 4 + [True]
    assert set(states(looks[-1]).values()) == {"inconclusive"}
    assert saving(PLAN, looks).share == pytest.approx(1 - 200 / 180)


def test_rankings_are_decided_by_the_share_of_comparisons_won():
    ranks = stats.rankdata(-scores([0, 0, -2.5]), axis=1)
    looks = run(replace(PLAN, criterion=RANKING, difference=0.2), ranks)
    assert states(looks[-1]) == {"AB": "within", "AC": "A", "BC": "B"}
    assert looks[0].judgments == 40
    assert looks[0].pairs[0].difference == pytest.approx(np.mean(ranks[:40, 0] < ranks[:40, 1]) - 0.5)


@pytest.mark.parametrize(("criterion", "answer"), [(SCALE, [3, 2, 1]), (RANKING, [1, 2, 3])])
def test_unanimous_answers_stop_the_campaign(criterion, answer):
    (look,) = run(replace(PLAN, criterion=criterion), [answer] * 200)
    assert states(look) == {"AB": "A", "AC": "A", "BC": "B"}


def test_a_translation_that_two_systems_wrote_is_one_judgment():
    table = scores([0, 0, 0])[:40]
    table[:10, 1] = table[:10, 0]
    rows = observations(table)
    rows["candidate"] = rows["system"].mask((rows["listing"] < 10) & (rows["system"] == "B"), "A")
    assert take_look(PLAN, [], rows).judgments == 110


def test_a_verdict_from_three_annotators_is_marked_as_theirs():
    assert all(pair.few_annotators for pair in run(PLAN, scores([0, 2, 4]), annotators=3)[-1].pairs)


def test_a_look_without_judgments_leaves_everything_open():
    look = take_look(PLAN, [], observations(np.zeros((0, 3))))
    assert look.showing == PLAN.systems and all(pair.reason for pair in look.pairs)
    assert saving(PLAN, [look]) is None


def test_annotator_taste_and_merged_outputs_do_not_make_false_verdicts():
    false = 0
    for seed in range(50):
        random = np.random.default_rng([seed, 1])
        table = scores([0, 0, 0], seed=seed) + random.normal(0, 0.4, (18, 3))[np.arange(200) % 18]
        merged = random.random(200) < 0.25
        table[merged, 1] = table[merged, 0]
        false += any(pair.better for pair in run(PLAN, table.round(), annotators=18)[-1].pairs)
    assert false <= 5  # 5% is 2.5; `python -m benchmarks.stopping` measures it closely


def test_a_plan_describes_itself():
    plan = SequentialPlan.of(plan_campaign(3, 0.2, 1), SCALE, ["C", "A", "B"], winner_only=True)
    assert "58, 116, 173, 231 and 289 listings" in plan.describe()
    assert states(take_look(plan, [], observations(scores([0, 0, 5]))))["BC"] == "C"


@pytest.mark.parametrize(
    ("criterion", "systems", "available", "words"),
    [
        (SCALE, "AB", None, "3 different systems"),
        (RANKING, "ABC", None, "kind of question"),
        (SCALE, "ABC", 4, "too few"),
    ],
)
def test_a_plan_that_does_not_fit_is_refused(criterion, systems, available, words):
    with pytest.raises(Refusal, match=words):
        SequentialPlan.of(plan_campaign(3, 0.2, 1, available=available), criterion, list(systems))


def test_a_system_outside_the_plan_is_refused():
    with pytest.raises(Refusal, match="does not include D"):
        take_look(PLAN, [], observations(scores([0, 0, 0, 0])))


@settings(max_examples=15)
@given(st.lists(st.floats(-1, 1), min_size=4, max_size=4), st.booleans(), st.sampled_from([SCALE, RANKING]))
def test_systems_never_return_and_every_campaign_closes(means, winner_only, criterion):
    plan = replace(PLAN, systems=tuple("ABCD"), winner_only=winner_only, criterion=criterion)
    looks = run(plan, scores(means).round())
    assert all(set(after.showing) <= set(before.showing) for before, after in pairwise(looks))
    assert "open" not in states(looks[-1]).values()
