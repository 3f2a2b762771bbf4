"""A catalogue's campaigns side by side. Each language keeps its own verdict, and nothing is pooled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

from django.http import HttpRequest, HttpResponse

from accounts.access import Visitor, is_viewer
from analytics.downloads import Exhibit, exhibit_response
from analytics.figures import JudgedTopic, topics_of
from analytics.figures.languages import languages_chart
from analytics.figures.systems import RANK_NOTE, rank_range
from analytics.overview import AllFigures, Overview
from analytics.results.dashboard import in_brief
from analytics.results.summary import MOST_ROWS_DRAWN
from analytics.stats.results import SystemResult
from analytics.stored_results import LatestResult, answer, ready
from analytics.unflagged import unflagged_findings
from campaigns.catalogues.languages import language_of
from campaigns.models import Campaign, CatalogueCampaign
from core.charts import Chart
from core.errors import Refusal
from core.tables import MISSING, Cell, Column, Table, count, words, written

NOT_POOLED = (
    "Each verdict is that language's own, with no correction for the number of languages. Languages have "
    "their own annotators, so compare systems within a language only."
)


@dataclass(frozen=True)
class OneLanguage:
    campaign: Campaign
    found: LatestResult[Overview]

    @property
    def name(self) -> str:
        return language_of(self.campaign.listing_set)

    def verdict(self, topic: JudgedTopic) -> str:
        return in_brief(topic.result, self.unflagged(topic))

    def unflagged(self, topic: JudgedTopic) -> str:
        return unflagged_findings(self.campaign, topic.result)

    @cached_property
    def topics(self) -> dict[str, JudgedTopic]:
        if self.found.value is None:
            return {}
        topics, analysis = topics_of(self.campaign), self.found.value.analysis
        return {
            result.criterion.name: JudgedTopic(
                **vars(topics[result.criterion.name]), result=result, rules=analysis.rules
            )
            for result in analysis.criteria
            # A draft's tasks may have changed since.
            if result.criterion.name in topics
        }


@dataclass(frozen=True)
class AcrossLanguages:
    """One criterion, in the languages that asked it."""

    rows: Sequence[tuple[OneLanguage, JudgedTopic]]

    @property
    def topic(self) -> JudgedTopic:
        return self.rows[0][1]

    @property
    def verdicts(self) -> list[tuple[OneLanguage, str]]:
        return [(language, language.verdict(topic)) for language, topic in self.rows]

    @property
    def has_warning(self) -> bool:
        return any(f.result.warning or language.unflagged(f) for language, f in self.rows)

    def chart(self, most: int | None = None) -> Chart | None:
        chart = languages_chart([(language.name, topic) for language, topic in self.rows], most)
        return replace(chart, details=[*chart.details, NOT_POOLED]) if chart else None

    @cached_property
    def table(self) -> Table:
        names = dict.fromkeys(name for _, topic in self.rows for name in topic.colours)
        systems = [] if self.topic.criterion.about_listing else list(names)
        figure = "Expected Wins" if self.topic.ranking else "mean"
        columns = [Column(name, parts=(figure, "rank from", "rank to")) for name in systems] or [
            Column("Mean")
        ]
        notes = ["Expected Wins." if self.topic.ranking else f"Means, {self.topic.direction}."]
        if systems:
            has_baseline = any(topic.result.baseline for _, topic in self.rows)
            notes.append("With a baseline there are no ranks." if has_baseline else RANK_NOTE)
        rows = [
            [
                Cell(language.name, url=topic.results_url),
                *_cells(topic, systems),
                count(topic.result.counts.judgments),
            ]
            for language, topic in self.rows
        ]
        columns = [words("Language"), *columns, Column("Judgments")]
        return self.topic.titled(Table("languages", "each language", columns, rows, notes))

    @property
    def with_verdicts(self) -> Table:
        """For a file, which stands alone."""
        rows = [
            [*row, Cell(verdict)] for row, (_, verdict) in zip(self.table.rows, self.verdicts, strict=True)
        ]
        columns, notes = [*self.table.columns, words("Verdict")], [*self.table.notes, NOT_POOLED]
        return replace(self.table, columns=columns, rows=rows, notes=notes)


def ranks_of(topic: JudgedTopic, system: SystemResult) -> tuple[int, int] | None:
    """With a baseline only its pairs are tested, so there are none."""
    return None if topic.result.baseline or not system.summary.n else system.rank_range


def _cells(topic: JudgedTopic, systems: Sequence[str]) -> list[Cell]:
    if not systems:
        return [Cell(written(mean := topic.result.overall.mean), (mean,))]
    cells = {}
    for system in topic.result.systems:
        ranks = ranks_of(topic, system)
        text = written(system.figure) + (f" (rank {rank_range(ranks).text})" if ranks else "")
        is_best = ranks == (1, 1) and bool(topic.result.pairs)
        cells[system.name] = Cell(text, (system.figure, *(ranks or (None, None))), strong=is_best)
    return [cells.get(name, Cell(MISSING, (None, None, None))) for name in systems]


def languages_of(group: CatalogueCampaign, user: Visitor, *, polled: bool = False) -> list[OneLanguage]:
    """A viewer sees no drafts. They leave the group's members too, which the page's heading counts."""
    if is_viewer(user, group.catalogue.project):
        group.members = [campaign for campaign in group.members if campaign.state != Campaign.State.DRAFT]
    if not (shown := group.members):
        raise Refusal(f"{group} has not opened yet, so it has no results.")
    return [OneLanguage(one, answer(one, AllFigures(), polled=polled, among=len(shown))) for one in shown]


def comparisons_of(languages: Sequence[OneLanguage]) -> list[AcrossLanguages]:
    names = dict.fromkeys(name for language in languages for name in language.topics)
    return [
        AcrossLanguages([(one, one.topics[name]) for one in languages if name in one.topics])
        for name in names
    ]


def languages_file(request: HttpRequest, group: CatalogueCampaign, name: str) -> HttpResponse:
    languages = languages_of(group, request.user)
    for language in languages:
        ready(language.found)
    comparisons = comparisons_of(languages)
    charts = (chart for one in comparisons for most in (MOST_ROWS_DRAWN, None) if (chart := one.chart(most)))
    exhibits = chain[Exhibit](charts, (one.with_verdicts for one in comparisons))
    return exhibit_response(request, Campaign(name=group.name, simulated=group.simulated), exhibits, name)
