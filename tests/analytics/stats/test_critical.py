import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from analytics.stats.analysis import analyze
from analytics.stats.critical import critical_errors, sign_flip_p
from analytics.stats.critical_result import CriticalErrors, CriticalShare
from analytics.stats.decisions import sequence_level
from analytics.stats.sentences.critical import of_the_leader
from core.criteria import Criterion
from core.rules import Rules

SCORE = Criterion("score", "Score", minimum=0, maximum=100)
RANK = Criterion("rank", "Rank", kind="rank", lower_is_better=True)


def judged(critical, listings=52, annotators="xyz", each=1, document=lambda listing: "", **columns):
    """`critical` has each system's listings with an error. Earlier systems score higher."""
    rng = np.random.default_rng(1)
    rows = [
        (annotators[(n + turn) % len(annotators)], str(n), document(n), name, 80 - 10 * at, n in bad)
        for n in range(listings)
        for turn in range(each)
        for at, (name, bad) in enumerate(critical.items())
    ]
    frame = pd.DataFrame(
        rows, columns=["annotator", "listing", "document", "system", "value", "marked_critical"]
    )
    return frame.assign(value=frame["value"] + rng.normal(0, 3, len(frame)), criterion="score").assign(
        **columns
    )


def found_in(frame, criteria=(SCORE,), **rules):
    return critical_errors(frame, criteria, Rules(**rules))["score"]


def shares_of(found):
    return {one.system: (one.critical, one.judged) for one in found.systems}


def test_shares_and_pairs_equal_those_of_statsmodels():
    bad = {"A": set(range(12)), "B": {0, 1, 30}, "C": set()}
    found = found_in(judged(bad))
    for one in found.systems:
        assert (one.low, one.high) == pytest.approx(
            proportion_confint(len(bad[one.system]), 52, method="beta")
        )
    tables = [[[0, len(bad[p.a] - bad[p.b])], [len(bad[p.b] - bad[p.a]), 0]] for p in found.pairs]
    ps = [mcnemar(table, exact=True).pvalue for table in tables]
    assert [pair.p for pair in found.pairs] == pytest.approx(ps)
    assert [pair.p_holm for pair in found.pairs] == pytest.approx(multipletests(ps, method="holm")[1])
    assert [pair.worse for pair in found.pairs] == ["A", "A", None]


def test_the_test_over_documents_equals_scipys_exact_permutation_test():
    rng = np.random.default_rng(20)
    for _ in range(25):
        differences = rng.integers(-3, 6, rng.integers(2, 10))
        expected = stats.permutation_test([differences], np.sum, permutation_type="samples").pvalue
        assert sign_flip_p(differences) == pytest.approx(expected)
    assert sign_flip_p(np.repeat([1, -1], [5100, 4900])) == pytest.approx(stats.binomtest(5100, 10000).pvalue)


def test_errors_in_one_document_are_one_piece_of_evidence():
    bad = {"A": set(range(8)), "B": set()}
    alone, together = found_in(judged(bad, 80)), found_in(judged(bad, 80, document=lambda n: f"d{n // 8}"))
    assert (alone.pairs[0].worse, together.pairs[0].p) == ("A", 1)
    for wide, narrow in zip(together.systems, alone.systems, strict=True):
        assert wide.high > 2 * narrow.high


def test_a_product_counts_once_however_many_of_its_parts_are_wrong():
    part = Criterion("score", "Score", unit="part")
    found = found_in(judged({"A": {0, 1, 2, 4}, "B": {5}}, 30, document=lambda n: f"p{n // 3}"), [part])
    assert (found.unit, shares_of(found)) == ("product", {"A": (2, 10), "B": (1, 10)})
    assert (found.pairs[0].only_a, found.pairs[0].only_b) == (1, 0)


def test_a_listing_counts_once_and_more_annotators_do_not_make_a_system_worse():
    frame = judged({"A": range(20), "B": ()}, each=3)
    assert shares_of(found_in(frame))["A"] == (20, 52)
    # Only z finds any, and only x saw B.
    frame["marked_critical"] &= frame["annotator"] == "z"
    (pair,) = found_in(frame[(frame["system"] == "A") | (frame["annotator"] == "x")]).pairs
    assert (pair.only_a, pair.worse) == (0, None)


def test_systems_are_paired_only_within_a_round():
    first = judged({"A": range(10), "B": ()}, judged_in_round=1)
    second = judged({"A": (), "B": (), "C": ()}, judged_in_round=2)
    found = found_in(pd.concat([first, second], ignore_index=True))
    assert {(pair.a, pair.b): pair.only_a for pair in found.pairs} == {
        ("A", "B"): 10,
        ("A", "C"): 0,
        ("B", "C"): 0,
    }


def test_a_flag_in_one_task_stands_in_every_verdict_and_unseen_ties_are_not_judged():
    ranks = judged({"A": {0, 1}, "B": ()}, 30, criterion="rank", value=1)
    ranks["candidate"] = ranks["system"].where(ranks["listing"].astype(int) < 20, "same")
    frame = pd.concat([judged({"A": (), "B": ()}, 20), ranks], ignore_index=True)
    assert "in 2 of 20 listings" in analyze(frame, [SCORE, RANK])["score"].critical.warning


def test_language_pairs_of_one_file_are_kept_apart():
    other = judged({"A": (), "B": ()}, criterion="other")
    frame = pd.concat([judged({"A": {1}, "B": ()}), other.assign(listing="zh " + other["listing"])])
    assert list(critical_errors(frame, [SCORE, Criterion("other", "Other")], Rules())) == ["score"]


@pytest.mark.parametrize("rate", [0.01, 0.05, 0.3])
def test_looking_after_every_listing_finds_a_false_difference_in_under_5_percent(rate):
    """Exactly: `alive[a, b]` is the chance of these counts without a verdict so far."""
    planned, size = 200, 130
    a, b = np.indices((size, size))
    ps = np.minimum(1, 2 * stats.binom.cdf(np.minimum(a, b), a + b, 0.5))
    alive = np.zeros((size, size))
    alive[0, 0], false = 1, 0
    for listings in range(1, planned + 1):
        alive = (1 - rate) * alive + rate / 2 * (np.roll(alive, 1, 0) + np.roll(alive, 1, 1))
        ended = ps < sequence_level(listings, planned, 1)
        false += alive[ended].sum()
        alive[ended] = 0
    assert 0 < false < 0.05


def test_an_open_campaign_has_no_p_values_and_wider_intervals():
    frame = judged({"A": range(6), "B": ()})
    final, live = found_in(frame), found_in(frame, planned_listings=100)
    assert (final.pairs[0].worse, live.pairs[0].worse, live.pairs[0].p) == ("A", None, None)
    assert live.systems[1].high > final.systems[1].high


def test_one_more_critical_error_is_enough_for_the_warning():
    assert analyze(judged({"A": {3}, "B": ()}), [SCORE])["score"].verdict[1:] == (
        "Expect similar annotators to agree.",
        "A is ahead of B, but has more critical errors: in 1 of 52 listings (2%, 95% interval 0 to 10), "
        "against 0 of 52 (0%, 0 to 7). That could be chance, but read them before you decide.",
    )


def test_a_winner_with_fewer_gets_the_shares_and_no_warning():
    result = analyze(judged({"A": (), "B": range(9)}), [SCORE])["score"]
    assert not result.critical.warning
    assert result.verdict[2].startswith(
        "Critical errors were found in 0 of 52 listings (0%, 95% interval 0 to 7)"
    )
    assert result.verdict[2].endswith("B has more than A, beyond chance.")


@pytest.mark.parametrize("baseline", ["", "S5"])
def test_every_system_that_is_ahead_with_more_is_named_in_the_first_lines(baseline):
    rng = np.random.default_rng(5)
    for _ in range(3):
        bad = {f"S{at}": set(rng.choice(24, rng.integers(0, 5), replace=False)) for at in range(7)}
        result = analyze(judged(bad, 24), [SCORE], Rules(baseline=baseline))["score"]
        ahead = {pair.a for pair in result.pairs if len(bad[pair.a]) > len(bad[pair.b])}
        assert ahead and all(name in result.warning for name in ahead)
        assert result.warning in result.verdict[1:3]


def test_without_critical_errors_nothing_changes():
    frame = judged({"A": (), "B": ()})
    assert analyze(frame, [SCORE]) == analyze(frame.drop(columns="marked_critical"), [SCORE])


@pytest.mark.parametrize(("theirs", "beside"), [(5, ""), (40, ", and B in 40 of 200")])
def test_the_leader_is_set_beside_a_higher_share_and_not_a_higher_count(theirs, beside):
    shares = CriticalShare("A", 3, 30, 0.1, 0, 1), CriticalShare("B", theirs, 200, theirs / 200, 0, 1)
    found = CriticalErrors(("score",), "listing", False, shares, (), "")
    assert of_the_leader(found, "A") == f"A has critical errors in 3 of 30 listings{beside}."
