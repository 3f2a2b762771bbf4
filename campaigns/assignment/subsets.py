"""Which systems meet on a screen, when there are more than it holds."""

import random
from collections import Counter
from functools import lru_cache
from itertools import combinations
from math import comb

# The plan repeats after this many listings.
LENGTH = 420


@lru_cache(maxsize=32)
def subset_plan(systems: int, size: int, seed: int) -> list[list[int]]:
    """For each listing, all the systems' indices, with those to show first.

    Each subset starts from a pair that has met least, and grows by the system that has met it least. So
    every beginning of the plan is balanced too, which matters if the campaign stops early.
    """
    rng = random.Random(seed)
    met = [[0] * systems for _ in range(systems)]
    # How many pairs have met how often, so that the search can end at the first that has met least.
    pairs_that_met = Counter({0: comb(systems, 2)})
    plan = []
    for _ in range(LENGTH):
        shuffled, least = rng.sample(range(systems), systems), min(+pairs_that_met)
        chosen = next([a, b] for a, b in combinations(shuffled, 2) if met[a][b] == least)
        rest = [system for system in shuffled if system not in chosen]
        while len(chosen) < size:
            meetings = list(map(sum, zip(*(met[system] for system in chosen), strict=True)))
            rest.sort(key=meetings.__getitem__)
            chosen.append(rest.pop(0))
        for a, b in combinations(chosen, 2):
            pairs_that_met[met[a][b]] -= 1
            met[a][b] = met[b][a] = met[a][b] + 1
            pairs_that_met[met[a][b]] += 1
        plan.append(chosen + rest)
    return plan
