"""Which systems meet on a screen, when there are more than it holds."""

import random
from collections import Counter
from functools import lru_cache
from itertools import combinations

# The plan repeats after this many listings.
LENGTH = 420


@lru_cache(maxsize=32)
def subset_plan(systems: int, size: int, seed: int) -> list[list[int]]:
    """For each listing, all the systems' indices, with those to show first.

    Each subset starts from a pair that has met least, and grows by the system that has met it least. So
    every beginning of the plan is balanced too, which matters if the campaign stops early.
    """
    rng = random.Random(seed)
    met: Counter[frozenset[int]] = Counter()
    plan = []
    for _ in range(LENGTH):
        shuffled = rng.sample(range(systems), systems)
        chosen = list(min(combinations(shuffled, 2), key=lambda pair: met[frozenset(pair)]))
        rest = [system for system in shuffled if system not in chosen]
        while len(chosen) < size:
            rest.sort(key=lambda system: sum(met[frozenset((system, other))] for other in chosen))
            chosen.append(rest.pop(0))
        met.update(frozenset(pair) for pair in combinations(chosen, 2))
        plan.append(chosen + rest)
    return plan
