"""Many systems at a glance: their scores and ranks, and a matrix of their pairs."""

from dataclasses import replace

from django.utils.text import capfirst

from analytics.charts.intervals import IntervalRow, interval_chart
from analytics.figures import BARS, INTERVAL, JudgedTopic
from analytics.figures.pairs import behind_pair, verdict_cell
from analytics.figures.systems import MOST_SYSTEMS_DRAWN, RANK_NOTE, standing
from analytics.stats.pair_result import PairResult
from analytics.stats.results import SystemResult
from analytics.stats.sentences.outcomes import STANDINGS, outcome_notes
from core.charts import Chart
from core.tables import (
    MISSING,
    Cell,
    CellsByColumn,
    Column,
    LazyRows,
    Table,
    count,
    interval,
    number,
    words,
    written,
)
from core.wording import better_end, with_arrow

MOST_CELLS_ON_A_PAGE = 2_000


def _score(topic: JudgedTopic, system: SystemResult) -> float | None:
    """The figure by which the systems are sorted."""
    if system.expected_wins:
        return system.expected_wins.value
    return system.adjusted if any(s.adjusted is not None for s in topic.result.systems) else system.score


def leaderboard_table(topic: JudgedTopic) -> Table:
    result, form = topic.result, ".3f" if topic.ranking else ".2f"
    against = {pair.a: pair for pair in topic.pairs} if result.baseline else {}
    heading = with_arrow(capfirst(result.sorted_by), topic.criterion.lead_sign < 0)
    lead = "Wins against the baseline" if topic.ranking else "Better than the baseline by"

    def row_of(system: SystemResult) -> CellsByColumn:
        score, pair = _score(topic, system), against.get(system.name)
        no_verdict = Cell("the baseline" if result.baseline else MISSING)
        return {
            words("System"): topic.system(system.name),
            heading: number(score, form, url="" if score is None else topic.behind(system=system.name)),
            INTERVAL: interval(system.low, system.high, form),
            lead: _lead(topic, pair) if pair else Cell(MISSING),
            words("Verdict"): verdict_cell(pair) if pair else no_verdict,
            **standing(topic, system),
        }

    notes = [topic.order, STANDINGS, *topic.coverage]
    if result.baseline:
        notes += [*topic.whole_set, *outcome_notes(topic.pairs)]
    else:
        notes += [RANK_NOTE, "Every system of a cluster beats every system of the later ones."]
    return topic.titled(Table.of("leaderboard", "leaderboard", [*map(row_of, result.systems)], notes))


def leaderboard_chart(topic: JudgedTopic, most: int = MOST_SYSTEMS_DRAWN) -> Chart | None:
    rows = [
        IntervalRow(s.name, "", score, s.low, s.high, written(score), topic.colours.get(s.name), decided=True)
        for s in topic.result.systems[:most]
        if (score := _score(topic, s)) is not None
    ]
    if not rows:
        return None
    note = f"{BARS}. {STANDINGS}"
    if len(topic.result.systems) > most:
        note += f" These are the best {most}."
    title = "the systems, best first"
    chart = interval_chart(
        f"{topic.slug}-leaderboard",
        f"{topic.label}: {title}",
        rows,
        axis=f"{capfirst(topic.result.sorted_by)} ({better_end(topic.criterion.lead_sign < 0)})",
        note=note,
        line="",
        details=[*([] if topic.ranking else [f"Judged on a scale {topic.scale}."]), *topic.coverage],
    )
    return replace(chart, short_title=title)


def matrix_table(topic: JudgedTopic) -> Table:
    names = [system.name for system in topic.result.systems]
    pairs = {frozenset((pair.a, pair.b)): pair for pair in topic.result.pairs}

    def row_of(name: str) -> list[Cell]:
        seen = (None if other == name else pairs[frozenset((name, other))].seen_from(name) for other in names)
        cells = (_matrix_cell(topic, pair) if pair else Cell("") for pair in seen)
        return [topic.system(name), count(names.index(name) + 1), *cells]

    columns = [words("System"), Column("No."), *(Column(str(n)) for n in range(1, len(names) + 1))]
    lead = (
        "share of decided comparisons against" if topic.ranking else f"lead in {topic.criterion.measure} over"
    )
    notes = [
        topic.order,
        f"A cell has the row's {lead} the system with the column's number.",
        *topic.whole_set,
        "* They can be told apart.",
    ]
    if any(pair.favoured and not pair.better for pair in topic.result.pairs):
        notes.append("† Only these annotators are shown to favour one.")
    rows, shown = LazyRows(names, row_of), max(1, MOST_CELLS_ON_A_PAGE // len(names))
    return topic.titled(Table("matrix", "each system against each", columns, rows, notes, shown))


def _lead(topic: JudgedTopic, pair: PairResult) -> Cell:
    value, form = pair.lead(topic.criterion)[0], ".0%" if topic.ranking else "+.2f"
    return number(value, form, strong=pair.better is not None, url=behind_pair(topic, pair))


def _matrix_cell(topic: JudgedTopic, pair: PairResult) -> Cell:
    sign = "*" if pair.better else "†" if pair.favoured else ""
    return replace(_lead(topic, pair), superscript=sign, shade=3 if pair.better == pair.a else 0)
