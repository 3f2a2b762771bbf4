from itertools import combinations

import evalica
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from analytics.stats import resampling
from analytics.stats.agreement import summary
from analytics.stats.agreement.kappa import band
from core.criteria import Criterion
from tests.analytics.stats.observations import ADEQUACY, DIRECT, RANKING, result, study, table


def by_unit(observations, criterion):
    """Units in rows and annotators in columns."""
    if criterion.kind == "score":
        return observations.pivot(index=["listing", "system"], columns="annotator", values="value")
    ranks = observations.pivot(index=["listing", "annotator"], columns="system", values="value")
    signs = {a + b: np.sign(ranks[a] - ranks[b]) for a, b in combinations(ranks, 2)}
    return pd.concat(signs).unstack("annotator")


@pytest.mark.parametrize(("criterion", "labels"), [(ADEQUACY, [1, 2, 3, 4]), (RANKING, [-1, 0, 1])])
@pytest.mark.parametrize("annotators", [4, 30])
def test_kappas_match_scikit_learn(criterion, labels, annotators):
    observations = study(criterion, annotators=annotators, listings=150).sample(frac=0.9, random_state=0)
    if criterion is ADEQUACY:
        observations["value"] = observations["value"].replace(2, 1)  # an unused point still has its weight
    units, found = by_unit(observations, criterion), result(observations, criterion).agreement
    rows = []
    for (i, a), (j, b) in combinations(enumerate(units), 2):
        both = units[[a, b]].dropna()
        assert found.matrix.overlaps[i][j] == found.matrix.overlaps[j][i] == len(both)
        if len(both):
            # Two ranked outputs enter in both orders.
            rated = pd.concat([both, -both]) if criterion is RANKING else both
            kappas = [
                cohen_kappa_score(rated[a], rated[b], labels=labels, weights=w) for w in (None, "quadratic")
            ]
            assert found.matrix.kappas[j][i] == pytest.approx(kappas[0])
            rows.append((i, len(both), *kappas, (both[a] == both[b]).mean(), (both[a] - both[b]).mean()))
    rows = np.array(rows)
    overall = found.cohen_kappa.value, found.weighted_kappa.value, found.observed.value
    assert overall == pytest.approx(np.average(rows[:, 2:5], weights=rows[:, 1], axis=0))
    own, first = rows[rows[:, 0] == 0], found.annotators[0]
    expected = np.average(own[:, 2:], weights=own[:, 1], axis=0)
    assert (first.kappa, first.weighted_kappa, first.observed) == pytest.approx(expected[:3])
    assert first.offset == (pytest.approx(expected[3]) if criterion is ADEQUACY else None)


@pytest.mark.parametrize(("criterion", "distance"), [(ADEQUACY, "ordinal"), (DIRECT, "interval")])
def test_alpha_matches_evalica(criterion, distance):
    observations = study(criterion).sample(frac=0.7, random_state=0)
    found = result(observations, criterion).agreement
    assert found.alpha_distance == distance
    assert found.alpha.value == pytest.approx(
        evalica.alpha(by_unit(observations, criterion).T, distance).alpha
    )
    assert found.alpha.low < found.alpha.value < found.alpha.high


def test_alpha_of_rankings_takes_each_pair_in_both_orders():
    observations = study(RANKING)
    units = by_unit(observations, RANKING)
    expected = evalica.alpha(pd.concat([units, 0 - units]).T, "ordinal").alpha
    # Doubling the table halves alpha's small-sample correction.
    assert result(observations, RANKING).agreement.alpha.value == pytest.approx(expected, abs=0.001)


@pytest.mark.parametrize(("winners", "alpha"), [("AAA", 1), ("ABA", 1), ("===", None)])
def test_full_agreement_on_rankings_does_not_hang_on_which_system_wins(winners, alpha):
    rows = [
        (who, listing, system, 1 if winner in (system, "=") else 2)
        for listing, winner in enumerate(winners)
        for who in ("ann", "bob")
        for system in "AB"
    ]
    found = result(table(rows, "annotator listing system value"), RANKING).agreement
    assert found.alpha.value == found.cohen_kappa.value == alpha


@pytest.mark.parametrize("most_bundles", [40, 2000])
def test_the_interval_of_alpha_is_as_wide_as_alpha_varies(most_bundles, monkeypatch):
    monkeypatch.setattr(resampling, "MOST_BUNDLES", most_bundles)
    alphas = [result(study(listings=120, seed=seed)).agreement.alpha for seed in range(30)]
    spread = 2 * 1.96 * np.std([alpha.value for alpha in alphas], ddof=1)
    assert np.mean([alpha.high - alpha.low for alpha in alphas]) == pytest.approx(spread, rel=0.3)


def test_a_fine_scale_has_a_weighted_kappa_but_no_plain_one():
    observations = study(DIRECT, annotators=2, per_listing=2)
    units, found = by_unit(observations, DIRECT), result(observations, DIRECT).agreement
    expected = cohen_kappa_score(units["a00"], units["a01"], labels=range(101), weights="quadratic")
    assert found.weighted_kappa.value == pytest.approx(expected)
    assert found.cohen_kappa.reason == summary.FINE_SCALE


def test_high_agreement_on_one_label_can_have_a_negative_kappa():
    answers = [(1, 1)] * 90 + [(1, 2), (2, 1)] * 5
    rows = [(who, n, "A", pair[who]) for n, pair in enumerate(answers) for who in (0, 1)]
    found = result(table(rows)).agreement
    assert (found.observed.value, round(found.cohen_kappa.value, 2), found.band) == (0.9, -0.05, "poor")
    assert [label.count for label in found.labels] == [190, 10, 0, 0]


def test_a_scale_of_half_points_keeps_them():
    whole, halves = study(), study().assign(value=lambda rows: rows["value"] / 2)
    found = result(halves, Criterion("adequacy", "Adequacy"))
    assert [bin.label for bin in found.bins] == ["0.5", "1", "1.5", "2"]
    assert found.agreement.cohen_kappa == result(whole).agreement.cohen_kappa


def test_bands_apply_after_rounding():
    kappas = [-0.01, -0.004, 0.204, 0.206, 0.6, 0.61, 0.81]
    words = ["poor", "slight", "slight", "fair", "moderate", "substantial", "almost perfect"]
    assert list(map(band, kappas)) == words


def test_repeats_enter_self_agreement_and_nothing_else():
    first = study().assign(repeat=False)
    again = first[:40].assign(repeat=True)
    again.loc[:9, "value"] = again["value"] % 4 + 1
    found, without = result(pd.concat([first, again])), result(first)
    assert (found.agreement.repeats, found.agreement.self_agreement.value) == (40, 0.75)
    assert (found.pairs, found.counts) == (without.pairs, without.counts)
    assert found.agreement.alpha == without.agreement.alpha


def test_the_published_wmt_rule_keeps_the_two_orders_of_a_pair_apart():
    written = [("ann", "AB", (1, 2)), ("bob", "AB", (1, 2)), ("cy", "BA", (1, 2))]
    rows = [(who, 1, order[n], ranks[n], n) for who, order, ranks in written for n in (0, 1)]
    found = result(table(rows, "annotator listing system value position"), RANKING).agreement
    assert (found.wmt.agreeing, found.wmt.comparable, found.wmt.kappa) == (1, 3, pytest.approx(-1 / 3))
    assert (found.wmt_as_written.comparable, found.wmt_kappa.value) == (1, 1)


def test_a_crowd_is_bounded_in_the_matrix_and_in_its_pairs(monkeypatch):
    observations = study(annotators=50, per_listing=50, listings=5)
    everyone = result(observations).agreement
    assert (len(everyone.matrix.kappas), everyone.matrix.omitted, len(everyone.annotators)) == (40, 10, 50)
    monkeypatch.setattr(summary, "PAIRED_ANNOTATORS", 45)
    bounded = result(observations).agreement
    assert (bounded.annotator_pairs, bounded.notes) == (45 * 44 // 2, (summary.BUSIEST,))
    assert bounded.alpha == everyone.alpha
