"""Which pairs and learning rate each step of training gets. The seed decides them, so training can resume."""

from collections.abc import Iterator, Sequence
from math import ceil

import numpy as np

from translation.engines.description import OptionValues
from translation.engines.neural.options import recipe_of

MIN_STEPS = 1200  # a small corpus trains at least this long, unless the user chose the epochs
WARM_UP = 100
POOL = 50  # batches sorted by length together; larger pools pad less but mix less


class Schedule:
    def __init__(self, lengths: Sequence[tuple[int, int]], settings: OptionValues, seed: int) -> None:
        recipe = recipe_of(settings)
        self.lengths = lengths  # of each pair's source and target
        self.batch_size, self.peak_rate, self.seed = recipe["batch_size"], recipe["learning_rate"], seed
        self.steps_per_epoch = ceil(len(lengths) / self.batch_size)
        self.steps = max(self.steps_per_epoch * recipe["epochs"], 0 if settings["epochs"] else MIN_STEPS)
        # The steps between two measurements of dev BLEU.
        self.check_every = min(max(self.steps_per_epoch, 100), 1000, ceil(self.steps / 4))

    def rate(self, step: int) -> float:
        """It rises during the warm-up, holds, and falls to nothing over the second half."""
        warm_up = min(WARM_UP, self.steps / 10)
        return self.peak_rate * min(1, (step + 1) / warm_up, 2 * (1 - step / self.steps))

    def batches(self, first: int) -> Iterator[list[int]]:
        """The positions of the pairs for each step from `first` on."""
        per_epoch = self.steps_per_epoch
        for epoch in range(first // per_epoch, ceil(self.steps / per_epoch)):
            done = epoch * per_epoch
            yield from self._epoch(epoch)[max(0, first - done) : self.steps - done]

    def _epoch(self, epoch: int) -> list[list[int]]:
        chance = np.random.default_rng([self.seed, epoch])
        order = chance.permutation(len(self.lengths)).tolist()
        size, batches = self.batch_size, []
        # In a small corpus, sorting everything would put the same pairs together in every epoch.
        pool_size = size * max(1, min(POOL, len(order) // size // 8))
        for start in range(0, len(order), pool_size):
            pool = sorted(order[start : start + pool_size], key=self._size)
            batches += [pool[i : i + size] for i in range(0, len(pool), size)]
        return [batches[i] for i in chance.permutation(len(batches))]

    def _size(self, pair: int) -> tuple[int, int]:
        """Sorted by this, the pairs of a batch need little padding on either side."""
        source, target = self.lengths[pair]
        return max(source, target), source - target
