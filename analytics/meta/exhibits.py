"""What the Metrics page shows, part by part. Every table and chart is also a file."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.utils.text import Truncator

from accounts.models import User
from analytics.downloads import Exhibit, exhibit_response
from analytics.meta.charts import agreement_chart, scatter_chart
from analytics.meta.judge_report import MissedError
from analytics.meta.status import MetaFigures, meta_status
from analytics.meta.tables import COEFFICIENTS, Tables
from analytics.stats.meta.results import Disagreement, MetricResult
from campaigns.access import pinned_runs
from campaigns.models import Campaign
from core.criteria import Criterion
from core.errors import Refusal
from core.tables import MISSING, Cell, Column, Table, number, words
from listings.models import Listing
from translation.runs import outputs_by_listing

LONGEST_TEXT = 300


class Exhibits:
    def __init__(self, campaign: Campaign, criterion: Criterion, findings: MetaFigures, chosen: str) -> None:
        """The scatter plot and the disagreements are those of the `chosen` metric, or else of the best."""
        self.campaign, self.runs = campaign, {run.name: run for run in pinned_runs(campaign)}
        self.judge = findings.judge
        colours = {name: run.system.colour for name, run in self.runs.items()}
        self.tables = tables = Tables(findings, criterion, colours)
        self.agreement = agreement_chart(tables)
        self.by_system = [tables.by_system(name) for name in COEFFICIENTS if tables.correlated]
        self.by_type = [table for name in COEFFICIENTS if (table := tables.by_type(name))]
        accuracies = tables.accuracies(), tables.system_accuracies(), tables.system_scores()
        self.accuracies = [table for table in accuracies if len(table.columns) > 1]
        tested = [name for name, ranking in findings.evaluation.rankings.items() if ranking.tests]
        self.tests = [tables.rankings(), *map(tables.tests, tested)] if tested else []
        signatures = {source.name: source.signature for source in findings.sources}
        self.signatures = [(one.label, signatures[one.name]) for one in tables.metrics]

        self.choices = [metric for metric in tables.metrics if metric.correlations]
        asked = [metric for metric in self.choices if metric.name == chosen]
        self.metric = next(iter(asked + self.choices), None)
        self.scatter = scatter_chart(tables, self.metric) if self.metric else None

    @cached_property
    def disagreements(self) -> list[Table]:
        """Table 8 of Echizen-ya et al., each way."""
        if (metric := self.metric) is None:
            return []
        ways = (
            ("underrated", f"Annotators liked these more than {metric.label} did", metric.underrated),
            ("overrated", f"{metric.label} liked these more than annotators did", metric.overrated),
        )
        texts = map(
            words, (self.tables.criterion.noun.capitalize(), "System", "Source", "Output", "Reference")
        )
        columns = [*texts, Column("Annotators"), Column(metric.label)]
        note = "The outputs whose percentiles by the metric and by the median judgment lie furthest apart."
        return [
            Table(name, title, columns, [*self._rows(metric, found)], [note])
            for name, title, found in ways
            if found
        ]

    @cached_property
    def missed(self) -> Table | None:
        """The critical errors that the judge missed."""
        if not self.judge or not self.judge.missed:
            return None
        columns = [*map(words, ("Id", "System", "Source", "Output", "The judge marked")), Column("Its score")]
        rows = [
            [*cells, _text("; ".join(one.marked) or "nothing"), number(one.score, ".0f")]
            for one, (_, cells) in zip(self.judge.missed, self._outputs(self.judge.missed), strict=True)
        ]
        notes = [f"The {len(rows)} that it scored highest."] if len(rows) < self.judge.missed_count else []
        return Table("missed", "Critical errors that the judge missed", columns, rows, notes)

    def _rows(self, metric: MetricResult, found: Sequence[Disagreement]) -> Iterator[list[Cell]]:
        for one, (listing, cells) in zip(found, self._outputs(found), strict=True):
            scores = number(one.human, ".3g"), number(one.metric, self.tables.forms[metric.name])
            yield [*cells, _text(" | ".join(listing.references)), *scores]

    def _outputs(self, found: Sequence[Disagreement | MissedError]) -> Iterator[tuple[Listing, list[Cell]]]:
        """Each one's listing, and the cells for its id, system, source and output."""
        listing_set, keys = self.campaign.listing_set, [one.listing for one in found]
        listings = {listing.key: listing for listing in listing_set.listings.filter(key__in=keys)}
        outputs = outputs_by_listing(list(self.runs.values()), listings.values())
        for one in found:
            listing, run = listings[one.listing], self.runs[one.system]
            key = Cell(listing.key, url=f"{listing_set.get_absolute_url()}?{urlencode({'q': listing.key})}")
            texts = map(_text, (listing.source, outputs[listing.pk].get(run.pk)))
            yield listing, [key, Cell(run.name, colour=run.system.colour), *texts]

    def everything(self) -> Iterator[Exhibit]:
        if self.tables.metrics:
            yield from filter(None, (self.agreement, self.scatter))
            yield from (self.tables.summary(), *self.by_system, *self.by_type, self.tables.intervals())
            yield from (*self.accuracies, *self.tests, *self.disagreements)
        yield from filter(None, [self.missed])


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
