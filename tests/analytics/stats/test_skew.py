"""A few grave errors, under a fixed plan and in a release."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from analytics.stats.analysis import analyze
from analytics.stats.compare import compare_scores
from analytics.stats.release.rule import decide
from analytics.stats.release.standard import Evidence, Standard
from core.criteria import Criterion
from core.rules import Rules

TAIL = np.random.default_rng(0).exponential(size=100) ** 2


def contrast_of(gaps):
    listing = np.arange(len(gaps)).repeat(2)
    (found,) = compare_scores(
        np.c_[gaps, 0 * gaps].ravel(), [0, 1] * len(gaps), listing, 0 * listing
    ).contrasts
    return found


def cautious_t(gaps, null):
    t, skew = stats.ttest_1samp(gaps, null).statistic, stats.skew(gaps) / np.sqrt(len(gaps))
    return min(t, t + skew * t**2 / 3 + skew**2 * t**3 / 27, key=abs)


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize(("gap", "is_shown"), [(-1, False), (1, True)])
def test_a_fixed_plan_takes_halls_t_away_from_the_long_tail(side, gap, is_shown):
    gaps = side * (TAIL - TAIL.mean() + gap * 2.1 * stats.sem(TAIL))
    keys = pd.DataFrame({"annotator": "Ada", "listing": range(100)})
    frame = pd.concat([keys.assign(system="A", value=gaps), keys.assign(system="B", value=0)])
    (result,) = analyze(frame, [Criterion("mqm", "MQM")], Rules(these_annotators=True)).criteria
    pair, critical = result.pairs[0].seen_from("A"), stats.t.isf(0.025, 99)
    assert pair.p == pytest.approx(2 * stats.t.sf(abs(cautious_t(gaps, 0)), 99), rel=0.02)
    assert bool(pair.better) == pair.excludes_a_draw == is_shown
    ends = [
        optimize.brentq(lambda null, t=t: cautious_t(gaps, null) - t, -99, 99) for t in (critical, -critical)
    ]
    assert [pair.low, pair.high] == pytest.approx(ends, abs=0.05 * stats.sem(TAIL))


def test_equal_systems_are_seldom_told_apart_though_one_makes_rare_grave_errors():
    rng = np.random.default_rng(0)
    samples = rng.normal(0.75, 2, (1500, 100)) - 25 * (rng.random((1500, 100)) < 0.03)
    ps = [one.uncertainty.these.p(one.difference) for one in map(contrast_of, samples)]
    assert (
        np.mean(np.less(ps, 0.05)) < 0.07
        and np.mean(stats.ttest_1samp(samples, 0, axis=1).pvalue < 0.05) > 0.08
    )


def test_a_candidate_with_a_few_grave_errors_needs_more_to_ship():
    gaps = np.random.default_rng(0).normal(3, 5, 60) - 80 * (np.arange(60) < 4)
    found, margin = contrast_of(gaps), 1.8 * stats.sem(gaps) - gaps.mean()
    assert stats.ttest_1samp(gaps, -margin, alternative="greater").pvalue < 0.05
    evidence = {"New": {"de": Evidence(found.difference, found.uncertainty, 60)}}
    german = decide(evidence, Standard(margin, None, these_annotators=True))["New"].languages["de"]
    assert german.decision == "not_shown"
    assert cautious_t(gaps, german.low) == pytest.approx(stats.t.isf(0.05, 59), rel=0.01)
