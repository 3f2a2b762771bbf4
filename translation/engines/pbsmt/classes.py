"""Word classes that predict each other well, by the exchange algorithm (Kneser and Ney 1993).

A language model of classes knows about gender and case in word sequences that it has never seen.
"""

from typing import NamedTuple

import numpy as np
from numba import int64
from scipy.sparse import coo_array
from scipy.special import xlogy

from core.progress import Progress, silent
from translation.engines.pbsmt.compiled import chunks, helper, kernel
from translation.engines.pbsmt.vocabulary import MARKERS, UNKNOWN, Text

PASSES = 5
CHUNK = 5000
FIRST_CLASS = len(MARKERS)  # each marker is a class of its own
BEFORE, AFTER = range(2)


class Neighbours(NamedTuple):
    """For each word, the words seen on one side of it, and how often."""

    first: np.ndarray
    words: np.ndarray
    counts: np.ndarray


class Clustering(NamedTuple):
    classes: np.ndarray  # of each word
    sizes: np.ndarray  # how often each class occurs
    bigrams: np.ndarray  # and each class after each other
    x_log_x: np.ndarray  # for every possible count; the log likelihood is a sum of these


def cluster(text: Text, vocabulary_size: int, count: int, progress: Progress = silent) -> np.ndarray:
    """The class of each word, below FIRST_CLASS + count."""
    words, size = text.padded().words, FIRST_CLASS + count
    # A word's repetitions of itself are left out: they would move with it.
    words = words[np.diff(words, prepend=-1) != 0]
    frequencies = np.bincount(words, minlength=vocabulary_size)
    pairs = coo_array((np.ones(len(words) - 1, np.int64), (words[:-1], words[1:])), (vocabulary_size,) * 2)
    before, after = (
        Neighbours(side.indptr.astype(np.int64), side.indices.astype(np.int32), side.data)
        for side in (pairs.tocsc(), pairs.tocsr())
    )
    commonest = FIRST_CLASS + np.argsort(-frequencies[FIRST_CLASS:], kind="stable")
    classes = np.arange(vocabulary_size, dtype=np.int32)
    classes[commonest] = FIRST_CLASS + np.arange(len(commonest)) % count
    sequence, x = classes[words], np.arange(len(words) + 1)
    bigrams = np.bincount(sequence[:-1] * size + sequence[1:], minlength=size * size).reshape(size, size)
    clustering = Clustering(classes, np.bincount(sequence, minlength=size), bigrams, xlogy(x, x))

    sides, gains = np.empty((2, size), np.int64), np.empty(size)
    parts = chunks(len(commonest), CHUNK) * PASSES
    for done, part in enumerate(parts, 1):
        _exchange(clustering, commonest[part.start : part.stop], frequencies, before, after, sides, gains)
        progress(done, len(parts))
    # An unknown word most likely behaves as the rarest words do.
    classes[UNKNOWN] = np.bincount(classes[frequencies == frequencies[commonest[-1]]]).argmax()
    return classes


@kernel
def _exchange(
    clustering: Clustering,
    words: np.ndarray,
    frequencies: np.ndarray,
    before: Neighbours,
    after: Neighbours,
    sides: np.ndarray,
    gains: np.ndarray,
) -> None:
    """Take each word out of its class, and put it where the text becomes likeliest."""
    classes = clustering.classes
    for word in words:
        _count_classes(before, word, classes, sides[BEFORE])
        _count_classes(after, word, classes, sides[AFTER])
        _move(clustering, classes[word], sides, frequencies[word], int64(-1))
        _fill_gains(clustering, sides, frequencies[word], gains)
        for candidate in range(FIRST_CLASS, len(gains)):
            if gains[candidate] > gains[classes[word]]:
                classes[word] = candidate
        _move(clustering, classes[word], sides, frequencies[word], int64(1))


@helper
def _count_classes(neighbours: Neighbours, word: int, classes: np.ndarray, counts: np.ndarray) -> None:
    for index in range(len(counts)):
        counts[index] = 0
    for index in range(neighbours.first[word], neighbours.first[word + 1]):
        counts[classes[neighbours.words[index]]] += neighbours.counts[index]


@helper
def _move(clustering: Clustering, home: int, sides: np.ndarray, frequency: int, sign: int) -> None:
    clustering.sizes[home] += sign * frequency
    for other in range(len(clustering.sizes)):
        clustering.bigrams[other, home] += sign * sides[BEFORE, other]
        clustering.bigrams[home, other] += sign * sides[AFTER, other]


@helper
def _fill_gains(clustering: Clustering, sides: np.ndarray, frequency: int, gains: np.ndarray) -> None:
    """How the log likelihood changes if a word with these neighbours joins each class."""
    _, sizes, bigrams, x_log_x = clustering
    for home in range(len(gains)):
        own, both = bigrams[home, home], sides[BEFORE, home] + sides[AFTER, home]
        gains[home] = x_log_x[own + both] - x_log_x[own]
        gains[home] -= 2 * (x_log_x[sizes[home] + frequency] - x_log_x[sizes[home]])
    for other in range(len(gains)):
        if sides[BEFORE, other] or sides[AFTER, other]:
            for home in range(len(gains)):
                if home != other:
                    into, out_of = bigrams[other, home], bigrams[home, other]
                    gains[home] += x_log_x[into + sides[BEFORE, other]] - x_log_x[into]
                    gains[home] += x_log_x[out_of + sides[AFTER, other]] - x_log_x[out_of]
