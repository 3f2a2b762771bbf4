"""The best distinct translations in a lattice, with their feature values."""

from typing import NamedTuple

import numpy as np
from numba import int64

from translation.engines.pbsmt.compiled import helper, kernel
from translation.engines.pbsmt.features import (
    CLASS_MODEL,
    DISTORTION,
    FEATURES,
    LANGUAGE_MODEL,
    NEXT,
    PHRASE_PENALTY,
    PREVIOUS,
    TRANSLATION,
    WORD_PENALTY,
)
from translation.engines.pbsmt.options import Options
from translation.engines.pbsmt.search import NONE, Lattice, orientation

# Many derivations spell the same words. At most this many are read for each translation that is asked for.
DERIVATIONS_PER_TRANSLATION = 20

# A path follows its parent from the sentence's end back to `winner`, takes `arc` instead, and goes on
# along the best way back.
PATH = np.dtype(
    [("score", np.float64), ("parent", np.int32), ("winner", np.int32), ("arc", np.int32)], align=True
)


class NBest(NamedTuple):
    """One row for each translation, the best first."""

    choices: np.ndarray  # the options taken, from the last phrase to the first, then 0
    features: np.ndarray
    scores: np.ndarray


class Agenda(NamedTuple):
    paths: np.ndarray
    heap: np.ndarray  # indices of the paths not yet read
    sizes: np.ndarray  # of the two above


def best_translations(lattice: Lattice, options: Options, count: int) -> NBest:
    n, derivations = len(lattice.sizes), count * DERIVATIONS_PER_TRANSLATION
    room = lattice.sizes[-1] + derivations * (n + 1)
    agenda = Agenda(np.empty(room, PATH), np.empty(room, np.int64), np.zeros(2, np.int64))
    best = NBest(np.zeros((count, n), np.int32), np.zeros((count, len(FEATURES))), np.empty(count))
    found = _enumerate(
        lattice, options, agenda, derivations, best, np.empty(count, np.int64), np.empty(n, np.int64)
    )
    return NBest(*(column[:found] for column in best))


@kernel
def _enumerate(
    lattice: Lattice,
    options: Options,
    agenda: Agenda,
    derivations: int,
    best: NBest,
    spellings: np.ndarray,
    steps: np.ndarray,
) -> int:
    hypotheses, found = lattice.hypotheses, 0
    for complete in lattice.stacks[-1, : lattice.sizes[-1]]:
        _push(agenda, hypotheses[complete].score, int64(NONE), complete, complete)
    for _ in range(derivations):
        if found == len(spellings) or agenda.sizes[1] == 0:
            break
        path = _pop(agenda)
        derivation = steps[: _trace(hypotheses, agenda.paths, path, steps)]
        spellings[found] = _spelling(hypotheses, options, derivation)
        is_new = True
        for earlier in range(found):
            is_new &= spellings[earlier] != spellings[found]
        if is_new:
            best.scores[found] = agenda.paths[path].score
            _sum_features(hypotheses, options, derivation, best.choices[found], best.features[found])
            found += 1
        _push_detours(agenda, hypotheses, path)
    return found


@helper
def _push_detours(agenda: Agenda, hypotheses: np.ndarray, index: int) -> None:
    """The paths that take the next arc where this one took its own, or one more arc further back."""
    path = agenda.paths[index]
    parent, winner, step = int64(path.parent), int64(path.winner), int64(path.arc)
    while step > 0:
        arc = int64(hypotheses[step].arc)
        if arc != NONE:
            _push(agenda, path.score - hypotheses[step].score + hypotheses[arc].score, parent, winner, arc)
        parent, step = index, int64(hypotheses[step].previous)
        winner = step


@helper
def _trace(hypotheses: np.ndarray, paths: np.ndarray, index: int, steps: np.ndarray) -> int:
    """Write a path's hypotheses from the last to the first, and return their number."""
    root = index
    while paths[root].parent != NONE:
        root = paths[root].parent
    count, step = 0, paths[root].winner
    while step > 0:
        detour = index
        while detour != NONE and paths[detour].winner != step:
            detour = paths[detour].parent
        steps[count] = step if detour == NONE else paths[detour].arc
        step = hypotheses[steps[count]].previous
        count += 1
    return count


@helper
def _spelling(hypotheses: np.ndarray, options: Options, derivation: np.ndarray) -> int:
    """A 64-bit hash of the target words."""
    value = 1
    for step in derivation:
        option = options.all[hypotheses[step].option]
        for index in range(option.length - 1, -1, -1):
            value = value * 6364136223846793005 ^ option.words[index]
    return value


@helper
def _sum_features(
    hypotheses: np.ndarray,
    options: Options,
    derivation: np.ndarray,
    choices: np.ndarray,
    features: np.ndarray,
) -> None:
    for slot in range(len(derivation)):
        hypothesis = hypotheses[derivation[slot]]
        choices[slot] = hypothesis.option
        option = options.all[hypothesis.option]
        last = options.all[hypotheses[hypothesis.previous].option]
        turn = orientation(last, int64(option.start), int64(option.end))
        for feature in range(TRANSLATION, PREVIOUS):
            features[feature] += option.scores[feature]
        features[PREVIOUS + turn] += option.scores[PREVIOUS + turn]
        features[NEXT + turn] += last.scores[NEXT + turn]
        features[LANGUAGE_MODEL] += hypothesis.language
        features[CLASS_MODEL] += hypothesis.classes
        features[WORD_PENALTY] -= option.length
        features[PHRASE_PENALTY] += 1
        features[DISTORTION] -= abs(option.start - last.end)


@helper
def _push(agenda: Agenda, score: float, parent: int, winner: int, arc: int) -> None:
    paths, heap, sizes = agenda
    index, slot = sizes[0], sizes[1]
    paths[index].score, paths[index].parent, paths[index].winner, paths[index].arc = (
        score,
        parent,
        winner,
        arc,
    )
    sizes[0], sizes[1] = index + 1, slot + 1
    while slot > 0 and paths[heap[(slot - 1) >> 1]].score < score:
        heap[slot] = heap[(slot - 1) >> 1]
        slot = (slot - 1) >> 1
    heap[slot] = index


@helper
def _pop(agenda: Agenda) -> int:
    paths, heap, sizes = agenda
    sizes[1] -= 1
    best, moved, slot, below = heap[0], heap[sizes[1]], 0, 1
    while below < sizes[1]:
        if below + 1 < sizes[1] and paths[heap[below + 1]].score > paths[heap[below]].score:
            below += 1
        if paths[heap[below]].score <= paths[moved].score:
            break
        heap[slot], slot, below = heap[below], below, 2 * below + 1
    heap[slot] = moved
    return best
