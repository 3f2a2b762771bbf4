from itertools import combinations

import evalica
import numpy as np
import pytest
from scipy import optimize, special, stats

from analytics.stats import rankings
from tests.analytics.stats.observations import RANKING, result, study, table


def test_wins_expected_wins_and_strengths_match_independent_computations():
    observations = study(RANKING, quality=(0.6, 0.3, 0, -0.5))
    ranks = observations.pivot(index=["annotator", "listing"], columns="system", values="value")
    found = result(observations, RANKING)
    for pair in found.pairs:
        gap = ranks[pair.b] - ranks[pair.a]
        assert (pair.wins, pair.ties, pair.losses) == ((gap > 0).sum(), (gap == 0).sum(), (gap < 0).sum())
        assert pair.sign_test_p == pytest.approx(stats.binomtest(pair.wins, pair.wins + pair.losses).pvalue)
        assert (
            pair.rate == pytest.approx(pair.difference + 0.5) and pair.rate_low < pair.rate < pair.rate_high
        )

    winner = {1: evalica.Winner.X, 0: evalica.Winner.Draw, -1: evalica.Winner.Y}
    games = [(a, b, winner[sign]) for a, b in combinations(ranks, 2) for sign in np.sign(ranks[b] - ranks[a])]
    expected = evalica.average_win_rate(*zip(*games, strict=True), tie_weight=0).scores
    assert {s.name: s.expected_wins.value for s in found.systems} == pytest.approx(expected.to_dict())

    def misfit(strengths):
        own = dict(zip(ranks, strengths, strict=True))
        return strengths.sum() ** 2 - sum(
            (p.wins + p.ties / 2) * special.log_expit(own[p.a] - own[p.b])
            + (p.losses + p.ties / 2) * special.log_expit(own[p.b] - own[p.a])
            for p in found.pairs
        )

    likeliest = dict(zip(ranks, optimize.minimize(misfit, np.zeros(4)).x, strict=True))
    assert {s.name: s.bradley_terry.value for s in found.systems} == pytest.approx(likeliest, abs=1e-4)


def test_systems_that_tie_share_the_places_they_span():
    screens = [(1, 2, 3), (1, 1, 3), (2, 1, 2), (1, 1, 1)]
    rows = [("ann", n, *entry) for n, ranks in enumerate(screens) for entry in zip("ABC", ranks, strict=True)]
    places = {system.name: system.places for system in result(table(rows), RANKING).systems}
    assert places["A"].shares == pytest.approx(np.array([11, 8, 5]) / 24)
    assert (places["A"].sole_first, places["A"].sole_or_shared_first) == (0.25, 0.75)
    assert np.sum([own.shares for own in places.values()], axis=0) == pytest.approx(1)


def test_identical_outputs_tie_and_an_all_identical_listing_is_nobodys_judgment():
    rows = [
        *[("ann", 1, "A", 1, "x"), ("ann", 1, "B", 1, "x"), ("ann", 1, "C", 2, "y")],
        *[(None, 2, system, 1, "z") for system in "ABC"],
    ]
    found = result(table(rows, "annotator listing system value candidate"), RANKING)
    assert [(p.wins, p.ties, p.losses) for p in found.pairs] == [(0, 2, 0), (1, 1, 0), (1, 1, 0)]
    assert (found.counts.judgments, found.counts.annotators, found.counts.identical_rankings) == (1, 1, 1)
    assert found.counts.told(found.criterion) == (
        "1 ranking by 1 annotator and 1 automatic tie "
        "(identical outputs, counted once for each annotator), "
        "on 2 listings"
    )
    assert found.agreement.wmt.total == 1


def test_an_unbeaten_system_wins_by_a_sign_test_and_has_no_strength():
    found = result(study(RANKING, quality=(50, 0, 0)), RANKING)
    assert found.verdict[1].startswith("A is better than ") and "winning 100% of decided" in found.verdict[1]
    assert found.pairs[0].p == pytest.approx(2 * 0.5**60, abs=0) and found.pairs[0].rate_high == 1
    assert {system.bradley_terry.reason for system in found.systems} == {rankings.NOT_CONNECTED}
    assert [(s.resampled_rank_range, s.resampled_cluster) for s in found.systems] == [
        ((1, 1), 1),
        ((2, 3), 2),
        ((2, 3), 2),
    ]


def test_systems_that_never_met_are_not_compared():
    observations = study(RANKING).assign(screen=lambda rows: rows["system"] == "C")
    found = result(observations, RANKING)
    alone = found.systems[-1]
    assert (alone.name, alone.places, alone.expected_wins.value) == ("C", None, None)
    assert found.systems[0].bradley_terry.value > 0 and alone.bradley_terry.reason
    assert "A and C cannot be compared" in " ".join(found.verdict)
