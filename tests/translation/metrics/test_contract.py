"""What every registered metric must do, with each of its options."""

import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import Refusal
from tests.paths import ROOT
from translation.metrics import METRICS, Settings, formula, kinds, load
from translation.metrics.learned import Learned
from translation.metrics.significance import compare, summarise

# Those that ask a model have their contract in test_learned.py.
COUNTING = {name: kind for name, kind in kinds().items() if not issubclass(kind, Learned)}
NAMES = [f"{name}:{option}".rstrip(":") for name, kind in COUNTING.items() for option in ("", *kind.options)]
# Model-written titles.
REFERENCES = [
    ["Red leather handbag with a long strap, new", "New red leather bag with long strap"],
    ["Wooden chess set with 32 carved pieces"],
    ["Blue cotton shirt for men, size XL", "Men's blue cotton shirt in size XL", "Blue shirt, cotton, XL"],
]
OUTPUTS = [
    "Red handbags of leather with a long strap",
    "Chess set with 32 pieces of wood",
    "Blue cotton shirt XL",
]
BEST = [texts[0] for texts in REFERENCES]


@pytest.fixture(params=NAMES, scope="module")
def metric(request):
    return load(request.param, Settings("en", corpus=["a chess set with a long strap", "blue cotton shirt"]))


def test_it_describes_itself(metric):
    assert METRICS[metric.kind].endswith(f".{type(metric).__name__}")
    assert metric.label and metric.summary.endswith(".")
    assert len(set(metric.columns)) == len(metric.columns)


def test_its_scores_follow_from_the_stored_signature_and_statistics_alone(metric):
    scores = metric.score(OUTPUTS, REFERENCES)
    assert scores.signature == metric.signature(REFERENCES)
    assert scores.signature.startswith(f"{metric.name}|nrefs:var|case:")
    stored, restored = json.loads(json.dumps(scores.statistics.tolist())), formula(scores.signature)
    assert (restored.label, restored.higher_is_better) == (metric.label, metric.higher_is_better)
    assert restored.corpus_score(stored) == scores.corpus
    assert restored.sentence_scores(stored).tolist() == scores.sentences.tolist()
    assert restored.corpus_score([]) is None


def test_a_subset_of_statistics_scores_like_the_subset_of_texts(metric):
    subset = metric.corpus_score(metric.score(OUTPUTS, REFERENCES).statistics[:2])
    same = subset == pytest.approx(metric.score(OUTPUTS[:2], REFERENCES[:2]).corpus)
    assert same != (metric.kind == "nist"), "only NIST weighs words by the whole set"


def test_it_knows_which_way_is_better(metric):
    best, middling = metric.score(BEST, REFERENCES), metric.score(OUTPUTS, REFERENCES)
    unrelated = metric.score(["zzz " * 12] * 3, REFERENCES)
    sign = 1 if metric.higher_is_better else -1
    assert sign * middling.corpus > sign * unrelated.corpus
    assert sign * best.corpus > sign * middling.corpus or not metric.needs_reference


def test_an_empty_output_is_scored_and_is_no_better_than_a_poor_one(metric):
    empty, poor = metric.score(["", " ", "\t"], REFERENCES), metric.score(OUTPUTS, REFERENCES)
    assert empty.scored == 3
    assert np.isfinite([empty.corpus, *empty.sentences]).all()
    if metric.needs_reference:
        assert ((poor.sentences > empty.sentences) == metric.higher_is_better).all()


def test_a_listing_without_a_reference_is_left_out_and_blank_references_are_absent(metric):
    padded = [[], *(["", *texts, " "] for texts in REFERENCES), ["\xa0"]]
    scores, clean = metric.score(["extra", *OUTPUTS, ""], padded), metric.score(OUTPUTS, REFERENCES)
    assert scores.sentences[1:4].tolist() == clean.sentences.tolist()
    assert scores.signature == clean.signature
    if metric.needs_reference:
        assert np.isnan(scores.sentences[[0, 4]]).all()
        assert (scores.scored, scores.corpus) == (3, clean.corpus)
        assert metric.score(["extra"], [[]]).corpus is None
    assert metric.score([], []).corpus is None


def test_outputs_and_references_of_different_lengths_are_refused(metric):
    with pytest.raises(Refusal, match="2 outputs for 3 listings"):
        metric.score(OUTPUTS[:2], REFERENCES)


def test_a_word_repeated_500_times_is_scored(metric):
    many, fewer, title = "new " * 500, "new " * 250, "new red new dress , new size new and new"
    scores = metric.score([many, many, many, title], [[many], [fewer], [title], [many]])
    assert np.isfinite(scores.sentences).all()
    if metric.needs_reference and metric.kind != "nist":  # for NIST so common a word has no weight
        assert (scores.sentences[0] > scores.sentences[1:3]).all() == metric.higher_is_better


def test_an_endless_text_is_refused_with_its_listing(metric):
    with pytest.raises(Refusal, match="The output of text 2 is longer than the 50,000 characters"):
        metric.score(["fine", "new " * 20_000], [["fine"], ["new"]])
    if metric.max_words:
        with pytest.raises(Refusal, match="A reference of text 1 is longer than the 2,000 words"):
            metric.score(["new"], [["new " * 2001]])


def test_identical_systems_get_p_1_and_an_interval_around_their_score(metric):
    scores = metric.score(OUTPUTS, REFERENCES)
    (test,) = compare(metric, {"a": [scores.statistics], "b": [scores.statistics]}, trials=200)
    assert (test.difference, test.p) == (0, 1)
    estimate = summarise(metric, [scores.statistics], samples=200).score
    assert estimate.low <= estimate.value == scores.corpus <= estimate.high


def test_it_reports_progress_and_can_be_cancelled(metric):
    heard = []
    metric.score(OUTPUTS * 30, REFERENCES * 30, lambda done, total, message="": heard.append((done, total)))
    assert heard == sorted(heard)
    assert heard[-1] == (90, 90)
    assert any(0 < done < 90 for done, _ in heard)

    def cancel(done, total, message=""):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        metric.score(OUTPUTS, REFERENCES, cancel)


texts = st.text(max_size=12) | st.lists(st.sampled_from(["a", "s", "as", "0", ".", "<skipped>", "\n"])).map(
    " ".join
)


@settings(max_examples=15)
@given(output=texts, references=st.lists(texts.filter(str.strip), min_size=1, max_size=3))
def test_any_text_gets_a_finite_score(metric, output, references):
    scores = metric.score([output, "a", ""], [references, ["<skipped>"], ["<skipped>"]])
    assert np.isfinite([scores.corpus, *scores.sentences]).all()


def test_listing_metrics_and_using_stored_statistics_imports_nothing_slow():
    script = """
import sys
from translation.metrics import formula, kinds, significance
for name, kind in kinds().items():
    restored = formula(f"{name}|lang:en|corpus:none|version:{kind.version}")
    rows = [[1.0] * (1 + len(restored.columns))] * 2
    significance.compare(restored, {"a": [rows], "b": [rows]}, trials=10)
print(sorted({"numba", "sacrebleu", "django", "scipy", "snowballstemmer", "torch"} & set(sys.modules)))
"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True
    )
    assert done.stdout == "[]\n"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("blue", "no metric called 'blue'. Choose from bleu"),
        ("impact:x", "Choose from stem"),
        ("ter:x", "takes none"),
    ],
)
def test_an_unknown_metric_or_option_is_refused_with_the_choices(name, message):
    with pytest.raises(Refusal, match=message):
        load(name)


def test_statistics_of_another_version_or_metric_are_not_taken_for_ours():
    with pytest.raises(Refusal, match="Score the run again"):
        formula("ter|nrefs:1|version:0")
    with pytest.raises(ValueError, match="rows of 3 statistics"):
        load("ter").corpus_score(np.ones((3, 11)))


def test_references_given_as_plain_strings_are_not_read_letter_by_letter():
    with pytest.raises(TypeError, match="list of references"):
        load("ter").score(["red dress"], ["red dress"])


def test_the_manual_has_every_metric_and_its_example_runs():
    manual = (ROOT / "docs" / "metrics.md").read_text("utf-8")
    assert all(f"`{name}`" in manual for name in METRICS)
    example = {}
    exec(manual.split("```python")[1].split("```")[0], example)
    assert (example["first_listing"], example["test"].listings) == (25, 2)
