"""Word alignment in both directions: IBM Model 1, then an HMM, trained to agree (after Liang et al. 2006).

Model 1 comes first because it ignores position. Listing titles often swap their words in every line, and a
model that favours the diagonal from the start would take the swapped words for translations of each other.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from core.progress import Progress, part_of, silent
from translation.engines.pbsmt.align.hmm import MAX_JUMP, Trellis, hmm_posteriors, model_1_posteriors
from translation.engines.pbsmt.compiled import chunks, helper, in_parallel, kernel
from translation.engines.pbsmt.trie import find
from translation.engines.pbsmt.vocabulary import NULL, Text

MODEL_1_PASSES, HMM_PASSES = 4, 4
LEAST_COUNT = 1e-12
CHUNK = 500

# The two directions, as the first index of an array: FORWARD generates the target from the source.
FORWARD, BACKWARD = range(2)


class Cooccurrences(NamedTuple):
    """A cell for each source and target word that share a sentence pair: a row for each source word."""

    first: np.ndarray
    target: np.ndarray


class Parameters(NamedTuple):
    translation: np.ndarray  # t(e|f) and t(f|e) of each cell
    jumps: np.ndarray


class Directions(NamedTuple):
    """For each word, the word that generated it: its position in the sentence, from 1, or 0 for NULL."""

    forward: np.ndarray  # of the target words
    backward: np.ndarray  # of the source words


class Expectation(NamedTuple):
    """What the E step finds in some sentence pairs."""

    cells: np.ndarray  # of every possible link
    counts: np.ndarray
    jumps: np.ndarray
    best: Directions


def align(source: Text, target: Text, progress: Progress = silent) -> Directions:
    source, target = (text.padded(before=[NULL], after=[]) for text in (source, target))
    table = _cooccurrences(source, target)
    parameters = Parameters(np.ones((2, len(table.target))), np.ones((2, 2 * MAX_JUMP + 1)))
    parts, passes = chunks(len(source.lengths), CHUNK), MODEL_1_PASSES + HMM_PASSES
    for done in range(passes):
        counts, jumps, best = np.full(len(table.target), LEAST_COUNT), np.ones_like(parameters.jumps), []
        expect = partial(_expect, source, target, table, parameters, done >= MODEL_1_PASSES)
        for found in in_parallel(expect, parts, part_of(progress, done, passes)):
            np.add.at(counts, found.cells, found.counts)
            jumps += found.jumps
            best.append(found.best)
        parameters = Parameters(_maximise(table, counts), jumps)
    forward, backward = map(np.concatenate, zip(*best, strict=True))
    return Directions(forward[target.words != NULL], backward[source.words != NULL])


def _cooccurrences(source: Text, target: Text) -> Cooccurrences:
    f, e = (csr_array((np.ones(len(t.words), bool), t.words, t.starts)) for t in (source, target))
    together = (f.T @ e).tocsr()
    together.sort_indices()
    return Cooccurrences(together.indptr.astype(np.int64), together.indices.astype(np.int32))


def _maximise(table: Cooccurrences, counts: np.ndarray) -> np.ndarray:
    f, e = np.repeat(np.arange(len(table.first) - 1), np.diff(table.first)), table.target
    return np.stack(
        [
            counts / np.bincount(given, np.where(word == NULL, 0, counts))[given]
            for given, word in ((f, e), (e, f))
        ]
    )


def _expect(
    source: Text, target: Text, table: Cooccurrences, parameters: Parameters, use_hmm: bool, part: range
) -> Expectation:
    source, target = source.part(part), target.part(part)
    cells, side = source.lengths @ target.lengths, max(source.lengths.max(), target.lengths.max())
    best = Directions(np.empty_like(target.words), np.empty_like(source.words))
    found = Expectation(np.empty(cells, np.int64), np.zeros(cells), np.zeros_like(parameters.jumps), best)
    links, trellis = np.empty((2, side, side)), Trellis(*np.empty((3, side, side)))
    _expect_links(source, target, table, parameters, use_hmm, links, trellis, found)
    return found


@kernel
def _expect_links(
    source: Text,
    target: Text,
    table: Cooccurrences,
    parameters: Parameters,
    use_hmm: bool,
    links: np.ndarray,
    trellis: Trellis,
    found: Expectation,
) -> None:
    used = 0
    for sentence in range(len(source.starts) - 1):
        f = source.words[source.starts[sentence] : source.starts[sentence + 1]]
        e = target.words[target.starts[sentence] : target.starts[sentence + 1]]
        _look_up(f, e, table, parameters.translation, found.cells[used:], links)
        for way in range(2):
            if way == FORWARD:
                m, n, best = len(e) - 1, len(f) - 1, found.best.forward[target.starts[sentence] :]
            else:
                m, n, best = len(f) - 1, len(e) - 1, found.best.backward[source.starts[sentence] :]
            if use_hmm:
                hmm_posteriors(links[way], m, n, parameters.jumps[way], trellis, found.jumps[way])
            else:
                model_1_posteriors(links[way], m, n)
            _choose_links(links[way], m, n, best)
        _count_agreed(links, len(f), len(e), found.counts[used:])
        used += len(f) * len(e)


@helper
def _look_up(
    f: np.ndarray, e: np.ndarray, table: Cooccurrences, t: np.ndarray, cells: np.ndarray, links: np.ndarray
) -> None:
    for i in range(len(f)):
        for j in range(len(e)):
            cell = find(table.target, table.first[f[i]], table.first[f[i] + 1], e[j])
            cells[i * len(e) + j] = cell
            links[FORWARD, j, i], links[BACKWARD, i, j] = t[FORWARD, cell], t[BACKWARD, cell]


@helper
def _choose_links(links: np.ndarray, m: int, n: int, best: np.ndarray) -> None:
    for j in range(1, m + 1):
        best[j] = 0
        for i in range(1, n + 1):
            if links[j, i] > links[j, best[j]]:
                best[j] = i


@helper
def _count_agreed(links: np.ndarray, rows: int, columns: int, counts: np.ndarray) -> None:
    """Count each link by the geometric mean of both directions: the product is too small for compounds."""
    for j in range(1, columns):
        counts[j] = links[FORWARD, j, 0]
    for i in range(1, rows):
        counts[i * columns] = links[BACKWARD, i, 0]
        for j in range(1, columns):
            counts[i * columns + j] = math.sqrt(links[FORWARD, j, i] * links[BACKWARD, i, j])
