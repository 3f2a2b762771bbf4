"""The random draws behind tests and intervals, and the sums of statistics over them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from core.batches import batched
from core.errors import Refusal
from core.progress import Progress
from translation.metrics.base import Array, Formula

SAMPLES_PER_BATCH = 32
# A block's product stays within the processor's cache, so the time grows in step with the listings.
LISTINGS_PER_BLOCK = 512
# Single precision holds every whole number below this.
EXACT_IN_SINGLE = 2**24


def coin_flips(generator: np.random.Generator, trials: int, listings: int) -> NDArray[np.uint8]:
    """What `generator.integers(2, dtype=bool)` gives, which takes each word's bits one at a time."""
    count = trials * listings
    words = generator.integers(2**32, size=-(-count // 32), dtype=np.uint32).astype("<u4", copy=False)
    return np.unpackbits(words.view(np.uint8), count=count, bitorder="little").reshape(trials, listings)


class Sums:
    """Sums of chosen rows. Counts, which most statistics are, add up exactly in the quicker precision."""

    def __init__(self, rows: Array) -> None:
        is_exact = np.abs(rows).max() * LISTINGS_PER_BLOCK < EXACT_IN_SINGLE and (rows == rows.round()).all()
        self.rows: NDArray[np.floating] = rows.astype(np.float32) if is_exact else rows

    def of(self, chosen: NDArray[np.uint8]) -> Array:
        """`chosen` is (trials, rows), with 1 for a row that counts."""
        sums = np.zeros((len(chosen), self.rows.shape[1]))
        for start in range(0, len(self.rows), LISTINGS_PER_BLOCK):
            block = slice(start, start + LISTINGS_PER_BLOCK)
            sums += np.matmul(chosen[:, block].astype(self.rows.dtype), self.rows[block])
        return sums


def bootstrap(
    formula: Formula, stacks: Sequence[Array], samples: int, seed: int, progress: Progress
) -> list[Array]:
    """For each stack of (runs, listings, statistics), the scores on the same samples: (samples, runs)."""
    if samples < 2:
        raise Refusal(f"An interval needs at least two samples, not {samples}.")
    _, listings, width = stacks[0].shape
    generator, columns = np.random.default_rng(seed), [np.hstack(list(stack)) for stack in stacks]
    sums: list[list[Array]] = [[] for _ in stacks]
    for batch in batched(range(samples), SAMPLES_PER_BATCH):
        counts = np.empty((len(batch), listings))
        for sample in counts:
            sample[:] = np.bincount(generator.integers(listings, size=listings), minlength=listings)
        for own, rows in zip(sums, columns, strict=True):
            own.append(counts @ rows)
        progress(batch[-1] + 1, samples, f"Resampling {formula.label}")
    return [
        formula.scores_of_sums(np.concatenate(own).reshape(-1, width)).reshape(samples, -1) for own in sums
    ]
