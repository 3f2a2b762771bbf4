"""What the page of details and the report show, in their order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple, TypeVar

from accounts.models import User
from analytics.errors.counts import CRITICAL
from analytics.errors.tables import remarks_url
from analytics.figures import JudgedTopic, agreement, leaderboard, pairs, people, summary, systems, topics_of
from analytics.figures.critical import critical_tables
from analytics.figures.slices import parts_table
from analytics.overview import Overview
from analytics.planning.summary import SequentialSummary, sequential_summary
from analytics.stats.pair_result import PairResult
from analytics.stats.results import Analysis, CriterionResult, Statement
from analytics.stats.sentences.anova import about_anova
from analytics.stats.sentences.verdict import doubt
from analytics.unflagged import Unflagged, unflagged_of
from campaigns.design.sample import seen_note
from campaigns.models import Campaign
from core.charts import Chart
from core.tables import Table
from core.wording import counted
from scoring.tables import MetricTable
from worker.models import Job

T = TypeVar("T")


class PageLink(NamedTuple):
    label: str
    url: str


class Fold(NamedTuple):
    """Tables that a page folds away and a report shows."""

    label: str
    tables: Sequence[Table]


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
class Panel:
    title: str
    sentences: Sequence[str] = ()
    about: str = ""  # a criterion's label, which the titles within need not repeat
    warning: str = ""
    # A chart with the table of its figures.
    beside: tuple[Chart, Table] | None = None
    chart: Chart | None = None
    tables: Sequence[Table] = ()
    notes: Sequence[str] = ()
    folds: Sequence[Fold] = ()
    links: Sequence[PageLink] = ()
    job: Job | None = None  # that is computing one of the tables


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
        return _present(
            *(one.chart for one in self.verdicts), *beside, *(panel.chart for panel in self.panels)
        )

    @property
    def tables(self) -> list[Table]:
        found = [table for verdict in self.verdicts for table in verdict.tables]
        for panel in self.panels:
            found += [panel.beside[1]] if panel.beside else []
            found += [*panel.tables, *(table for fold in panel.folds for table in fold.tables)]
        return found


def dashboard_of(
    user: User, campaign: Campaign, overview: Overview, criteria: Sequence[str] = (), *, names: bool = True
) -> Dashboard:
    """Of the named criteria, or of all."""
    topics, rules = topics_of(campaign), overview.analysis.rules
    sequential = sequential_summary(campaign, overview.analysis.criteria)
    topics = [
        JudgedTopic(**vars(topics[result.criterion.name]), result=result, rules=rules)
        for result in overview.analysis.criteria
        if not criteria or result.criterion.name in criteria
    ]
    judged = [topic for topic in topics if topic.result.overall.n]
    compared = any(topic.result.systems for topic in judged)
    metrics = summary.metrics_of(campaign, user) if compared else MetricTable()
    table = summary.summary_table(judged, metrics, sampled=bool(campaign.sample_size))
    panels = _present(
        Panel("Systems", tables=[table], job=metrics.job) if table else None,
        *_critical(campaign, judged, overview),
        _parts(judged, overview),
        _groups(judged, final=rules.final),
        *(_details(topic, names=names) for topic in judged),
        Panel("Looks", tables=[sequential.table]) if sequential and sequential.table.rows else None,
        _exclusions(campaign, topics, overview),
        _agreement([topic for topic in judged if not topic.criterion.is_time], names=names),
        _annotators(campaign, judged, names=names),
    )
    verdicts = [
        _verdict(campaign, one, sequential if rules.looks_at(one.criterion.name) else None) for one in topics
    ]
    return Dashboard(campaign, overview, topics, verdicts, panels, metrics, sequential, names)


def _present(*things: T | None) -> list[T]:
    return [thing for thing in things if thing]


def _verdict(campaign: Campaign, topic: JudgedTopic, looks: SequentialSummary | None) -> Verdict:
    result, sentences = topic.result, _sentences(topic.result)
    if not result.overall.n:
        return Verdict(topic, sentences, "", None, ())
    if caution := unflagged_of(campaign, result):
        # The second sentence may say for whom the first one holds, and critical errors come first.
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


def _critical(campaign: Campaign, topics: Sequence[JudgedTopic], overview: Overview) -> Iterator[Panel]:
    """One panel, unless criteria were asked of different listings, as in a file of several languages."""
    groups = {found.criteria: (one, found) for one in reversed(topics) if (found := one.result.critical)}
    for topic, found in reversed(groups.values()):
        rest = [one for one in overview.analysis.criteria if one.criterion.name not in found.criteria]
        only = {"criterion": topic.criterion.name} if any(one.systems for one in rest) else {}
        tables = critical_tables(topic, found, partial(remarks_url, campaign, kind=CRITICAL, **only))
        shares, *compared = map(topic.titled, tables) if only else tables
        yield Panel(
            "Critical errors",
            tables=[shares],
            folds=[Fold("Each pair of systems", compared)] if compared else [],
            links=[PageLink("Read the critical errors", remarks_url(campaign, kind=CRITICAL, **only))],
        )


def _parts(topics: Sequence[JudgedTopic], overview: Overview) -> Panel | None:
    split = [topic for topic in topics if topic.criterion.name in overview.parts]
    tables = [parts_table(topic, overview.parts[topic.criterion.name]) for topic in split]
    links = [
        PageLink(f"{topic.label}: intervals for each part", f"{topic.sliced()}&by=part") for topic in split
    ]
    return Panel("Parts", tables=tables, links=links) if tables else None


def _groups(topics: Sequence[JudgedTopic], *, final: bool) -> Panel | None:
    effects = _present(*(people.group_effects_table(topic, final=final) for topic in topics))
    tables = _present(people.groups_table(topics, final=final))
    if not tables and not effects:
        return None
    sentences = [
        f"{topic.label}: {' '.join(groups.verdict)}"
        for topic in topics
        if (groups := topic.result.groups) and groups.verdict and topic.result.pairs
    ]
    folds = [Fold("Each pair of systems, by group", effects)] if effects else []
    return Panel("Groups of annotators", sentences, tables=tables, folds=folds)


def _details(topic: JudgedTopic, *, names: bool) -> Panel:
    result, notes = topic.result, []
    if topic.ranking:
        beside = systems.ranks_taken(topic)
        more = [systems.strengths_table(topic)]
        label = "Expected Wins, Bradley-Terry and rank ranges"
        if identical := result.counts.identical_rankings:
            notes.append(f"Ties include {counted(identical, 'ranking')} in which all outputs were identical.")
    else:
        beside = systems.answers_given(topic)
        more = _present(systems.scores_table(topic), systems.standardised_table(topic, names=names))
        label = f"Rank ranges{', z-scores' if result.standardised else ''} and adjusted means"
        notes += [about_anova(result.anova)] if result.pairs else []
    tables, folds = _present(pairs.pairs_table(topic)), [Fold(label, more)] if result.systems else []
    # The leaderboard and its matrix stand in for the pairs at the top of the page.
    folded = topic.has_leaderboard and not result.baseline
    if folded:
        tables, folds = [], [Fold(f"All {len(result.pairs):,} pairs of systems", tables), *folds]
    return Panel(
        f"{topic.label} in detail",
        about=topic.label,
        beside=beside,
        chart=pairs.pairs_chart(topic) if folded else None,
        tables=tables,
        notes=notes,
        folds=folds,
    )


def _exclusions(campaign: Campaign, topics: Sequence[JudgedTopic], overview: Overview) -> Panel | None:
    if not (other := overview.with_excluded):
        return None
    excluded = campaign.annotators.exclude(excluded_at=None).count()
    sentences = [f"The results leave out {counted(excluded, 'excluded annotator')}."]
    for topic in topics:
        result = other[topic.criterion.name]
        if same_with_excluded(topic, other):
            sentences.append(f"{topic.label}: with them, the verdict would be the same.")
        else:
            told = (*result.verdict, *(result.groups.verdict if result.groups and not result.pairs else ()))
            sentences.append(f"{topic.label}, with them: {' '.join(told)}")
    tables = _present(*(pairs.exclusions_table(topic, other) for topic in topics))
    return Panel(
        "Exclusions", sentences, folds=[Fold("The figures with and without them", tables)] if tables else []
    )


def same_with_excluded(topic: JudgedTopic, with_excluded: Analysis) -> bool:
    result = with_excluded[topic.criterion.name]
    warns_alike = bool(result.warning) == bool(topic.result.warning)
    return bool(result.pairs) and warns_alike and _decisions(result.pairs) == _decisions(topic.result.pairs)


def _decisions(found: Sequence[PairResult]) -> set[tuple[frozenset[str], str | None, str | None]]:
    return {(frozenset((pair.a, pair.b)), pair.better, pair.favoured) for pair in found}


def _agreement(topics: Sequence[JudgedTopic], *, names: bool) -> Panel | None:
    if not topics:
        return None
    overlapping = [topic for topic in topics if topic.result.agreement.annotator_pairs]
    return Panel(
        "Agreement",
        [agreement.agreement_sentence(topic) for topic in topics],
        tables=_present(agreement.agreement_table(topics)),
        folds=[
            Fold(f"{one.label}: each annotator with the others", agreement.kappa_tables(one, names=names))
            for one in overlapping
        ],
        links=[PageLink(f"{one.label}: where annotators disagree most", one.behind()) for one in overlapping],
    )


def _annotators(campaign: Campaign, topics: Sequence[JudgedTopic], *, names: bool) -> Panel | None:
    progress = _present(people.progress_table(campaign)) if names else []
    folds = [Fold("Progress by annotator", progress)] if progress and not campaign.is_running else []
    if questionnaire := people.questionnaire_table(campaign, names=names):
        folds.append(Fold("Answers to the questionnaire", [questionnaire]))
    warning = " ".join(
        f"{topic.label}: workloads are uneven, from {load.least:,} to {load.most:,} judgments, so "
        f"{topic.result.counts.annotators:,} annotators weigh like {load.effective_annotators:.1f} "
        "and the verdict is less safe."
        for topic in topics
        if (load := topic.result.workload) and not load.even
    )
    tables = progress if campaign.is_running else []
    panel = Panel("Annotators", warning=warning, tables=tables, folds=folds)
    return panel if warning or tables or folds else None
