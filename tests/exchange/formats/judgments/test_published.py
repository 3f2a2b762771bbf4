"""Public sets of human judgments, read by our importers, against the figures that their authors published."""

import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from analytics.stats.analysis import analyze
from analytics.stats.rows import code
from analytics.stats.scores import z_scores
from exchange.formats.judgments import read_judgments
from tests.exchange.formats.judgments.samples import read_with


class Expected:
    def __init__(self, folder):
        self.folder, stored = folder, json.loads((folder / "expected.json").read_text())
        self.published = {entry["what"]: entry for entry in stored["published"]}
        self.computed = stored["computed_only"]

    def entry(self, start):
        (entry,) = (entry for what, entry in self.published.items() if what.startswith(start))
        return entry

    def check(self, start, found):
        """`found` has a figure for every published one. Where the source misprints, the recomputed counts."""
        entry = self.entry(start)
        values = entry["values"] | {key: entry["recomputed"][key] for key in entry["not_reproduced"]}
        assert {key: found[key] for key in values} == pytest.approx(values, abs=entry["tolerance"] + 1e-12)

    def check_order(self, start, result):
        cluster = {name: system["cluster"] for name, system in self.entry(start)["values"].items()}
        for figure in ("expected_wins", "bradley_terry"):
            order = sorted(result.systems, key=lambda system: -getattr(system, figure).value)
            assert [cluster[system.name] for system in order] == sorted(cluster.values())

    def read(self, name, **options):
        return read_with(self.folder / name, **options)


@pytest.fixture
def public(data):
    return lambda name: Expected(data / "judgments" / name)


def result_of(found, name=None, rows=None):
    criterion = next(criterion for criterion in found.criteria if name in (None, criterion.name))
    return analyze(found.observations if rows is None else rows, [criterion]).criteria[0]


def values(result, figure):
    return {system.name: getattr(system, figure).value for system in result.systems}


def comparisons(result):
    return sum(pair.wins + pair.ties + pair.losses for pair in result.pairs)


def check_differences(result, expected):
    pairs = {frozenset((pair.a, pair.b)): pair for pair in result.pairs}
    assert len(pairs) == len(expected["pairs"])
    for row in expected["pairs"]:
        pair = pairs[frozenset((row["a"], row["b"]))].seen_from(row["a"])
        assert pair.difference == pytest.approx(row["diff"], rel=1e-6)
        if expected["clusters"] == "item":
            found = pair.p_these_annotators, pair.p_holm_these_annotators
            assert found == pytest.approx((row["p"], row["p_holm"]), rel=1e-6)


@pytest.mark.parametrize("pair", ["fin-eng", "fre-eng"])
@pytest.mark.parametrize("form", ["collapsed", "expanded"])
def test_wmt15_counts_and_kappas(public, pair, form):
    expected = public("wmt15-ranking")
    result = result_of(expected.read(f"{pair}.{form}.csv.gz"))
    for kind, found in (("inter", result.agreement.wmt_as_written), ("intra", result.agreement.wmt_self)):
        figures = vars(found) | {"pA": found.observed, "pE": found.chance, "agree": found.agreeing}
        expected.check(f"{pair} {form} {kind}-annotator", figures)
    expected.check_order(f"{pair} TrueSkill", result)
    if form == "collapsed":
        key = f"{pair} collapsed inter-annotator kappa, canonical pair order, different raters only"
        assert result.agreement.wmt.kappa == pytest.approx(expected.computed[key]["kappa"])
    else:
        assert values(result, "expected_wins") == pytest.approx(expected.computed[f"{pair} expected wins"])
        key = f"{pair} Bradley-Terry centred log strength, tie = half a win each"
        assert values(result, "bradley_terry") == pytest.approx(expected.computed[key], abs=1e-5)


def test_the_parity_sets_counts_and_kappas(public):
    expected = public("parity-3way-ranking")
    found = expected.read("pairs.csv.gz")
    rows = found.observations
    chinese, early = rows["origlang"] == "zh", rows["document"].astype(int) <= 18
    professional = rows["annotator"].str.startswith("zhen_prof")
    parts = {"all": slice(None), "zh": chinese, "en": ~chinese, "docs_1_18": early}
    parts |= {"zh_prof": chinese & professional, "zh_nonprof": chinese & ~professional}
    results = {name: result_of(found, rows=rows[part]) for name, part in parts.items()}
    expected.check("number of pairwise", {name: comparisons(result) for name, result in results.items()})
    for name in ("all", "zh_prof", "zh_nonprof"):
        expected.check_order(name.replace("_", " ") + " TrueSkill", results[name])

    kappas = {}
    for key in expected.entry("inter-annotator kappa")["values"]:
        _, documents, who = key.split()
        judges = rows["annotator"].str.startswith(tuple(f"zhen_{name}" for name in who.split("-")))
        part = rows[chinese & judges & (early | (documents == "1-49"))]
        kappas[key] = result_of(found, rows=part).agreement.wmt_kappa.value
    expected.check("inter-annotator kappa", kappas)


def test_the_parity_sets_places_cohens_kappas_and_texts(public):
    expected = public("parity-3way-ranking")
    found = expected.read("pairs.csv.gz", texts=expected.folder / "texts.csv.gz")
    assert (len(found.listings), len(found.outputs), found.problems) == (503, 3 * 503, [])
    result, best = result_of(found), expected.computed["ranked best"]
    for system in result.systems:
        places, name = system.places, system.name
        assert places.shares[0] == pytest.approx(best["share_split"][name])
        assert places.sole_first * places.rankings == pytest.approx(best["sole"][name])
        assert places.sole_or_shared_first * places.rankings == pytest.approx(best["sole_or_shared"][name])
    matrix = result.agreement.matrix
    ranks = found.observations.pivot(index=["listing", "annotator"], columns="system", values="value")
    signs = pd.concat({a + b: np.sign(ranks[a] - ranks[b]) for a, b in combinations(ranks, 2)}).unstack()
    kappas = expected.computed["Cohen's kappa per rater pair, all documents, pairs in alphabetical order"]
    for (i, a), (j, b) in combinations(enumerate(matrix.annotators), 2):
        both = signs[[a, b]].dropna()
        assert matrix.overlaps[i][j] == kappas[f"{a}|{b}"]["n"] == len(both)
        assert cohen_kappa_score(both[a], both[b]) == pytest.approx(kappas[f"{a}|{b}"]["kappa"])
        mirrored = pd.concat([both, -both])
        assert matrix.kappas[i][j] == pytest.approx(cohen_kappa_score(mirrored[a], mirrored[b]))


def test_conll14_expected_wins_and_head_to_head_rates(public):
    expected = public("conll14-gec-ranking")
    found = expected.read("judgments.xml.gz")
    result = result_of(found)
    expected.check("Expected Wins", values(result, "expected_wins"))
    expected.check("head-to-head", {f"{pair.a} beats {pair.b}": pair.rate for pair in result.pairs})
    assert found.problems[0].message.startswith("Left out 13 of 2,319 rankings")
    counts = {
        "rankings": result.counts.judgments + result.counts.identical_rankings + 13,
        "collapsed": result.agreement.wmt.total,
        "collapsed_ties": result.agreement.wmt.ties,
        "expanded": comparisons(result),
        "expanded_ties": sum(pair.ties for pair in result.pairs),
    }
    expected.check("counts", counts)
    (resampled,) = expected.computed.values()
    for system in result.systems:
        assert system.resampled_rank_range == pytest.approx(resampled["ranges"][system.name], abs=1)
    assert result.systems[-1].resampled_cluster == resampled["clusters"]


@pytest.mark.parametrize("pair", ["xh-zu", "hi-bn"])
def test_wmt21_z_scores_and_clusters(public, pair):
    expected = public("wmt21-direct-assessment")
    result = result_of(expected.read(f"{pair}.csv.gz"))
    table = result.standardised
    expected.check(f"{pair} raw mean", {system.name: system.score for system in result.systems})
    expected.check(f"{pair} z mean", {system.name: system.z for system in result.systems})
    expected.check(f"{pair} one-sided", {f"{test.better} > {test.worse}": test.p for test in table.tests})
    expected.check(
        f"{pair} significant wins", {system.name: system.significant_wins for system in table.systems}
    )
    last = {system.cluster: system.name for system in table.systems}.values()
    expected.check(f"{pair} last system", {system.name: int(system.name in last) for system in table.systems})
    assert all(not row.paired and row.p is not None for row in result.pairs)


def test_fa_en_z_scores(public):
    expected = public("adequacy-fluency-fa-en")
    found = expected.read("ratings.csv.gz", texts=expected.folder / "texts.csv.gz")
    assert len(found.criteria) == 2 and len(found.outputs) == found.observations["listing"].nunique()
    for criterion in found.criteria:
        rows = code(found.observations, criterion).counted
        scores = pd.Series(z_scores(rows)).groupby(np.array(rows.listings)[rows.listing]).mean()
        expected.check(criterion.name, scores.to_dict())
        alpha = result_of(found, criterion.name).agreement.alpha.value
        assert alpha == pytest.approx(expected.computed[f"{criterion.name} interval alpha on raw scores"])


def test_mqm_scores(public):
    expected = public("mqm-ted-ende")
    result = result_of(expected.read("errors.csv.gz"))
    expected.check("mean MQM penalty", {system.name: system.score for system in result.systems})
    assert result.by_document
    found = expected.read("errors.csv.gz")
    by_segment = result_of(found, rows=found.observations.drop(columns="document"))
    check_differences(by_segment, expected.computed["default comparison"])


def test_ort_means_anova_alpha_and_comparison(public):
    expected = public("ort-likert")
    documents = result_of(expected.read("documents.csv.gz"), "overall")
    expected.check("document-level", {system.name: system.summary.mean for system in documents.systems})

    found = expected.read("segments.csv.gz", texts=expected.folder / "texts.csv.gz")
    assert (len(found.criteria), len(found.outputs)) == (7, 640)
    result, computed = result_of(found, "meaning"), expected.computed
    for system in result.systems:
        summary = {"mean": system.summary.mean, "std": system.summary.sd, "count": system.summary.n}
        assert summary == pytest.approx(computed["segment meaning: mean, sample SD, n"][system.name])
    anova = computed["segment meaning: one-way ANOVA on all judgments"]
    found_anova = result.anova.f, *result.anova.df, result.anova.p
    assert found_anova == pytest.approx((anova["F"], *anova["df"], anova["p"]), rel=1e-6, abs=0)
    check_differences(result, computed["segment meaning: default comparison, item = segment"])
    agreed, agreement = computed["segment meaning rounded half up to 0..6: agreement"], result.agreement
    assert agreement.alpha.value == pytest.approx(agreed["alpha_ordinal"])
    assert agreement.cohen_kappa.value == pytest.approx(agreed["cohen_kappa_weighted_by_overlap"])
    assert agreement.weighted_kappa.value == pytest.approx(agreed["quadratic_kappa_weighted_by_overlap"])


def test_wmt23_has_one_criterion_and_eight_metrics(public):
    expected = public("wmt23-metrics-en-de")
    found = expected.read("scores.csv.gz", texts=expected.folder / "texts.csv.gz")
    assert [(criterion.name, criterion.lower_is_better) for criterion in found.criteria] == [("mqm", False)]
    assert (found.metrics.shape, len(found.outputs)) == ((5520, 10), 5520)
    assert found.listings["reference"].ne("").all()


def test_files_as_appraise_and_pearmut_wrote_them(data):
    folder = data / "formats" / "other-tools"
    direct, pairwise = (read_judgments(folder / f"appraise-{kind}.csv") for kind in ("direct", "pairwise"))
    assert direct.observations["seconds"].tolist() == pytest.approx([1.094, 0.861], abs=1e-4)
    assert pairwise.observations["system"].tolist() == ["PBSMT", "NMTt", "PBSMT", "NMTm"]
    found = read_with(folder / "pearmut-export.json", lower_is_better=True)
    assert found.observations["criterion"].value_counts().to_dict() == {"Adequacy": 36, "Rank": 12}
    assert [criterion.kind for criterion in found.criteria] == ["score", "rank"]
    assert "mens jacket <NEW> size L & XL <b>sale" in found.listings["source"].tolist()
    assert result_of(found, "Adequacy").systems[0].name == "PBSMT"
