"""The annotators: their progress, their groups, and what they said about themselves."""

from collections.abc import Sequence
from dataclasses import replace

from django.utils.timezone import localtime

from analytics.figures import JudgedTopic
from analytics.figures.pairs import lead_columns
from analytics.figures.systems import MEAN_AND_SD
from analytics.stats.groups_result import Anova
from analytics.stats.scales import NOT_FINAL
from campaigns.design.questionnaire import parse_questionnaire, tally_questionnaire
from campaigns.models import Annotator, Campaign
from campaigns.records import group_of
from core.tables import (
    MISSING,
    Cell,
    CellsByColumn,
    Column,
    Table,
    count,
    mean_and_sd,
    number,
    probability,
    words,
)


def progress_table(campaign: Campaign) -> Table | None:
    rows: list[CellsByColumn] = [
        {
            words("Annotator"): Cell(one.name),
            words("Group"): Cell(group_of(one) or MISSING),
            "Screens": count(one.answer_count),
            "Minutes": number(one.seconds / 60 or None, ",.1f"),
            "Last seen": Cell(f"{localtime(at):%Y-%m-%d %H:%M}" if (at := one.last_seen_at) else MISSING),
            words("Note"): Cell(_state(campaign, one)),
        }
        for one in campaign.annotators.order_by("-answer_count", "id")
    ]
    notes = ["Sorted by screens, most first."]
    return Table.of("progress", "Progress by annotator", rows, notes) if rows else None


def _state(campaign: Campaign, annotator: Annotator) -> str:
    if annotator.excluded_at:
        return "excluded"
    if annotator.failed_test:
        return "did not qualify"
    if campaign.imported:
        return MISSING
    return "link revoked" if annotator.revoked else MISSING if annotator.started_at else "not started"


def questionnaire_table(campaign: Campaign, *, names: bool) -> Table | None:
    """Without `names`, it leaves out what annotators typed, which may say who they are."""
    choices = parse_questionnaire(campaign.questionnaire)
    rows = [
        [Cell(tally.question), Cell(answer), count(n), number(n / tally.answered, ".0%")]
        for tally in (tally_questionnaire(campaign) if campaign.questionnaire else ())
        if names or choices[tally.question]
        for answer, n in tally.counts
    ]
    columns = [words("Question"), words("Answer"), Column("Annotators"), Column("Share")]
    notes = ["Sorted by how often an answer was given, by those whose judgments count and who answered."]
    return Table("questionnaire", "Answers to the questionnaire", columns, rows, notes) if rows else None


def _test_cells(anova: Anova) -> list[Cell]:
    freedom = Cell(f"{anova.df[0]}, {anova.df[1]}", anova.df) if anova.df else Cell(MISSING)
    return [number(anova.f), freedom, probability(anova.p)]


_TEST = [Column("F"), Column("df", parts=("between", "within")), Column("p")]
_NO_TEST = [Cell("")] * len(_TEST)


def _tested(table: Table, *, final: bool) -> Table | None:
    """Unless `final`, without the columns of p-values, which come last."""
    if not final:
        end = table.columns.index(_TEST[-1])
        rows = [row[:end] for row in table.rows]
        table = replace(table, columns=table.columns[:end], rows=rows, notes=[*table.notes, NOT_FINAL])
    return table if table.rows else None


def groups_table(topics: Sequence[JudgedTopic], *, final: bool) -> Table | None:
    """For the picture study, Table 2 of Calixto et al. (2017)."""
    rows, notes = [], ["In the order of the tasks, then of the groups' names."]
    notes.append("Mean ± SD over the annotators' own means, with a between-groups ANOVA on those.")
    for topic in topics:
        if not (groups := topic.result.groups):
            continue
        for index, arm in enumerate(groups.arms):
            figures = [count(arm.annotators), mean_and_sd(arm.mean, arm.sd)]
            test = _NO_TEST if index else _test_cells(groups.anova)
            rows.append([Cell(topic.label), Cell(arm.name), *figures, *test])
        if groups.arms:
            notes.append(f"{topic.label}: {topic.direction}.")
        if len(groups.arms) > 1 and groups.anova.f is None:
            notes.append(f"Its ANOVA is not defined. {groups.anova.reason}")
    columns = [words("Criterion"), words("Group"), Column("Annotators"), MEAN_AND_SD, *_TEST]
    return _tested(Table("groups", "Answers by group of annotators", columns, rows, notes), final=final)


def group_effects_table(topic: JudgedTopic, *, final: bool) -> Table | None:
    rows = []
    for effect in topic.result.groups.pairs if topic.result.groups else ():
        systems = [topic.system(effect.a), topic.system(effect.b)]
        test = [*_test_cells(effect.anova), probability(effect.p_holm)]
        for arm in effect.arms:
            lead = number(
                arm.mean and arm.mean * topic.criterion.lead_sign, ".1%" if topic.ranking else ".2f"
            )
            rows.append([*systems, Cell(arm.name), count(arm.annotators), lead, *test])
            test = [Cell("")] * len(test)  # a pair's test stands in its first row only
    names = map(words, ("First", "Second", "Group"))
    columns = [*names, Column("Annotators"), lead_columns(topic)[0], *_TEST, Column("Holm p")]
    what = "The test asks whether the groups differ in this gap, over the annotators' own gaps."
    notes = [topic.pair_order, what, *topic.coverage]
    table = Table("groups", "each pair of systems, by group", columns, rows, notes)
    return _tested(topic.titled(table), final=final)
