"""An n-gram model with interpolated modified Kneser-Ney smoothing (Chen and Goodman 1998)."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numba import int64

from translation.engines.pbsmt.compiled import helper, kernel
from translation.engines.pbsmt.trie import MISSING, ROOT, Trie, child, index_ngrams
from translation.engines.pbsmt.vocabulary import BEGIN, MARKERS, UNKNOWN, Text, Vocabulary

SENTENCE_START = BEGIN + 1  # the state after <s>
FALLBACK_DISCOUNTS = (0, 0.5, 1, 1.5)


class LanguageModel(NamedTuple):
    """One value for each n-gram. A state is the node of the longest context that the model knows."""

    trie: Trie
    log_probability: np.ndarray  # float32; natural logarithms throughout
    backoff: np.ndarray  # float32
    suffix: np.ndarray  # int32; the n-gram without its first word


def train_language_model(text: Text, vocabulary_size: int, order: int = 5) -> LanguageModel:
    padded = text.padded()
    trie, at = index_ngrams(padded, vocabulary_size, order)
    suffix = _suffixes(trie, at)
    counts = _adjusted_counts(at, suffix, padded)
    parents = trie.parents()
    probability, backoff = np.ones(len(counts)), np.ones(len(counts))
    probability[ROOT] = 1 / (vocabulary_size - 1)  # <s> is never predicted
    for level in trie.levels():
        context, count = parents[level], counts[level]
        discount = discounts(count)
        total = np.bincount(context, count)[context]
        backoff[context] = np.bincount(context, discount)[context] / total
        probability[level] = (count - discount) / total + backoff[context] * probability[suffix[level]]
    probability[SENTENCE_START] = 1
    return LanguageModel(
        trie, np.log(probability).astype(np.float32), np.log(backoff).astype(np.float32), suffix
    )


def _suffixes(trie: Trie, at: np.ndarray) -> np.ndarray:
    suffix = np.full(len(trie.word), ROOT, np.int32)
    for shorter, longer in pairwise(at):
        positions = np.flatnonzero(longer != MISSING)
        suffix[longer[positions]] = shorter[positions + 1]
    return suffix


def _adjusted_counts(at: np.ndarray, suffix: np.ndarray, padded: Text) -> np.ndarray:
    """Distinct words to the left of an n-gram; its raw count where the model can see none."""
    raw = np.concatenate((at[-1], at[:-1, padded.starts[:-1]].ravel()))
    counts = np.bincount(np.concatenate((raw[raw != MISSING], suffix)), minlength=len(suffix))
    counts[SENTENCE_START] = 0
    return counts


def discounts(counts: np.ndarray) -> np.ndarray:
    """What is taken from each count. There is one amount for 1, one for 2, and one for 3 or more."""
    amounts = np.array(FALLBACK_DISCOUNTS)
    t = np.bincount(np.minimum(counts, 5), minlength=6)[1:5]
    if t.all():
        k = np.arange(1, 4)
        found = k - (k + 1) * t[0] / (t[0] + 2 * t[1]) * t[1:] / t[:-1]
        if (found > 0).all():
            amounts[1:] = found
    return amounts[np.minimum(counts, 3)]


@helper
def score_word(model: LanguageModel, state: int, word: int) -> tuple[float, int]:
    """ln p(word | state), and the state after the word. An id past the vocabulary is an unknown word."""
    first_child = model.trie.first_child
    known = word if word + 1 < first_child[1] else UNKNOWN
    context, score = int64(state), 0.0
    node = child(model.trie, context, known)
    while node == MISSING:
        score += model.backoff[context]
        context = model.suffix[context]
        node = child(model.trie, context, known)
    score += model.log_probability[node]
    if first_child[node] == first_child[node + 1]:
        node = model.suffix[node]
    return score, node


def score_words(model: LanguageModel, text: Text, state: int = SENTENCE_START) -> np.ndarray:
    """ln p of every word, with each sentence starting from the given state."""
    scores = np.empty(len(text.words))
    _score_words(model, text, state, scores)
    return scores


@kernel
def _score_words(model: LanguageModel, text: Text, first_state: int, scores: np.ndarray) -> None:
    for sentence in range(len(text.starts) - 1):
        state = first_state
        for position in range(text.starts[sentence], text.starts[sentence + 1]):
            scores[position], state = score_word(model, state, text.words[position])


def arpa_lines(model: LanguageModel, vocabulary: Vocabulary) -> Iterator[str]:
    """The model in the ARPA format that KenLM, SRILM and Moses read."""
    words = [*MARKERS, *(f"&lt;{w[1:-1]}&gt;" if w in MARKERS else w for w in vocabulary.ids)]
    levels, parents = model.trie.levels(), model.trie.parents()
    yield "\\data\\\n"
    for n, level in enumerate(levels, 1):
        yield f"ngram {n}={level.stop - level.start}\n"
    texts = {ROOT: ""}
    for n, level in enumerate(levels, 1):
        yield f"\n\\{n}-grams:\n"
        nodes = range(level.start, level.stop)
        endings = zip(nodes, parents[level].tolist(), model.trie.word[level].tolist(), strict=True)
        texts = {node: f"{texts[parent]} {words[word]}".lstrip(" ") for node, parent, word in endings}
        values = np.stack((model.log_probability[level], model.backoff[level]), axis=1) / np.log(10)
        for text, (probability, backoff) in zip(texts.values(), values.tolist(), strict=True):
            yield f"{probability:.7g}\t{text}" + (f"\t{backoff:.7g}\n" if n < len(levels) else "\n")
    yield "\n\\end\\\n"
