"""Meteor 1.5's beam search, with the program's oddities: its scores cannot be matched without them."""

import numpy as np
from numba import njit

from translation.metrics.text.tokenisers import Ids

BEAM = 40
# A state's rank is one number, lower being better: more exact matches, then fewer chunks, then less distance.
EXACT, CHUNK = -(1 << 50), 1 << 36
RANK, PARENT, TAKEN, NEXT = range(4)
NONE = -1
# A text is its words' entries, end to end. An entry has these numbers, and its synsets in rising order.
SIZE, IS_FUNCTION, WORD, STEM, SYNSETS = range(5)


@njit(nogil=True, cache=True)
def statistics(output: Ids, reference: Ids, modules: int) -> Ids:
    """The row of `Meteor.columns`, from the two texts' entries and the first so many modules."""
    ours, theirs = _entry_starts(output), _entry_starts(reference)
    n, m = len(ours), len(theirs)
    starts, uses = np.zeros(m + 1, np.int64), np.zeros(n, np.int64)
    # Room for a match of every pair by two modules. The unused part takes no real memory.
    position, module = np.empty(2 * n * m, np.int64), np.empty(2 * n * m, np.int64)
    count = 0
    for j in range(m):
        for number in range(modules):
            for i in range(n):
                a, b = ours[i], theirs[j]
                if output[a + WORD] == reference[b + WORD]:
                    is_match = number == 0
                elif number == 1:
                    is_match = output[a + STEM] == reference[b + STEM]
                else:
                    is_match = number == 2 and _share_synset(output, a, reference, b)
                if is_match:
                    position[count], module[count] = i, number
                    uses[i] += 1
                    count += 1
        starts[j + 1] = count

    row = np.zeros(17, np.int64)  # four for all words, four for each module's matches, and the chunks
    for i in range(n):
        row[output[ours[i] + IS_FUNCTION]] += 1
    taken = _search(starts, position, module, uses)
    matches = chunks = 0
    for j in range(m):
        is_function, k = reference[theirs[j] + IS_FUNCTION], taken[j]
        row[2 + is_function] += 1
        if k != NONE:
            row[4 + 4 * module[k] + output[ours[position[k]] + IS_FUNCTION]] += 1
            row[6 + 4 * module[k] + is_function] += 1
            matches += 1
            if j == 0 or taken[j - 1] == NONE or position[taken[j - 1]] + 1 != position[k]:
                chunks += 1
    row[-1] = 0 if chunks == 1 and matches == n == m else chunks
    return row


@njit(nogil=True, cache=True)
def _entry_starts(text: Ids) -> Ids:
    starts, count, at = np.empty(len(text), np.int64), 0, 0
    while at < len(text):
        starts[count] = at
        count += 1
        at += text[at + SIZE]
    return starts[:count]


@njit(nogil=True, cache=True)
def _share_synset(output: Ids, a: int, reference: Ids, b: int) -> bool:
    i, j = a + SYNSETS, b + SYNSETS
    while i < a + output[a + SIZE] and j < b + reference[b + SIZE]:
        if output[i] == reference[j]:
            return True
        if output[i] < reference[j]:
            i += 1
        else:
            j += 1
    return False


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
                child = rank
                if module[k] == 0:
                    child += EXACT
                if expected != NONE and expected != i:
                    child += CHUNK
                if fixed:
                    child += abs(i - j)
                if count < BEAM or child < children[BEAM - 1, RANK]:
                    count = _insert(children, count, child, parent, k, i + 1)
                # The program charges the distance to the parent, and so to the later children only.
                rank += abs(i - j)
            if not fixed:
                unmatched = rank if expected == NONE else rank + CHUNK
                count = _insert(children, count, unmatched, parent, np.int64(NONE), np.int64(NONE))
        size = count
        for state in range(size):
            for i in range(n):
                used[1 - j % 2, state, i] = used[j % 2, children[state, PARENT], i] | (
                    children[state, NEXT] == i + 1
                )

    best = 0
    for state in range(size):
        if beams[m, state, NEXT] != NONE:
            beams[m, state, RANK] += CHUNK
        if beams[m, state, RANK] < beams[m, best, RANK]:
            best = state
    taken = np.zeros(m, np.int64)
    for j in range(m, 0, -1):
        taken[j - 1], best = beams[j, best, TAKEN], beams[j, best, PARENT]
    return taken


@njit(nogil=True, cache=True)
def _insert(beam: Ids, count: int, rank: int, parent: int, taken: int, expected: int) -> int:
    """Put a state behind those that rank no worse. The row after the beam takes what falls out of it."""
    slot = count
    while slot > 0 and beam[slot - 1, RANK] > rank:
        for field in range(4):
            beam[slot, field] = beam[slot - 1, field]
        slot -= 1
    beam[slot, RANK], beam[slot, PARENT], beam[slot, TAKEN], beam[slot, NEXT] = (
        rank,
        parent,
        taken,
        expected,
    )
    return min(count + 1, BEAM)
