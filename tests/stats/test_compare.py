from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.sandwich_covariance import cov_cluster

from analytics.stats import compare, effects
from analytics.stats.compare import compare_preference, compare_scores
from analytics.stats.decisions import clusters, holm, rank_range, sequence_level


def scattered(annotators, seed=0, size=400):
    rng = np.random.default_rng(seed)
    system, listing, annotator = (rng.integers(n, size=size) for n in (3, 40, annotators))
    score = rng.normal(size=size) + 0.3 * system + rng.normal(size=40)[listing] + annotator % 3
    return score, system, listing, annotator


def residualised(columns, *groupings):
    dummies = np.hstack([pd.get_dummies(grouping).to_numpy(float) for grouping in groupings])
    return columns - dummies @ np.linalg.lstsq(dummies, columns, rcond=None)[0]


def by_statsmodels(y, x, contrast, cluster, annotator, two_way, null=0):
    fit = sm.OLS(y, x).fit()
    groupings = [pd.factorize(codes)[0] for codes in (cluster, annotator, cluster * 1000 + annotator)]
    vi, vr, vc = (contrast @ cov_cluster(fit, grouping) @ contrast for grouping in groupings)
    variance = max(vi + vr - vc, vi, vr) if two_way else vi
    weights = x @ np.linalg.solve(x.T @ x, contrast)
    leverages = [np.bincount(grouping, weights**2) for grouping in groupings[: 1 + two_way]]
    df = max(1, min(h.sum() ** 2 / (h**2).sum() for h in leverages) - 1)
    difference = contrast @ fit.params - null
    return pytest.approx((difference, variance, df, 2 * stats.t.sf(abs(difference) / variance**0.5, df)))


def figures(contrast):
    return contrast.difference, contrast.variance, contrast.df, contrast.p


@pytest.mark.parametrize("annotators", [3, 12])
@pytest.mark.parametrize("by_document", [False, True])
@pytest.mark.parametrize("dense_cells", [0, 10**6])
def test_it_matches_statsmodels_with_dummies(annotators, by_document, dense_cells, monkeypatch):
    monkeypatch.setattr(effects, "DENSE_CELLS", dense_cells)
    score, system, listing, annotator = scattered(annotators)
    cluster = listing // 4 if by_document else listing
    columns = residualised(np.column_stack([score, system == 1, system == 2]), listing, annotator)
    found = compare_scores(score, system, listing * 7, annotator * 10**9, cluster=cluster)
    for contrast, (a, b) in zip(found, combinations(range(3), 2), strict=True):
        c = (np.eye(3)[a] - np.eye(3)[b])[1:]
        expected = by_statsmodels(columns[:, 0], columns[:, 1:], c, cluster, annotator, annotators > 7)
        assert figures(contrast) == expected
        assert (contrast.paired, contrast.few_annotators) == (True, annotators < 7)


def test_a_long_chain_of_annotators_is_solved_exactly():
    listing = np.repeat(np.arange(300), 2)
    annotator = listing + np.tile([0, 1], 300)
    columns = np.random.default_rng(0).normal(size=(1, 600))
    effects.remove_both(columns, listing, annotator)
    assert np.abs(columns).max() < 1e-7  # a tree of judgments is fitted perfectly


def test_systems_without_shared_listings_are_compared_unpaired():
    score, system, listing, annotator = scattered(12)
    listing = listing * 3 + system
    columns = residualised(np.column_stack([score, system == 1, system == 2]), annotator)
    x = sm.add_constant(columns[:, 1:])
    contrast = compare_scores(score, system, listing, annotator)[0]
    assert not contrast.paired
    assert figures(contrast) == by_statsmodels(columns[:, 0], x, np.array([0, -1, 0]), listing, annotator, 1)


def test_a_system_with_its_own_annotators_cannot_be_compared_but_the_others_can():
    score, system, listing, annotator = scattered(12)
    found = compare_scores(score, system, listing, np.where(system == 2, annotator + 50, annotator))
    assert [contrast.reason for contrast in found] == [None, compare.CONFOUNDED, compare.CONFOUNDED]
    assert found[0].p is not None and found[1].difference is None


@pytest.mark.parametrize(
    ("score", "listing", "reason"),
    [
        ([1, 2, 1, 4], [0, 0, 0, 0], compare.ONE_LISTING),
        ([1, 3, 2, 4], [0, 0, 1, 1], compare.NO_VARIATION),
    ],
)
def test_a_difference_that_cannot_be_tested_is_still_reported(score, listing, reason):
    (contrast,) = compare_scores(score, [0, 1, 0, 1], listing, [0] * 4)
    assert contrast.difference == pytest.approx(-2)
    assert (contrast.p, contrast.interval(), contrast.reason) == (None, None, reason)


def test_a_system_without_judgments_has_a_reason():
    assert [c.reason for c in compare_scores([], [], [], [], systems=2)] == [compare.NOT_JUDGED]


@pytest.mark.parametrize("annotators", [3, 12])
def test_a_preference_matches_statsmodels(annotators):
    score, _, listing, annotator = scattered(annotators)
    won = (score > 1).astype(float)
    expected = by_statsmodels(won, np.ones((400, 1)), np.ones(1), listing, annotator, annotators > 7, 0.5)
    assert figures(compare_preference(won, listing, annotator)) == expected


def test_a_unanimous_preference_gets_a_sign_test_on_listings():
    contrast = compare_preference([1] * 24, np.arange(24) // 3, np.arange(24) % 3)
    exact = stats.binomtest(8, 8)
    assert contrast.p == pytest.approx(exact.pvalue)
    assert np.add(contrast.interval(), 0.5) == pytest.approx(exact.proportion_ci())


def test_holm_matches_statsmodels_and_skips_untested_pairs():
    ps = [0.01, 0.04, 0.03, 0.6, 0.011]
    assert holm([None, *ps]) == pytest.approx([None, *multipletests(ps, method="holm")[1]])


def test_the_sequence_boundary_is_where_the_mixture_martingale_reaches_one_over_alpha():
    a, listings, planned = 0.05 / 3, 70, 200
    x = listings * (-2 * np.log(a) + np.log(1 - 2 * np.log(a))) / (planned / 2)
    z = stats.norm.isf(sequence_level(listings, planned, 3) / 2)
    assert stats.norm.pdf(z, scale=np.sqrt(1 + x)) / stats.norm.pdf(z) == pytest.approx(1 / a)


def test_a_cluster_ends_only_where_all_above_beat_all_below():
    beats = {("A", "C"), ("A", "D"), ("B", "D"), ("C", "D")}
    assert clusters("ABCD", beats) == [1, 1, 1, 2]
    assert [rank_range(system, 4, beats) for system in "ABCD"] == [(1, 2), (1, 3), (2, 3), (4, 4)]
