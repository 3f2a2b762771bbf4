"""Many systems at a glance: their scores and ranks, and a matrix of their pairs."""

from dataclasses import replace

from analytics.charts.intervals import Estimate, interval_chart
from analytics.figures import Finding
from analytics.figures.pairs import behind_pair, verdict_cell
from analytics.figures.systems import RANK_NOTE, RANK_RANGE, rank_range
from analytics.stats.pair_result import Pair
from analytics.stats.results import SystemResult
from analytics.stats.sentences.outcomes import STANDINGS, outcome_notes
from core.charts import Chart
from core.tables import (
    INTERVAL,
    MISSING,
    Cell,
    Column,
    LazyRows,
    Table,
    count,
    interval,
    number,
    words,
    written,
)

MOST_SYSTEMS_DRAWN = 30
MOST_CELLS_ON_A_PAGE = 2_000


def _score(finding: Finding, system: SystemResult) -> float | None:
    """The figure by which the systems are sorted."""
    if system.expected_wins:
        return system.expected_wins.value
    return system.adjusted if any(s.adjusted is not None for s in finding.result.systems) else system.score


def _score_name(finding: Finding) -> str:
    name = finding.result.sorted_by
    return name[0].upper() + name[1:]


def leaderboard_table(finding: Finding) -> Table:
    result, form = finding.result, ".3f" if finding.ranking else ".2f"
    against = {pair.a: pair for pair in finding.pairs} if result.baseline else {}
    columns = [
        words("System"),
        Column(f"{_score_name(finding)} {'↑' if finding.sign > 0 else '↓'}"),
        INTERVAL,
    ]
    if result.baseline:
        columns += [Column("Wins against the baseline" if finding.ranking else "Better than the baseline by")]
        columns += [words("Verdict")]
    else:
        columns += [RANK_RANGE, Column("Cluster")]
    rows = []
    for system in result.systems:
        score = _score(finding, system)
        cells = [
            finding.system(system.name),
            number(score, form, url="" if score is None else finding.behind(system=system.name)),
            interval(system.low, system.high, form),
        ]
        if pair := against.get(system.name):
            cells += [_lead(finding, pair), verdict_cell(pair)]
        elif result.baseline:
            cells += [Cell(MISSING), Cell("the baseline")]
        else:
            cells += [rank_range(system.rank_range), count(system.cluster)]
        rows.append(cells)
    notes = [finding.order, STANDINGS, *finding.coverage]
    if result.baseline:
        notes += [*finding.whole_set, *outcome_notes(finding.pairs)]
    else:
        notes += [RANK_NOTE, "Every system of a cluster beats every system of the later ones."]
    title = f"{finding.label}: leaderboard"
    return Table(f"{finding.slug}-leaderboard", title, columns, rows, notes).without_empty_columns()


def leaderboard_chart(finding: Finding) -> Chart | None:
    estimates = [
        Estimate(s.name, "", score, s.low, s.high, written(score), finding.colours.get(s.name), decided=True)
        for s in finding.result.systems[:MOST_SYSTEMS_DRAWN]
        if (score := _score(finding, s)) is not None
    ]
    if not estimates:
        return None
    note = f"Bars are 95% intervals. {STANDINGS}"
    if len(finding.result.systems) > MOST_SYSTEMS_DRAWN:
        note += f" These are the best {MOST_SYSTEMS_DRAWN}."
    return interval_chart(
        f"{finding.slug}-leaderboard",
        f"{finding.label}: the systems, best first",
        estimates,
        axis=f"{_score_name(finding)} ({'higher' if finding.sign > 0 else 'lower'} is better)",
        note=note,
        line="",
        details=[*([] if finding.ranking else [f"Judged on a scale {finding.scale}."]), *finding.coverage],
    )


def matrix_table(finding: Finding) -> Table:
    names = [system.name for system in finding.result.systems]
    pairs = {frozenset((pair.a, pair.b)): pair for pair in finding.result.pairs}

    def row_of(name: str) -> list[Cell]:
        cells = (
            Cell("") if other == name else _marked(finding, pairs[frozenset((name, other))].seen_from(name))
            for other in names
        )
        return [finding.system(name), count(names.index(name) + 1), *cells]

    columns = [words("System"), Column("No."), *(Column(str(place)) for place in range(1, len(names) + 1))]
    lead = "share of decided comparisons against" if finding.ranking else "lead in points over"
    notes = [
        finding.order,
        f"A cell has the row's {lead} the system with the column's number.",
        *finding.whole_set,
        "* They can be told apart.",
    ]
    if any(pair.favoured and not pair.better for pair in finding.result.pairs):
        notes.append("† Only these annotators are shown to favour one.")
    title, shown = f"{finding.label}: each system against each", MOST_CELLS_ON_A_PAGE // len(names)
    return Table(f"{finding.slug}-matrix", title, columns, LazyRows(names, row_of), notes, max(1, shown))


def _lead(finding: Finding, pair: Pair) -> Cell:
    value, form = pair.lead(finding.criterion)[0], ".0%" if finding.ranking else "+.2f"
    return number(value, form, strong=pair.better is not None, url=behind_pair(finding, pair))


def _marked(finding: Finding, pair: Pair) -> Cell:
    marks = "*" if pair.better else "†" if pair.favoured else ""
    return replace(_lead(finding, pair), marks=marks, shade=3 if pair.better == pair.a else 0)
