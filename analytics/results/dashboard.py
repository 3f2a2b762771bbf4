"""What the page of details and the report show, in their order."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from accounts.models import User
from analytics.figures import JudgedTopic, leaderboard, pairs, summary, topics_of
from analytics.overview import Overview
from analytics.planning.summary import SequentialSummary, sequential_summary
from analytics.results import panels
from analytics.results.panels import PageLink, Panel, present
from analytics.stats.results import CriterionResult, Statement
from analytics.stats.sentences.verdict import doubt
from analytics.unflagged import Unflagged, unflagged_of
from campaigns.design.sample import seen_note
from campaigns.models import Campaign
from core.charts import Chart
from core.tables import Table
from scoring.tables import MetricTable


@dataclass(frozen=True)
class Verdict:
    topic: JudgedTopic
    sentences: Sequence[Statement]
    counts: str
    chart: Chart | None
    links: Sequence[PageLink]
    looks: SequentialSummary | None = None
    tables: Sequence[Table] = ()
    unflagged: Unflagged | None = None

    @property
    def in_brief(self) -> str:
        return in_brief(self.topic.result, self.unflagged.sentence if self.unflagged else "")


def in_brief(result: CriterionResult, unflagged: str) -> str:
    """The verdict's first sentence, with the cautions that must not be parted from it."""
    is_about_a_favourite = not any(pair.better for pair in result.pairs) and (
        not result.baseline or len(result.pairs) == 1
    )
    limit = doubt(result.pairs) if is_about_a_favourite else ""
    cautions = limit, result.warning, unflagged, result.audience
    return " ".join(filter(None, (str(_sentences(result)[0]), *cautions)))


def _sentences(result: CriterionResult) -> list[Statement]:
    about_groups = result.groups.verdict if result.groups and not result.pairs else ()
    return [*map(Statement, about_groups), *result.verdict_parts]


@dataclass(frozen=True)
class Dashboard:
    campaign: Campaign
    overview: Overview
    topics: Sequence[JudgedTopic]
    verdicts: Sequence[Verdict]
    panels: Sequence[Panel]
    metrics: MetricTable
    sequential: SequentialSummary | None
    # Whether it may name annotators, and say why any were excluded.
    names: bool

    @property
    def is_empty(self) -> bool:
        return not any(topic.result.overall.n for topic in self.topics)

    @cached_property
    def seen_note(self) -> str:
        return seen_note(self.campaign)

    @property
    def charts(self) -> list[Chart]:
        beside = [panel.beside[0] for panel in self.panels if panel.beside]
        return present(
            *(one.chart for one in self.verdicts), *beside, *(panel.chart for panel in self.panels)
        )

    @property
    def tables(self) -> list[Table]:
        found = [table for verdict in self.verdicts for table in verdict.tables]
        for panel in self.panels:
            found += [panel.beside[1]] if panel.beside else []
            found += [*panel.tables, *(table for fold in panel.folds for table in fold.tables)]
        return found

    @cached_property
    def papers_tables(self) -> list[PageLink]:
        """Where the details have what Calixto et al. (2017) report, as fragments of their address."""
        anovas = [f"anova-{at}" for at, panel in enumerate(self.panels, 1) if panel.anova]
        anovas += [f"table-{table.name}" for table in self.tables if table.name == "groups"]
        judged = [topic for topic in self.topics if topic.result.overall.n]
        rates = [f"table-{topic.slug}-pairs" for topic in judged if topic.ranking and topic.pairs]
        has_kappa = any(
            topic.result.agreement.cohen_kappa.value is not None and not topic.criterion.is_time
            for topic in self.topics
        )
        kappas = ["table-agreement"] if has_kappa else []
        places = {"ANOVA": anovas, "Preference rates": rates, "Cohen's kappa": kappas}
        return [PageLink(label, f"#{ids[0]}") for label, ids in places.items() if ids]


def verdicts_only(campaign: Campaign, overview: Overview, criteria: Sequence[str] = ()) -> Dashboard:
    """Without panels and metrics, which a first screen does not need. Of the named criteria, or of all."""
    by_name, rules = topics_of(campaign), overview.analysis.rules
    sequential = sequential_summary(campaign, overview.analysis.criteria)
    topics = [
        JudgedTopic(**vars(by_name[result.criterion.name]), result=result, rules=rules)
        for result in overview.analysis.criteria
        if not criteria or result.criterion.name in criteria
    ]
    verdicts = [
        _verdict(campaign, one, sequential if rules.looks_at(one.criterion.name) else None) for one in topics
    ]
    return Dashboard(campaign, overview, topics, verdicts, (), MetricTable(), sequential, names=False)


def dashboard_of(
    user: User, campaign: Campaign, overview: Overview, criteria: Sequence[str] = (), *, names: bool = True
) -> Dashboard:
    """Of the named criteria, or of all."""
    bare = verdicts_only(campaign, overview, criteria)
    topics, sequential, rules = bare.topics, bare.sequential, overview.analysis.rules
    judged = [topic for topic in topics if topic.result.overall.n]
    compared = any(topic.result.systems for topic in judged)
    metrics = summary.metrics_of(campaign, user) if compared else MetricTable()
    table = summary.summary_table(judged, metrics, sampled=bool(campaign.sample_size))
    shown = present(
        Panel("Systems", tables=[table], job=metrics.job) if table else None,
        *panels.of_critical(campaign, judged, overview),
        panels.of_parts(judged, overview),
        panels.of_groups(judged, final=rules.final),
        *(panels.of_details(topic, names=names) for topic in judged),
        Panel("Interim looks", tables=[sequential.table]) if sequential and sequential.table.rows else None,
        panels.of_exclusions(campaign, topics, overview),
        panels.of_agreement([topic for topic in judged if not topic.criterion.is_time], names=names),
        panels.of_annotators(campaign, judged, names=names),
    )
    return replace(bare, panels=shown, metrics=metrics, names=names)


def _verdict(campaign: Campaign, topic: JudgedTopic, looks: SequentialSummary | None) -> Verdict:
    result, sentences = topic.result, _sentences(topic.result)
    if not result.overall.n:
        return Verdict(topic, sentences, "", None, ())
    if caution := unflagged_of(campaign, result):
        # After the warning about critical errors, or else after the verdict and whom it holds for.
        after = (at + 1 for at, one in enumerate(sentences) if one.text == result.warning)
        sentences.insert(next(after, 2), Statement(caution.sentence))
    told = result.counts.told(topic.criterion)
    links = [_first_listings(topic), PageLink("Slice the result", topic.sliced())]
    chart, tables = pairs.pairs_chart(topic), []
    if topic.has_leaderboard:
        tables.append(leaderboard.leaderboard_table(topic))
    if topic.has_leaderboard and not result.baseline:
        chart = leaderboard.leaderboard_chart(topic)
        tables.append(leaderboard.matrix_table(topic))
    return Verdict(topic, sentences, told, chart, links, looks, tables, caution)


def _first_listings(topic: JudgedTopic) -> PageLink:
    pair = next((pair for pair in topic.pairs if pair.wins + pair.losses), None)
    if pair is None:
        return PageLink("See the judgments", topic.behind())
    verb, outcome = ("beats", "wins") if pair.wins >= pair.losses else ("loses to", "losses")
    return PageLink(f"Where {pair.a} {verb} {pair.b}", pairs.behind_pair(topic, pair, outcome=outcome))
