"""Word alignment in one direction: IBM Model 2 with a prior for the diagonal (Dyer et al. 2013)."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import digamma

from core.progress import Progress, silent
from translation.engines.pbsmt.compiled import chunks, helper, in_parallel, kernel
from translation.engines.pbsmt.trie import find
from translation.engines.pbsmt.vocabulary import UNKNOWN, Text

PASSES = 5
NULL = UNKNOWN  # no training word is unknown, so that id is free
NULL_PROBABILITY = 0.08
DIRICHLET_ALPHA = 0.01
FIRST_TENSION = 4.0
CHUNK = 2000


class WordTable(NamedTuple):
    """t(e|f), for the words that share a sentence pair: one row for each f, sorted by e."""

    first: np.ndarray
    target: np.ndarray
    probability: np.ndarray


class Expectation(NamedTuple):
    """What the E step finds in some sentences."""

    cells: np.ndarray  # for each possible link, its place in the word table
    posteriors: np.ndarray  # and its probability
    best: np.ndarray  # for each target word, the likeliest source position, or -1 for none
    distance: float  # the expected sum of the links' distances from the diagonal


def align(source: Text, target: Text, progress: Progress = silent) -> np.ndarray:
    """For each target word, the position of its source word in the sentence, or -1."""
    shapes = np.unique(np.stack((source.lengths, target.lengths), axis=1), axis=0, return_counts=True)
    source = source.padded(before=[NULL], after=[])
    table, tension = _uniform_table(source, target), FIRST_TENSION
    parts = chunks(len(source.lengths), CHUNK)
    for done in range(PASSES):
        counts, distance, best = np.zeros(len(table.target)), 0.0, []
        for found in in_parallel(partial(_expect, source, target, table, tension), parts):
            np.add.at(counts, found.cells, found.posteriors)
            distance += found.distance
            best.append(found.best)
            progress(done + len(best) / len(parts), PASSES)
        if done < PASSES - 1:
            table = _maximise(table, counts)
            if done > 0:
                tension = _fit_tension(tension, distance / len(target.words), *shapes)
    return np.concatenate(best)


def _uniform_table(source: Text, target: Text) -> WordTable:
    f, e = (csr_array((np.ones(len(c.words), bool), c.words, c.starts)) for c in (source, target))
    together = (f.T @ e).tocsr()
    together.sort_indices()
    return WordTable(
        together.indptr.astype(np.int64), together.indices.astype(np.int32), np.ones(together.nnz)
    )


def _expect(source: Text, target: Text, table: WordTable, tension: float, part: range) -> Expectation:
    source, target = source.part(part), target.part(part)
    links = source.lengths @ target.lengths
    cells, posteriors = np.empty(links, np.int64), np.empty(links)
    best = np.empty(len(target.words), np.int32)
    distance = _expect_links(source, target, table, tension, cells, posteriors, best)
    return Expectation(cells, posteriors, best, distance)


@kernel
def _expect_links(
    source: Text,
    target: Text,
    table: WordTable,
    tension: float,
    cells: np.ndarray,
    posteriors: np.ndarray,
    best: np.ndarray,
) -> float:
    used, distance = 0, 0.0
    for sentence in range(len(source.starts) - 1):
        f = source.words[source.starts[sentence] : source.starts[sentence + 1]]
        n, m = len(f) - 1, target.starts[sentence + 1] - target.starts[sentence]
        for j in range(1, m + 1):
            position = target.starts[sentence] + j - 1
            posterior = posteriors[used : used + n + 1]
            _diagonal_prior(posterior, j / m, tension)
            total, likeliest = 0.0, 0
            for i in range(n + 1):
                cell = find(table.target, table.first[f[i]], table.first[f[i] + 1], target.words[position])
                cells[used + i] = cell
                posterior[i] *= table.probability[cell]
                total += posterior[i]
                if posterior[i] > posterior[likeliest]:
                    likeliest = i
            for i in range(n + 1):
                posterior[i] /= total
                distance += posterior[i] * abs(i / n - j / m) if i else 0.0
            best[position] = likeliest - 1
            used += n + 1
    return distance


@helper
def _diagonal_prior(prior: np.ndarray, place: float, tension: float) -> None:
    """Fill in p(i) for NULL and each source position, for a target word at this share of its sentence."""
    n, total = len(prior) - 1, 0.0
    for i in range(1, n + 1):
        prior[i] = math.exp(-tension * abs(i / n - place))
        total += prior[i]
    for i in range(1, n + 1):
        prior[i] *= (1 - NULL_PROBABILITY) / total
    prior[0] = NULL_PROBABILITY


def _maximise(table: WordTable, counts: np.ndarray) -> WordTable:
    """The variational Bayes update, which keeps rare words from collecting links."""
    counts = counts + DIRICHLET_ALPHA
    rows = np.repeat(np.arange(len(table.first) - 1), np.diff(table.first))
    return table._replace(probability=np.exp(digamma(counts) - digamma(np.bincount(rows, counts))[rows]))


def _fit_tension(tension: float, observed: float, shapes: np.ndarray, sentences: np.ndarray) -> float:
    """Move the prior's mean distance from the diagonal towards the observed one."""
    for _ in range(8):
        expected = _expected_distance(tension, shapes, sentences) / (shapes[:, 1] @ sentences)
        tension = min(max(tension + 20 * (expected - observed), 0.1), 14.0)
    return tension


@kernel
def _expected_distance(tension: float, shapes: np.ndarray, sentences: np.ndarray) -> float:
    expected = 0.0
    for shape in range(len(sentences)):
        n, m = shapes[shape, 0], shapes[shape, 1]
        for j in range(1, m + 1):
            weighted, total = 0.0, 0.0
            for i in range(1, n + 1):
                distance = abs(i / n - j / m)
                weighted += distance * math.exp(-tension * distance)
                total += math.exp(-tension * distance)
            expected += sentences[shape] * weighted / total
    return expected
