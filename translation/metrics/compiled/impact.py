import numpy as np
from numba import njit

from translation.metrics.tokenisers import Ids

TIE = 1e-9


@njit(nogil=True, cache=True)
def best_route(output: Ids, reference: Ids, beta: float) -> Ids:
    """The parts (i, j, length) of the longest common subsequence that IMPACT prefers.

    It maximises the sum of length ** beta, each part weighted by how alike its two relative positions are.
    Ties go to the earlier part, then to the shorter.
    """
    n, m = len(output), len(reference)
    width = m + 1
    # Cell i * width + j holds the best route through output[i:] and reference[j:], in `matches` and `scores`,
    # and the cell where its first part starts. That cell has the part's length and the cell to go on from.
    matches, first, lengths, onward = np.zeros((4, (n + 1) * width), np.int32)
    scores = np.zeros((n + 1) * width, np.float64)
    # The better of the routes from the cells below and to the right: those that leave this cell's pair out.
    avoiding = np.zeros((n + 1) * width, np.int32)
    for cell in range(len(avoiding)):
        avoiding[cell] = cell
    powers = np.zeros(min(n, m) + 1, np.float64)
    for length in range(len(powers)):
        powers[length] = length**beta
    for i in range(n - 1, -1, -1):
        for j in range(m - 1, -1, -1):
            cell = i * width + j
            other, right = cell + width, cell + 1
            lead = matches[right] - matches[other] or scores[right] - scores[other]
            if lead > TIE or (lead >= -TIE and first[right] < first[other]):
                other = right
            avoiding[cell] = other
            matches[cell], scores[cell], first[cell] = matches[other], scores[other], first[other]
            weight = 1 - abs((i + 1) / n - (j + 1) / m)
            for length in range(1, min(n - i, m - j) + 1):
                if output[i + length - 1] != reference[j + length - 1]:
                    break
                # A part is a whole run, so the route must not go on with the very next pair.
                rest = avoiding[cell + length * (width + 1)]
                score = weight * powers[length] + scores[rest]
                lead = length + matches[rest] - matches[cell] or score - scores[cell]
                if lead > TIE or (lead >= -TIE and first[cell] != cell):
                    matches[cell], scores[cell], first[cell] = length + matches[rest], score, cell
                    lengths[cell], onward[cell] = length, rest
    parts = np.zeros((matches[0], 3), np.int64)
    count, cell, left = 0, 0, matches[0]
    while left > 0:
        start = first[cell]
        parts[count, 0], parts[count, 1], parts[count, 2] = start // width, start % width, lengths[start]
        count, cell, left = count + 1, onward[start], left - lengths[start]
    return parts[:count]
