"""The headlines, and what they rest on."""

import re

import numpy as np
import pytest
from scipy import stats

from analytics.stats.sample_size.plan import plan_campaign
from core.criteria import Criterion
from evalsite.commands import _analysis_text
from tests.analytics.stats.observations import ADEQUACY, DIRECT, RANKING, result, study, table

SCORE = Criterion("score", "Score")


def paired(gaps):
    """`gaps` has each annotator's differences between A and B, on listings of their own."""
    rows = [(name, f"{name}{n}", gap) for name, own in gaps.items() for n, gap in enumerate(own)]
    return table([(*keys, system, gap * (system == "A")) for *keys, gap in rows for system in "AB"])


def tastes(*leads, listings=100):
    noise = stats.norm.ppf((np.arange(listings) + 0.5) / listings)
    return paired({f"rater {n} ": lead + noise for n, lead in enumerate(leads)})


def test_a_winner_is_named_when_the_general_test_passes():
    found = result(tastes(0.5, 0.55, 0.6), SCORE)
    (pair,) = found.pairs
    assert (pair.better, pair.favoured, pair.settling) == ("A", "A", None)
    assert found.verdict == (
        f"A is better than B by 0.55 points (95% interval {pair.low:.2f} to {pair.high:.2f}).",
        "Expect similar annotators to agree.",
    )


def test_when_only_these_annotators_favour_one_it_says_how_many_could_settle_it():
    found = result(tastes(0.5, 0.3, -0.05), SCORE)
    (pair,) = found.pairs
    assert (pair.better, pair.favoured, found.systems[0].rank_range) == (None, "A", (1, 2))
    assert pair.p_these_annotators < 0.001 < 0.05 < pair.p
    assert found.verdict == (
        "Your 3 annotators favour A over B on average, by 0.25 points (their 95% interval 0.13 to 0.37); "
        "2 of 3 lean that way.",
        f"It is not shown that others would. About {pair.settling.annotators} annotators could settle it, "
        f"with a fixed plan of {pair.settling.listings} listings.",
    )
    # So many, with the spread and the taste that were seen, find the gap four times in five.
    taste, (k, n) = np.std([0.5, 0.3, -0.05], ddof=1), (pair.settling.annotators, pair.settling.listings)
    power = stats.t.cdf(0.25 / np.sqrt(1.05 / n + taste**2 / k) - stats.t.ppf(0.975, k + 9), k + 9)
    assert power == pytest.approx(0.8, abs=0.03)


def test_annotators_who_disagree_widely_are_told_how_many_it_takes_too():
    settling = result(tastes(6, 0), SCORE).pairs[0].settling
    # Their taste, an SD of 4.2, alone takes (2.9 × 4.2 / 3)² = 17 of them.
    assert 17 <= settling.annotators <= 25 and settling.listings >= 200


def test_annotators_who_agree_on_a_small_gap_are_offered_more_listings_too():
    found = result(tastes(0.18, 0.18, 0.18, listings=50), SCORE)
    settling = found.pairs[0].settling
    assert settling.listings_for_these == pytest.approx(
        plan_campaign(2, 0.18, 1, annotators=3).listings, rel=0.5
    )
    assert f"; these 3 would need {settling.listings_for_these:,}." in found.verdict[1]


def test_neither_test_passing_gives_the_general_interval():
    found = result(tastes(0.1, 0, -0.05), SCORE)
    (pair,) = found.pairs
    assert found.verdict[0].startswith("A and B cannot be told apart: A is ahead by 0.02 points")
    assert f"{pair.low:.2f} to {pair.high:.2f}" in found.verdict[0] and pair.low < pair.low_these_annotators


@pytest.mark.parametrize(
    ("lead", "more"), [(0.25, ""), (0.8, " The lead is larger than taste usually explains.")]
)
def test_one_annotator_names_no_winner(lead, more):
    found = result(tastes(lead), SCORE)
    assert found.verdict[0].startswith(f"This annotator favours A over B by {lead:.2f} points (their 95%")
    assert (found.verdict[1], found.pairs[0].better) == (
        f"One person cannot show that others agree.{more}",
        None,
    )


def test_one_annotator_of_many_systems_gets_their_headline_too():
    found = result(study(DIRECT, quality=(6, 3, 0, 0, 0), annotators=1, per_listing=1), DIRECT)
    favoured = sum(pair.favoured is not None for pair in found.pairs)
    assert found.verdict[0].startswith("This annotator favours A over B")
    assert found.verdict[1].startswith("One person cannot show") and favoured >= 7
    assert found.verdict[2] == f"Of the 10 pairs of systems, {favoured} have a favourite, and none a winner."


def test_many_systems_that_always_tie_are_said_to():
    rows = table([("ann", listing, system, 1) for listing in "xyz" for system in "ABCDE"])
    assert result(rows, RANKING).verdict[1:] == ("Every comparison was a tie.",)


def test_the_terminal_has_the_pages_notes_and_no_ranks_beside_a_baseline():
    printed = " ".join(_analysis_text.report(result(tastes(0.5, 0.3, -0.05), SCORE, baseline="B")))
    assert "wider than their own" in " ".join(printed.split()) and "Rank" not in printed


def test_these_annotators_can_be_the_audience():
    found = result(tastes(0.5, 0.3, -0.05), SCORE, these_annotators=True)
    (pair,) = found.pairs
    assert (pair.better, pair.p, pair.low) == ("A", pair.p_these_annotators, pair.low_these_annotators)
    assert found.verdict == ("A is better than B by 0.25 points (95% interval 0.13 to 0.37).",)
    (parts,) = found.verdict_parts
    assert (parts.text, parts.interval) == (
        "A is better than B by 0.25 points",
        "(95% interval 0.13 to 0.37).",
    )
    assert "These 3 annotators were chosen as the audience" in found.caveats[0]


@pytest.mark.parametrize(
    "named", [lambda rows: rows.drop(columns="annotator"), lambda r: r.assign(annotator="annotator")]
)
def test_judgments_without_annotators_get_the_second_test_and_say_so(named):
    found = result(named(tastes(0.25)), SCORE)
    assert found.pairs[0].better == "A" and "could not allow for their taste" in found.caveats[0]
    assert found.counts.told(SCORE) == "200 judgments of 100 listings by unnamed annotators"


def test_the_rule_does_not_jump_with_the_number_of_annotators():
    pairs = [result(tastes(*[0.5] * k, listings=840 // k), SCORE).pairs[0] for k in (4, 5, 6, 7, 8, 10)]
    widths = np.array([pair.high - pair.low for pair in pairs])
    assert ((widths[1:] / widths[:-1] > 0.9) & (widths[1:] < widths[:-1])).all()


@pytest.mark.parametrize("criterion", [ADEQUACY, RANKING])
def test_with_a_baseline_only_its_pairs_are_tested_and_the_headline_is_about_it(criterion):
    rows = study(criterion, quality=(1, 1, 1, 1, -0.5))
    assert result(rows, criterion).verdict[0] == "No system is shown to be the best: 4 of them could be."
    found = result(rows, criterion, baseline="E")
    assert found.verdict[0] == "All 4 other systems are better than the baseline, E."
    assert [pair.b for pair in found.pairs] == ["E"] * 4
    smallest = min(found.pairs, key=lambda pair: pair.p)
    assert smallest.p_holm == pytest.approx(4 * smallest.p)
    mixed = result(study(criterion, quality=(1.5, 0, 0, -1.5)), criterion, baseline="B")
    assert mixed.verdict[0] == "A is better than the baseline, B; D is worse."


@pytest.mark.parametrize("criterion", [DIRECT, RANKING])
@pytest.mark.parametrize("baseline", ["", "L"])
@pytest.mark.parametrize("spread", [0, 0.1, 0.5])
def test_no_sentence_about_twelve_systems_lists_more_than_a_few(criterion, baseline, spread):
    found = result(
        study(criterion, quality=[-spread * n for n in range(11)] + [-3]), criterion, baseline=baseline
    )
    assert len(found.verdict) <= 6
    assert max(len(re.findall(r"\b[A-L]\b", sentence)) for sentence in found.verdict) <= 4


@pytest.mark.parametrize(("criterion", "figure"), [(DIRECT, "adjusted"), (RANKING, "expected_wins")])
def test_a_leaderboards_intervals_are_as_wide_as_its_scores_vary(criterion, figure):
    scores, errors = [], []
    for seed in range(60):
        systems = result(
            study(criterion, quality=[0] * 5, per_listing=1, annotators=20, seed=seed), criterion
        ).systems
        values = [getattr(value := getattr(system, figure), "value", value) for system in systems]
        scores += list(values - np.mean(values))
        errors += [(system.high - system.low) / 2 / stats.t.ppf(0.975, 29) for system in systems]
    assert 1 <= np.mean(errors) / np.std(scores) < 1.35


def test_listings_left_out_as_identical_count_as_no_difference():
    rows = tastes(0.5, 0.55, 0.6)
    judged, found = result(rows, SCORE), result(rows, SCORE, identical_listings=100, differing_listings=300)
    (pair,), (unscaled,) = found.pairs, judged.pairs
    assert pair.difference == pytest.approx(0.55 * 300 / 400)
    assert (pair.low, pair.high, pair.p) == pytest.approx(
        (0.75 * unscaled.low, 0.75 * unscaled.high, unscaled.p)
    )
    assert found.systems == judged.systems
    assert (
        "100 of the set's 400 listings" in found.caveats[0]
        and "Means cover only the others" in found.caveats[0]
    )
    rates = (
        result(study(RANKING), RANKING, identical_listings=n, differing_listings=60).pairs for n in (0, 60)
    )
    assert next(rates) == next(rates)
