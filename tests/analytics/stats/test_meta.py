import json
from dataclasses import asdict
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from analytics.stats.meta import MetricScores, meta_evaluate
from analytics.stats.meta.correlation import WeightedSample
from core.criteria import Criterion
from core.errors import Refusal

SCORE = Criterion("q", "Quality", minimum=1, maximum=5)
RANK = Criterion("q", "Ranking", kind="rank", lower_is_better=True)


def judgments(table, annotator="ann"):
    """From an array of listings by systems, with NaN for what was not judged."""
    rows = [(annotator, i, f"s{s}", value) for (i, s), value in np.ndenumerate(table)]
    return pd.DataFrame(rows, columns=["annotator", "listing", "system", "value"])


def metric(name, table, **options):
    return MetricScores(
        name, {f"s{s}": dict(enumerate(c)) for s, c in enumerate(np.transpose(table))}, **options
    )


def evaluate(human, *metrics, criterion=SCORE, draws=200, **options):
    observations = human if isinstance(human, pd.DataFrame) else judgments(human)
    result = meta_evaluate(observations, criterion, metrics, draws=draws, **options)
    json.dumps(asdict(result), allow_nan=False)
    return result


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_pooling_and_averaging_within_systems_disagree_about_two_types(random):
    noise = random.normal(size=(2, 150, 5))
    level = np.array([-3, 0, 3, 0, 0])  # the statistical systems differ widely, and the metric sees it
    within = np.array([0.2, 0.2, 0.2, 0.6, 0.6])
    human, scores = level + noise[0], level + within * noise[0] + np.sqrt(1 - within**2) * noise[1]
    types = {"s0": "SMT", "s1": "SMT", "s2": "SMT", "s3": "RBMT", "s4": "RBMT"}

    result = evaluate(human, metric("m", scores), metric("noise", noise[1]), system_types=types)

    table = result.metrics[0].correlations
    smt, rbmt = table.by_type["SMT"], table.by_type["RBMT"]
    assert smt.pooled.pearson.low > rbmt.pooled.pearson.high
    assert smt.within.pearson.high < rbmt.within.pearson.low
    assert smt.pooled.spearman.value == pytest.approx(
        stats.spearmanr(human[:, :3].flat[:], scores[:, :3].flat[:])[0]
    )
    by_system = stats.pearsonr(human, scores).statistic
    assert rbmt.within.pearson.value == pytest.approx(by_system[3:].mean())
    assert table.average.pearson.value == pytest.approx(by_system.mean())
    assert table.per_listing.pearson.value == pytest.approx(
        stats.pearsonr(human, scores, axis=1).statistic.mean()
    )
    rho = np.mean([stats.spearmanr(*row).statistic for row in zip(human, scores, strict=True)])
    assert table.per_listing.spearman.value == pytest.approx(rho)
    both = [m.correlations.by_type["SMT"].pooled.pearson.value for m in result.metrics]
    assert result.type_averages["SMT"].pooled.pearson.value == pytest.approx(np.mean(both))


def test_directions_are_applied_and_never_guessed(random):
    human = random.integers(1, 6, (40, 3))
    scores = human + random.normal(size=human.shape)
    plain = evaluate(human, metric("m", scores)).metrics[0]
    best_is_one = Criterion("q", "Quality", lower_is_better=True)

    flipped = evaluate(6 - human, metric("m", -scores, lower_is_better=True), criterion=best_is_one)
    backwards = evaluate(human, metric("m", -scores))

    assert flipped.metrics[0].sentences == plain.sentences
    assert flipped.metrics[0].correlations.pooled.pearson.value == pytest.approx(
        plain.correlations.pooled.pearson.value
    )
    assert flipped.human_scores["s0"] == pytest.approx(6 - human[:, 0].mean())
    assert (flipped.scatter[0].human, flipped.scatter[0].metrics) == (6 - human[0, 0], {"m": -scores[0, 0]})
    assert backwards.metrics[0].correlations.pooled.pearson.value < -0.7
    assert backwards.advice.metric is None
    assert backwards.advice.sentence.startswith("Rely on no metric here")


def test_resampled_correlations_equal_scipy_on_the_repeated_rows(random):
    x, y, listing = random.integers(8, size=60) + 1e6, random.integers(4, size=60) * 1.0, np.arange(60) // 3
    weights = random.integers(3, size=(20, 5))
    sample = WeightedSample(x, y, listing, 20)
    for draw in range(5):
        rows = np.repeat(np.arange(60), weights[listing, draw])
        assert sample.pearson(weights * 1.0)[draw] == pytest.approx(stats.pearsonr(x[rows], y[rows])[0])
        assert sample.spearman(weights * 1.0)[draw] == pytest.approx(stats.spearmanr(x[rows], y[rows])[0])


def test_intervals_resample_listings_so_that_copied_systems_do_not_narrow_them(random):
    human, scores = random.multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], 400).T[:, :, None]
    copied = evaluate(human.repeat(4, 1), metric("m", scores.repeat(4, 1)), draws=1000)
    pooled = copied.metrics[0].correlations.pooled.pearson
    fisher = stats.pearsonr(human[:, 0], scores[:, 0]).confidence_interval()
    assert (pooled.low, pooled.high) == pytest.approx(fisher, abs=0.015)


def test_tie_calibration_finds_the_best_of_all_thresholds(random):
    for _ in range(5):
        human, scores = random.integers(3, size=(8, 4)).astype(float), random.integers(6, size=(8, 4))
        human[:3, 0] = np.nan

        def accuracy(epsilon, human=human, scores=scores):
            def right(h, m, a, b):
                return np.sign(h[a] - h[b]) == np.sign(m[a] - m[b]) * (abs(m[a] - m[b]) > epsilon)

            pairs = [list(combinations(np.flatnonzero(~np.isnan(h)), 2)) for h in human]
            return np.mean(
                [
                    np.mean([right(h, m, *p) for p in ps])
                    for h, m, ps in zip(human, scores, pairs, strict=True)
                ]
            )

        result = evaluate(human, metric("m", scores), draws=10)
        found = result.metrics[0].sentences
        assert found.tie_calibrated.value == pytest.approx(max(map(accuracy, range(6))))
        assert found.tie_calibrated.value == pytest.approx(accuracy(found.epsilon))
        assert result.tie_rate.value == pytest.approx(accuracy(99))


def test_perm_both_matches_the_enumeration_of_all_swaps(random):
    human = random.normal(size=10)
    x, y = (stats.zscore(human + random.normal(0, sd, 10)) for sd in (0.4, 1.5))
    swaps = np.array(list(product([False, True], repeat=10)))
    gaps = (
        stats.pearsonr(np.where(swaps, y, x), human, axis=1)[0]
        - stats.pearsonr(np.where(swaps, x, y), human, axis=1)[0]
    )

    result = evaluate(human[:, None], metric("x", 7 * x[:, None] + 3), metric("y", y[:, None]), draws=10_000)

    (test,) = result.rankings["pearson"].tests
    assert (test.better, test.difference) == ("x", pytest.approx(gaps[0]))
    assert test.p == pytest.approx(np.mean(gaps >= gaps[0] - 1e-12), abs=0.01)


def test_the_test_behind_the_advice_keeps_its_level_where_swapping_single_pairs_does_not(random):
    split = {"decided": 0, "acc_eq": 0}
    for _ in range(40):
        human = random.normal(size=(20, 12))
        ranks = judgments(stats.rankdata(-human, axis=1))
        equals = [metric(name, human + random.normal(0, 2, human.shape)) for name in "xy"]
        rankings = evaluate(ranks, *equals, criterion=RANK, draws=99).rankings
        split = {name: count + (max(rankings[name].ranks.values()) == 2) for name, count in split.items()}
    assert split["decided"] <= 7  # 10% is expected, since either metric may be ahead
    assert split["acc_eq"] > split["decided"]


def test_metrics_that_cannot_be_told_apart_share_a_rank_and_the_advice_says_so(random):
    human = random.integers(1, 6, (100, 3))
    good, poor = (human + random.normal(0, sd, human.shape) for sd in (2, 9))
    result = evaluate(
        human, metric("poor", poor), metric("good", good, label="Good"), metric("twin", 2 * good)
    )

    for name in ("decided", "acc_eq", "pearson", "williams"):
        assert result.rankings[name].ranks == {"good": 1, "twin": 1, "poor": 2}
    assert result.rankings["decided"].tests[0].p == 1
    assert result.rankings["williams"].tests[0].reason
    assert (result.advice.metric, result.advice.trust) == ("good", "moderate")
    assert result.advice.sentence.startswith("Use Good or twin on this data: where annotators preferred")
    assert result.advice.metrics == ("good", "twin")
    assert "not significantly better than twin." in result.advice.sentence


def test_the_luckiest_of_many_useless_metrics_is_not_recommended(random):
    advised = 0
    for _ in range(12):
        human, *useless = random.random((21, 40, 2))
        metrics = [metric(str(number), scores) for number, scores in enumerate(useless)]
        advised += evaluate(human, *metrics, criterion=RANK).advice.metric is not None
    assert advised <= 1


def test_a_metric_that_favours_the_wrong_system_is_only_a_rough_guide(random):
    human = random.normal(size=(200, 2)) + np.array([0.3, 0])
    result = evaluate(human, metric("m", human + np.array([0, 0.6])))
    assert result.metrics[0].sentences.decided.low > 0.7
    assert result.advice.trust == "weak"
    assert "orders 0 of 1 pair of systems" in result.advice.sentence


def test_the_largest_disagreements_are_listed_in_both_directions():
    human = np.tile([[1, 3], [5, 3], [2, 4]], (10, 1))
    errors = (5 - human) * 10.0
    errors[1, 0], errors[3, 0] = 90, -5
    found = evaluate(human, metric("ter", errors, lower_is_better=True)).metrics[0]
    under, over = found.underrated[0], found.overrated[0]
    assert (under.listing, under.system, under.human, under.metric) == ("1", "s0", 5, 90)
    assert (over.listing, over.system, over.human, over.metric) == ("3", "s0", 1, -5)


def test_rankings_are_compared_within_screens_and_get_accuracies_only():
    rows = [
        *[("ann", 0, 1, "s0", 1), ("ann", 0, 1, "s1", 2)],
        *[("ann", 0, 2, "s2", 1), ("ann", 0, 2, "s1", 1)],
        *[("bob", 0, 3, "s0", 2), ("bob", 0, 3, "s1", 1)],
        *[("ann", 1, 4, "s0", 1), ("ann", 1, 4, "s2", 2)],
    ]
    ranks = pd.DataFrame(rows, columns=["annotator", "listing", "screen", "system", "value"])
    result = evaluate(ranks, metric("m", [[9, 2, 1], [9, 0, 1]]), criterion=RANK)
    (found,) = result.metrics
    assert found.sentences.decided.value == pytest.approx(2 / 3)
    assert (found.sentences.tie_calibrated.value, found.sentences.epsilon) == (
        pytest.approx((2 / 3 + 1) / 2),
        1,
    )
    assert result.human_scores == {"s0": 0.75, "s1": 0.5, "s2": 0.0}
    assert (found.systems.agreeing_pairs, found.systems.pairs) == (1, 3)
    assert found.correlations is None and "Ranks" in found.reason
    assert (result.counts.judgments, result.scatter) == (4, ())


def test_all_metrics_meet_the_same_outputs_and_one_without_scores_is_named(random):
    human = random.integers(1, 6, (20, 2))
    patchy = human + random.normal(size=human.shape)
    patchy[:3, 0] = [np.nan, np.inf, np.nan]
    result = evaluate(
        human, metric("full", human), metric("patchy", patchy), MetricScores("comet", label="COMET")
    )
    assert [m.correlations.pooled.points for m in result.metrics] == [37, 37]
    assert (result.counts.outputs, result.counts.outputs_left_out) == (37, 3)
    assert result.notes[0] == "COMET has no scores for the judged outputs."
    assert (result.advice.metric, result.advice.trust) == ("full", "strong")


def test_corpus_scores_order_the_systems_where_every_system_has_one():
    human = np.array([[5, 3, 1], [4, 3, 2]])
    backwards = {"s0": 1, "s1": 2, "s2": 3}
    whole, partial = evaluate(
        human, metric("a", human, corpus=backwards), metric("b", human, corpus={"s0": 1})
    ).metrics
    assert (whole.systems.source, whole.systems.pairwise_accuracy.value) == ("corpus", 0)
    assert (partial.systems.source, partial.systems.pairwise_accuracy.value) == ("sentences", 1)
    assert "at least 4 systems" in whole.systems.correlation.pearson.reason


def test_a_system_retired_early_is_compared_on_the_listings_it_shares():
    human = np.array([[5, 4]] * 5 + [[1, np.nan]] * 20)
    found = evaluate(human, metric("m", [[9, 8]] * 25)).metrics[0].systems
    assert (found.agreeing_pairs, found.soft_pairwise_accuracy.value) == (1, 1)


def test_a_single_system_is_advised_by_correlation(random):
    human = random.integers(1, 6, (60, 1))
    scores = human + random.normal(size=human.shape)
    result = evaluate(human, metric("m", scores))
    assert result.metrics[0].sentences.decided.reason == "No source has two judged outputs."
    assert (
        f"with the annotators is {stats.pearsonr(human, scores).statistic[0]:.2f}" in result.advice.sentence
    )


def test_a_constant_system_is_skipped_in_the_average_and_counted(random):
    human = np.column_stack([random.integers(1, 6, 30), np.full(30, 3)])
    table = evaluate(human, metric("m", random.normal(size=human.shape))).metrics[0].correlations
    assert table.by_system["s1"].pearson.value is None
    assert table.by_system["s1"].pearson.reason == "The annotators gave all of these the same score."
    assert (table.average.groups, table.average.skipped) == (1, 1)
    assert table.average.pearson == table.by_system["s0"].pearson


@pytest.mark.parametrize(
    ("human", "words"),
    [
        (np.zeros((0, 2)), "No output has both"),
        (np.array([[1, 2], [4, 3]]), "at least 10 judged texts"),
        (np.full((12, 3), 3), "do not vary"),
    ],
)
def test_nothing_is_advised_from_too_little(human, words):
    advice = evaluate(human, metric("m", np.arange(human.size).reshape(human.shape))).advice
    assert (advice.metric, advice.trust) == (None, "none")
    assert words in advice.sentence


def test_equal_means_tie_though_their_sums_round_differently():
    answers = [judgments([row], name) for name, row in {"ann": [0.1, 0.3], "bob": [0.2, 0.0]}.items()]
    assert evaluate(pd.concat(answers), metric("m", [[1, 2]])).tie_rate.value == 1


def test_metrics_need_distinct_names():
    with pytest.raises(Refusal, match="same name"):
        evaluate(np.ones((2, 2)), MetricScores("m"), MetricScores("m"))


def unexplained(node):
    """Whether an estimate anywhere in the JSON lacks a figure and a reason."""
    if isinstance(node, dict):
        if "low" in node:
            return None in (node["value"], node["low"]) and not node["reason"]
        node = list(node.values())
    return isinstance(node, list | tuple) and any(map(unexplained, node))


@pytest.mark.filterwarnings("error")
@given(
    st.integers(1, 12),
    st.integers(1, 4),
    st.sampled_from([SCORE, RANK]),
    st.integers(1, 3),
    st.integers(0, 999),
)
def test_any_small_study_gives_strict_json_with_a_reason_for_every_gap(
    listings, systems, criterion, levels, seed
):
    random = np.random.default_rng(seed)
    human, *scores = random.choice([np.nan, *[0.1, 0.7, 3][:levels] * 4], (3, listings, systems))
    metrics = [metric("a", scores[0]), metric("b", scores[1], corpus={"s0": 1, "s1": 2})]
    result = evaluate(human, *metrics, criterion=criterion, draws=20, system_types={"s0": "NMT"})
    assert not unexplained(asdict(result))
