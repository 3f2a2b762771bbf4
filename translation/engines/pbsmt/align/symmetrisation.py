"""One word alignment from those of both directions: grow-diag-final-and (Koehn et al. 2003)."""

from typing import NamedTuple

import numpy as np

from translation.engines.pbsmt.align.alignment import Directions
from translation.engines.pbsmt.compiled import helper, kernel
from translation.engines.pbsmt.vocabulary import Text


class Links(NamedTuple):
    """Linked words, as positions in the whole source and target text, sorted by source position."""

    source: np.ndarray
    target: np.ndarray


class Grid(NamedTuple):
    """The links kept so far in one sentence pair. Positions count from 1, inside a blank border."""

    linked: np.ndarray
    source_aligned: np.ndarray
    target_aligned: np.ndarray


def symmetrise(source: Text, target: Text, directions: Directions) -> Links:
    forward, backward = directions
    n, m = source.lengths.max() + 2, target.lengths.max() + 2
    grid = Grid(np.zeros((n, m), bool), np.zeros(n, bool), np.zeros(m, bool))
    links = Links(*np.empty((2, len(forward) + len(backward)), np.int64))
    count = _symmetrise(source.starts, target.starts, forward, backward, grid, links)
    return Links(links.source[:count].copy(), links.target[:count].copy())


@kernel
def _symmetrise(
    source_starts: np.ndarray,
    target_starts: np.ndarray,
    forward: np.ndarray,
    backward: np.ndarray,
    grid: Grid,
    links: Links,
) -> int:
    count = 0
    for sentence in range(len(source_starts) - 1):
        source_of = forward[target_starts[sentence] : target_starts[sentence + 1]]
        target_of = backward[source_starts[sentence] : source_starts[sentence + 1]]
        _intersect(grid, source_of, target_of)
        while _grow_diag(grid, source_of, target_of):
            pass
        _final_and(grid, source_of, target_of)
        for i in range(1, len(target_of) + 1):
            for j in range(1, len(source_of) + 1):
                if grid.linked[i, j]:
                    links.source[count] = source_starts[sentence] + i - 1
                    links.target[count] = target_starts[sentence] + j - 1
                    count += 1
                    _set_link(grid, i, j, False)
    return count


@helper
def _set_link(grid: Grid, i: int, j: int, linked: bool) -> None:
    grid.linked[i, j] = grid.source_aligned[i] = grid.target_aligned[j] = linked


@helper
def _intersect(grid: Grid, source_of: np.ndarray, target_of: np.ndarray) -> None:
    for j in range(1, len(source_of) + 1):
        i = source_of[j - 1]
        if i and target_of[i - 1] == j:
            _set_link(grid, i, j, True)


@helper
def _grow_diag(grid: Grid, source_of: np.ndarray, target_of: np.ndarray) -> bool:
    """Add the links of either direction that touch a kept link and align a new word."""
    grown = False
    for i in range(1, len(target_of) + 1):
        for j in range(1, len(source_of) + 1):
            proposed = source_of[j - 1] == i or target_of[i - 1] == j
            if proposed and not (grid.source_aligned[i] and grid.target_aligned[j]) and _touches(grid, i, j):
                _set_link(grid, i, j, True)
                grown = True
    return grown


@helper
def _touches(grid: Grid, i: int, j: int) -> bool:
    touches = False
    for row in range(i - 1, i + 2):
        touches |= grid.linked[row, j - 1] | grid.linked[row, j] | grid.linked[row, j + 1]
    return touches


@helper
def _final_and(grid: Grid, source_of: np.ndarray, target_of: np.ndarray) -> None:
    """Add the links of either direction between two words that are both still unaligned."""
    for j in range(1, len(source_of) + 1):
        i = source_of[j - 1]
        if i and not (grid.source_aligned[i] or grid.target_aligned[j]):
            _set_link(grid, i, j, True)
    for i in range(1, len(target_of) + 1):
        j = target_of[i - 1]
        if j and not (grid.source_aligned[i] or grid.target_aligned[j]):
            _set_link(grid, i, j, True)
