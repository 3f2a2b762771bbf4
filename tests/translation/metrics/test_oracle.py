"""Every row of sacreBLEU's, mteval's, Meteor's, pycocoevalcap's, rouge-score's and jiwer's values."""

import numpy as np
import pytest

from tests.translation.metrics.oracle import lines, runs, table
from translation.metrics import Settings, load
from translation.metrics.text.stemmers import meteor_stemmer

LANGUAGES = {"en": "en", "de": "de", "edge": "en"}
every_set = pytest.mark.parametrize("name", LANGUAGES)


def close(expected):
    return pytest.approx(np.array(expected, float), abs=1e-8)


def check(metric, run, column):
    scores = metric.score(run.outputs, run.references)
    assert scores.sentences == close(run.column(column))
    if column in run.corpus:
        assert scores.corpus == close(run.corpus[column])
    return scores


def meteor(data, metric, language, words):
    function_words = frozenset(lines(data / "metrics" / "resources" / f"function_words_{words}.txt"))
    return load(metric, Settings(language, function_words=function_words))


@every_set
@pytest.mark.parametrize(
    ("metric", "column", "suffix", "options"),
    [
        ("bleu", "bleu_raw", "", {}),
        ("bleu", "bleu_tok", "", {"paper": True}),
        ("bleu", "bleu_tok", "_tok", {"tokenized": True}),
        ("chrf3", "chrf3_raw", "", {}),
        ("ter", "ter_raw", "", {}),
        ("ter", "ter_tok", "", {"paper": True}),
        ("ter", "ter_tok", "_tok", {"tokenized": True}),
    ],
)
def test_bleu_chrf3_and_ter_have_sacrebleus_statistics_and_scores(
    data, name, metric, column, suffix, options
):
    for run in runs(data, name, suffix):
        scores = check(load(metric, Settings(LANGUAGES[name], **options)), run, column)
        assert scores.statistics[:, 1:] == close(run.numbers(f"{column}_stats"))


@every_set
@pytest.mark.parametrize(
    ("metric", "column", "paper"), [("chrf3", "chrf3_tok", True), ("chrf3:space", "chrf3_raw_space", False)]
)
def test_chrf3_matches_on_tokenised_text_and_with_spaces(data, name, metric, column, paper):
    for run in runs(data, name):
        scores = load(metric, Settings(LANGUAGES[name], paper=paper)).score(run.outputs, run.references)
        assert scores.corpus == close(run.corpus[column])


@every_set
@pytest.mark.parametrize(
    ("metric", "column"),
    [("nist", "nist"), ("rouge_l:coco", "rougel_coco"), ("rouge_l:f1", "rougel_f1"), ("wn", "wn")],
)
def test_nist_rouge_l_and_wn_match_their_reference_programs(data, name, metric, column):
    for run in runs(data, name):
        check(load(metric, Settings(LANGUAGES[name])), run, column)


@every_set
def test_the_tokeniser_gives_the_oracles_tokens(data, name):
    tokeniser = load("wer").tokeniser
    for raw, tokenised in zip(runs(data, name), runs(data, name, "_tok"), strict=True):
        assert [" ".join(tokeniser(output)) for output in raw.outputs] == tokenised.outputs


@every_set
def test_wer_matches_jiwer_against_each_reference(data, name):
    for run in runs(data, name):
        for k, expected in enumerate(np.array(run.numbers("wer_per_ref")).T):
            scores = load("wer").score(run.outputs, [[texts[k]] for texts in run.references])
            assert scores.sentences == close(expected)
            assert k or scores.corpus == close(run.corpus["wer_ref1"])


@every_set
@pytest.mark.parametrize(
    ("metric", "column"), [("meteor:exact", "meteor15_e"), ("meteor:stem", "meteor15_es")]
)
def test_meteor_matches_the_program_which_uses_english_function_words_for_german_too(
    data, name, metric, column
):
    for run in runs(data, name):
        check(meteor(data, metric, LANGUAGES[name], "en"), run, column)


def test_meteor_matches_the_program_given_its_german_function_words(data):
    for run in runs(data, "de"):
        check(meteor(data, "meteor", "de", "de"), run, "meteor15_es_delist")


@pytest.mark.parametrize("name", ["en", "edge"])
def test_meteor_matches_the_program_with_synonyms(data, wordnet, name):
    for run in runs(data, name):
        check(meteor(data, "meteor", "en", "en"), run, "meteor15_esy")


@pytest.mark.parametrize(("language", "column"), [("en", "meteor15_es"), ("de", "meteor15_es_delist")])
def test_our_function_words_keep_meteor_near_the_programs_scores(data, language, column):
    for run in runs(data, language):
        scores = load("meteor:stem", Settings(language)).score(run.outputs, run.references)
        assert scores.corpus == pytest.approx(float(run.corpus[column]), abs=0.005)


@pytest.mark.parametrize("language", ["en", "de"])
def test_stems_are_meteors(data, language):
    rows, stemmer = table(data / "metrics" / "oracle" / f"stems_{language}.tsv"), meteor_stemmer(language)
    assert [stemmer.stem(row["word"]) for row in rows] == [row["stem"] for row in rows]


def test_impact_with_stems_gives_the_two_values_printed_by_echizenya_et_al(data):
    (run,) = runs(data, "edge")
    scores = load("impact:stem", Settings("en")).score(run.outputs[:2], run.references[:2])
    assert scores.sentences.round(4).tolist() == [0.3917, 0.5221]


# The values below have no reference program. They come from another implementation of the same definitions.


@every_set
@pytest.mark.parametrize(
    ("metric", "column"),
    [
        ("impact", "impact"),
        ("impact:stem", "impact_stem"),
        ("rouge_l", "rougel_paper"),
        ("bleu_maxn", "bleu_maxn"),
        ("bleu_maxn:cap4", "bleu_maxn_cap4"),
        ("wer", "wer_min"),
    ],
)
def test_inferred_metrics_agree_with_another_implementation(data, name, metric, column):
    for run in runs(data, name):
        check(load(metric, Settings(LANGUAGES[name])), run, column)


def defined(run, column):
    rows = [index for index, row in enumerate(run.sentences) if row[column] != "NA"]
    assert rows
    return rows, [run.sentences[index][column] for index in rows]


@every_set
def test_nmg_agrees_with_another_implementation(data, name):
    for run in runs(data, name):
        rows, expected = defined(run, "nmg_ref")
        scores = load("nmg_wn").score(run.outputs, run.references)
        nmg = scores.sentences + 0.05 * np.array(run.column("wn"))
        assert nmg[rows] == close(expected)
        assert np.delete(nmg, rows) == pytest.approx(np.log(0.01))


@pytest.mark.parametrize("name", ["en", "edge"])
def test_meteor2005_agrees_with_an_exhaustive_search_wherever_that_finished(data, wordnet, name):
    for run in runs(data, name):
        rows, expected = defined(run, "meteor2005")
        scores = load("meteor2005", Settings("en")).score(run.outputs, run.references)
        assert scores.sentences[rows] == close(expected)
