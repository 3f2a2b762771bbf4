"""A campaign's results as tables and charts."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from urllib.parse import urlencode

from django.urls import reverse
from django.utils.text import slugify

from analytics.stats.decisions import CONFIDENCE
from analytics.stats.pair_result import PairResult
from analytics.stats.pairs import MOST_SYSTEMS_SPELLED_OUT
from analytics.stats.results import CriterionResult
from campaigns.access import pinned_runs
from campaigns.models import Campaign
from campaigns.records import criteria_of
from core.criteria import Criterion
from core.rules import Rules
from core.tables import Cell, Column, Table
from core.wording import better_end

INTERVAL = Column(f"{CONFIDENCE} interval", parts=("low", "high"))
BARS = f"Bars are {CONFIDENCE} intervals"


@dataclass(frozen=True)
class Topic:
    """One criterion, with what its tables and charts need to name, colour and link things."""

    criterion: Criterion
    slug: str
    colours: Mapping[str, int]
    results_url: str

    @property
    def ranking(self) -> bool:
        return self.criterion.kind == "rank"

    @property
    def label(self) -> str:
        # An imported criterion is called after its column.
        label = self.criterion.label
        return label[:1].upper() + label[1:] if label.islower() else label

    @property
    def direction(self) -> str:
        criterion = self.criterion
        if self.ranking:
            return ""
        if criterion.points:
            first, last = criterion.points[0], criterion.points[-1]
            return f"from {first.value:g} ({first.label}) to {last.value:g} ({last.label})"
        better = better_end(criterion.lower_is_better)
        if criterion.minimum is None or criterion.maximum is None:
            return better
        return f"from {criterion.minimum:g} to {criterion.maximum:g}; {better}"

    @property
    def scale(self) -> str:
        """The words after “on a scale”."""
        has_ends = self.criterion.points or self.criterion.span is not None
        return self.direction if has_ends else f"where {self.direction}"

    def titled(self, table: Table) -> Table:
        """With the criterion in its name and title."""
        name, title = f"{self.slug}-{table.name}", f"{self.label}: {table.title}"
        return replace(table, name=name, title=title, short_title=table.title)

    def system(self, name: str, url: str = "") -> Cell:
        return Cell(name, colour=self.colours.get(name), url=url)

    def behind(self, **selection: object) -> str:
        """The address of the listings behind a figure. The keywords are fields of `drilldown.Selection`."""
        given = {name: value for name, value in selection.items() if value is not None}
        return f"{self.results_url}listings/?{urlencode({'criterion': self.criterion.name, **given})}"

    def sliced(self) -> str:
        return f"{self.results_url}slices/?{urlencode({'criterion': self.criterion.name})}"


@dataclass(frozen=True)
class JudgedTopic(Topic):
    result: CriterionResult
    rules: Rules

    @cached_property
    def pairs(self) -> list[PairResult]:
        """As every table and chart has them: the higher system first, or else the baseline second."""
        return [pair.against(self.result.baseline) for pair in self.result.pairs]

    @property
    def has_leaderboard(self) -> bool:
        return len(self.result.systems) > MOST_SYSTEMS_SPELLED_OUT

    @property
    def order(self) -> str:
        """The note under a table of systems."""
        return f"Sorted by {self.result.sorted_by}, best first."

    @property
    def pair_order(self) -> str:
        return f"Sorted by the systems' {self.result.sorted_by}, best first."

    @property
    def coverage(self) -> list[str]:
        """The note under figures that leave out the listings for which all systems wrote the same."""
        if not self.rules.identical_listings or not self.result.systems:
            return []
        noun = self.criterion.sampled_noun
        return [f"{self.label} covers only the {noun}s on which the systems' outputs differ."]

    @property
    def whole_set(self) -> list[str]:
        """The note under differences, which are then smaller than those between the means."""
        if not self.rules.identical_listings or self.ranking or self.rules.uneven:
            return []
        identical = f"{self.criterion.sampled_noun}s with identical outputs"
        return [f"Differences hold for the whole set, in which {identical} count as 0."]


def topics_of(campaign: Campaign) -> dict[str, Topic]:
    """By the criterion's name."""
    colours = {run.name: run.system.colour for run in pinned_runs(campaign)}
    url = reverse("analytics:results", args=[campaign.pk])
    criteria = criteria_of(campaign)
    slugs = [slugify(criterion.name).replace("_", "-")[:40] for criterion in criteria]
    if not all(slugs) or len(set(slugs)) < len(slugs):
        slugs = [f"criterion-{number}" for number in range(1, len(slugs) + 1)]
    return {c.name: Topic(c, slug, colours, url) for c, slug in zip(criteria, slugs, strict=True)}
