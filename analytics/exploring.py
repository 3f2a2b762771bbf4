"""The slices that a request asks for, as tables and a chart."""

from collections.abc import Mapping
from dataclasses import dataclass

from analytics.figures import Topic, pairs, topics_of
from analytics.overview import AllFigures
from analytics.slicing import Sliced, criterion_named, require_way, ways_to_slice
from analytics.stats.why import Slices
from analytics.stored import Answer, answer
from analytics.tables import Table
from campaigns.models import Campaign
from core.charts import Chart


@dataclass(frozen=True)
class Exploration:
    topic: Topic
    by: str
    found: Answer[Slices]
    systems: list[str]
    first: str
    second: str
    table: Table | None = None
    chart: Chart | None = None
    pair_table: Table | None = None

    @property
    def exhibits(self) -> list[Table | Chart]:
        return [exhibit for exhibit in (self.table, self.chart, self.pair_table) if exhibit]


def explore(campaign: Campaign, query: Mapping[str, object]) -> Exploration:
    """The query has `criterion`, `by`, and the systems to draw, `first` and `second`. All are optional."""
    given = {name: str(query.get(name, "")) for name in ("criterion", "by", "first", "second", "v")}
    topic, ways = (
        topics_of(campaign)[criterion_named(campaign, given["criterion"]).name],
        ways_to_slice(campaign),
    )
    by = given["by"] or next(iter(ways))
    require_way(campaign, by)
    found = answer(campaign, Sliced(topic.criterion.name, by), version=given["v"])
    overview = answer(campaign, AllFigures(), version=given["v"]).value
    systems = (
        [s.name for s in overview.analysis[topic.criterion.name].systems] if overview else list(topic.colours)
    )
    first = given["first"] if given["first"] in systems else next(iter(systems), "")
    others = [name for name in systems if name != first]
    second = given["second"] if given["second"] in others else next(iter(others), "")
    if not (slices := found.value) or not slices.slices:
        return Exploration(topic, by, found, systems, first, second)
    way = ways[by] if ":" in by else ways[by].lower()
    return Exploration(
        topic,
        by,
        found,
        systems,
        first,
        second,
        table=pairs.slices_table(topic, slices, systems, way),
        chart=pairs.slices_chart(topic, slices, first, second, way),
        pair_table=pairs.slices_pairs_table(topic, slices, first, second, way),
    )
