"""Meteor 1.5's beam search, with the program's oddities: its scores cannot be matched without them."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from translation.metrics.tokenisers import Ids

BEAM = 40
# A state's rank is one number, lower being better: more exact matches, then fewer chunks, then less distance.
EXACT, CHUNK = -(1 << 50), 1 << 36
RANK, PARENT, TAKEN, NEXT = range(4)
NONE = -1


def align(possible: NDArray[np.bool_]) -> dict[tuple[int, int], int]:
    """`possible[j, module, i]` says that the module matches output word i with reference word j."""
    m, _, n = possible.shape
    reference, module, output = map(np.ascontiguousarray, np.nonzero(possible))
    starts = np.searchsorted(reference, np.arange(m + 1))
    taken = _search(starts, output, module, np.bincount(output, minlength=n))
    return {(int(output[k]), j): int(module[k]) for j, k in enumerate(taken.tolist()) if k != NONE}


@njit(nogil=True, cache=True)
def _search(starts: Ids, output: Ids, module: Ids, uses: Ids) -> Ids:
    """The candidate taken at each reference position j, of those from `starts[j]` to `starts[j + 1]`."""
    m, n = len(starts) - 1, len(uses)
    beams = np.zeros((m + 1, BEAM + 1, 4), np.int64)
    used = np.zeros((2, BEAM, n), np.int64)
    beams[0, 0, NEXT], size = NONE, np.int64(1)
    for j in range(m):
        parents, children, count = beams[j], beams[j + 1], np.int64(0)
        fixed = starts[j + 1] - starts[j] == 1 and uses[output[starts[j]]] == 1
        for parent in range(size):
            rank, expected = parents[parent, RANK], parents[parent, NEXT]
            for k in range(starts[j], starts[j + 1]):
                i = output[k]
                if used[j % 2, parent, i]:
                    continue
                child = rank + EXACT * (module[k] == 0) + CHUNK * (expected != NONE and expected != i)
                child += fixed * abs(i - j)
                if count < BEAM or child < children[BEAM - 1, RANK]:
                    count = _insert(children, count, child, parent, k, i + 1)
                # The program charges the distance to the parent, and so to the later children only.
                rank += abs(i - j)
            if not fixed:
                count = _insert(
                    children, count, rank + CHUNK * (expected != NONE), parent, np.int64(NONE), np.int64(NONE)
                )
        size = count
        for state in range(size):
            for i in range(n):
                used[1 - j % 2, state, i] = used[j % 2, children[state, PARENT], i] | (
                    children[state, NEXT] == i + 1
                )

    best = 0
    for state in range(size):
        beams[m, state, RANK] += CHUNK * (beams[m, state, NEXT] != NONE)
        if beams[m, state, RANK] < beams[m, best, RANK]:
            best = state
    taken = np.zeros(m, np.int64)
    for j in range(m, 0, -1):
        taken[j - 1], best = beams[j, best, TAKEN], beams[j, best, PARENT]
    return taken


@njit(nogil=True, cache=True)
def _insert(beam: Ids, count: int, rank: int, parent: int, taken: int, expected: int) -> int:
    """Put a state behind those that rank no worse. The row after the beam takes what falls out of it."""
    place = count
    while place > 0 and beam[place - 1, RANK] > rank:
        for field in range(4):
            beam[place, field] = beam[place - 1, field]
        place -= 1
    beam[place, RANK], beam[place, PARENT], beam[place, TAKEN], beam[place, NEXT] = (
        rank,
        parent,
        taken,
        expected,
    )
    return min(count + 1, BEAM)
