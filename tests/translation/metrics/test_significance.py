from itertools import product

import numpy as np
import pytest
from scipy import stats

from core.errors import Refusal
from tests.translation.metrics.oracle import lines, table
from translation.metrics import Settings, Uploaded, formula, load, significance
from translation.metrics.significance import compare, difference, summarise

COMET = Uploaded("COMET", higher_is_better=True)


def runs(*scores):
    return [COMET.score(values).statistics for values in scores]


def noisy(seed, size, shift=0.0):
    return np.random.default_rng(seed).normal(shift, size=size)


def leave_out_ties(monkeypatch):
    """As sacreBLEU does: with a negative tolerance, a trial must exceed the observed difference."""
    monkeypatch.setattr(significance, "TIE", -significance.TIE)


def test_p_is_that_of_all_swaps_for_a_ratio_metric_with_many_ties(monkeypatch):
    a, b, lengths = np.array([[1, 0, 2, 3, 1, 0, 2, 1], [2, 1, 2, 4, 0, 1, 3, 1], [5, 7, 3, 9, 4, 6, 8, 2]])
    gaps = np.array([abs(np.dot(signs, a - b)) for signs in product([-1, 1], repeat=8)])
    systems = {name: [np.column_stack([np.ones(8), edits, lengths])] for name, edits in (("a", a), ("b", b))}
    (counted,) = compare(load("ter"), systems)
    leave_out_ties(monkeypatch)
    (strict,) = compare(load("ter"), systems)
    assert counted.difference == pytest.approx(100 * (10 - 14) / 44)
    assert counted.p == pytest.approx(np.mean(gaps >= 4), abs=0.015)
    assert strict.p == pytest.approx(np.mean(gaps > 4), abs=0.015)


def test_p_agrees_with_scipys_exact_permutation_test():
    a, b = noisy(1, 12), noisy(2, 12, 0.6)
    exact = stats.permutation_test(
        (a, b), lambda x, y, axis: np.mean(x - y, axis), permutation_type="samples"
    )
    (test,) = compare(COMET, {"a": runs(a), "b": runs(b)})
    assert test.p == pytest.approx(exact.pvalue, abs=0.015)


def test_systems_that_differ_in_one_listing_get_p_1_despite_rounding():
    a = noisy(1, 300)
    assert compare(COMET, {"a": runs(a), "b": runs([a[0] + 0.1, *a[1:]])})[0].p == 1


@pytest.mark.parametrize(("runs_of_a", "runs_of_b"), [(1, 1), (3, 3), (1, 3)])
def test_equal_systems_are_called_different_one_time_in_twenty(runs_of_a, runs_of_b):
    significant = 0
    for seed in range(400):
        scores = noisy(seed, (runs_of_a + runs_of_b, 30)) + noisy(seed + 1000, 30)
        systems = {"a": runs(*scores[:runs_of_a]), "b": runs(*scores[runs_of_a:])}
        significant += compare(COMET, systems, trials=199, seed=seed)[0].p <= 0.05
    assert stats.binomtest(significant, 400, 0.05).pvalue > 0.01


def test_a_pair_is_tested_on_its_common_listings_whatever_other_systems_there_are():
    a, b = noisy(1, 20), noisy(2, 20)
    systems = {"a": runs(a), "b": runs(b), "gaps": runs([None, None, *b[2:]]), "none": runs([None] * 20)}
    tests = {(test.a, test.b): test for test in compare(COMET, systems, trials=500)}
    assert tests["a", "b"] == compare(COMET, systems, [("a", "b")], trials=500)[0]
    assert tests["a", "gaps"] == compare(COMET, {"a": runs(a[2:]), "gaps": runs(b[2:])}, trials=500)[0]
    assert tests["a", "gaps"].listings == 18
    assert (tests["a", "none"].p, tests["a", "none"].reason) == (
        None,
        "No text was scored for both systems.",
    )


def test_progress_rises_to_its_total():
    heard = []
    systems = {"a": runs(noisy(1, 500)), "b": runs(noisy(2, 500)), "c": runs(*noisy(3, (2, 500)))}
    compare(COMET, systems, trials=3000, progress=lambda done, total, message="": heard.append(done / total))
    assert len(heard) > 2
    assert heard == sorted(heard)
    assert heard[-1] == 1


def test_runs_of_different_sets_are_refused_by_name():
    with pytest.raises(Refusal, match="A run of NMT has 2 listings and another run has 3"):
        compare(COMET, {"SMT": runs([1, 2, 3]), "NMT": runs([1, 2])})
    with pytest.raises(Refusal, match="no run of NMT"):
        compare(COMET, {"SMT": runs([1, 2, 3]), "NMT": []})


def test_intervals_agree_with_scipys_bootstrap():
    a = noisy(1, 100)
    b = a + 0.3 * noisy(2, 100, 1)
    summary, gap = summarise(COMET, runs(a), samples=5000), difference(COMET, runs(a), runs(b), samples=5000)
    for estimate, values in ((summary.score, a), (gap, a - b)):
        expected = stats.bootstrap((values,), np.mean, method="percentile", random_state=0)
        assert estimate.value == pytest.approx(values.mean())
        assert (estimate.low, estimate.high) == pytest.approx(
            tuple(expected.confidence_interval), abs=0.15 * expected.standard_error
        )
    assert summary.s_sel == pytest.approx(stats.sem(a), rel=0.05)
    assert summary.s_opt is None


def test_an_interval_that_cannot_be_had_gives_its_reason():
    one, none = summarise(COMET, runs([0.5, None])), summarise(COMET, runs([None]))
    assert (one.score.value, one.score.low, one.s_sel) == (0.5, None, None)
    assert one.score.reason == "An interval needs two texts."
    assert (none.score.value, none.score.reason) == (None, "No text was scored.")
    assert difference(COMET, runs([1, None]), runs([None, 1])).value is None


def test_uploaded_scores_keep_their_name_and_direction_in_the_signature():
    scores = Uploaded("judge|v2: 100%", higher_is_better=False).score([1, None, 4])
    restored = formula(scores.signature)
    assert (restored.label, restored.higher_is_better) == ("judge|v2: 100%", False)
    assert restored.corpus_score(scores.statistics) == scores.corpus == 2.5
    with pytest.raises(Refusal, match="text 2 is infinite"):
        COMET.score([1, float("inf")])


@pytest.mark.parametrize("name", ["bleu", "chrf3", "ter"])
def test_without_ties_the_p_values_are_exactly_those_of_sacrebleus_paired_ar(data, name, monkeypatch):
    leave_out_ties(monkeypatch)
    folder, metric = data / "metrics", load(name)
    rows = [row for row in table(folder / "oracle" / "paired_ar_en-de.tsv") if row["metric"] == metric.label]
    references = [[line] for line in lines(folder / "wmt22" / "en-de.ref.A.txt")]
    systems = {}
    for row in rows:
        scores = metric.score(lines(folder / "wmt22" / f"en-de.hyp.{row['system']}.txt"), references)
        assert scores.corpus == pytest.approx(float(row["score"]), abs=1e-8)
        systems[row["system"]] = [scores.statistics]
    tests = compare(metric, systems, [("OpenNMT", row["system"]) for row in rows[1:]])
    assert [test.p for test in tests] == pytest.approx([float(row["p_against_OpenNMT"]) for row in rows[1:]])


@pytest.mark.parametrize("name", ["bleu", "ter"])
def test_multevals_example_table_is_reproduced_to_the_printed_decimal(data, name):
    folder, metric = data / "metrics" / "multeval", load(name, Settings("en", tokenized=True))
    references = [[line] for line in lines(folder / "refs.test2010.lc.tok.en.0")]
    systems = {
        system: [
            metric.score(lines(folder / f"hyps.lc.tok.en.{file}.opt{run}"), references).statistics
            for run in range(3)
        ]
        for system, file in (("baseline", "baseline"), ("system 1", "sys1"))
    }
    printed = {row["system"]: row for row in table(folder / "expected.tsv") if row["metric"] == metric.label}
    for system, statistics in systems.items():
        summary = summarise(metric, statistics)
        figures = [f"{figure:.1f}" for figure in (summary.score.value, summary.s_sel, summary.s_opt)]
        assert figures == [printed[system][f"readme_{column}"] for column in ("score", "s_sel", "s_opt")]
    assert f"{compare(metric, systems)[0].p:.2f}" == printed["system 1"]["readme_p"]
    assert compare(metric, {"a": systems["baseline"], "b": systems["baseline"]}, trials=500)[0].p == 1
