"""Each system on its own: means, ranks, strengths, and how its answers were distributed."""

from collections.abc import Sequence
from dataclasses import replace

from django.contrib.humanize.templatetags.humanize import ordinal

from analytics.charts.bars import Category, Series, share_chart
from analytics.figures import JudgedTopic
from analytics.stats.results import Figure, SystemResult
from core.charts import Chart
from core.tables import MISSING, Cell, CellsByColumn, Column, Table, count, mean_and_sd, number, words
from core.wording import counted, with_arrow

MOST_SYSTEMS_DRAWN = 30
RANK_NOTE = "The rank is the range that the significant differences leave open."
MEAN_AND_SD = Column("Mean ± SD", parts=("Mean", "SD"), bare_parts=True)
RANGE = ("from", "to")


def rank_range(ranks: tuple[int, int] | None) -> Cell:
    if ranks is None:
        return Cell(MISSING)
    return Cell(str(ranks[0]) if ranks[0] == ranks[1] else f"{ranks[0]} to {ranks[1]}", ranks)


def standing(topic: JudgedTopic, system: SystemResult) -> CellsByColumn:
    """The rank and the cluster. With a baseline there are none, since only its pairs are tested."""
    if topic.result.baseline:
        return {}
    return {Column("Rank", parts=RANGE): rank_range(system.rank_range), "Cluster": count(system.cluster)}


def _about_systems(topic: JudgedTopic) -> list[str]:
    return [topic.order, *([] if topic.result.baseline else [RANK_NOTE]), *topic.coverage]


def _value(figure: Figure | None) -> float | None:
    return figure.value if figure else None


def human_column(topic: JudgedTopic) -> tuple[Column, dict[str, Cell]]:
    """What a criterion adds to the table of all systems: a column, with its cells by system."""
    systems = [system for system in topic.result.systems if system.summary.n]
    if topic.ranking:
        wins = {s.name: _value(s.expected_wins) for s in systems}
        most = max(filter(None, wins.values()), default=None)
        cells = {n: number(w, ".3f", strong=w == most, url=topic.behind(system=n)) for n, w in wins.items()}
        return Column(f"{topic.label}: Expected Wins ↑"), cells
    sign = topic.criterion.lead_sign
    best = sign * max((sign * s.summary.mean for s in systems if s.summary.mean is not None), default=0)
    cells = {
        s.name: mean_and_sd(
            s.summary.mean,
            s.summary.sd,
            strong=s.summary.mean == best and len(systems) > 1,
            url=topic.behind(system=s.name),
        )
        for s in systems
    }
    return Column(with_arrow(topic.label, sign < 0), parts=("mean", "SD")), cells


def scores_table(topic: JudgedTopic) -> Table:
    rows: list[CellsByColumn] = [
        {
            words("System"): topic.system(one.name),
            **standing(topic, one),
            MEAN_AND_SD: mean_and_sd(one.summary.mean, one.summary.sd, url=topic.behind(system=one.name)),
            "Mean of outputs": number(one.score),
            "Adjusted": number(one.adjusted),
            "z": number(one.z, ".3f"),
            "Judgments": count(one.summary.n),
        }
        for one in topic.result.systems
    ]
    notes = [
        *_about_systems(topic),
        f"Mean ± SD is over judgments, {topic.direction}.",
        f"“Adjusted” allows for which {topic.criterion.noun}s and annotators a system met.",
    ]
    if any(system.z is not None for system in topic.result.systems):
        notes.append("z is in each annotator's own standard deviations.")
    return topic.titled(Table.of("systems", "each system", rows, notes))


def strengths_table(topic: JudgedTopic) -> Table:
    systems = topic.result.systems
    rows: list[CellsByColumn] = [
        {
            words("System"): topic.system(one.name),
            **standing(topic, one),
            "Expected Wins": number(_value(one.expected_wins), ".3f", url=topic.behind(system=one.name)),
            "Bradley-Terry": number(_value(one.bradley_terry), ".3f"),
            Column("Resampled rank", parts=RANGE): rank_range(one.resampled_rank_range),
            "Resampled cluster": count(one.resampled_cluster),
            "Rankings": count(one.places.rankings if one.places else 0),
        }
        for one in systems
    ]
    notes = [
        *_about_systems(topic),
        "Expected Wins is the mean share of decided comparisons won against each opponent.",
        "Bradley-Terry strengths are centred logarithms, and count a tie as half a win.",
        *dict.fromkeys(s.bradley_terry.reason for s in systems if s.bradley_terry and s.bradley_terry.reason),
    ]
    if any(system.resampled_rank_range for system in systems):
        notes.append("Resampled ranks are as in WMT's tables. They ignore taste, and decide no verdict.")
    return topic.titled(Table.of("systems", "each system", rows, notes))


def standardised_table(topic: JudgedTopic, *, names: bool) -> Table | None:
    found = topic.result.standardised
    if not found or not found.systems:
        return None
    rows: list[CellsByColumn] = [
        {
            words("System"): topic.system(s.name),
            "z": number(s.z, ".3f"),
            "Outputs": count(s.outputs),
            "Significant wins": count(s.significant_wins),
            "Cluster": count(s.cluster),
        }
        for s in found.systems
    ]
    notes = [
        "Sorted by z, best first.",
        "As WMT reports direct assessment: one-sided rank-sum tests, uncorrected. They decide no verdict.",
    ]
    if left_out := found.excluded_annotators:
        who = ", ".join(left_out) if names else counted(len(left_out), "annotator")
        notes.append(f"Left out, as their scores do not vary: {who}.")
    return topic.titled(Table.of("z-scores", "standardised scores", rows, notes))


def answers_given(topic: JudgedTopic) -> tuple[Chart, Table]:
    """How often each system got each answer."""
    result, worded = topic.result, {point.label for point in topic.criterion.points}
    summaries = {s.name: s.summary for s in result.systems if s.summary.n} or {"": result.overall}
    answers = [(f"{bin.low:g}", bin.label) if bin.label in worded else (bin.label,) for bin in result.bins]
    series, rows = [], []
    for name, summary in summaries.items():
        shares = [n / summary.n for n in summary.distribution]
        series.append(Series(name, topic.colours.get(name, 0), shares))
        counts = [
            count(n, url=topic.behind(system=name, answer=bar) if n else "")
            for bar, n in enumerate(summary.distribution, 1)
        ]
        heading = topic.system(name) if name else Cell("All")
        rows.append([heading, *counts, mean_and_sd(summary.mean, summary.sd)])
    first = words("System" if result.systems else f"{topic.criterion.noun.capitalize()}s")
    columns = [first, *(Column(": ".join(answer)) for answer in answers), MEAN_AND_SD]
    notes = [topic.order, *topic.coverage] if result.systems else []
    chart = _shares_chart(topic, "answers", "distribution of answers", answers, series, "Share of answers")
    return chart, topic.titled(Table("answers", "number of each answer", columns, rows, notes))


def ranks_taken(topic: JudgedTopic) -> tuple[Chart, Table] | None:
    """How often each system took each rank."""
    if not (places := {system.name: system.places for system in topic.result.systems if system.places}):
        return None
    most = max(len(found.shares) for found in places.values())
    ranks = [f"{ordinal(rank)}" for rank in range(1, most + 1)]
    if 1 < most == len(topic.result.systems):
        ranks = ["Best", *ranks[1:-1], "Worst"]

    def share(name: str, value: float, **chosen: int) -> Cell:
        return number(value, ".1%", url=topic.behind(system=name, **chosen) if value else "")

    rows = [
        [
            topic.system(name),
            *(share(name, value, place=rank) for rank, value in enumerate(found.shares, 1)),
            share(name, found.sole_first, place=1, alone=1),
            share(name, found.sole_or_shared_first, place=1),
        ]
        for name, found in places.items()
    ]
    columns = [words("System"), *map(Column, (*ranks, "First alone", "First or tied"))]
    ties = (
        "Systems that tie share the ranks that they span equally, so even an unbeaten one can have low ranks."
    )
    notes = [topic.order, ties, *topic.coverage]
    series = [Series(name, topic.colours.get(name), found.shares) for name, found in places.items()]
    title = "how often each system took each rank"
    chart = _shares_chart(topic, "places", title, [(rank,) for rank in ranks], series, "Share of rankings")
    return chart, topic.titled(Table("places", "ranks", columns, rows, notes))


def _shares_chart(
    topic: JudgedTopic, name: str, title: str, categories: Sequence[Category], series: list[Series], axis: str
) -> Chart:
    drawn = series[:MOST_SYSTEMS_DRAWN]
    chart = share_chart(f"{topic.slug}-{name}", f"{topic.label}: {title}", categories, drawn, axis=axis)
    cut = len(topic.result.systems) > MOST_SYSTEMS_DRAWN
    note = f"These are the best {MOST_SYSTEMS_DRAWN} systems." if cut else ""
    return replace(chart, note=note, details=[*chart.details, *topic.coverage], short_title=title)
