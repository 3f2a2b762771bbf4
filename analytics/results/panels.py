"""The panels of the details and the report: each is a heading with its tables and charts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeVar

from analytics.errors.counts import CRITICAL
from analytics.errors.tables import remarks_url
from analytics.figures import JudgedTopic, agreement, pairs, people, systems
from analytics.figures.critical import critical_tables
from analytics.figures.slices import parts_table
from analytics.overview import Overview
from analytics.stats.pair_result import PairResult
from analytics.stats.results import Analysis
from analytics.stats.sentences.anova import about_anova
from campaigns.models import Campaign
from core.charts import Chart
from core.tables import Table
from core.wording import counted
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
    anova: str = ""
    folds: Sequence[Fold] = ()
    links: Sequence[PageLink] = ()
    job: Job | None = None  # that is computing one of the tables


def present(*things: T | None) -> list[T]:
    return [thing for thing in things if thing]


def of_critical(campaign: Campaign, topics: Sequence[JudgedTopic], overview: Overview) -> Iterator[Panel]:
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


def of_parts(topics: Sequence[JudgedTopic], overview: Overview) -> Panel | None:
    split = [topic for topic in topics if topic.criterion.name in overview.parts]
    tables = [parts_table(topic, overview.parts[topic.criterion.name]) for topic in split]
    links = [
        PageLink(f"{topic.label}: intervals for each part", f"{topic.sliced()}&by=part") for topic in split
    ]
    return Panel("Parts", tables=tables, links=links) if tables else None


def of_groups(topics: Sequence[JudgedTopic], *, final: bool) -> Panel | None:
    effects = present(*(people.group_effects_table(topic, final=final) for topic in topics))
    tables = present(people.groups_table(topics, final=final))
    if not tables and not effects:
        return None
    sentences = [
        f"{topic.label}: {' '.join(groups.verdict)}"
        for topic in topics
        if (groups := topic.result.groups) and groups.verdict and topic.result.pairs
    ]
    folds = [Fold("Each pair of systems, by group", effects)] if effects else []
    return Panel("Groups of annotators", sentences, tables=tables, folds=folds)


def of_details(topic: JudgedTopic, *, names: bool) -> Panel:
    result, notes = topic.result, []
    if topic.ranking:
        beside = systems.ranks_taken(topic)
        more = [systems.strengths_table(topic)]
        label = "Expected Wins, Bradley-Terry and rank ranges"
        if identical := result.counts.identical_rankings:
            notes.append(f"Ties include {counted(identical, 'ranking')} in which all outputs were identical.")
    else:
        beside = systems.answers_given(topic)
        more = present(systems.scores_table(topic), systems.standardised_table(topic, names=names))
        label = f"Rank ranges{', z-scores' if result.standardised else ''} and adjusted means"
    tables, folds = present(pairs.pairs_table(topic)), [Fold(label, more)] if result.systems else []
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
        anova=about_anova(result.anova) if result.pairs and not topic.ranking else "",
        folds=folds,
    )


def of_exclusions(campaign: Campaign, topics: Sequence[JudgedTopic], overview: Overview) -> Panel | None:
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
    tables = present(*(pairs.exclusions_table(topic, other) for topic in topics))
    return Panel(
        "Exclusions", sentences, folds=[Fold("The figures with and without them", tables)] if tables else []
    )


def same_with_excluded(topic: JudgedTopic, with_excluded: Analysis) -> bool:
    result = with_excluded[topic.criterion.name]
    warns_alike = bool(result.warning) == bool(topic.result.warning)
    return bool(result.pairs) and warns_alike and _decisions(result.pairs) == _decisions(topic.result.pairs)


def _decisions(found: Sequence[PairResult]) -> set[tuple[frozenset[str], str | None, str | None]]:
    return {(frozenset((pair.a, pair.b)), pair.better, pair.favoured) for pair in found}


def of_agreement(topics: Sequence[JudgedTopic], *, names: bool) -> Panel | None:
    if not topics:
        return None
    overlapping = [topic for topic in topics if topic.result.agreement.annotator_pairs]
    return Panel(
        "Agreement",
        [agreement.agreement_sentence(topic) for topic in topics],
        tables=present(agreement.agreement_table(topics)),
        folds=[
            Fold(f"{one.label}: each annotator with the others", agreement.kappa_tables(one, names=names))
            for one in overlapping
        ],
        links=[PageLink(f"{one.label}: where annotators disagree most", one.behind()) for one in overlapping],
    )


def of_annotators(campaign: Campaign, topics: Sequence[JudgedTopic], *, names: bool) -> Panel | None:
    progress = present(people.progress_table(campaign)) if names else []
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
