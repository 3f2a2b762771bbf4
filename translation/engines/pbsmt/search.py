"""Stack decoding (Koehn 2004): one stack for each number of translated source words."""

import math
from typing import NamedTuple

import numpy as np
from numba import int64

from translation.engines.pbsmt.compiled import helper, kernel
from translation.engines.pbsmt.features import (
    CLASS_MODEL,
    DISCONTINUOUS,
    DISTORTION,
    LANGUAGE_MODEL,
    MAX_PHRASE,
    MONOTONE,
    NEXT,
    PREVIOUS,
    SWAP,
)
from translation.engines.pbsmt.fluency import Fluency
from translation.engines.pbsmt.language_model import SENTENCE_START, LanguageModel, score_word
from translation.engines.pbsmt.options import Options
from translation.engines.pbsmt.vocabulary import END

NONE = -1

# How much likelier than its estimate context may make a phrase, as a logarithm. An option that would miss its
# stack even so is not scored.
CONTEXT_GAIN = 3.0

HYPOTHESIS = np.dtype(
    [
        ("score", np.float64),
        ("outlook", np.float64),  # with the future score; stacks are sorted by it
        ("language", np.float64),  # the language model's unweighted score of the last phrase
        ("classes", np.float64),  # and the class model's
        ("ahead", np.int64),  # bit k is set if the word k positions after the first gap is translated
        ("gap", np.int32),  # the first source word that is not translated
        ("state", np.int32),  # of the language model
        ("class_state", np.int32),
        ("option", np.int32),
        ("previous", np.int32),
        ("arc", np.int32),  # the next best hypothesis among those recombined with this one
    ],
    align=True,
)


class Coverage(NamedTuple):
    gap: int
    ahead: int


class Lattice(NamedTuple):
    hypotheses: np.ndarray
    stacks: np.ndarray  # indices of hypotheses, the best first
    sizes: np.ndarray


def search(
    options: Options, fluency: Fluency, weights: np.ndarray, stack_size: int, distortion_limit: int
) -> Lattice:
    stacks = len(options.future)
    room = 32 * stacks * stack_size
    while True:
        lattice = Lattice(
            np.empty(room, HYPOTHESIS), np.zeros((stacks, stack_size), np.int64), np.zeros(stacks, np.int64)
        )
        lattice.hypotheses[0] = (0, 0, 0, 0, 0, 0, SENTENCE_START, SENTENCE_START, 0, NONE, NONE)
        lattice.sizes[0] = 1
        if _fill_stacks(lattice, options, fluency, weights, distortion_limit):
            return lattice
        room *= 4


@kernel
def _fill_stacks(
    lattice: Lattice, options: Options, fluency: Fluency, weights: np.ndarray, limit: int
) -> bool:
    """False if the lattice runs out of room."""
    n, used = len(lattice.sizes) - 1, int64(1)
    for covered in range(n):
        for index in lattice.stacks[covered, : lattice.sizes[covered]]:
            old = lattice.hypotheses[index]
            last_end = options.all[old.option].end
            for start in range(max(old.gap, last_end - limit), min(last_end + limit + 1, n)):
                for end in range(start + 1, min(start + MAX_PHRASE, n) + 1):
                    if not _may_follow(old, options, start, end, limit):
                        break
                    count = options.spans[start, end, 1] - options.spans[start, end, 0]
                    if used + count > len(lattice.hypotheses):
                        return False
                    if count:
                        stack = covered + end - start
                        used = _expand(lattice, options, fluency, weights, index, start, end, stack, used)
    return True


@helper
def _may_follow(old: np.record, options: Options, start: int, end: int, limit: int) -> bool:
    """Whether this span can be translated next, given that the one without its last word can."""
    last_end, next_break = options.all[old.option].end, options.next_break
    # Kept words that stand together, such as "500 ml" or a name, stay together and in order.
    if start != last_end and (next_break[start] > start or next_break[last_end] > last_end):
        return False
    # After a phrase that leaves a gap, the jump back to it must be within the limit too.
    if start > old.gap and next_break[end] - old.gap > limit:
        return False
    return not old.ahead >> (end - 1 - old.gap) & 1


@helper
def _expand(
    lattice: Lattice,
    options: Options,
    fluency: Fluency,
    weights: np.ndarray,
    index: int,
    start: int,
    end: int,
    stack: int,
    used: int,
) -> int:
    """Extend one hypothesis by each option of one span. Returns the number of hypotheses in use."""
    old, n = lattice.hypotheses[index], len(lattice.sizes) - 1
    last = options.all[old.option]
    coverage = _cover(Coverage(int64(old.gap), old.ahead), start, end)
    future = _future_score(options.future, coverage, n)
    if stack < n:
        # The jump to the first gap is owed already (Moore and Quirk 2007).
        future -= weights[DISTORTION] * abs(coverage.gap - end)
    turn = orientation(last, start, end)
    score = old.score - weights[DISTORTION] * abs(start - last.end)
    score += weights[NEXT + turn] * last.scores[NEXT + turn]
    hope = score + future + (weights[LANGUAGE_MODEL] + weights[CLASS_MODEL]) * CONTEXT_GAIN
    for choice in range(options.spans[start, end, 0], options.spans[start, end, 1]):
        option, floor = options.all[choice], _floor(lattice, stack)
        if hope + option.estimate < floor:
            break
        new = lattice.hypotheses[used]
        new.score = score + option.score + weights[PREVIOUS + turn] * option.scores[PREVIOUS + turn]
        new.language, new.state = _score_phrase(
            fluency.words, old.state, option.words, option.length, stack == n
        )
        new.score += weights[LANGUAGE_MODEL] * new.language
        if new.score + future < floor:
            continue  # the class model can only lower it
        new.classes, new.class_state = _score_phrase(
            fluency.classes, old.class_state, option.classes, option.length, stack == n
        )
        new.score += weights[CLASS_MODEL] * new.classes
        new.outlook = new.score + future
        if new.outlook > floor:
            new.gap, new.ahead = coverage
            new.option, new.previous, new.arc = choice, index, NONE
            _add(lattice, options, stack, used)
            used += 1
    return used


@helper
def orientation(last: np.record, start: int, end: int) -> int:
    if start == last.end:
        return MONOTONE
    return SWAP if end == last.start else DISCONTINUOUS


@helper
def _cover(coverage: Coverage, start: int, end: int) -> Coverage:
    gap, ahead = coverage
    ahead |= ((1 << (end - start)) - 1) << (start - gap)
    while ahead & 1:
        gap, ahead = gap + 1, ahead >> 1
    return Coverage(gap, ahead)


@helper
def _future_score(future: np.ndarray, coverage: Coverage, n: int) -> float:
    """The sum over the runs of untranslated words."""
    total, start = 0.0, coverage.gap
    position, ahead = coverage
    while ahead:
        if ahead & 1:
            total += future[start, position]
            start = position + 1
        position, ahead = position + 1, ahead >> 1
    return total + future[start, n]


@helper
def _score_phrase(
    model: LanguageModel, first_state: int, words: np.ndarray, length: int, ends_sentence: bool
) -> tuple[float, int]:
    total, state = 0.0, int64(first_state)
    for index in range(length + ends_sentence):
        score, state = score_word(model, state, words[index] if index < length else np.int32(END))
        total += score
    return total, state


@helper
def _floor(lattice: Lattice, stack: int) -> float:
    """The outlook that a hypothesis must beat to enter a stack."""
    if lattice.sizes[stack] < lattice.stacks.shape[1]:
        return -math.inf
    return lattice.hypotheses[lattice.stacks[stack, -1]].outlook


@helper
def _add(lattice: Lattice, options: Options, stack: int, index: int) -> None:
    """Put a hypothesis on its stack, replacing the worst one, or recombine it with an equivalent one."""
    hypotheses, members, size = lattice.hypotheses, lattice.stacks[stack], lattice.sizes[stack]
    new, slot = hypotheses[index], 0
    while slot < size and not _recombinable(options, hypotheses[members[slot]], new):
        slot += 1
    if slot == size:
        slot = min(size, len(members) - 1)
        lattice.sizes[stack] = slot + 1
    elif new.score > hypotheses[members[slot]].score:
        new.arc = members[slot]
    else:
        _keep_as_arc(hypotheses, members[slot], index)
        return
    while slot > 0 and hypotheses[members[slot - 1]].outlook < new.outlook:
        members[slot] = members[slot - 1]
        slot -= 1
    members[slot] = index


@helper
def _recombinable(options: Options, one: np.record, other: np.record) -> bool:
    """Whether every continuation adds the same score to both."""
    if one.state != other.state or one.class_state != other.class_state:
        return False
    a, b = options.all[one.option], options.all[other.option]
    same = one.gap == other.gap and one.ahead == other.ahead and a.start == b.start and a.end == b.end
    for feature in range(NEXT, NEXT + 3):
        same &= a.scores[feature] == b.scores[feature]
    return same


@helper
def _keep_as_arc(hypotheses: np.ndarray, winner: int, loser: int) -> None:
    better, worse = winner, hypotheses[winner].arc
    while worse != NONE and hypotheses[worse].score >= hypotheses[loser].score:
        better, worse = worse, hypotheses[worse].arc
    hypotheses[better].arc, hypotheses[loser].arc = loser, worse
