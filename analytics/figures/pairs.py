"""Tables and charts of pairs of systems. A lead is the first system's, and larger when that is better."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress

from analytics.charts.intervals import IntervalRow, interval_chart
from analytics.figures import BARS, INTERVAL, JudgedTopic, Topic
from analytics.stats.pair_result import PairResult
from analytics.stats.results import Analysis
from analytics.stats.sentences.outcomes import NOTES, TOO_CLOSE, outcome, outcome_notes
from core.charts import Chart
from core.tables import Cell, Column, LazyRows, Table, count, interval, number, probability, words, written

MOST_PAIRS_DRAWN = 10
MOST_RIVALS_DRAWN = 30
VERDICT = words("Verdict")
TALLY = [Column("Wins"), Column("Ties"), Column("Losses")]


def interval_row(topic: Topic, pair: PairResult) -> IntervalRow | None:
    value, low, high = pair.lead(topic.criterion)
    if value is None:
        return None
    text = written(value, ".0%" if topic.ranking else "+.2f")
    colour = topic.colours.get(pair.a if value >= (0.5 if topic.ranking else 0) else pair.b)
    return IntervalRow(pair.a, pair.b, value, low, high, text, colour, pair.better is not None)


def about_lone_dots(rows: Iterable[IntervalRow | None]) -> str:
    """To follow a chart's note, which promises bars."""
    has_one = any(row and (row.low is None or row.low == row.high) for row in rows)
    return " A dot has no bar while its judgments are too few or too alike." if has_one else ""


def lead_chart(
    topic: Topic, name: str, title: str, rows: Sequence[IntervalRow], note: str, systems: Sequence[str]
) -> Chart | None:
    if not rows:
        return None
    lead = f"{topic.criterion.measure.capitalize()} by which the first is better"
    axis = "Decided comparisons that the first wins" if topic.ranking else lead
    reach = None if topic.ranking else topic.criterion.span
    note += about_lone_dots(rows)
    chart = interval_chart(name, title, rows, axis=axis, shares=topic.ranking, reach=reach, note=note)
    details = [] if topic.ranking else [f"Judged on a scale {topic.scale}."]
    return replace(chart, details=details, legend={system: topic.colours.get(system) for system in systems})


def pairs_chart(topic: JudgedTopic, most: int = MOST_RIVALS_DRAWN) -> Chart | None:
    pairs, baseline = topic.pairs, topic.result.baseline
    notes = [
        f"{BARS}, in the colour of the system ahead.",
        "A filled dot shows two systems that can be told apart.",
    ]
    if not baseline and len(pairs) > MOST_PAIRS_DRAWN:
        pairs = [pair for pair in pairs if pair.a == topic.result.systems[0].name]
        notes.append("Only the leader's pairs are drawn; the table has them all.")
    if len(pairs) > most:
        pairs = pairs[:most]
        notes.append(f"These are the best {most}.")
    reasons = dict.fromkeys(_why_hollow(pair) for pair in pairs if pair.excludes_a_draw and not pair.better)
    notes += [f"A bar can miss the line and have a hollow dot: {reason}." for reason in reasons]
    if any(pair.state == "within" for pair in pairs):
        notes.append(NOTES[TOO_CLOSE])
    what = "preferences" if topic.ranking else "differences"
    title = f"{what} {'against the baseline' if baseline else 'between systems'}"
    rows = [row for pair in pairs if (row := interval_row(topic, pair))]
    names = [name for pair in pairs for name in (pair.a, pair.b)]
    name = f"{topic.slug}-intervals"
    chart = lead_chart(topic, name, f"{topic.label}: {title}", rows, " ".join(notes), names)
    return replace(chart, short_title=title) if chart else None


def _why_hollow(pair: PairResult) -> str:
    """Why a pair's bar can miss the line although the two systems are not told apart."""
    if pair.state == "within":
        return "the difference is too small to matter"
    return (
        "one annotator cannot speak for others"
        if pair.few_annotators
        else "among so many pairs, some do that by chance"
    )


def lead_cells(topic: Topic, pair: PairResult, **within: object) -> list[Cell]:
    value, low, high = pair.lead(topic.criterion)
    form, url = ".1%" if topic.ranking else ".2f", behind_pair(topic, pair, **within)
    return [number(value, form, strong=pair.better is not None, url=url), interval(low, high, form)]


def lead_columns(topic: Topic) -> list[Column]:
    return [Column("First wins" if topic.ranking else "First better by"), INTERVAL]


def tally_cells(topic: Topic, pair: PairResult, **within: object) -> list[Cell]:
    tally = {"wins": pair.wins, "ties": pair.ties, "losses": pair.losses}
    return [
        count(n, url=behind_pair(topic, pair, outcome=name, **within) if n else "")
        for name, n in tally.items()
    ]


def behind_pair(topic: Topic, pair: PairResult, **within: object) -> str:
    if pair.difference is None and not pair.ties:
        return ""
    return topic.behind(system=pair.a, against=pair.b, look=pair.look, **within)


def verdict_cell(pair: PairResult) -> Cell:
    return Cell(outcome(pair, pair.a, pair.b))


def pairs_table(topic: JudgedTopic) -> Table | None:
    if not (pairs := topic.pairs):
        return None
    # Where these annotators are the audience, the two tests are one.
    two_tests = any(pair.p_holm != pair.p_holm_these_annotators for pair in pairs)
    leads = [pair.lead(topic.criterion) for pair in pairs]
    lead, spread = lead_columns(topic)
    filled = {
        words("First"): True,
        words("Second"): True,
        lead: any(value is not None for value, _, _ in leads),
        spread: any(low is not None for _, low, _ in leads),
        **dict.fromkeys(TALLY, True),
        Column("At look"): any(pair.look is not None for pair in pairs),
        Column("p"): any(pair.p is not None for pair in pairs),
        Column("Holm p"): any(pair.p_holm is not None for pair in pairs),
        Column("Holm p, these annotators"): two_tests
        and any(pair.p_holm_these_annotators is not None for pair in pairs),
        VERDICT: True,
    }

    def row_of(pair: PairResult) -> list[Cell]:
        cells = [
            topic.system(pair.a),
            topic.system(pair.b),
            *lead_cells(topic, pair),
            *tally_cells(topic, pair),
            count(pair.look),
            *map(probability, (pair.p, pair.p_holm, pair.p_holm_these_annotators)),
            verdict_cell(pair),
        ]
        return list(compress(cells, filled.values()))

    columns, rows = list(compress(filled, filled.values())), LazyRows(pairs, row_of)
    counted = "comparisons; the share leaves out ties" if topic.ranking else f"judged {topic.criterion.noun}s"
    notes = [topic.pair_order, f"Wins, ties and losses are those of the first system and count {counted}."]
    notes += topic.whole_set
    if any(pair.look for pair in pairs):
        notes.append("A pair's figures are those of the look that last tested it.")
    notes += [*outcome_notes(pairs), *dict.fromkeys(pair.reason for pair in pairs if pair.reason)]
    which = "each system against the baseline" if topic.result.baseline else "each pair of systems"
    return topic.titled(Table("pairs", which, columns, rows, notes))


def exclusions_table(topic: JudgedTopic, with_excluded: Analysis) -> Table | None:
    others = {frozenset((pair.a, pair.b)): pair for pair in with_excluded[topic.criterion.name].pairs}
    versions = []
    for pair in topic.pairs:
        versions += [("left out", pair), ("included", others[frozenset((pair.a, pair.b))].seen_from(pair.a))]

    def row_of(version: tuple[str, PairResult]) -> list[Cell]:
        who, pair = version
        leads = (replace(cell, url="") for cell in lead_cells(topic, pair))
        return [topic.system(pair.a), topic.system(pair.b), Cell(who), *leads, verdict_cell(pair)]

    rows = LazyRows(versions, row_of)
    columns = [*map(words, ("First", "Second", "Excluded annotators")), *lead_columns(topic), VERDICT]
    title = "with and without the excluded annotators"
    notes = [topic.pair_order, *outcome_notes([pair for _, pair in versions])]
    return topic.titled(Table("exclusions", title, columns, rows, notes)) if rows else None
