"""From a figure to the listings behind it. The frames are those that `analyze` takes."""

import numpy as np
import pandas as pd

from analytics.stats.agreement.answers import answers
from analytics.stats.effects import Codes, crossed
from analytics.stats.rankings import comparisons, spans
from analytics.stats.rows import Rows, code, means, per_group, ratio
from analytics.stats.scales import scale_of
from core.criteria import Criterion


def _two_systems(observations: pd.DataFrame, criterion: Criterion, a: str, b: str) -> Rows | None:
    """The rows of `a` and `b`, or None unless they are two systems that were both judged."""
    rows = code(observations, criterion).counted
    if a == b or not {a, b} <= set(rows.systems):
        return None
    return rows.take(np.isin(rows.system, [rows.systems.index(a), rows.systems.index(b)]))


def listing_gaps(observations: pd.DataFrame, criterion: Criterion, a: str, b: str) -> pd.DataFrame:
    """The listings on which both systems were judged, starting where `a` loses worst to `b`.

    The columns `a` and `b` hold their mean scores or ranks. `lead` is negative where `a` is worse: in scale
    points, or wins minus losses per comparison.
    """
    if (rows := _two_systems(observations, criterion, a, b)) is None:
        return pd.DataFrame(columns=["a", "b", "lead"], dtype=float)
    of_a, size = rows.system == rows.systems.index(a), len(rows.listings)
    mean_a, mean_b = (means(rows.value[own], rows.listing[own], size) for own in (of_a, ~of_a))
    lead = gap = rows.sign * (mean_a - mean_b)
    judged = rows.texts.listing
    if criterion.kind == "rank":
        compared = comparisons(rows)
        judged = rows.listing[compared.first]
        lead = means(compared.outcome.astype(float) * (1 if a < b else -1), judged, size)
    order = np.lexsort((-np.bincount(judged, minlength=size), gap.round(10), lead.round(10)))
    return pd.DataFrame({"a": mean_a, "b": mean_b, "lead": lead + 0.0}, rows.listings).iloc[order].dropna()


def with_outcome(observations: pd.DataFrame, criterion: Criterion, a: str, b: str, outcome: int) -> Codes:
    """A row for each comparison in a ranking that `a` won (1), tied (0) or lost (-1) against `b`."""
    if (rows := _two_systems(observations, criterion, a, b)) is None:
        return np.zeros(0, np.intp)
    compared = comparisons(rows)
    return rows.source[compared.first[compared.outcome == (outcome if a < b else -outcome)]]


def with_rank(observations: pd.DataFrame, criterion: Criterion, system: str, rank: int, alone: bool) -> Codes:
    """The system's rows in the rankings in which it took a rank, from 1, or shared it unless `alone`."""
    rows = code(observations, criterion).counted
    if system not in rows.systems:
        return np.zeros(0, np.intp)
    above, tied = spans(rows, comparisons(rows))
    chosen = (rows.system == rows.systems.index(system)) & (np.bincount(rows.screen)[rows.screen] > 1)
    chosen &= (above < rank) & (rank <= above + tied)
    return rows.source[chosen & (tied == 1) if alone else chosen]


def disagreements(observations: pd.DataFrame, criterion: Criterion) -> pd.DataFrame:
    """The listings on which annotators judged the same thing, starting where they disagree most.

    `gap` is the root mean square gap between two answers; in a ranking, opposites are 2 apart. `units` counts
    the outputs, or pairs of them, that several judged.
    """
    rows = code(observations, criterion).counted
    given, size = answers(rows, scale_of(criterion, rows.value)), len(rows.listings)
    cell = crossed(given.unit, given.annotator)
    value = means(given.value, cell)
    unit, listing = per_group(given.unit, cell), per_group(given.listing, cell)
    peers = np.bincount(unit)[unit]
    # The squared gaps among m answers sum to m times their squared deviations.
    squares = np.bincount(listing, peers * (value - means(value, unit)[unit]) ** 2, size)
    gap = np.sqrt(ratio(squares, np.bincount(listing, (peers - 1) / 2, size)))
    visit = crossed(given.listing, given.annotator)
    annotators = np.bincount(per_group(given.listing, visit), minlength=size)
    units = np.bincount(per_group(listing, unit), np.bincount(unit) > 1, size)
    found = pd.DataFrame({"gap": gap, "annotators": annotators, "units": units}, rows.listings)
    return found.iloc[np.lexsort((-annotators, -gap.round(10)))].dropna()
