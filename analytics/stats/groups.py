"""Groups of annotators, such as those who saw the picture and those who did not.

A whole annotator belongs to a group, so each annotator's mean is one observation.
"""

from collections.abc import Sequence

import numpy as np

from analytics.stats.decisions import ALPHA, holm
from analytics.stats.effects import Codes, Floats, crossed
from analytics.stats.groups_result import Anova, ArmEffect, Groups, GroupSummary
from analytics.stats.pair_result import PairResult
from analytics.stats.rankings import comparisons
from analytics.stats.rows import Rows, all_neighbours, means, per_group
from analytics.stats.scales import one_way_anova
from analytics.stats.sentences.anova import about_groups

MOST_GROUPS = 20


def compare_groups(rows: Rows, pairs: Sequence[PairResult], *, final: bool) -> Groups | None:
    """Unless the result is `final`, it has no p-values: these tests allow for one look only."""
    if not 0 < len(rows.groups) <= MOST_GROUPS:
        return None
    if (rows.group < 0).any():
        rows = rows.take(rows.group >= 0)
    member = crossed(rows.annotator, rows.group)
    group = per_group(rows.group, member)
    separate = len(group) == np.count_nonzero(np.bincount(rows.annotator))

    def between(values: Floats) -> tuple[tuple[GroupSummary, ...], Anova]:
        known = ~np.isnan(values)
        arms = tuple(_summary(name, values[known & (group == at)]) for at, name in enumerate(rows.groups))
        if not separate:
            return arms, Anova(reason="Some annotators are in several groups, so these are not independent.")
        return arms, one_way_anova(values[known], group[known], "groups", "annotators", final=final)

    if rows.criterion.kind == "score":
        # Rounds differ in their systems and drift, which would set apart a group that joined later.
        latest = rows.first_of_text & (rows.round == rows.last_round)
        arms, anova = between(means(rows.value[latest], member[latest], len(group)))
    else:
        arms, anova = (), Anova(reason="Rankings have no mean to compare between groups.")
    pairs = pairs if len(rows.groups) > 1 else ()
    tests = [between(values) for values in _by_annotator(rows, member, pairs)]
    effects = tuple(
        ArmEffect(pair.a, pair.b, *test, p, p is not None and p < ALPHA)
        for pair, test, p in zip(pairs, tests, holm([found.p for _, found in tests]), strict=True)
    )
    return Groups(arms, anova, effects, about_groups(rows.criterion, arms, anova, effects, final=final))


def _summary(name: str, values: Floats) -> GroupSummary:
    if not len(values):
        return GroupSummary(name, 0, None, None, "Nobody in this group has answered.")
    if len(values) == 1:
        return GroupSummary(name, 1, float(values[0]), None, "An SD needs two annotators.")
    return GroupSummary(name, len(values), float(values.mean()), float(values.std(ddof=1)))


def _by_annotator(rows: Rows, member: Codes, pairs: Sequence[PairResult]) -> list[Floats]:
    """For each pair, each annotator's win rate, or their mean difference where they judged both."""
    if not pairs:
        return []
    ranking = rows.criterion.kind == "rank"
    if ranking:
        compared = comparisons(rows)
        decided = compared.outcome != 0
        first, second, gap = compared.first[decided], compared.second[decided], compared.outcome[decided] / 2
        system = rows.system
    else:
        visit = crossed(member, rows.listing_in_round)
        output = crossed(visit, rows.system)
        first, second = all_neighbours(per_group(visit, output))
        score = means(rows.value, output)
        gap = score[first] - score[second]
        system, member = per_group(rows.system, output), per_group(member, output)
    systems, members = len(rows.systems), int(member.max(initial=-1)) + 1
    cell = (system[first] * systems + system[second]) * members + member[first]
    gaps = means(gap, cell, systems**2 * members).reshape(systems, systems, members)
    codes = [(rows.systems.index(pair.a), rows.systems.index(pair.b)) for pair in pairs]
    return [(gaps[a, b] if a < b else -gaps[b, a]) + (0.5 if ranking else 0) for a, b in codes]
