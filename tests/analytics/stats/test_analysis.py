import json
import re
from dataclasses import asdict, replace

import numpy as np
import pytest
from scipy import stats

from analytics.stats import variance
from analytics.stats.analysis import analyze
from core.criteria import Criterion
from core.errors import Refusal
from core.serialization import restore
from tests.analytics.stats.observations import ADEQUACY, DIRECT, RANKING, leaves, result, study, table


def test_summaries_and_anova_match_pandas_and_scipy():
    observations = study().sample(frac=0.8, random_state=0)
    found, by_system = result(observations), observations.groupby("system")["value"]
    for system in found.systems:
        own = observations[observations["system"] == system.name]
        assert (system.summary.mean, system.summary.sd) == pytest.approx((own.value.mean(), own.value.std()))
        assert system.summary.distribution == tuple((own.value == point).sum() for point in range(1, 5))
        assert system.score == pytest.approx(own.groupby("listing").value.mean().mean())
    expected = stats.f_oneway(*(values for _, values in by_system))
    assert (found.anova.f, found.anova.p) == pytest.approx(tuple(expected), rel=1e-9, abs=0)
    assert found.anova.df == (2, len(observations) - 3)
    assert [bin.label for bin in found.bins] == ["All of it", "Most of it", "Some of it", "None of it"]


def test_the_planted_order_comes_out_where_one_is_best():
    found = result(study(quality=(-1, 1, 0)))
    assert [(s.name, s.rank_range, s.cluster) for s in found.systems] == [
        ("B", (1, 1), 1),
        ("C", (2, 2), 2),
        ("A", (3, 3), 3),
    ]
    first = found.pairs[0]
    assert (first.a, first.b, first.better) == ("B", "C", "B")
    assert first.low < first.difference < first.high < 0
    assert first.wins > first.losses and first.wins + first.ties + first.losses == 60
    assert found.verdict[:2] == (
        "B is the best of the 3 systems.",
        f"B is better than C by {-first.difference:.2f} points "
        f"(95% interval {-first.high:.2f} to {-first.low:.2f}).",
    )


@pytest.mark.parametrize("criterion", [ADEQUACY, RANKING])
@pytest.mark.parametrize("planned", [None, 100])
@pytest.mark.parametrize("systems", [2, 6])
def test_no_significant_difference_never_reads_as_equal(criterion, planned, systems):
    found = result(study(criterion, quality=[0] * systems, seed=4), criterion, planned_listings=planned)
    text = " ".join(found.verdict)
    assert not any(pair.better for pair in found.pairs)
    assert "told apart" in text and ("yet" in text) == (planned is not None)
    assert not re.search("equal|same|no difference|as good", text)


def test_an_open_campaign_needs_more_evidence_and_shows_no_p_values():
    observations = study(DIRECT, quality=(1, 0))
    fixed, live = (result(observations, DIRECT, planned_listings=planned) for planned in (None, 5000))
    assert fixed.pairs[0].better == "A" and live.pairs[0].better is None
    assert live.pairs[0].low < 0 < fixed.pairs[0].low
    assert (live.pairs[0].p, live.pairs[0].p_holm, live.pairs[0].sign_test_p) == (None, None, None)
    assert live.standardised.tests == () and "confidence sequence" in live.method
    assert result(study(quality=(2, 0)), planned_listings=100).pairs[0].better == "A"


def test_strict_annotators_do_not_make_their_system_look_worse():
    rng = np.random.default_rng(0)
    rows = [
        (annotator, listing, system, 3 * (annotator == "mild") + (system == "A") + rng.normal(0, 0.1))
        for listing in range(50)
        for annotator, system in [("strict", "A"), ("mild", "B"), ("strict", "B")][: 2 + (listing < 10)]
    ]
    found = result(table(rows), Criterion("score", "Score"))
    a, b = found.systems
    assert (a.name, found.pairs[0].favoured) == ("A", "A")
    assert a.score < b.score and a.adjusted - b.adjusted == pytest.approx(1, abs=0.1)


def test_listings_that_share_documents_are_clustered_by_them():
    observations = study(DIRECT, quality=(0, 0))
    document = observations["listing"].str[1:].astype(int) // 10
    observations["value"] += np.where(observations["system"] == "A", 20 * (document % 2) - 10, 0)
    by_listing, by_document = (result(observations.assign(document=d), DIRECT) for d in ("", document))
    assert by_document.pairs[0].standard_error > 1.5 * by_listing.pairs[0].standard_error
    assert by_document.pairs[0].df == pytest.approx(5) and "by document" in by_document.method
    assert "only 6 documents" in by_document.caveats[0]
    # One document, nearly one, or one for each listing, says nothing about which listings are alike.
    for documents in ("all", np.where(observations["listing"] == "L000", "a", "b"), observations["listing"]):
        assert result(observations.assign(document=documents), DIRECT).pairs == by_listing.pairs


def test_z_scores_match_pandas_and_leave_out_an_annotator_who_never_varies():
    observations = study(DIRECT)
    observations.loc[observations["annotator"] == "a00", "value"] = 70.1
    varied = observations[observations["annotator"] != "a00"]
    z = varied.groupby("annotator")["value"].transform(lambda values: stats.zscore(values, ddof=1))
    expected = z.groupby([varied["system"], varied["listing"]]).mean().groupby("system").mean()
    found = result(observations, DIRECT)
    assert {system.name: system.z for system in found.systems} == pytest.approx(expected.to_dict())
    assert found.standardised.excluded_annotators == ("a00",)


def test_a_text_that_two_systems_wrote_counts_for_both_but_is_one_judgment():
    alone = study(quality=(1, 0)).assign(candidate=lambda rows: rows["system"])
    twin = alone[alone["system"] == "A"].assign(system="Twin")
    found, without = result(table([*alone.to_numpy(), *twin.to_numpy()], " ".join(alone))), result(alone)
    assert found.systems[0].summary == found.systems[1].summary
    assert (found.counts, found.agreement) == (without.counts, without.agreement)
    assert (found.pairs[0].difference, found.pairs[0].ties, found.pairs[0].better) == (0, 60, None)


def test_strings_numbers_and_categoricals_give_one_result():
    strings = study().assign(listing=lambda rows: rows["listing"].str[1:].astype(int).astype(str))
    expected = leaves(result(strings))
    assert leaves(result(strings.astype({"listing": int, "value": int}))) == expected
    assert leaves(result(strings.astype({"listing": float}))) == expected
    assert leaves(result(strings.astype("category"))) == expected


def test_uneven_work_is_said():
    observations = study(annotators=9)
    busy = observations["listing"] > "L010"
    observations.loc[busy, "annotator"] = [f"busy{turn // 3 % 3}" for turn in range(busy.sum())]
    found = result(observations)
    assert (found.workload.most, found.workload.even) == (147, False)
    assert "uneven" in found.caveats[0]
    assert result(study()).caveats == ()


@pytest.mark.parametrize("criterion", [ADEQUACY, RANKING, DIRECT])
class TestDegenerateData:
    def test_no_judgments(self, criterion):
        found = result(study(criterion)[:0], criterion, systems=["A", "B"])
        assert found.verdict == ("There are no judgments yet.",)
        assert [system.summary.reason for system in found.systems] == ["There are no judgments."] * 2

    def test_one_annotator(self, criterion):
        found = result(study(criterion, annotators=1, per_listing=1), criterion)
        assert (found.pairs[1].better, found.pairs[1].favoured) == (None, "A")
        assert found.verdict[0].startswith("This annotator favours")
        assert found.agreement.alpha.reason == "Nothing was judged by two annotators."

    def test_one_listing(self, criterion):
        found = result(study(criterion, listings=1, quality=(3, -3)), criterion)
        assert found.pairs[0].p is None and variance.ONE_LISTING in found.verdict[0]

    def test_all_answers_equal(self, criterion):
        found = result(study(criterion).assign(value=2), criterion)
        assert all(pair.better is None and pair.reason for pair in found.pairs)
        assert found.anova.f is None and found.anova.reason
        for figure in (found.agreement.alpha, found.agreement.cohen_kappa, found.agreement.weighted_kappa):
            assert figure.value is None and figure.reason

    def test_no_overlap(self, criterion):
        agreement = result(study(criterion, per_listing=1), criterion).agreement
        assert (agreement.cohen_kappa.value, agreement.band, agreement.units) == (None, None, 0)
        assert all(annotator.reason for annotator in agreement.annotators)

    def test_one_system(self, criterion):
        found = result(study(criterion, quality=[0]), criterion)
        assert found.pairs == () and "nothing to compare" in found.verdict[-1]


def test_each_criterion_gets_only_its_own_rows():
    both = table([*study().to_numpy(), *study(RANKING).to_numpy()], " ".join(study()))
    analysis = analyze(both, [RANKING, ADEQUACY])
    assert analysis.criteria == (result(study(RANKING), RANKING), result(study()))


def test_a_criterion_survives_json():
    assert restore(Criterion, json.loads(json.dumps(asdict(ADEQUACY)))) == ADEQUACY


def test_a_score_too_large_to_square_is_refused():
    with pytest.raises(Refusal, match="1e\\+200"):
        result(study().assign(value=1e200), replace(ADEQUACY, points=()))
