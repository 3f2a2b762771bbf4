from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.translation.engines.pbsmt.toy import examples, toy_examples, untuned
from translation.engines.base import MAX_TOKENS, Sentence
from translation.engines.pbsmt.decoder import PhraseDecoder
from translation.engines.pbsmt.features import DEFAULT_WEIGHTS, FEATURES
from translation.engines.pbsmt.language_model import score_words
from translation.engines.pbsmt.vocabulary import END, UNKNOWN, Text

words = st.sampled_from(["the", "the", "a1", "a4", "n2", "n3", "v0", "v3"])


def table_entries(model, phrase):
    """Found by walking the arrays, without the decoder's own look-up."""
    trie, node = model.table.source, 0
    for word in phrase:
        children = range(trie.first_child[node], trie.first_child[node + 1])
        node = next((child for child in children if trie.word[child] == model.source.ids[word]), None)
        if node is None:
            return []
    pairs = range(model.table.first_pair[node], model.table.first_pair[node + 1])
    return [
        (tuple(w for w in model.table.target[p].tolist() if w >= 0), model.table.scores[p].tolist())
        for p in pairs
    ]


def exhaustive(model, tokens, limit):
    """The best score of every translation, from trying all segmentations, orders and phrases."""
    weight, n, best = dict(zip(FEATURES, model.weights.tolist(), strict=True)), len(tokens), {}
    entries = cache(lambda start, end: table_entries(model, tokens[start:end]))

    def extend(left, last, last_scores, output, score):
        if not left:
            best[output] = max(score, best.get(output, -np.inf))
        for start, end in ((s, e) for s in left for e in range(s + 1, n + 1) if left.issuperset(range(s, e))):
            jump = abs(start - last[1])
            if jump > limit or (start > min(left) and end - min(left) > limit):
                continue
            turn = 0 if start == last[1] else 1 if end == last[0] else 2
            for phrase, scores in entries(start, end):
                gain = model.weights[:4] @ scores[:4] + model.weights[4 + turn] * scores[4 + turn]
                gain += model.weights[7 + turn] * last_scores[7 + turn] - weight["distortion"] * jump
                gain += weight["phrase penalty"] - weight["word penalty"] * len(phrase)
                extend(left - set(range(start, end)), (start, end), scores, output + phrase, score + gain)

    extend(set(range(n)), (0, 0), [0] * 10, (), 0)
    text = Text.of([(*output, END) for output in best])
    of_words = score_words(model.fluency.words, text)
    of_classes = score_words(model.fluency.classes, text._replace(words=model.fluency.class_of[text.words]))
    fluency = weight["language model"] * of_words + weight["class language model"] * of_classes
    return {
        tuple(model.target.words[word] for word in output): score + extra
        for (output, score), extra in zip(
            best.items(), np.add.reduceat(fluency, text.starts[:-1]), strict=True
        )
    }


@settings(max_examples=60)
@given(
    tokens=st.lists(words, min_size=1, max_size=5),
    limit=st.sampled_from([0, 2, 3, 6]),
    seed=st.integers(0, 99),
)
def test_without_pruning_it_finds_the_same_best_translations_as_exhaustive_search(
    toy_model, tokens, limit, seed
):
    model = replace(
        toy_model, weights=DEFAULT_WEIGHTS * np.random.default_rng(seed).uniform(0, 2, len(FEATURES))
    )
    expected = exhaustive(model, tokens, limit)
    found = PhraseDecoder(model, 5000, limit).nbest(Sentence(tuple(tokens)), 10)
    assert [one.score for one in found] == pytest.approx(
        sorted(expected.values(), reverse=True)[:10], abs=1e-5
    )
    assert [one.score for one in found] == pytest.approx(
        [expected[one.hypothesis.tokens] for one in found], abs=1e-5
    )


@given(
    tokens=st.lists(words | st.just("unseen"), min_size=1, max_size=12),
    stack_size=st.sampled_from([1, 5, 50]),
)
def test_an_nbest_list_is_distinct_sorted_and_explained_by_its_features(toy_model, tokens, stack_size):
    found = PhraseDecoder(toy_model, stack_size, 6).nbest(Sentence(tuple(tokens)), 30)
    scores = [one.score for one in found]
    assert len({one.hypothesis.tokens for one in found}) == len(found) > 0
    assert (np.diff(scores) < 1e-9).all()
    assert scores == pytest.approx(
        [toy_model.weights @ list(one.features.values()) for one in found], abs=1e-6
    )
    for hypothesis in (one.hypothesis for one in found):
        assert sorted(i for link in hypothesis.links for i in link.source) == list(range(len(tokens)))
        assert [j for link in hypothesis.links for j in link.target] == list(range(len(hypothesis.tokens)))


def test_it_reorders_and_inflects_unseen_sentences(toy_model):
    [found] = PhraseDecoder(toy_model, 20, 6).decode([Sentence(("the", "a1", "n3", "v0", "the", "a5", "n8"))])
    assert " ".join(found.tokens) == "THE1 N3 A11 V0 UP THE0 N8 A50"


def test_unknown_words_pass_through_each_as_its_own_phrase(toy_model):
    tokens = ("the", "n2", "v3", "the", "ß-1", "</s>", "ß-1")
    [found] = PhraseDecoder(toy_model, 20, 0).decode([Sentence(tokens)])
    assert found.tokens[-3:] == tokens[-3:]
    assert [link.source for link in found.links[-3:]] == [range(4, 5), range(5, 6), range(6, 7)]
    assert toy_model.source.encode([["</s>"]]).words.tolist() == [UNKNOWN]


def test_a_kept_word_is_copied_although_the_table_would_translate_it(tmp_path):
    model = untuned(
        examples(("2 chairs", "zwei stühle"), ("2 lamps", "zwei lampen"), ("chairs", "stühle")), tmp_path
    )
    free, kept = PhraseDecoder(model, 20, 6).decode(
        [Sentence(("2", "chairs"), frozenset(k)) for k in ([], [0])]
    )
    assert (free.tokens, kept.tokens) == (("zwei", "stühle"), ("2", "stühle"))


def test_the_longest_sentence_is_translated_whole_under_the_widest_limit(toy_model):
    tokens = tuple(token for example in toy_examples(30, 5) for token in example.source.tokens)[:MAX_TOKENS]
    [found] = PhraseDecoder(toy_model, 3, 30).decode([Sentence(tokens)])
    assert sorted(i for link in found.links for i in link.source) == list(range(MAX_TOKENS))


@given(
    marked=st.lists(st.tuples(words, st.booleans()), min_size=1, max_size=16),
    stack_size=st.sampled_from([1, 10]),
    limit=st.sampled_from([2, 6]),
)
def test_kept_words_stay_together_even_when_jumping_pays(toy_model, marked, stack_size, limit):
    tokens, kept = (
        tuple(word for word, _ in marked),
        frozenset(i for i, (_, keep) in enumerate(marked) if keep),
    )
    weights = np.where(np.array(list(FEATURES)) == "distortion", -1, DEFAULT_WEIGHTS)
    [found] = (
        PhraseDecoder(toy_model, stack_size, limit).with_weights(weights).decode([Sentence(tokens, kept)])
    )
    order = [i for link in found.links for i in link.source]
    assert sorted(order) == list(range(len(tokens)))
    assert all(order.index(i + 1) == order.index(i) + 1 for i in kept if i + 1 in kept)
