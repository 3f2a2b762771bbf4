"""Metrics with missing systems, with the wrong direction, and in a tie."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from analytics.stats.meta import MetricScores
from tests.analytics.stats.test_meta import RANK, SCORE, evaluate, metric


@pytest.fixture
def human():
    return np.random.default_rng(0).integers(1, 6, (60, 3)) + np.array([0.0, 0.3, 0.6])


def noisy(human, sd=1, seed=1):
    return human + np.random.default_rng(seed).normal(0, sd, human.shape)


def without(scores, system, kept=0):
    scores = scores.copy()
    scores[kept:, system] = np.nan
    return scores


@pytest.mark.parametrize("criterion", [SCORE, RANK])
@pytest.mark.parametrize("kept", [0, 2])
def test_a_metric_that_lacks_a_system_changes_no_figure_of_the_others(human, criterion, kept):
    sign = -1 if criterion is RANK else 1
    whole = [metric("a", sign * noisy(human)), metric("b", sign * noisy(human, 3))]
    # More metrics lack the system than have it.
    partial = [metric(name, without(sign * noisy(human, 0.2), 0, kept)) for name in "xyz"]
    alone = evaluate(human, *whole, criterion=criterion)

    together = evaluate(human, *partial, *whole, criterion=criterion)

    assert replace(together, metrics=together.metrics[3:], notes=(), scatter=()) == replace(alone, scatter=())
    assert [one.lacks for one in together.metrics] == [("s0",)] * 3 + [()] * 2
    assert together.notes[0].startswith("x lacks scores for s0")


def test_it_is_measured_on_its_own_outputs_and_set_beside_the_leader_on_those(human):
    full, partial = noisy(human), noisy(human, 0.5, seed=2)
    result = evaluate(human, metric("full", full), metric("partial", without(partial, 0)))
    expected = stats.pearsonr(human[:, 1:].ravel(), partial[:, 1:].ravel()).statistic
    assert result.metrics[1].correlations.pooled.pearson.value == pytest.approx(expected)
    own, other = (np.mean((s[:, 1] > s[:, 2]) == (human[:, 1] > human[:, 2])) for s in (partial, full))
    assert result.notes[0].endswith(f"it agrees {own:.0%} of the time and full {other:.0%}.")
    assert {point.system for point in result.scatter if "partial" in point.metrics} == {"s1", "s2"}


def test_two_metrics_that_lack_different_systems_each_keep_their_own(human):
    result = evaluate(human, metric("a", without(noisy(human), 0)), metric("b", without(noisy(human), 1)))
    assert [list(one.correlations.by_system) for one in result.metrics] == [["s1", "s2"], ["s0", "s2"]]


def test_a_metric_below_chance_gets_a_hint_with_what_the_other_direction_would_give(human):
    result = evaluate(human, metric("right", noisy(human)), metric("wrong", -noisy(human), label="COMET"))
    (hint,) = result.hints
    assert hint.startswith("COMET agrees with the annotators less than chance") and "luck" not in hint
    assert hint.endswith(
        f"As “lower is better”, it would get {result.metrics[0].sentences.decided.value:.1%}."
    )


def test_the_hint_is_given_for_one_system_and_for_corpus_scores_too(human):
    (single,) = evaluate(human[:, :1], metric("m", noisy(human)[:, :1], lower_is_better=True)).hints
    assert "a correlation of -0." in single and "As “higher is better”" in single
    backwards = {f"s{system}": -mean for system, mean in enumerate(human.mean(axis=0))}
    (corpus,) = evaluate(human, MetricScores("m", corpus=backwards)).hints
    assert "0 of 3 pairs of systems" in corpus


def test_a_constant_metric_is_at_chance_and_gets_no_hint(human):
    flat = MetricScores("flat", corpus=dict.fromkeys(("s0", "s1", "s2"), 1))
    assert evaluate(human, metric("m", np.ones_like(human)), flat).hints == ()


def test_metrics_whose_direction_is_known_cast_doubt_on_the_criterion_instead(human):
    known = [metric(name, -noisy(human), direction_is_known=True) for name in ("bleu", "chrf")]
    (hint,) = evaluate(human, *known).hints
    assert hint.startswith("Every metric") and "Check the direction of “Quality”" in hint


def test_tied_metrics_are_named_together_whatever_the_advice(human):
    def twins(scores):
        return metric("A", scores), metric("B", 2 * scores)

    poor = metric("poor", noisy(human, 9))
    assert evaluate(human, poor, *twins(noisy(human))).advice.headline == "Use A or B on this data."
    early = evaluate(human, poor, *twins(noisy(human)), final=False).advice
    assert (early.headline, early.metrics) == ("A and B are ahead on the judgments given.", ("A", "B"))
    assert "The best are A and B" in evaluate(human, *twins(-noisy(human))).advice.explanation
    means = {f"s{system}": mean for system, mean in enumerate(human.mean(axis=0))}
    by_systems = evaluate(human, MetricScores("A", corpus=means), MetricScores("B", corpus=means)).advice
    assert by_systems.headline == "Use A or B on this data."


@pytest.mark.parametrize("final", [True, False])
def test_a_large_tie_is_counted_in_the_headline_and_named_below_it(human, final):
    advice = evaluate(human, *(metric(f"m{n}", noisy(human)) for n in range(7)), final=final).advice
    assert "m0, m1, m2" in advice.headline and "4 other tied" in advice.headline
    assert "m3, m4, m5" in advice.explanation and len(advice.metrics) == 7


def test_a_tied_metric_that_misorders_the_systems_is_not_recommended():
    human = np.random.default_rng(0).normal(size=(60, 2))
    human += np.array([0.05, 0]) - human.mean(axis=0)
    corpora = {"misled": {"s0": 1, "s1": 2}, "sound": {"s0": 2, "s1": 1}}
    result = evaluate(human, *(metric(name, noisy(human, 0.3), corpus=c) for name, c in corpora.items()))
    assert result.rankings["decided"].ranks == {"sound": 1, "misled": 1}
    assert result.advice.metrics == ("sound",)
