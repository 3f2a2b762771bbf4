"""Systems judged by ranking: preferences, places, Expected Wins and Bradley-Terry strengths."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from analytics.stats import resampling
from analytics.stats.compare import Contrast, compare_preference
from analytics.stats.effects import Codes, Floats
from analytics.stats.pairs import Tally, best_first, decide, tally, with_ranks
from analytics.stats.results import Figure, Pair, Places, SystemResult
from analytics.stats.rows import Rows, all_neighbours, number, ratio
from analytics.stats.scales import Scale, summarise

NOT_DECIDED = "None of this system's comparisons was decided."
NOT_CONNECTED = (
    "Bradley-Terry strengths are infinite or arbitrary when some systems were never beaten by, "
    "or never compared with, the others."
)


@dataclass(frozen=True)
class Comparisons:
    """Every two rows of one screen. The first has the system that comes first in the alphabet."""

    first: Codes
    second: Codes
    outcome: Codes  # 1: the first won; 0: a tie; -1: it lost


def comparisons(rows: Rows) -> Comparisons:
    first, second = all_neighbours(rows.screen)
    different = rows.system[first] != rows.system[second]
    first, second = first[different], second[different]
    outcome = (rows.sign * np.sign(rows.value[first] - rows.value[second])).astype(np.int8)
    outcome[rows.candidate[first] == rows.candidate[second]] = 0
    return Comparisons(first, second, outcome)


def compare_systems(
    rows: Rows, scale: Scale, planned_listings: int | None
) -> tuple[tuple[SystemResult, ...], tuple[Pair, ...]]:
    count, compared = len(rows.systems), comparisons(rows)
    counts = tally(rows.system[compared.first], rows.system[compared.second], compared.outcome, count)
    expected = expected_wins(counts.wins)
    order = best_first(expected)
    pairs = decide(rows, _preferences(rows, compared), counts, order, planned_listings)
    places, strengths = _places(rows, compared), bradley_terry(counts)
    ranges = _resampled_ranges(rows, compared) if planned_listings is None else {}
    numbers = _overlapping([ranges[system] for system in order]) if ranges else [None] * count
    systems = [
        SystemResult(
            name=rows.systems[system],
            summary=summarise(rows.value[rows.system == system], scale),
            rank_range=(1, count),
            cluster=1,
            places=places[system],
            expected_wins=Figure(reason=NOT_DECIDED)
            if np.isnan(expected[system])
            else Figure(float(expected[system])),
            bradley_terry=strengths[system],
            resampled_rank_range=ranges.get(system),
            resampled_cluster=cluster,
        )
        for system, cluster in zip(order, numbers, strict=True)
    ]
    return with_ranks(systems, pairs), pairs


def expected_wins(wins: np.ndarray) -> Floats:
    """The mean win rate over the opponents with a decided comparison (Bojar et al. 2013).

    (..., systems, systems) -> (..., systems)
    """
    rates = ratio(wins, wins + np.swapaxes(wins, -1, -2))
    return ratio(np.nansum(rates, axis=-1), (~np.isnan(rates)).sum(axis=-1))


def bradley_terry(counts: Tally) -> list[Figure]:
    """Centred log strengths. A tie is half a win for each."""
    import evalica  # slow to import, and only rankings need it

    wins = counts.wins + counts.ties / 2
    compared = np.flatnonzero((wins + wins.T).any(axis=0))
    figures = [Figure(reason="This system was not compared with any other.")] * len(wins)
    if not len(compared):
        return figures
    # Without this check, the iteration returns finite nonsense and no warning.
    if connected_components(wins[np.ix_(compared, compared)], connection="strong")[0] > 1:
        return [Figure(reason=NOT_CONNECTED)] * len(wins)
    winners, losers = np.nonzero(wins)
    fitted = evalica.bradley_terry(
        winners.tolist(),
        losers.tolist(),
        [evalica.Winner.X] * len(winners),
        weights=wins[winners, losers].tolist(),
        tolerance=1e-10,
        limit=100_000,
    )
    logs = np.log(fitted.scores)
    for system, strength in (logs - logs.mean()).items():
        figures[system] = Figure(number(strength))
    return figures


def _preferences(rows: Rows, compared: Comparisons) -> list[Contrast]:
    count, decided = len(rows.systems), compared.outcome != 0
    first, won = compared.first[decided], compared.outcome[decided] > 0
    pair = rows.system[first] * count + rows.system[compared.second[decided]]
    order = np.argsort(pair, kind="stable")
    starts = np.searchsorted(pair[order], np.arange(count * count + 1))
    contrasts = []
    for a, b in combinations(range(count), 2):
        chosen = order[starts[a * count + b] : starts[a * count + b + 1]]
        row = first[chosen]
        contrasts.append(compare_preference(won[chosen], rows.cluster[row], rows.annotator[row], a=a, b=b))
    return contrasts


def _places(rows: Rows, compared: Comparisons) -> list[Places | None]:
    def count_rows(as_first: int) -> Codes:
        as_one = np.bincount(compared.first[compared.outcome == as_first], minlength=len(rows))
        return as_one + np.bincount(compared.second[compared.outcome == -as_first], minlength=len(rows))

    above, tied, sizes = count_rows(-1), count_rows(0) + 1, np.bincount(rows.screen)
    ranked = sizes[rows.screen] > 1
    places: list[Places | None] = []
    for system in range(len(rows.systems)):
        chosen = ranked & (rows.system == system)
        start, span = above[chosen], tied[chosen]
        if not len(start):
            places.append(None)
            continue
        shares = [
            float((((start <= place) & (place < start + span)) / span).mean()) for place in range(sizes.max())
        ]
        sole, shared = ((start == 0) & (span == 1)).mean(), (start == 0).mean()
        places.append(Places(len(start), tuple(shares), float(sole), float(shared)))
    return places


def _resampled_ranges(rows: Rows, compared: Comparisons) -> dict[int, tuple[int, int]]:
    """Resampling whole listings; WMT resamples single comparisons, which makes the ranges too narrow."""
    count, decided = len(rows.systems), compared.outcome != 0
    first, second, won = compared.first[decided], compared.second[decided], compared.outcome[decided] > 0
    bundle = resampling.bundles(rows.cluster)[first]
    if len(np.unique(bundle)) < 2:
        return {}
    winner, loser = rows.system[np.where(won, first, second)], rows.system[np.where(won, second, first)]
    wins = sparse.csr_array(
        (np.ones(len(bundle)), (bundle, winner * count + loser)), (bundle.max() + 1, count**2)
    )
    merit = expected_wins((resampling.draws(wins.shape[0]) @ wins).reshape(-1, count, count)).round(10)
    # A system without a figure, or level with another, could have any of the ranks in question.
    best = 1 + (merit[:, None, :] > merit[:, :, None]).sum(axis=2)
    worst = count - (merit[:, None, :] < merit[:, :, None]).sum(axis=2)
    low, high = resampling.middle(best)[0], resampling.middle(worst)[1]
    return {system: (int(low[system]), int(high[system])) for system in range(count)}


def _overlapping(ranges: list[tuple[int, int]]) -> list[int]:
    """Number the runs of overlapping rank ranges."""
    numbers = [1]
    for cut in range(1, len(ranges)):
        apart = max(high for _, high in ranges[:cut]) < min(low for low, _ in ranges[cut:])
        numbers.append(numbers[-1] + apart)
    return numbers
