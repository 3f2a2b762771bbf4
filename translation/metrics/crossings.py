"""METEOR 2005's alignment: of the largest one-to-one matchings, the one with the fewest crossings.

The search is exponential in repeated words, so it is bounded. Words with too many ways to be matched are
settled one group at a time, and a search that runs out of steps keeps the best alignment that it has seen.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from translation.metrics.base import Array
from translation.metrics.matching import WordPair, count_chunks

MAX_WAYS = 1000
MAX_STEPS = 2000
MAX_ENUMERATED = 20_000


@dataclass
class Group:
    """Output positions that compete for the same reference positions, and no others do."""

    partners: dict[int, frozenset[int]]
    reference: frozenset[int]

    def ways(self) -> list[list[WordPair]] | None:
        """The largest matchings that can be the best, or None if there are too many to list."""
        output, reference = sorted(self.partners), sorted(self.reference)
        if all(len(positions) == len(reference) for positions in self.partners.values()):
            # Among interchangeable words, undoing a crossing never adds another, so they stay in order.
            size = min(len(output), len(reference))
            if math.comb(max(len(output), len(reference)), size) > MAX_WAYS:
                return None
            subsets = product(combinations(output, size), combinations(reference, size))
            return [list(zip(*sides, strict=True)) for sides in subsets]
        if math.prod(len(positions) + 1 for positions in self.partners.values()) > MAX_ENUMERATED:
            return None
        choices = product(*([*sorted(self.partners[i]), None] for i in output))
        ways = [[(i, j) for i, j in zip(output, choice, strict=True) if j is not None] for choice in choices]
        ways = [way for way in ways if len({j for _, j in way}) == len(way)]
        size = max(map(len, ways))
        return [way for way in ways if len(way) == size]

    def settle(self, fixed: list[WordPair]) -> list[WordPair]:
        """A largest matching that crosses the fixed pairs least, and otherwise keeps near the diagonal."""
        from scipy.optimize import linear_sum_assignment

        output, reference = np.array(sorted(self.partners)), np.array(sorted(self.reference))
        fixed_output, fixed_reference = np.array(fixed).reshape(-1, 2).T
        after_i, after_j = (
            (output[:, None] > fixed_output).astype(float),
            (reference[:, None] > fixed_reference).astype(float),
        )
        distance = (output[:, None] - reference) ** 2
        cost = (
            after_i @ (1 - after_j.T)
            + (1 - after_i) @ after_j.T
            + distance / (distance.max() * len(output) + 1)
        )
        allowed = np.array([[j in self.partners[i] for j in reference.tolist()] for i in output.tolist()])
        cost[~allowed] = (len(fixed) + 1) * len(output) + 1
        rows, columns = linear_sum_assignment(cost)
        return [
            (int(output[r]), int(reference[c])) for r, c in zip(rows, columns, strict=True) if allowed[r, c]
        ]


def extend(pairs: list[WordPair], partners: Mapping[int, frozenset[int]]) -> list[WordPair]:
    """Add the best matching of the free output positions, given each one's partners, to earlier pairs."""
    fixed, undecided, crowded, budget = list(pairs), [], [], MAX_WAYS
    listed = [(group.ways(), group) for group in _groups(partners)]
    for ways, group in sorted(listed, key=lambda entry: len(entry[0] or ())):
        if ways and len(ways) == 1:
            fixed += ways[0]
        elif ways and len(ways) <= budget:
            undecided.append(ways)
            budget -= len(ways)
        else:
            crowded.append(group)
    for group in crowded:
        fixed += group.settle(fixed)
    return _search(fixed, undecided[::-1]) if undecided else fixed


def _groups(partners: Mapping[int, frozenset[int]]) -> list[Group]:
    alike: dict[frozenset[int], dict[int, frozenset[int]]] = {}
    for i, positions in partners.items():
        alike.setdefault(positions, {})[i] = positions
    groups: list[Group] = []
    for positions, members in alike.items():
        merged, apart = Group(members, positions), []
        for group in groups:
            if group.reference.isdisjoint(positions):
                apart.append(group)
            else:
                merged = Group(merged.partners | group.partners, merged.reference | group.reference)
        groups = [*apart, merged]
    return groups


def _search(fixed: list[WordPair], groups: list[list[list[WordPair]]]) -> list[WordPair]:
    """Branch and bound over one way per group. Ties go to fewer chunks, then to the earliest positions."""
    ways = [way for group in groups for way in group]
    starts = np.cumsum([0, *map(len, groups)])
    alone, between = _crossings_of_ways(ways, fixed)
    best: tuple[float, int, list[WordPair]] = (math.inf, 0, [])
    # An entry holds a lower bound, the crossings so far, the ways chosen, and what each way would have added
    # before the last choice.
    stack: list[tuple[float, float, tuple[int, ...], Array]] = [(0, 0, (), alone)]
    steps = 0
    while stack and steps < MAX_STEPS:
        bound, crossings, chosen, added = stack.pop()
        if bound > best[0]:
            continue
        steps += 1
        depth = len(chosen)
        if depth == len(groups):
            pairs = sorted(fixed + [pair for way in chosen for pair in ways[way]])
            best = min(best, (crossings, count_chunks(pairs), pairs))
            continue
        added = added + between[chosen[-1]] if chosen else added
        first, end = starts[depth : depth + 2]
        bounds = crossings + added[first:end]
        if end < len(ways):
            later = added[end:] + between[first:end, end:]
            bounds += np.minimum.reduceat(later, starts[depth + 1 : -1] - end, axis=1).sum(axis=1)
        for k in np.argsort(bounds, kind="stable")[::-1].tolist():
            if bounds[k] <= best[0]:
                stack.append((bounds[k], crossings + added[first + k], (*chosen, first + k), added))
    return best[2]


def _crossings_of_ways(ways: list[list[WordPair]], fixed: list[WordPair]) -> tuple[Array, Array]:
    """Each way's crossings with itself and the fixed pairs, and those between any two ways."""
    pairs = list(dict.fromkeys(pair for way in ways for pair in way))
    numbers = {pair: number for number, pair in enumerate(pairs)}
    members = np.zeros((len(ways), len(pairs)))
    for row, way in zip(members, ways, strict=True):
        row[[numbers[pair] for pair in way]] = 1
    between = members @ _crossing(pairs, pairs) @ members.T
    return members @ _crossing(pairs, fixed).sum(axis=1) + between.diagonal() / 2, between


def _crossing(some: list[WordPair], others: list[WordPair]) -> Array:
    (i, j), (other_i, other_j) = np.array(some).T, np.array(others).reshape(-1, 2).T
    return ((i[:, None] - other_i) * (j[:, None] - other_j) < 0).astype(float)
