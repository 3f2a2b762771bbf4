import json
import math
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import Refusal
from tests.translation.engines.pbsmt.toy import encoded, multi30k, toy_examples
from translation.engines.pbsmt.classes import FIRST_CLASS, cluster
from translation.engines.pbsmt.language_model import arpa_lines, score_words, train_language_model
from translation.engines.pbsmt.perplexity import TextModel
from translation.engines.pbsmt.vocabulary import BEGIN, UNKNOWN, Text

lines = st.lists(st.sampled_from(["a", "b", "c", "d", "<s>", "</s>"]), min_size=1, max_size=7)


@pytest.fixture(scope="module")
def oracle(data):
    """What KenLM gives for the German side of Multi30k."""
    return json.loads((data / "parallel/yardsticks/lm_oracle.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def german(data):
    return TextModel.train(multi30k(data, "train", "de"))


def log10_scores(model, sentences):
    text = model.vocabulary.encode(sentences).padded(before=[])
    return np.add.reduceat(score_words(model.language_model, text), text.starts[:-1]) / math.log(10)


def read_arpa(model):
    rows = [line.rstrip("\n").split("\t") for line in arpa_lines(model.language_model, model.vocabulary)]
    entries = [(tuple(row[1].split(" ")), [float(row[0]), *map(float, row[2:])]) for row in rows if row[1:]]
    assert len(dict(entries)) == len(entries)
    return dict(entries)


def back_off(arpa, ngram):
    if ngram in arpa:
        return arpa[ngram][0]
    return sum(arpa.get(ngram[:-1], [])[1:]) + back_off(arpa, ngram[1:])


def test_it_counts_as_many_ngrams_as_kenlm(german, oracle):
    levels = german.language_model.trie.levels()
    assert [level.stop - level.start for level in levels] == list(oracle["ngram_counts"].values())


def test_it_scores_sentences_as_kenlm_does(data, german, oracle):
    scores = log10_scores(german, multi30k(data, "val", "de")[:50])
    assert scores.tolist() == pytest.approx(oracle["val_first50_log10"], abs=1e-4)


@pytest.mark.parametrize(("name", "part"), [("val", "val"), ("test2016", "test_2016_flickr")])
def test_perplexities_and_unknown_words_are_those_of_kenlm(data, german, oracle, name, part):
    found, expected = german.perplexity(multi30k(data, part, "de")), oracle[name]
    assert found.with_unknown == pytest.approx(expected["perplexity_including_oovs"], abs=1e-3)
    assert found.without_unknown == pytest.approx(expected["perplexity_excluding_oovs"], abs=1e-3)
    assert (found.lines, found.words + found.lines) == (expected["sentences"], expected["tokens"])
    assert found.unknown_share == expected["oovs"] / (expected["tokens"] - expected["sentences"])


def test_the_arpa_file_has_the_entries_of_kenlm(german, oracle):
    expected = oracle["arpa_entries_log10prob_backoff"]
    rows = (line.rstrip("\n").split("\t") for line in arpa_lines(german.language_model, german.vocabulary))
    found = {row[1]: [float(row[0]), *map(float, row[2:])] for row in rows if row[1:] and row[1] in expected}
    assert found == {ngram: pytest.approx(values, abs=1e-5) for ngram, values in expected.items()}


@given(st.lists(lines, min_size=1, max_size=12), lines, st.integers(2, 5))
def test_the_next_word_has_probability_one_after_any_context(training, context, order):
    vocabulary, text = encoded(training)
    model = train_language_model(text, len(vocabulary), order)
    ids = vocabulary.encode([context]).words.tolist()
    continued = Text.of([[*ids, word] for word in range(len(vocabulary)) if word != BEGIN])
    assert np.exp(score_words(model, continued)[continued.starts[1:] - 1]).sum() == pytest.approx(1, abs=1e-5)


@given(st.lists(lines, min_size=1, max_size=12), lines)
def test_a_reader_of_the_arpa_file_gets_the_same_score(training, sentence):
    model = TextModel.train(training, order=3)
    arpa = read_arpa(model)
    escaped = [word.replace("<", "&lt;").replace(">", "&gt;") for word in sentence]
    words = ["<s>", *(word if (word,) in arpa else "<unk>" for word in escaped), "</s>"]
    expected = sum(back_off(arpa, tuple(words[max(i - 2, 0) : i + 1])) for i in range(1, len(words)))
    assert log10_scores(model, [sentence])[0] == pytest.approx(expected, abs=1e-4)


def test_a_set_without_text_is_refused():
    with pytest.raises(Refusal, match="no text to train"):
        TextModel.train([(), ()])
    with pytest.raises(Refusal, match="no text to measure"):
        TextModel.train([["a"]]).perplexity([()])


def test_no_word_would_make_the_text_likelier_in_another_class():
    vocabulary, text = encoded([example.target for example in toy_examples(200)])
    words = text.padded().words

    def log_likelihood(classes):
        sequence = classes[words].tolist()
        bigrams, sizes = Counter(pairwise(sequence)).values(), Counter(sequence).values()
        return sum(n * math.log(n) for n in bigrams) - 2 * sum(n * math.log(n) for n in sizes)

    classes = cluster(text, len(vocabulary), 6)
    best = log_likelihood(classes)
    for word in vocabulary.ids.values():
        for other in range(FIRST_CLASS, FIRST_CLASS + 6):
            assert log_likelihood(np.where(np.arange(len(classes)) == word, other, classes)) <= best + 1e-6


def test_an_unknown_word_takes_the_class_of_the_rarest_words():
    vocabulary, text = encoded([["chair", f"x{number}", "new"] for number in range(30)])
    classes = cluster(text, len(vocabulary), 3)
    assert classes[UNKNOWN] == classes[vocabulary.ids["x7"]] != classes[vocabulary.ids["chair"]]
