import numpy as np
from numba import njit

from translation.metrics.text.tokenisers import Ids


def clipped_matches(output: Ids, references: list[Ids], orders: int) -> list[int]:
    """For each order, the output's n-grams found in the references, each at most as often as in one."""
    lengths = np.array([len(output), *map(len, references)], np.int64)
    return _clipped_matches(np.concatenate([output, *references]), lengths, orders).tolist()


@njit(nogil=True, cache=True)
def _clipped_matches(tokens: Ids, lengths: Ids, orders: int) -> Ids:
    # An n-gram is known by its slot in a hash table of the output's n-grams, and its key is its prefix's
    # slot with its last token. So keys are exact at any order, and a failed prefix is never extended.
    size = 16
    while size < 2 * lengths[0]:
        size *= 2
    matches = np.zeros(orders, np.int64)
    slots = np.zeros(len(tokens), np.int64)
    keys = np.zeros(size, np.int64)
    unmatched = np.zeros(size, np.int64)
    matched = np.zeros(size, np.int64)
    counts = np.zeros(size, np.int64)
    for order in range(orders):
        for slot in range(size):
            keys[slot], unmatched[slot], matched[slot], counts[slot] = -1, 0, 0, 0
        start = 0
        for text in range(len(lengths)):
            for position in range(start, start + lengths[text] - order):
                if slots[position] < 0:
                    continue
                key = slots[position] << 32 | tokens[position + order]
                slot = (slots[position] * 40503 + tokens[position + order] * 2654435761) >> 7 & size - 1
                while keys[slot] != key and keys[slot] != -1:
                    slot = slot + 1 & size - 1
                if text == 0:
                    keys[slot] = key
                    unmatched[slot] += 1
                elif keys[slot] == -1:
                    slot = -1
                else:
                    # Only going beyond what an earlier reference matched is a new match.
                    counts[slot] += 1
                    if counts[slot] > matched[slot] and unmatched[slot] > 0:
                        matched[slot] += 1
                        unmatched[slot] -= 1
                        matches[order] += 1
                slots[position] = slot
            for slot in range(size):
                counts[slot] = 0
            start += lengths[text]
        if matches[order] == 0:
            break
    return matches
