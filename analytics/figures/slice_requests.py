"""The slices that a request asks for, as tables and a chart."""

from collections.abc import Mapping
from dataclasses import dataclass

from analytics.figures import Topic, slices, topics_of
from analytics.overview import AllFigures
from analytics.slices import Sliced, criterion_named, first_way, require_way, ways_to_slice
from analytics.stats.pairs import MOST_SYSTEMS_SPELLED_OUT
from analytics.stats.slices import Slices
from analytics.stored_results import StoredAnswer, answer
from campaigns.models import Campaign
from core.charts import Chart
from core.tables import Table


@dataclass(frozen=True)
class Exploration:
    topic: Topic
    by: str
    found: StoredAnswer[Slices]
    systems: list[str]
    first: str
    second: str
    table: Table | None = None
    chart: Chart | None = None
    pair_table: Table | None = None

    @property
    def exhibits(self) -> list[Table | Chart]:
        return [exhibit for exhibit in (self.table, self.chart, self.pair_table) if exhibit]


def explore(campaign: Campaign, query: Mapping[str, object], *, every_pair: bool = False) -> Exploration:
    """The query has `criterion`, `by`, and the systems to draw, `first` and `second`. All are optional."""
    given = {name: str(query.get(name, "")) for name in ("criterion", "by", "first", "second", "v")}
    topic, ways = (
        topics_of(campaign)[criterion_named(campaign, given["criterion"]).name],
        ways_to_slice(campaign),
    )
    by = given["by"] or first_way(campaign)
    require_way(campaign, by)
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
    if not (parts := found.value) or not parts.slices:
        return Exploration(topic, by, found, systems, first, second)
    way = ways[by] if ":" in by else ways[by].lower()
    return Exploration(
        topic,
        by,
        found,
        systems,
        first,
        second,
        table=slices.slices_table(topic, parts, systems, way),
        chart=slices.slices_chart(topic, parts, first, second, way),
        pair_table=slices.slices_pairs_table(topic, parts, first, second, way),
    )
