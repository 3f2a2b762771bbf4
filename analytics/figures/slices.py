"""The comparison for each part of a campaign."""

from collections.abc import Sequence
from dataclasses import replace

from analytics.figures import BARS, Topic
from analytics.figures.pairs import TALLY, estimate_of, lead_cells, lead_chart, lead_columns, tally_cells
from analytics.stats.pair_result import PairResult
from analytics.stats.slices import Slices
from core.charts import Chart
from core.tables import MISSING, Cell, Column, Table, count, number, words

MOST_SLICES_DRAWN = 30
ORDER = "Sorted by the slices' values."


def _pairs(slices: Slices, a: str, b: str) -> dict[str, PairResult]:
    """`a` against `b`, by the slice's label."""
    return {
        part.label: pair.seen_from(a)
        for part in slices.slices
        for pair in part.pairs
        if {pair.a, pair.b} == {a, b}
    }


def slices_chart(topic: Topic, slices: Slices, a: str, b: str, way: str) -> Chart | None:
    estimates = [
        replace(estimate, right=label, left="")
        for label, pair in _pairs(slices, a, b).items()
        if (estimate := estimate_of(topic, pair))
    ]
    note = f"Exploratory, so no slice has a verdict. {BARS}, in the colour of the system ahead."
    if len(estimates) > MOST_SLICES_DRAWN:
        sizes = {part.label: part.counts.judgments for part in slices.slices}
        largest = sorted(estimates, key=lambda estimate: -sizes[estimate.right])[:MOST_SLICES_DRAWN]
        note += f" These are the largest {MOST_SLICES_DRAWN} of {len(estimates):,}; the table has them all."
        estimates = [estimate for estimate in estimates if estimate in largest]
    title = f"{topic.label}: {a} against {b}, by {way}"
    return lead_chart(topic, "slice-intervals", title, estimates, note, (a, b))


def slices_pairs_table(topic: Topic, slices: Slices, a: str, b: str, way: str) -> Table | None:
    rows = [
        [
            Cell(label),
            *lead_cells(topic, pair, by=slices.column, slice=label),
            *tally_cells(topic, pair, by=slices.column, slice=label),
        ]
        for label, pair in _pairs(slices, a, b).items()
    ]
    columns = [words("Slice"), *lead_columns(topic), *TALLY]
    title = f"{topic.label}: {a} against {b}, by {way}"
    return Table("slice-pairs", title, columns, rows, [ORDER, slices.note]) if rows else None


def slices_table(topic: Topic, slices: Slices, systems: Sequence[str], way: str) -> Table:
    rows = []
    for part in slices.slices:
        within = {"by": slices.column, "slice": part.label}
        figures = {
            system.name: number(
                system.expected_wins.value if system.expected_wins else system.summary.mean,
                url=topic.behind(system=system.name, **within),
            )
            for system in part.systems
            if system.summary.n
        }
        rows.append(
            [
                Cell(part.label),
                count(part.counts.listings, url=topic.behind(**within)),
                count(part.counts.judgments, url=topic.behind(**within)),
                *([figures.get(name, Cell(MISSING)) for name in systems] or [number(part.mean)]),
            ]
        )
    columns = [words("Slice"), *map(Column, ("Listings", "Judgments", *(systems or ["Mean"])))]
    notes = [
        ORDER,
        "Figures are Expected Wins." if topic.ranking else f"Means, {topic.direction}.",
        slices.note,
    ]
    return Table("slices", f"{topic.label} by {way}", columns, rows, notes)
