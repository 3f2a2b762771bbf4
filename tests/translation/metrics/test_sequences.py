"""IMPACT, ROUGE-L and NMG against the papers' examples and plain restatements of their definitions."""

import math
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import Refusal
from translation.metrics import Settings, load, nmg_wn
from translation.metrics.compiled.impact import best_route
from translation.metrics.rouge_l import f_score
from translation.metrics.text.tokenisers import numbered

sentences = st.lists(st.sampled_from("abc"), max_size=7)


def parts_of(output_positions, reference_positions):
    parts = []
    for i, j in zip(output_positions, reference_positions, strict=True):
        if parts and (i, j) == (parts[-1][0] + parts[-1][2], parts[-1][1] + parts[-1][2]):
            parts[-1][2] += 1
        else:
            parts.append([i, j, 1])
    return parts


@settings(max_examples=150)
@given(output=sentences, reference=sentences)
def test_impacts_route_is_the_best_of_all_longest_common_subsequences(output, reference):
    n, m = len(output), len(reference)

    def rank(parts):
        score = sum(length**1.1 * (1 - abs((i + 1) / n - (j + 1) / m)) for i, j, length in parts)
        return -sum(length for _, _, length in parts), -round(score, 9), parts

    routes = [
        parts_of(ours, theirs)
        for size in range(min(n, m) + 1)
        for ours in combinations(range(n), size)
        for theirs in combinations(range(m), size)
        if [output[i] for i in ours] == [reference[j] for j in theirs]
    ]
    assert best_route(*numbered([output, reference]), 1.1).tolist() == min(routes, key=rank)


def test_impacts_f_score_gives_the_worked_example_of_echizenya_and_araki():
    assert f_score([(0.2625, 0.1969)]) == pytest.approx(0.2164, abs=5e-5)


def test_impact_counts_words_out_of_order_a_tenth():
    scores = load("impact").score(["c d e a b"], [["a b c d e"]])
    assert scores.corpus == pytest.approx((3**1.1 + 0.1 * 2**1.1) ** (1 / 1.1) / 5)


def test_stems_are_refused_for_a_language_without_a_stemmer():
    with pytest.raises(Refusal, match="no stemmer for the language 'zh'"):
        load("impact:stem", Settings("zh")).score(["红"], [["红"]])


def test_rouge_l_gives_the_worked_example_of_lin_and_och():
    scores = load("rouge_l").score(
        ["police kill the gunman", "the gunman kill police"], [["police killed the gunman"]] * 2
    )
    assert scores.sentences.tolist() == [0.75, 0.5]


def nmg(output, collection):
    def occurs(run):
        return any(run == words[k : k + len(run)] for words in collection for k in range(len(words)))

    runs = sum(occurs(output[start:end]) for start, end in combinations(range(len(output) + 1), 2))
    return math.log(runs / len(output) if runs else 0.01)


@given(
    outputs=st.lists(st.lists(st.sampled_from("abcd"), max_size=7), min_size=1, max_size=4),
    references=st.lists(sentences.filter(bool), min_size=1, max_size=2),
    corpus=st.lists(sentences, min_size=1, max_size=7),
)
def test_nmg_wn_adds_runs_in_the_references_and_in_single_sentences_of_the_corpus(
    outputs, references, corpus
):
    metric = load("nmg_wn", Settings(corpus=[" ".join(words) for words in corpus]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(nmg_wn, "SENTENCES_PER_BLOCK", 3)
        scores = metric.score(list(map(" ".join, outputs)), [list(map(" ".join, references))] * len(outputs))
    expected = [nmg(output, references) + nmg(output, corpus) - 0.05 * len(output) for output in outputs]
    assert scores.sentences == pytest.approx(expected)


def test_nmg_wn_names_its_corpus_and_has_another_label_without_one():
    metrics = [load("nmg_wn", Settings(corpus=corpus)) for corpus in (["a b"], ["a", "b"], None)]
    assert [metric.label for metric in metrics] == ["NMG_WN", "NMG_WN", "NMG_REF_WN"]
    assert len({metric.signature([["a"]]) for metric in metrics}) == 3
