"""Meta-evaluation against figures published or computed elsewhere, for public judgments."""

import gzip
import json
from xml.etree import ElementTree

import pandas as pd
import pytest
from sacrebleu import CHRF

from analytics.stats.meta import MetricScores, meta_evaluate
from core.criteria import Criterion


def expected(folder):
    return json.loads((folder / "expected.json").read_text())


def scores_of(rows, column):
    by_system = {
        system: dict(zip(own["item"], own[column], strict=True)) for system, own in rows.groupby("system")
    }
    return MetricScores(column, by_system)


@pytest.fixture(scope="module")
def wmt23(data):
    folder = data / "judgments/wmt23-metrics-en-de"
    rows = pd.read_csv(folder / "scores.csv.gz")
    metrics = [scores_of(rows, column) for column in rows.columns[3:]]
    observations = rows.rename(columns={"item": "listing", "mqm": "value"})
    return meta_evaluate(observations, Criterion("mqm", "MQM"), metrics), expected(folder)


def test_wmt23_correlations_and_accuracies_match(wmt23):
    result, reference = wmt23
    (per_metric,) = (
        value for key, value in reference["computed_only"].items() if key.startswith("per metric")
    )
    assert len(result.metrics) == len(per_metric) == 8
    for metric in result.metrics:
        want = per_metric[metric.name]
        found = {
            "seg_pearson": metric.correlations.pooled.pearson.value,
            "seg_spearman": metric.correlations.pooled.spearman.value,
            "seg_kendall_b": metric.correlations.kendall.value,
            "pearson_by_system_mean": metric.correlations.average.pearson.value,
            "acc_eq": metric.sentences.tie_calibrated.value,
            "sys_pearson": metric.systems.correlation.pearson.value,
            "pairwise_accuracy": metric.systems.pairwise_accuracy.value,
        }
        assert found == pytest.approx({key: want[key] for key in found}, abs=1e-8), metric.name
        assert metric.systems.soft_pairwise_accuracy.value == pytest.approx(
            want["soft_pairwise_accuracy"], abs=0.01
        )
    assert result.tie_rate.value == pytest.approx(reference["computed_only"]["acc_eq of a constant metric"])


def test_wmt23_williams_test_and_advice(wmt23):
    result, reference = wmt23
    tests = {(test.better, test.worse): test.p for test in result.rankings["williams"].tests}
    want = reference["computed_only"]["Williams test, chrF against BLEU, pooled"]
    assert tests["chrF-refA", "BLEU-refA"] == pytest.approx(want["p_one_sided"], rel=1e-6)
    assert result.advice.metric == "XCOMET-Ensemble-refA"
    assert len(result.scatter) == 1000


def test_ort_chrf_correlates_with_median_meaning_as_expected(data):
    folder = data / "judgments/ort-likert"
    texts = pd.read_csv(folder / "texts.csv.gz")
    texts = texts[texts["system"] != "N1"].merge(
        texts[texts["system"] == "N1"], on="item", suffixes=("", "_ref")
    )
    pairs = zip(texts["translation"], texts["translation_ref"], strict=True)
    texts["chrf"] = [CHRF().sentence_score(output, [reference]).score for output, reference in pairs]
    names = {"rater": "annotator", "item": "listing", "meaning": "value"}
    observations = pd.read_csv(folder / "segments.csv.gz").rename(columns=names)

    result = meta_evaluate(
        observations, Criterion("meaning", "Meaning"), [scores_of(texts, "chrf")], draws=100
    )

    table = result.metrics[0].correlations
    (want,) = (
        value for key, value in expected(folder)["computed_only"].items() if key.startswith("sentence chrF")
    )
    found = {**table.by_system, "pooled": table.pooled}
    assert found.keys() == want.keys()
    for name, c in found.items():
        assert {"n": c.points, "pearson": c.pearson.value, "spearman": c.spearman.value} == pytest.approx(
            want[name]
        )


def test_conll14_corpus_scores_correlate_with_expected_wins_as_published(data):
    folder = data / "judgments/conll14-gec-ranking"
    rankings = ElementTree.fromstring(gzip.decompress((folder / "judgments.xml.gz").read_bytes())).iter(
        "ranking-item"
    )
    rows = [
        (ranking.get("user"), ranking.get("src-id"), screen, system, int(output.get("rank")))
        for screen, ranking in enumerate(rankings)
        for output in ranking
        for system in output.get("system").split()
    ]
    observations = pd.DataFrame(rows, columns=["annotator", "listing", "screen", "system", "value"])
    corpus = pd.read_csv(folder / "metrics.csv.gz", index_col="system")
    metrics = [MetricScores(name, corpus=corpus[name].to_dict()) for name in corpus]

    result = meta_evaluate(
        observations, Criterion("r", "Rank", "rank", lower_is_better=True), metrics, draws=100
    )

    published = {entry["what"]: entry for entry in expected(folder)["published"]}
    assert result.human_scores == pytest.approx(published["Expected Wins"]["recomputed"])
    table = published["system-level correlation with Expected Wins"]["values"]
    wins = pd.Series(result.human_scores)
    for metric in result.metrics:
        found, scores = metric.systems.correlation, corpus[metric.name]
        assert found.spearman.value == pytest.approx(table[f"{metric.name} spearman"], abs=0.001)
        assert found.pearson.value == pytest.approx(scores.corr(wins))
        # The paper rounds Expected Wins first, which moves Pearson's third decimal.
        assert scores.corr(wins.round(3)) == pytest.approx(table[f"{metric.name} pearson"], abs=0.001)
    assert result.advice.metric == "m2"
