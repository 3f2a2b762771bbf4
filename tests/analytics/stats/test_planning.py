import json
import subprocess
import sys
from dataclasses import asdict
from math import ceil, sqrt

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.power import NormalIndPower, TTestPower

from analytics.stats.compare import compare_preference, compare_scores
from analytics.stats.sample_size.plan import plan_campaign, preference_sd
from analytics.stats.sample_size.spread import default_spread, measure_spread
from core.criteria import Criterion
from core.errors import Refusal
from evalsite.cli import main

SCALE = Criterion("q", "Quality", minimum=1, maximum=4)
RANKING = Criterion("q", "Ranking", kind="rank", lower_is_better=True)


def observations(table):
    rows = [(i % 4, i, f"s{s}", value) for (i, s), value in np.ndenumerate(table)]
    return pd.DataFrame(rows, columns=["annotator", "listing", "system", "value"])


@pytest.mark.parametrize(
    ("systems", "pairs", "difference", "sd"), [(2, 1, 0.2, 1), (3, 3, 2, 11), (10, 45, 0.5, 3)]
)
def test_the_fixed_plan_is_the_textbook_size(systems, pairs, difference, sd):
    textbook = NormalIndPower().solve_power(
        difference / sd, alpha=0.025 / pairs, power=0.8, ratio=0, alternative="larger"
    )
    assert plan_campaign(systems, difference, sd).listings == ceil(textbook)


def test_a_plan_counts_looks_judgments_and_hours():
    plan = plan_campaign(3, 0.2, 1, seconds=20)
    assert (plan.listings, plan.looks) == (262, (58, 116, 173, 231, 289))
    assert (plan.judgments, plan.hours) == (899, pytest.approx(899 / 180))
    assert plan_campaign(3, 0.2, 1, per_listing=3).judgments == 262 * 9


@pytest.mark.parametrize(
    ("annotators", "smallest", "difference", "listings"),
    [
        (1, 0.37, 0.5, 129),
        (2, 0.26, 0.3, 629),
        (3, 0.21, 0.3, 293),
        (8, 0.12, 0.3, 167),
        (18, 0.08, 0.3, 139),
    ],
)
def test_the_plan_allows_for_taste(annotators, smallest, difference, listings):
    q = stats.t.ppf(1 - 0.025 / 3, annotators + 9) + stats.t.ppf(0.8, annotators + 9)
    plan = plan_campaign(3, 2 * difference, 2, annotators=annotators)
    assert plan.listings == listings == ceil(1 / ((difference / q) ** 2 - 0.01 / annotators))
    assert round(plan.smallest_difference / 2, 2) == smallest
    assert any("no winner will be named" in caution for caution in plan.cautions) == (annotators == 1)


def test_too_few_annotators_are_told_how_many_it_takes():
    plan = plan_campaign(3, 0.2, 1, annotators=3)
    assert plan.summary.startswith(
        "Annotators differ in taste, so 3 cannot reliably show a difference below 0.21, however many "
        "listings they judge. It takes at least 4."
    )
    assert (plan.fewest_annotators, plan.staffing[0].annotators) == (4, 4)
    assert plan.listings == plan_campaign(3, 0.2, 1, annotators=plan.annotators).listings <= 2 * 262


def test_for_these_annotators_the_power_is_a_paired_t_tests():
    plan = plan_campaign(2, 0.5, 1, annotators=3, these_annotators=True)
    assert plan.listings == 34
    assert plan.power == pytest.approx(TTestPower().power(0.5, 34, 0.05), abs=0.003)
    assert "for these annotators only" in plan.cautions[0]


def test_a_baseline_and_identical_outputs_make_the_plan_smaller():
    assert plan_campaign(4, 0.3, 1, baseline=True).listings == plan_campaign(3, 0.3, 1).listings
    half = plan_campaign(3, 0.2, 1, annotators=3, differing=0.5)
    assert half.listings == plan_campaign(3, 0.4, 1, annotators=3).listings


@pytest.mark.parametrize("annotators", [3, 20])
def test_the_promised_power_is_near_what_the_comparison_delivers_at_the_median_taste(annotators):
    plan, random = plan_campaign(2, 0.3, 1, annotators=annotators), np.random.default_rng(0)
    listing, system = np.divmod(np.arange(2 * plan.listings), 2)
    gaps = (0.3 + random.normal(0, 0.07, (800, annotators)))[:, listing % annotators]
    scores = gaps * system + random.normal(0, sqrt(0.5), (800, len(system)))
    found = [compare_scores(run, system, listing, listing % annotators).contrasts[0] for run in scores]
    assert plan.power == pytest.approx(0.8, abs=0.01)
    assert 0.7 < np.mean([c.uncertainty.general.p(c.difference) < 0.05 for c in found]) < 0.9


def test_the_promised_power_holds_for_preferences_with_ties():
    plan = plan_campaign(2, 0.1, preference_sd(0.3), ranked=True, annotators=20)
    random, found = np.random.default_rng(0), []
    for _ in range(800):
        listing = np.flatnonzero(random.random(plan.listings) > 0.3)
        rate = random.normal(0.6, 0.05, 20)[listing % 20]
        contrast = compare_preference(random.random(len(listing)) < rate, listing, listing % 20)
        found.append(contrast.uncertainty.general.p(contrast.difference) < 0.05)
    assert np.mean(found) == pytest.approx(0.8, abs=0.05)
    assert "a preference of 60%" in plan.summary


def test_screens_that_hold_only_some_systems_need_more_listings():
    whole, pairwise = (
        plan_campaign(4, 0.1, 0.6, ranked=True, per_screen=size, per_listing=1) for size in (5, 2)
    )
    assert pairwise.listings == pytest.approx(6 * whole.listings, abs=6)
    assert pairwise.judgments == pairwise.listings


def test_the_textbook_size_admits_what_its_annotators_cost_in_power():
    plan = plan_campaign(3, 0.2, 1)
    staffed = plan_campaign(3, 0.2, 1, annotators=plan.annotators)
    assert plan.power < 0.75
    assert f"they need {staffed.listings} listings" in plan.cautions[0]


def test_a_set_that_is_too_small_caps_the_plan_and_says_what_that_costs():
    plan = plan_campaign(3, 0.2, 1, annotators=20, available=100)
    assert (plan.listings, plan.looks) == (100, (20, 40, 60, 80, 100))
    assert plan.power < 0.3
    assert "too small. Judging all of it takes 100 listings" in plan.summary
    assert plan.cautions[0].startswith("The set has 100 listings to judge, of the")


@given(st.integers(2, 30), st.floats(0.02, 50), st.none() | st.integers(1, 500))
def test_any_plan_is_strict_json_with_rising_looks_and_power(systems, difference, annotators):
    plan = plan_campaign(systems, difference, 1, annotators=annotators)
    json.dumps(asdict(plan), allow_nan=False)
    assert len(set(plan.looks)) == 5 and plan.looks[-1] >= plan.listings
    assert plan.curve[-1].power >= plan.power >= (0.8 if annotators else 0)


def test_the_spread_is_the_root_mean_square_of_the_pairs_sds():
    table = np.random.default_rng(0).normal(size=(50, 3)) * [1, 2, 3] + [0, 5, 0]
    variances = [np.var(table[:, a] - table[:, b], ddof=1) for a, b in [(0, 1), (0, 2), (1, 2)]]
    rows = observations(table).assign(screen=np.random.default_rng(1).permutation(150))
    spread = measure_spread(rows, SCALE)
    assert spread.sd == pytest.approx(sqrt(np.mean(variances)))
    assert spread.source.startswith("On 50 earlier listings")


def test_the_spread_of_preferences_follows_their_ties():
    spread = measure_spread(observations([[1, 1], [1, 1], [1, 1], [2, 1]] * 5), RANKING)
    assert spread.sd == pytest.approx(1)
    assert "75% of comparisons tied" in spread.source


def test_defaults_are_stated_and_an_unbounded_scale_has_none():
    assert default_spread(SCALE).sd == 1
    assert "30%" in default_spread(RANKING).source
    with pytest.raises(Refusal, match="pilot"):
        default_spread(Criterion("mqm", "MQM", minimum=0))


@pytest.mark.parametrize(
    ("table", "words"),
    [([], "takes 10 listings"), ([[1, 2], [2, 1]], "takes 10 listings"), ([[1, 2]] * 20, "do not vary")],
)
def test_a_useless_pilot_is_refused(table, words):
    with pytest.raises(Refusal, match=words):
        measure_spread(observations(table), SCALE)


def test_the_command_prints_json_without_loading_django_or_pandas():
    script = (
        "import sys; from evalsite.cli import main\n"
        "main('plan --systems 3 --difference 0.2 --sd 1 --json'.split())\n"
        "assert not {'django', 'pandas'} & set(sys.modules)"
    )
    plan = json.loads(subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout)
    assert (plan["listings"], plan["looks"]) == (262, [58, 116, 173, 231, 289])


def test_the_command_answers_in_sentences(capsys):
    assert main(["plan", "--systems", "3", "--difference", "0.2", "--sd", "1"]) == 0
    assert "plan for 262 listings" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--systems 1", "2 to 100 systems"),
        ("--difference 0", "difference must be a positive"),
        ("--sd nan", "SD must be a positive"),
        ("--sd inf", "SD must be a positive"),
        ("--difference 1e-200", "more than 10,000,000 texts"),
        ("--difference 4 --scale 3", "no two systems can differ by 4"),
        ("--difference 0.005", "more than 1,000 annotators"),
        ("--annotators 0", "annotators must be a positive"),
        ("--preference --difference 0.6", "lead over an even split"),
    ],
)
def test_the_command_refuses_what_cannot_be_planned(capsys, flags, words):
    assert main(f"plan --systems 3 --difference 0.2 --sd 1 --json {flags}".split()) == 1
    output = capsys.readouterr()
    assert words in output.err and not output.out
