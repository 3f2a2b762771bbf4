import numpy as np
from numba import njit

from translation.metrics.text.tokenisers import Ids

TIE = 1e-9


@njit(nogil=True, cache=True)
def best_route(output: Ids, reference: Ids, beta: float) -> Ids:
    """The parts (i, j, length) of the longest common subsequence that IMPACT prefers.

    It maximises the sum of length ** beta, each part weighted by how alike its two relative positions are.
    Ties go to the earlier part, then to the shorter.
    """
    n, m = len(output), len(reference)
    width, cells = m + 1, (n + 1) * (m + 1)
    # Cell i * width + j holds the best route through output[i:] and reference[j:], in `matches` and `scores`,
    # and the cell where its first part starts. That cell has the part's length.
    matches, first, lengths = np.zeros(cells, np.int32), np.zeros(cells, np.int32), np.zeros(cells, np.int32)
    scores = np.zeros(cells, np.float64)
    # A part is a whole run, so what follows it must leave out the very next pair. The best such routes are
    # stored diagonal by diagonal, the order in which a repeated word has them read.
    next_matches, next_first, next_scores = (
        np.zeros(cells, np.int32),
        np.zeros(cells, np.int32),
        np.zeros(cells, np.float64),
    )
    runs, powers = np.zeros(n + m, np.int32), np.zeros(min(n, m) + 1, np.float64)
    for length in range(len(powers)):
        powers[length] = length**beta

    for i in range(n - 1, -1, -1):
        for j in range(m - 1, -1, -1):
            cell = i * width + j
            other, right = cell + width, cell + 1
            lead = matches[right] - matches[other] or scores[right] - scores[other]
            if lead > TIE or (lead >= -TIE and first[right] < first[other]):
                other = right
            count, score, start = matches[other], scores[other], first[other]
            run = runs[j - i + n] = runs[j - i + n] + 1 if output[i] == reference[j] else 0
            if run or (i and j and output[i - 1] == reference[j - 1]):
                slot = (j - i) % width * (n + 1) + i
                next_matches[slot], next_scores[slot], next_first[slot] = count, score, start
                weight = 1 - abs((i + 1) / n - (j + 1) / m)
                longest = 1 + matches[cell + width + 1]
                for length in range(1, run + 1):
                    if length + next_matches[slot + length] == longest:
                        trial = weight * powers[length] + next_scores[slot + length]
                        if longest > count or trial > score + (TIE if start == cell else -TIE):
                            count, score, start, lengths[cell] = longest, trial, cell, length
            matches[cell], scores[cell], first[cell] = count, score, start

    parts = np.zeros((matches[0], 3), np.int64)
    found, start, left = 0, first[0], matches[0]
    while left > 0:
        i, j, length = start // width, start % width, lengths[start]
        parts[found, 0], parts[found, 1], parts[found, 2] = i, j, length
        found, start, left = found + 1, next_first[(j - i) % width * (n + 1) + i + length], left - length
    return parts[:found]
