"""Systems judged by ranking: preferences, ranks, Expected Wins and Bradley-Terry strengths."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from analytics.stats import resampling
from analytics.stats.compare import Contrast, compare_preference
from analytics.stats.decisions import clusters
from analytics.stats.effects import Codes, Floats
from analytics.stats.pairs import MOST_SYSTEMS_SPELLED_OUT, WinCounts, best_first, deciding, level_for, tally
from analytics.stats.results import Figure, RankShares, SystemResult
from analytics.stats.rows import Rows, all_neighbours, number, ratio
from analytics.stats.scales import Binning, summarise
from analytics.stats.variance import Residuals
from core.rules import Rules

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


def contrasts(rows: Rows) -> list[Contrast]:
    compared = comparisons(rows)
    return _tally(rows, compared).added_to(_preferences(rows, compared))


def compare_systems(
    rows: Rows, scale: Binning, rules: Rules, *, in_full: bool
) -> tuple[list[SystemResult], list[Contrast]]:
    """The systems come best first."""
    count, compared = len(rows.systems), comparisons(rows)
    counts = _tally(rows, compared)
    expected = expected_wins(counts.wins)
    order = best_first(expected)
    # Ranks depend on how many systems are shown, so they come from the round that showed all of them.
    latest = rows.latest
    shares = _rank_shares(latest, compared if latest is rows else comparisons(latest))
    strengths = bradley_terry(counts) if in_full else [None] * count
    ranges = _resampled_ranges(rows, compared) if in_full and rules.final else {}
    apart = {(a, b) for a in ranges for b in ranges if ranges[a][1] < ranges[b][0]}
    numbers = clusters(order, apart) if ranges else [None] * count
    has_leaderboard = in_full and count > MOST_SYSTEMS_SPELLED_OUT
    intervals = _intervals(rows, rules, compared, counts) if has_leaderboard else {}
    systems = [
        SystemResult(
            name=rows.systems[system],
            summary=summarise(latest.value[latest.system == system], scale),
            low=intervals[system][0] if system in intervals else None,
            high=intervals[system][1] if system in intervals else None,
            places=shares[system],
            expected_wins=Figure(
                number(expected[system]), NOT_DECIDED if np.isnan(expected[system]) else None
            ),
            bradley_terry=strengths[system],
            resampled_rank_range=ranges.get(system),
            resampled_cluster=cluster,
        )
        for system, cluster in zip(order, numbers, strict=True)
    ]
    return systems, counts.added_to(_preferences(rows, compared))


def _tally(rows: Rows, compared: Comparisons) -> WinCounts:
    first, second = rows.system[compared.first], rows.system[compared.second]
    return tally(first, second, compared.outcome, len(rows.systems))


def expected_wins(wins: np.ndarray) -> Floats:
    """The mean win rate over the opponents with a decided comparison (Bojar et al. 2013).

    (..., systems, systems) -> (..., systems)
    """
    rates = ratio(wins, wins + np.swapaxes(wins, -1, -2))
    return ratio(np.nansum(rates, axis=-1), (~np.isnan(rates)).sum(axis=-1))


def bradley_terry(counts: WinCounts) -> list[Figure]:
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
    found = []
    for a, b in combinations(range(count), 2):
        chosen = order[starts[a * count + b] : starts[a * count + b + 1]]
        row = first[chosen]
        listing, annotator, cluster = _shared_by(rows, row)
        found.append(compare_preference(won[chosen], listing, annotator, cluster=cluster, a=a, b=b))
    return found


def _shared_by(rows: Rows, row: Codes) -> tuple[Codes, Codes, Codes | None]:
    return rows.listing[row], rows.annotator[row], None if rows.documents is None else rows.documents[row]


def _intervals(
    rows: Rows, rules: Rules, compared: Comparisons, counts: WinCounts
) -> dict[int, tuple[float, float]]:
    """Of Expected Wins, which is a weighted share of a system's decided comparisons."""
    decided = compared.outcome != 0
    row, won = compared.first[decided], compared.outcome[decided] > 0
    first, second = rows.system[row], rows.system[compared.second[decided]]
    met, expected = counts.wins + counts.wins.T, expected_wins(counts.wins)
    rates, found = ratio(counts.wins, met), {}
    level = level_for(rows.latest, rules, int(met.any(axis=1).sum()))
    for system in np.flatnonzero(met.any(axis=1)).tolist():
        own = np.flatnonzero((first == system) | (second == system))
        is_first, opponents = first[own] == system, int(np.count_nonzero(met[system]))
        opponent = np.where(is_first, second[own], first[own])
        weights = 1 / (met[system, opponent] * opponents)
        influence = weights * ((won[own] == is_first) - rates[system, opponent])
        uncertainty = Residuals(influence[None], opponents, *_shared_by(rows, row[own])).uncertainty(
            expected[system] - 0.5, np.ones(1), weights, per_listing=1, size=(1 + 1 / opponents) / 2
        )
        if ends := deciding(uncertainty, rows, rules).interval(expected[system], level):
            found[system] = max(ends[0], 0), min(ends[1], 1)
    return found


def spans(rows: Rows, compared: Comparisons) -> tuple[Codes, Codes]:
    """For each row: how many systems rank above its own, and how many (with its own) share its rank."""

    def count_rows(as_first: int) -> Codes:
        as_one = np.bincount(compared.first[compared.outcome == as_first], minlength=len(rows))
        return as_one + np.bincount(compared.second[compared.outcome == -as_first], minlength=len(rows))

    return count_rows(-1), count_rows(0) + 1


def _rank_shares(rows: Rows, compared: Comparisons) -> list[RankShares | None]:
    (above, tied), sizes = spans(rows, compared), np.bincount(rows.screen)
    ranked = sizes[rows.screen] > 1

    def shares_of(start: Codes, span: Codes) -> RankShares:
        spanned = (
            np.where((start <= rank) & (rank < start + span), 1 / span, 0) for rank in range(sizes.max())
        )
        sole, shared = ((start == 0) & (span == 1)).mean(), (start == 0).mean()
        return RankShares(len(start), tuple(float(one.mean()) for one in spanned), float(sole), float(shared))

    by_system = (ranked & (rows.system == system) for system in range(len(rows.systems)))
    return [shares_of(above[own], tied[own]) if own.any() else None for own in by_system]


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
    drawn = resampling.Resampler(wins.shape[0]).totals(wins).reshape(-1, count, count)
    merit = expected_wins(drawn).round(10)
    # A system without a figure, or level with another, could have any of the ranks in question.
    best = 1 + (merit[:, None, :] > merit[:, :, None]).sum(axis=2)
    worst = count - (merit[:, None, :] < merit[:, :, None]).sum(axis=2)
    low, high = resampling.middle(best)[0], resampling.middle(worst)[1]
    return {system: (int(low[system]), int(high[system])) for system in range(count)}
