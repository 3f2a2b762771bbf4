"""The slices that a request asks for, as tables and a chart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from analytics.figures import BARS, JudgedTopic, Topic, topics_of
from analytics.figures.pairs import TALLY, interval_row, lead_cells, lead_chart, lead_columns, tally_cells
from analytics.overview import AllFigures
from analytics.slices import FIELD, PART, Sliced, criterion_named, first_way, label_of_way
from analytics.stats.pair_result import PairResult
from analytics.stats.pairs import MOST_SYSTEMS_SPELLED_OUT
from analytics.stats.slices import Slice, Slices
from analytics.stored_results import LatestResult, answer, ready
from campaigns.models import Campaign
from core.charts import Chart
from core.tables import MISSING, Cell, Column, Table, count, number, words

MOST_SLICES_DRAWN = 30
ORDER = "Sorted by the slices' values."


@dataclass(frozen=True)
class Exploration:
    """One criterion, sliced in one way. `first` and `second` are the two systems that are compared."""

    topic: Topic
    by: str
    way: str  # `by`, in the words of a title
    found: LatestResult[Slices]
    systems: list[str]
    first: str
    second: str

    @property
    def exhibits(self) -> list[Table | Chart]:
        ready(self.found)
        return [exhibit for exhibit in (self.table, self.chart, self.pair_table) if exhibit]

    @property
    def _slices(self) -> tuple[Slice, ...]:
        return self.found.value.slices if self.found.value else ()

    @cached_property
    def _pairs(self) -> dict[str, PairResult]:
        """The first system against the second, by the slice's label."""
        return {
            part.label: pair.seen_from(self.first)
            for part in self._slices
            for pair in part.pairs
            if {pair.a, pair.b} == {self.first, self.second}
        }

    @property
    def _pair_title(self) -> str:
        return f"{self.topic.label}: {self.first} against {self.second}, by {self.way}"

    @cached_property
    def chart(self) -> Chart | None:
        rows = [
            replace(row, right=label, left="")
            for label, pair in self._pairs.items()
            if (row := interval_row(self.topic, pair))
        ]
        note = f"Exploratory, so no slice has a verdict. {BARS}, in the colour of the system ahead."
        if len(rows) > MOST_SLICES_DRAWN:
            sizes = {part.label: part.counts.judgments for part in self._slices}
            largest = sorted(rows, key=lambda row: -sizes[row.right])[:MOST_SLICES_DRAWN]
            note += f" These are the largest {MOST_SLICES_DRAWN} of {len(rows):,}; the table has them all."
            rows = [row for row in rows if row in largest]
        systems = self.first, self.second
        return lead_chart(self.topic, "slice-intervals", self._pair_title, rows, note, systems)

    @cached_property
    def pair_table(self) -> Table | None:
        rows = [
            [
                Cell(label),
                *lead_cells(self.topic, pair, by=self.by, slice=label),
                *tally_cells(self.topic, pair, by=self.by, slice=label),
            ]
            for label, pair in self._pairs.items()
        ]
        if not rows:
            return None
        columns = [words("Slice"), *lead_columns(self.topic), *TALLY]
        return Table("slice-pairs", self._pair_title, columns, rows, [ORDER, ready(self.found).note])

    @cached_property
    def table(self) -> Table | None:
        if not self._slices:
            return None
        table = _table(self.topic, self.by, self._slices, self.systems, [ORDER, ready(self.found).note])
        return replace(table, title=f"{self.topic.label} by {self.way}")


def parts_table(topic: JudgedTopic, parts: Sequence[Slice]) -> Table:
    systems = [system.name for system in topic.result.systems]
    table = _table(topic, PART, parts, systems, ["The verdict is about all parts together."])
    return topic.titled(
        replace(table, name="parts", title="by part", columns=[words("Part"), *table.columns[1:]])
    )


def _table(topic: Topic, by: str, slices: Sequence[Slice], systems: list[str], notes: list[str]) -> Table:
    # A part's slice has one row of each product, so it counts products.
    noun = topic.criterion.document_noun if by == PART else topic.criterion.noun
    columns = [words("Slice"), *map(Column, (f"{noun.capitalize()}s", "Judgments", *(systems or ["Mean"])))]
    figures = "Figures are Expected Wins." if topic.ranking else f"Means, {topic.direction}."
    rows = [_row(topic, by, one, systems) for one in slices]
    return Table("slices", "", columns, rows, [figures, *notes])


def _row(topic: Topic, by: str, part: Slice, systems: list[str]) -> list[Cell]:
    url = topic.behind(by=by, slice=part.label)
    figures = {
        system.name: number(system.figure, url=topic.behind(system=system.name, by=by, slice=part.label))
        for system in part.systems
        if system.summary.n
    }
    counts = [count(part.counts.listings, url=url), count(part.counts.judgments, url=url)]
    scores = [figures.get(name, Cell(MISSING)) for name in systems] or [number(part.mean)]
    return [Cell(part.label), *counts, *scores]


def explore(campaign: Campaign, query: Mapping[str, object], *, every_pair: bool = False) -> Exploration:
    """The query has `criterion`, `by`, and the systems to draw, `first` and `second`. All are optional."""
    given = {name: str(query.get(name, "")) for name in ("criterion", "by", "first", "second", "v")}
    topic = topics_of(campaign)[criterion_named(campaign, given["criterion"]).name]
    by = given["by"] or first_way(campaign, topic.criterion)
    way = label_of_way(campaign, by)
    overview = answer(campaign, AllFigures(), version=given["v"]).value
    result = overview and overview.analysis[topic.criterion.name]
    systems = [system.name for system in result.systems] if result else list(topic.colours)
    baseline = result.baseline if result else None
    first = given["first"] if given["first"] in systems else next((s for s in systems if s != baseline), "")
    others = sorted((name for name in systems if name != first), key=lambda name: name != baseline)
    second = given["second"] if given["second"] in others else next(iter(others), "")
    # Every pair of many systems, in every slice, would take long to store and to load.
    pair = () if every_pair or len(systems) <= MOST_SYSTEMS_SPELLED_OUT else sorted((first, second))
    found = answer(campaign, Sliced(topic.criterion.name, by, *pair), version=given["v"])
    return Exploration(topic, by, way if by.startswith(FIELD) else way.lower(), found, systems, first, second)
