"""Small files in the layouts of real ones, each of which was once misread or refused."""

import json

import pytest
from scipy.stats import ttest_rel

from evalsite.cli import main
from tests.paths import FAULTS


@pytest.fixture
def analyzed(capsys):
    def run(name, *options):
        assert main(["analyze", str(FAULTS / name), "--json", *options]) == 0
        found = json.loads(capsys.readouterr().out)
        (result,) = found["criteria"].values()
        return result | {"said": " ".join(problem["message"] for problem in found["problems"])}

    return run


@pytest.mark.parametrize(
    ("name", "means", "listings", "judgments"),
    [
        ("appraise-mqm-spans.csv", (0.5, 7.5), 6, 12),
        ("appraise-filler-documents.csv", (81, 71), 3, 6),
        ("appraise-esa-system-in-doc.csv", (62.125, 56.875), 8, 16),
        ("mqm-document-case.tsv", (0, 7 / 3), 3, 6),
        ("mqm-critical.tsv", (2, 25), 4, 8),
        ("pearmut-log.jsonl", (81.5, 58.5), 4, 8),
        ("wmt25-humeval-style.jsonl", (81, 58), 3, 6),
        ("segment-scores-spaces.tsv", (-0.55, -5.5), 2, 4),
    ],
)
def test_alpha_leads_beta_with_the_right_means(analyzed, name, means, listings, judgments):
    result = analyzed(name)
    assert list(result["systems"]) == ["Alpha", "Beta"]
    assert [system["mean"] for system in result["systems"].values()] == pytest.approx(means)
    assert (result["counts"]["listings"], result["counts"]["judgments"]) == (listings, judgments)


def test_documents_that_fill_a_batch_are_reported(analyzed):
    assert (
        "Left out 6 rows of documents that only fill up" in analyzed("appraise-filler-documents.csv")["said"]
    )


def test_a_system_in_the_documents_name_leaves_the_listings_paired(analyzed):
    result = analyzed("appraise-esa-system-in-doc.csv")
    assert "segments are matched in their order" in result["said"]
    (pair,) = result["pairs"]
    paired = ttest_rel([25, 91, 44, 75, 37, 94, 61, 70], [20, 85, 40, 70, 30, 90, 55, 65])
    assert (pair["difference"], pair["wins"]) == (pytest.approx(5.25), 8)
    interval = pair["low_these_annotators"], pair["high_these_annotators"]
    assert interval == pytest.approx(tuple(paired.confidence_interval()))


def test_a_documents_name_in_capitals_is_the_same_document(analyzed):
    result = analyzed("mqm-document-case.tsv")
    assert (result["pairs"][0]["difference"], result["pairs"][0]["wins"]) == (pytest.approx(-7 / 3), 3)
    assert "“shop” is taken for the document “SHOP”" in result["said"]


def test_a_column_of_winners_is_a_preference(analyzed):
    (pair,) = analyzed("winner-column.csv")["pairs"]
    assert [pair[key] for key in ("a", "wins", "ties", "losses")] == ["Alpha", 4, 2, 2]
