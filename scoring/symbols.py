"""The symbols, such as †, that say which systems a score is significantly better than."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from string import ascii_lowercase

from core.wording import listed

# The level and the first two symbols are those of Table 3 in Calixto et al. 2017.
ALPHA = 0.01
SYMBOLS = ("†", "‡", "§", "¶", *ascii_lowercase)


def symbols_for(
    names: Sequence[str], wins: Collection[tuple[str, int, int]]
) -> tuple[dict[tuple[str, int], str], str]:
    """The symbols by metric and row, and their legend. A win is (metric, winner's row, loser's row)."""
    if not wins:
        return {}, f"No difference is significant at p < {ALPHA}."
    beaten: dict[tuple[str, int], list[int]] = defaultdict(list)
    for metric, winner, loser in sorted(wins):
        beaten[metric, winner].append(loser)
    losers = sorted({loser for _, _, loser in wins})
    if len(losers) > len(SYMBOLS):
        legend = f"(n): significantly better than n of the other systems, with p < {ALPHA}."
        return {cell: f"({len(rows)})" for cell, rows in beaten.items()}, legend
    symbols = dict(zip(losers, SYMBOLS, strict=False))
    named = listed([f"{names[row]} ({symbol})" for row, symbol in symbols.items()], "or")
    legend = f"Significantly better than {named}, with p < {ALPHA}."
    return {cell: "".join(symbols[row] for row in rows) for cell, rows in beaten.items()}, legend
