"""What the Metrics tab shows, part by part. Every table and chart is also a file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.utils.text import Truncator

from accounts.models import User
from analytics.downloads import Exhibit, exhibit_response
from analytics.meta.charts import agreement_chart, scatter_chart
from analytics.meta.status import Findings, meta_status
from analytics.meta.tables import COEFFICIENTS, Tables
from analytics.stats.meta.results import Disagreement, MetricResult
from campaigns.access import pinned_runs
from campaigns.models import Campaign
from core.charts import Chart
from core.criteria import Criterion
from core.errors import Refusal
from core.tables import MISSING, Cell, Column, Table, number, words
from translation.runs import outputs_by_listing

LONGEST_TEXT = 300
MOST_ROWS = 120


@dataclass(frozen=True)
class Exhibits:
    campaign: Campaign
    criterion: Criterion
    findings: Findings
    metric_name: str  # for the scatter plot and the disagreements; blank for the best metric

    @cached_property
    def tables(self) -> Tables:
        colours = {run.name: run.system.colour for run in pinned_runs(self.campaign)}
        return Tables(self.findings, self.criterion, colours)

    @cached_property
    def agreement(self) -> Chart | None:
        return agreement_chart(self.tables)

    @cached_property
    def by_system(self) -> list[Table]:
        return [self.tables.by_system(name) for name in COEFFICIENTS if self.tables.correlated]

    @cached_property
    def by_type(self) -> list[Table]:
        return [table for name in COEFFICIENTS if (table := self.tables.by_type(name))]

    @property
    def intervals(self) -> Table:
        return self.tables.intervals().shortened(MOST_ROWS)

    @cached_property
    def accuracies(self) -> list[Table]:
        tables = self.tables
        found = [tables.accuracies(), tables.system_accuracies(), tables.system_scores()]
        return [table for table in found if len(table.columns) > 1]

    @cached_property
    def tests(self) -> list[Table]:
        names = [name for name, ranking in self.findings.evaluation.rankings.items() if ranking.tests]
        return [self.tables.rankings(), *map(self.tables.tests, names)] if names else []

    @cached_property
    def choices(self) -> list[MetricResult]:
        return [metric for metric in self.tables.metrics if metric.correlations]

    @cached_property
    def metric(self) -> MetricResult | None:
        asked = [metric for metric in self.choices if metric.name == self.metric_name]
        return next(iter(asked + self.choices), None)

    @cached_property
    def scatter(self) -> Chart | None:
        return scatter_chart(self.tables, self.metric) if self.metric else None

    @cached_property
    def disagreements(self) -> list[Table]:
        """Table 8 of Echizen-ya et al., each way."""
        if (metric := self.metric) is None:
            return []
        ways = (
            ("underrated", f"Annotators liked these more than {metric.label} did", metric.underrated),
            ("overrated", f"{metric.label} liked these more than annotators did", metric.overrated),
        )
        texts = map(words, ("Listing", "System", "Source", "Output", "Reference"))
        columns = [*texts, Column("Annotators"), Column(metric.label)]
        note = "The outputs whose percentiles by the metric and by the median judgment lie furthest apart."
        return [
            Table(name, title, columns, [*self._rows(metric, found)], [note])
            for name, title, found in ways
            if found
        ]

    def _rows(self, metric: MetricResult, found: Sequence[Disagreement]) -> Iterator[list[Cell]]:
        listing_set, keys = self.campaign.listing_set, [one.listing for one in found]
        listings = {listing.key: listing for listing in listing_set.listings.filter(key__in=keys)}
        runs = {run.name: run for run in pinned_runs(self.campaign)}
        outputs = outputs_by_listing(list(runs.values()), listings.values())
        for one in found:
            listing, run = listings[one.listing], runs[one.system]
            yield [
                Cell(listing.key, url=f"{listing_set.get_absolute_url()}?{urlencode({'q': listing.key})}"),
                Cell(run.name, colour=run.system.colour),
                *map(
                    _text, (listing.source, outputs[listing.pk].get(run.pk), " | ".join(listing.references))
                ),
                number(one.human, ".3g"),
                number(one.metric, self.tables.form(metric)),
            ]

    @property
    def signatures(self) -> list[tuple[str, str]]:
        signatures = {source.name: source.signature for source in self.findings.sources}
        return [(metric.label, signatures[metric.name]) for metric in self.tables.metrics]

    def everything(self) -> Iterator[Exhibit]:
        if self.tables.metrics:
            yield from filter(None, (self.agreement, self.scatter))
            yield from (self.tables.summary(), *self.by_system, *self.by_type, self.tables.intervals())
            yield from (*self.accuracies, *self.tests, *self.disagreements)


def _text(text: str | None) -> Cell:
    """Shortened for a page, and whole in a spreadsheet."""
    return Cell(Truncator(text).chars(LONGEST_TEXT), (text,)) if text else Cell(MISSING)


def exhibit_file(request: HttpRequest, user: User, campaign: Campaign, name: str) -> HttpResponse:
    """The query may name a `criterion` and a `metric`."""
    status = meta_status(campaign, request.GET.get("criterion", ""), user)
    if not status.findings or not status.criterion:
        raise Refusal(status.reason or "The metrics have not been compared yet. Try again in a moment.")
    exhibits = Exhibits(campaign, status.criterion, status.findings, request.GET.get("metric", ""))
    # A file stands alone, so its title names the criterion.
    named = (replace(one, title=f"{status.criterion.label}: {one.title}") for one in exhibits.everything())
    return exhibit_response(request, campaign, named, name)
