"""TER's greedy search. Its limits and tie rules are sacreBLEU's: each of them changes some scores."""

import math
from typing import cast

import numpy as np
from numba import njit

from translation.metrics.text.tokenisers import Ids

BEAM = 25
MAX_SHIFT_DISTANCE = 50
MAX_SHIFT_LENGTH = 10
MAX_CANDIDATES = 1000
FAR = 1 << 40
# numba would compile a function a second time for a literal 0.
ZERO = cast(int, np.int64(0))

# The Levenshtein table keeps only its beam. Row i covers the columns from `band[i, FIRST]` up to
# `band[i, END]`, and its column j is `table[band[i, BASE] + j]`.
FIRST, END, BASE = range(3)


@njit(nogil=True, cache=True)
def count_edits(output: Ids, reference: Ids) -> int:
    """The shifts, plus the Levenshtein distance that is left after them."""
    n, m = len(output), len(reference)
    if n == 0 or m == 0:
        return n + m
    band = _band(n, m)
    table = np.empty(band[n, BASE] + m + 1, np.int64)
    trial = np.empty(len(table), np.int64)
    words, shifted = np.empty(n, np.int64), np.empty(n, np.int64)
    errors, reference_errors, aligned = (
        np.empty(n + 1, np.int64),
        np.empty(m + 1, np.int64),
        np.empty(m, np.int64),
    )
    for i in range(n):
        words[i] = output[i]
    for j in range(m + 1):
        table[j] = j
    shifts = candidates = unchanged = ZERO
    while True:
        distance = _distance(words, reference, band, table, table, unchanged)
        _align(words, reference, band, table, errors, reference_errors, aligned)
        best_gain = best_length = best_start = best_target = ZERO
        for start in range(n):
            for match in range(max(0, start - MAX_SHIFT_DISTANCE), min(m, start + MAX_SHIFT_DISTANCE + 1)):
                for length in range(1, min(MAX_SHIFT_LENGTH, n - start, m - match) + 1):
                    if words[start + length - 1] != reference[match + length - 1]:
                        break
                    if (
                        errors[start + length] == errors[start]
                        or reference_errors[match + length] == reference_errors[match]
                        or start <= aligned[match] < start + length
                    ):
                        continue
                    previous = -1
                    for before in range(match - 1, match + length):
                        target = aligned[before] + 1 if before >= 0 else 0
                        if target == previous:
                            continue
                        previous = target
                        candidates += 1
                        same = _shift(words, start, length, target, shifted)
                        gain = distance - _distance(shifted, reference, band, table, trial, same)
                        # The greatest gain wins, then the longer span, the earlier span, the earlier target.
                        if gain > best_gain or (
                            gain == best_gain
                            and (
                                length > best_length
                                or (length == best_length and start == best_start and target < best_target)
                            )
                        ):
                            best_gain, best_length, best_start, best_target = gain, length, start, target
                    if candidates >= MAX_CANDIDATES:
                        return shifts + distance
        if best_gain == 0:
            return shifts + distance
        unchanged = _shift(words, best_start, best_length, best_target, shifted)
        words, shifted = shifted, words
        shifts += 1


@njit(nogil=True, cache=True)
def _band(n: int, m: int) -> Ids:
    slope = m / n
    beam = math.ceil(slope / 2 + BEAM) if slope / 2 > BEAM else BEAM
    band = np.empty((n + 1, 3), np.int64)
    band[0, FIRST], band[0, END], band[0, BASE] = 0, m + 1, 0
    for i in range(1, n + 1):
        centre = math.floor(i * slope)
        band[i, FIRST] = max(0, centre - beam)
        band[i, END] = m + 1 if i == n else min(m + 1, centre + beam)
        band[i, BASE] = band[i - 1, BASE] + band[i - 1, END] - band[i, FIRST]
    return band


@njit(nogil=True, cache=True)
def _distance(words: Ids, reference: Ids, band: Ids, known: Ids, table: Ids, same: int) -> int:
    """Fill `table` below the first `same` words, whose rows are those of `known`."""
    for cell in range(band[same, BASE] + band[same, FIRST], band[same, BASE] + band[same, END]):
        table[cell] = known[cell]
    for i in range(same + 1, len(words) + 1):
        word, first, base = words[i - 1], band[i, FIRST], band[i, BASE]
        above_first, above_end, above = band[i - 1, FIRST], band[i - 1, END], band[i - 1, BASE]
        left = FAR
        diagonal = table[above + first - 1] if above_first < first <= above_end else FAR
        for j in range(first, band[i, END]):
            up = table[above + j] if j < above_end else FAR
            left = min(left + 1, min(up + 1, diagonal + (word != reference[j - 1])))
            table[base + j] = left
            diagonal = up
    return table[len(table) - 1]


@njit(nogil=True, cache=True)
def _align(
    words: Ids, reference: Ids, band: Ids, table: Ids, errors: Ids, reference_errors: Ids, aligned: Ids
) -> None:
    """Trace the table back. The error arrays count the wrong words from each position to the end."""
    i, j = len(words), len(reference)
    errors[i] = reference_errors[j] = 0
    while i > 0 or j > 0:
        cost = table[band[i, BASE] + j]
        if i > 0 and band[i - 1, FIRST] < j <= band[i - 1, END]:
            wrong = words[i - 1] != reference[j - 1]
            if table[band[i - 1, BASE] + j - 1] + wrong == cost:
                i, j = i - 1, j - 1
                errors[i], reference_errors[j], aligned[j] = (
                    errors[i + 1] + wrong,
                    reference_errors[j + 1] + wrong,
                    i,
                )
                continue
        if i > 0 and j < band[i - 1, END] and table[band[i - 1, BASE] + j] + 1 == cost:
            i -= 1
            errors[i] = errors[i + 1] + 1
        else:
            j -= 1
            reference_errors[j], aligned[j] = reference_errors[j + 1] + 1, i - 1


@njit(nogil=True, cache=True)
def _shift(words: Ids, start: int, length: int, target: int, shifted: Ids) -> int:
    """Move a span to before `target`, and return how many words at the beginning stayed in place."""
    new_start = target - length if target > start + length else min(target, len(words) - length)
    for i in range(len(words)):
        if new_start <= i < new_start + length:
            shifted[i] = words[start + i - new_start]
        else:
            rest = i if i < new_start else i - length
            shifted[i] = words[rest if rest < start else rest + length]
    return min(start, new_start)
