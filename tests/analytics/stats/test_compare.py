from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.sandwich_covariance import cov_cluster

from analytics.stats import compare, effects, variance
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


def by_the_book(y, x, contrast, cluster, listing, annotator, null=0, per_listing=2):
    """The formulas of docs/statistics.md, from statsmodels' fit and in plain loops."""
    fit = sm.OLS(y, x).fit()
    c = x @ np.linalg.solve(x.T @ x, contrast)
    rows = pd.DataFrame(
        {"a": annotator, "cluster": cluster, "listing": listing, "c2": c**2, "u": c * fit.resid}
    )
    v_l = contrast @ cov_cluster(fit, pd.factorize(cluster)[0]) @ contrast
    h = rows.groupby("cluster").c2.sum()
    w = rows.groupby("a").c2.sum() / rows.c2.sum()
    k = 1 / (w**2).sum()

    def noise(unit):
        cells = rows.groupby(["a", unit]).u.sum()
        return (cells**2).groupby("a").sum() * len(cells) / (len(cells) - 1)

    s2 = noise("listing").sum() / (rows.c2.sum() / per_listing)
    t = (((rows.groupby("a").u.sum() ** 2 - noise("cluster")) / w).sum() + v_l) / (k - 1) if len(w) > 1 else 0
    d, df = contrast @ fit.params - null, h.sum() ** 2 / (h**2).sum() - 1
    return pytest.approx((d, v_l + max(t, 0.01 * s2 / k), min(k + 9, df), v_l, df))


def figures(contrast):
    general, these = contrast.uncertainty.general, contrast.uncertainty.these
    return contrast.difference, general.variance, general.df, these.variance, these.df


def reasons(*arguments, **options):
    return [contrast.uncertainty.reason for contrast in compare_scores(*arguments, **options).contrasts]


def test_the_worked_example():
    gaps = [1, 1, 0, 2, 1, 1, 0, 0, 1, -1, 0, 1]
    score = np.column_stack([gaps, np.zeros(12)]).ravel()
    listing = np.arange(24) // 2
    (found,) = compare_scores(score, np.arange(24) % 2, listing, listing // 6).contrasts
    assert figures(found) == pytest.approx((7 / 12, 0.0524 + 0.1212, 11, 0.0524, 11), abs=1e-4)
    general, these = found.uncertainty.general, found.uncertainty.these
    assert (round(general.p(7 / 12), 3), round(these.p(7 / 12), 3)) == (0.189, 0.027)
    assert these.p(7 / 12) == pytest.approx(stats.ttest_1samp(gaps, 0).pvalue)


@pytest.mark.parametrize(("annotators", "taste"), [(1, 0), (3, 0), (3, 1), (12, 1)])
@pytest.mark.parametrize("by_document", [False, True])
@pytest.mark.parametrize("dense_cells", [0, 10**6])
def test_it_matches_statsmodels_with_dummies(annotators, taste, by_document, dense_cells, monkeypatch):
    monkeypatch.setattr(effects, "DENSE_CELLS", dense_cells)
    score, system, listing, annotator = scattered(annotators)
    score += taste * (system == annotator % 3)
    cluster = listing // 4 if by_document else listing
    columns = residualised(np.column_stack([score, system == 1, system == 2]), listing, annotator)
    found = compare_scores(
        score, system, listing * 7, annotator * 10**9, cluster=cluster if by_document else None
    )
    for contrast, (a, b) in zip(found.contrasts, combinations(range(3), 2), strict=True):
        c = (np.eye(3)[a] - np.eye(3)[b])[1:]
        assert figures(contrast) == by_the_book(columns[:, 0], columns[:, 1:], c, cluster, listing, annotator)
        assert (contrast.paired, contrast.uncertainty.one_annotator) == (True, annotators == 1)


def test_annotators_who_judged_only_other_systems_are_not_counted():
    score, system, listing, annotator = scattered(3)
    apart = (listing >= 20) & (system > 0)
    kept = apart | ((listing < 20) & (system < 2))
    columns = (score[kept], system[kept], listing[kept], (annotator + 5 * apart)[kept])
    assert [one.uncertainty.annotators for one in compare_scores(*columns).contrasts] == [3, 6, 3]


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
    contrast = compare_scores(score, system, listing, annotator).contrasts[0]
    assert not contrast.paired
    assert figures(contrast) == by_the_book(
        columns[:, 0], x, np.array([0, -1, 0]), listing, listing, annotator
    )


def test_a_system_with_its_own_annotators_cannot_be_compared_but_the_others_can():
    score, system, listing, annotator = scattered(12)
    found = reasons(score, system, listing, np.where(system == 2, annotator + 50, annotator))
    assert found == [None, compare.CONFOUNDED, compare.CONFOUNDED]


@pytest.mark.parametrize(
    ("score", "listing", "reason"),
    [
        ([1, 2, 1, 4], [0, 0, 0, 0], variance.ONE_LISTING),
        ([1, 3, 2, 4], [0, 0, 1, 1], variance.NO_VARIATION),
    ],
)
def test_a_difference_that_cannot_be_tested_is_still_reported(score, listing, reason):
    (contrast,) = compare_scores(score, [0, 1, 0, 1], listing, [0] * 4).contrasts
    assert contrast.difference == pytest.approx(-2)
    test = contrast.uncertainty.general
    assert (test.p(-2), test.interval(-2), contrast.uncertainty.reason) == (None, None, reason)


def test_a_system_without_judgments_has_a_reason():
    assert reasons([], [], [], [], systems=2) == [compare.NOT_JUDGED]


@pytest.mark.parametrize("annotators", [3, 12])
@pytest.mark.parametrize("per_document", [1, 4])
def test_a_preference_matches_statsmodels(annotators, per_document):
    score, _, listing, annotator = scattered(annotators)
    won, cluster = (score > 1).astype(float), listing // per_document
    expected = by_the_book(won, np.ones((400, 1)), np.ones(1), cluster, listing, annotator, 0.5, 1)
    assert figures(compare_preference(won, listing, annotator, cluster=cluster)) == expected


def test_a_unanimous_preference_gets_a_sign_test_on_listings():
    found = compare_preference([1] * 24, np.arange(24) // 3, np.arange(24) % 3).uncertainty
    exact = stats.binomtest(8, 8)
    for test in (found.general, found.these):
        assert test.p(0.5) == pytest.approx(exact.pvalue)
        assert np.add(test.interval(0.5), 0.5) == pytest.approx(exact.proportion_ci())


def test_one_of_three_who_always_dissents_is_taste_and_no_general_preference():
    found = compare_preference([1, 1, 0] * 100, np.arange(300) // 3, np.arange(300) % 3).uncertainty
    assert found.these.p(1 / 6) < 0.001 < 0.5 < found.general.p(1 / 6)


@pytest.mark.parametrize("comparisons", [*range(2, 30), 45, 60])
def test_a_small_ranking_errs_in_at_most_five_percent_exactly(comparisons):
    false = 0
    for wins in range(comparisons + 1):
        found = compare_preference(np.arange(comparisons) < wins, np.arange(comparisons), [0] * comparisons)
        p, (low, high) = (
            found.uncertainty.these.p(found.difference),
            found.uncertainty.these.interval(found.difference),
        )
        assert (p < 0.05) == (low * high > 0)
        false += (p < 0.05) * stats.binom.pmf(wins, comparisons, 0.5)
    assert false <= 0.05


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
