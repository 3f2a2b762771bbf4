"""The translation options of one sentence, and the future score of each of its spans."""

import math
from typing import NamedTuple

import numpy as np
from numba import int64

from translation.engines.pbsmt.compiled import helper, kernel
from translation.engines.pbsmt.features import (
    CLASS_MODEL,
    LANGUAGE_MODEL,
    MAX_PHRASE,
    MONOTONE,
    NEXT,
    PHRASE_PENALTY,
    PREVIOUS,
    TRANSLATION,
    WORD_PENALTY,
)
from translation.engines.pbsmt.fluency import Fluency, word_class
from translation.engines.pbsmt.phrases.phrase_table import NO_WORD, PhraseTable
from translation.engines.pbsmt.trie import MISSING, ROOT, child
from translation.engines.pbsmt.vocabulary import UNKNOWN

OPTIONS_PER_SPAN = 20

# A word without a translation is copied, but only if no longer phrase covers it. A kept word's copy is free.
COPY_SCORES = np.log([[p] * 4 + [0.8, 0.05, 0.15] * 2 for p in (1e-12, 1)]).astype(np.float32)

OPTION = np.dtype(
    [
        ("score", np.float64),  # the weighted features that do not depend on context
        ("estimate", np.float64),  # and with a guess at the others
        ("start", np.int32),  # the source span, without its end
        ("end", np.int32),
        ("length", np.int32),
        ("words", np.int32, MAX_PHRASE),
        ("classes", np.int32, MAX_PHRASE),
        ("scores", np.float32, LANGUAGE_MODEL),
    ],
    align=True,
)


class SourceSentence(NamedTuple):
    words: np.ndarray  # ids in the source vocabulary
    copies: np.ndarray  # the same words' ids in the target vocabulary, or past it
    kept: np.ndarray  # whether a word must appear in the translation as it is


class Options(NamedTuple):
    """Option 0 is the empty phrase before the sentence. A span's options are together, the best first."""

    all: np.ndarray
    spans: np.ndarray  # spans[start, end] has the index of the first option and the index after the last
    future: np.ndarray  # future[start, end] is the best estimate for translating the span
    next_break: np.ndarray  # the first position, from each on, that is not between two kept words


def collect_options(
    table: PhraseTable, fluency: Fluency, weights: np.ndarray, source: SourceSentence
) -> Options:
    n = len(source.words)
    options = Options(
        np.empty(2 + n * MAX_PHRASE * OPTIONS_PER_SPAN, OPTION),
        np.zeros((n + 1, n + 1, 2), np.int32),
        np.zeros((n + 1, n + 1)),
        _next_breaks(source.kept),
    )
    options.all[0] = 0
    _collect(table, fluency, weights, source, options, COPY_SCORES)
    return options


def _next_breaks(kept: np.ndarray) -> np.ndarray:
    breaks = np.flatnonzero(np.concatenate(([True], ~(kept[:-1] & kept[1:]), [True])))
    return breaks[np.searchsorted(breaks, np.arange(len(kept) + 1))]


@kernel
def _collect(
    table: PhraseTable,
    fluency: Fluency,
    weights: np.ndarray,
    source: SourceSentence,
    options: Options,
    copy_scores: np.ndarray,
) -> None:
    n, used = len(source.words), 1
    for start in range(n):
        node = int64(ROOT)
        for end in range(start + 1, min(start + MAX_PHRASE, n) + 1):
            node = child(table.source, node, source.words[end - 1])
            if node == MISSING:
                break
            best, count = options.all[used:], int64(0)
            for pair in range(table.first_pair[node], table.first_pair[node + 1]):
                words = table.target[pair]
                if _keeps(source, start, end, words):
                    language = _weighted(weights, table.estimate[pair, 0], table.estimate[pair, 1])
                    count = _offer(best, count, weights, words, table.scores[pair], language)
            if count == 0 and end == start + 1:
                language = _estimate_alone(fluency, weights, source.copies[start])
                scores = copy_scores[int(source.kept[start])]
                count = _offer(best, count, weights, source.copies[start:end], scores, language)
            for index in range(count):
                _complete(best[index], start, end, fluency)
            options.spans[start, end, 0], options.spans[start, end, 1] = used, used + count
            used += count
    _fill_future(options, n)


@helper
def _weighted(weights: np.ndarray, words: float, classes: float) -> float:
    return weights[LANGUAGE_MODEL] * words + weights[CLASS_MODEL] * classes


@helper
def _estimate_alone(fluency: Fluency, weights: np.ndarray, word: int) -> float:
    unigram = fluency.words.log_probability[(word if word < len(fluency.class_of) else UNKNOWN) + 1]
    return _weighted(weights, unigram, fluency.classes.log_probability[word_class(fluency, word) + 1])


@helper
def _keeps(source: SourceSentence, start: int, end: int, words: np.ndarray) -> bool:
    """Whether the target phrase has every word of the span that must be kept."""
    for position in range(start, end):
        if source.kept[position]:
            found = False
            for word in words:
                found |= word == source.copies[position]
            if not found:
                return False
    return True


@helper
def _offer(
    best: np.ndarray, count: int, weights: np.ndarray, words: np.ndarray, scores: np.ndarray, language: float
) -> int:
    """Sort a phrase in among the `count` best options of a span, and return their new number."""
    length = 0
    while length < len(words) and words[length] != NO_WORD:
        length += 1
    score = weights[PHRASE_PENALTY] - weights[WORD_PENALTY] * length
    for feature in range(TRANSLATION, PREVIOUS):
        score += weights[feature] * scores[feature]
    estimate = score + language
    estimate += weights[PREVIOUS + MONOTONE] * scores[PREVIOUS + MONOTONE]
    estimate += weights[NEXT + MONOTONE] * scores[NEXT + MONOTONE]

    slot = count
    while slot > 0 and best[slot - 1].estimate < estimate:
        best[slot] = best[slot - 1]
        slot -= 1
    option = best[slot]
    option.score, option.estimate, option.length = score, estimate, length
    for index in range(length):
        option.words[index] = words[index]
    for feature in range(LANGUAGE_MODEL):
        option.scores[feature] = scores[feature]
    return min(count + 1, OPTIONS_PER_SPAN)


@helper
def _complete(option: np.record, start: int, end: int, fluency: Fluency) -> None:
    option.start, option.end = start, end
    for index in range(option.length):
        option.classes[index] = word_class(fluency, option.words[index])


@helper
def _fill_future(options: Options, n: int) -> None:
    """A span's future score is that of its best first phrase and the rest."""
    for start in range(n - 1, -1, -1):
        for end in range(start + 1, n + 1):
            future = -math.inf
            for split in range(start + 1, min(start + MAX_PHRASE, end) + 1):
                first, after = options.spans[start, split, 0], options.spans[start, split, 1]
                if first < after:
                    future = max(future, options.all[first].estimate + options.future[split, end])
            options.future[start, end] = future
