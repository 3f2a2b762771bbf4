"""Each system on its own: means, places, strengths, and how its answers were distributed."""

from collections.abc import Sequence
from dataclasses import replace

from analytics.charts.bars import Series, share_chart
from analytics.figures import Finding
from analytics.stats.results import Figure, Summary, SystemResult
from core.charts import Chart
from core.tables import MISSING, Cell, Column, Table, count, mean_and_sd, number, words
from core.wording import counted

MOST_SYSTEMS_DRAWN = 30
RANK_NOTE = "The rank is the range that the significant differences leave open."
MEAN_AND_SD = Column("Mean ± SD", parts=("mean", "SD"))
RANK_RANGE = Column("Rank", parts=("from", "to"))


def rank_range(ranks: tuple[int, int] | None) -> Cell:
    if ranks is None:
        return Cell(MISSING)
    return Cell(str(ranks[0]) if ranks[0] == ranks[1] else f"{ranks[0]} to {ranks[1]}", ranks)


def _standing(finding: Finding, system: SystemResult) -> list[Cell]:
    """A baseline's pairs alone say little about ranks."""
    if finding.result.baseline:
        return [Cell(MISSING)] * 2
    return [rank_range(system.rank_range), count(system.cluster)]


def _about_systems(finding: Finding) -> list[str]:
    return [finding.order, *([] if finding.result.baseline else [RANK_NOTE]), *finding.coverage]


def _value(figure: Figure | None) -> float | None:
    return figure.value if figure else None


def human_columns(finding: Finding) -> list[tuple[Column, dict[str, Cell]]]:
    """What a criterion adds to the table of all systems: each column, with its cells by system."""
    systems = [system for system in finding.result.systems if system.summary.n]
    if finding.ranking:
        wins = {s.name: _value(s.expected_wins) for s in systems}
        most = max(filter(None, wins.values()), default=None)
        cells = {n: number(w, ".3f", strong=w == most, url=finding.behind(system=n)) for n, w in wins.items()}
        return [(Column(f"{finding.label}: Expected Wins ↑"), cells)]
    best = max((finding.sign * s.summary.mean for s in systems if s.summary.mean is not None), default=0)
    cells = {
        s.name: mean_and_sd(
            s.summary.mean,
            s.summary.sd,
            strong=s.summary.mean == finding.sign * best and len(systems) > 1,
            url=finding.behind(system=s.name),
        )
        for s in systems
    }
    return [(Column(f"{finding.label} {'↑' if finding.sign > 0 else '↓'}", parts=MEAN_AND_SD.parts), cells)]


def scores_table(finding: Finding) -> Table:
    columns = [words("System"), RANK_RANGE, Column("Cluster"), MEAN_AND_SD]
    columns += map(Column, ("Mean of outputs", "Adjusted", "z", "Judgments"))
    rows = [
        [
            finding.system(system.name),
            *_standing(finding, system),
            mean_and_sd(system.summary.mean, system.summary.sd, url=finding.behind(system=system.name)),
            number(system.score),
            number(system.adjusted),
            number(system.z, ".3f"),
            count(system.summary.n),
        ]
        for system in finding.result.systems
    ]
    notes = [
        *_about_systems(finding),
        f"Mean ± SD is over judgments, {finding.direction}.",
        "“Adjusted” allows for which listings and annotators a system met.",
    ]
    if any(system.z is not None for system in finding.result.systems):
        notes.append("z is in each annotator's own standard deviations.")
    table = Table(f"{finding.slug}-systems", f"{finding.label}: each system", columns, rows, notes)
    return table.without_empty_columns()


def strengths_table(finding: Finding) -> Table:
    columns = [
        words("System"),
        RANK_RANGE,
        Column("Cluster"),
        Column("Expected Wins"),
        Column("Bradley-Terry"),
    ]
    columns += [
        Column("Resampled rank", parts=("from", "to")),
        Column("Resampled cluster"),
        Column("Rankings"),
    ]
    systems = finding.result.systems
    rows = [
        [
            finding.system(system.name),
            *_standing(finding, system),
            number(_value(system.expected_wins), ".3f", url=finding.behind(system=system.name)),
            number(_value(system.bradley_terry), ".3f"),
            rank_range(system.resampled_rank_range),
            count(system.resampled_cluster),
            count(system.places.rankings if system.places else 0),
        ]
        for system in systems
    ]
    notes = [
        *_about_systems(finding),
        "Expected Wins is the mean share of decided comparisons won against each opponent.",
        "Bradley-Terry strengths are centred logarithms.",
        *dict.fromkeys(s.bradley_terry.reason for s in systems if s.bradley_terry and s.bradley_terry.reason),
    ]
    if any(system.resampled_rank_range for system in systems):
        notes.append("Resampled ranks are as in WMT's tables. They ignore taste, and decide no verdict.")
    table = Table(f"{finding.slug}-systems", f"{finding.label}: each system", columns, rows, notes)
    return table.without_empty_columns()


def standardised_table(finding: Finding, *, names: bool) -> Table | None:
    found = finding.result.standardised
    if not found or not found.systems:
        return None
    columns = [words("System"), *map(Column, ("z", "Outputs", "Significant wins", "Cluster"))]
    rows = [
        [finding.system(s.name), number(s.z, ".3f"), *map(count, (s.outputs, s.significant_wins, s.cluster))]
        for s in found.systems
    ]
    notes = [
        "Sorted by z, best first.",
        "As WMT reports direct assessment: one-sided rank-sum tests, uncorrected. They decide no verdict.",
    ]
    if left_out := found.excluded_annotators:
        who = ", ".join(left_out) if names else counted(len(left_out), "annotator")
        notes.append(f"Left out, as their scores do not vary: {who}.")
    title = f"{finding.label}: standardised scores"
    return Table(f"{finding.slug}-z-scores", title, columns, rows, notes).without_empty_columns()


def _answered(finding: Finding) -> list[tuple[str, Summary]]:
    result = finding.result
    return [(s.name, s.summary) for s in result.systems if s.summary.n] or [("", result.overall)]


def _answer_names(finding: Finding) -> list[str]:
    worded = {point.label for point in finding.criterion.points}
    return [f"{bin.low:g}: {bin.label}" if bin.label in worded else bin.label for bin in finding.result.bins]


def answers_chart(finding: Finding) -> Chart:
    series = [
        Series(name, finding.colours.get(name, 0), [n / summary.n for n in summary.distribution])
        for name, summary in _answered(finding)[:MOST_SYSTEMS_DRAWN]
    ]
    title = f"{finding.label}: distribution of answers"
    chart = share_chart(
        f"{finding.slug}-answers", title, _answer_names(finding), series, axis="Share of answers"
    )
    return _with_notes(finding, chart)


def _with_notes(finding: Finding, chart: Chart) -> Chart:
    cut = len(finding.result.systems) > MOST_SYSTEMS_DRAWN
    note = f"{chart.note} These are the best {MOST_SYSTEMS_DRAWN} systems." if cut else chart.note
    return replace(chart, note=note.strip(), details=[*chart.details, *finding.coverage])


def answers_table(finding: Finding) -> Table:
    rows = [
        [
            finding.system(name) if name else Cell("All"),
            *(
                count(n, url=finding.behind(system=name, answer=bar) if n else "")
                for bar, n in enumerate(summary.distribution, 1)
            ),
            mean_and_sd(summary.mean, summary.sd),
        ]
        for name, summary in _answered(finding)
    ]
    columns = [
        words("System" if finding.result.systems else "Listings"),
        *map(Column, _answer_names(finding)),
    ]
    columns.append(MEAN_AND_SD)
    notes = [finding.order, *finding.coverage] if finding.result.systems else []
    return Table(f"{finding.slug}-answers", f"{finding.label}: number of each answer", columns, rows, notes)


def _placed(finding: Finding) -> Sequence[SystemResult]:
    return [system for system in finding.result.systems if system.places and system.places.rankings]


def _place_names(finding: Finding) -> list[str]:
    places = max(len(system.places.shares) for system in _placed(finding) if system.places)
    suffixes = {1: "st", 2: "nd", 3: "rd"}
    names = [f"{n}{suffixes.get(n % 10 * (n // 10 != 1), 'th')}" for n in range(1, places + 1)]
    return ["Best", *names[1:-1], "Worst"] if 1 < places == len(finding.result.systems) else names


def places_chart(finding: Finding) -> Chart | None:
    series = [
        Series(system.name, finding.colours.get(system.name), system.places.shares)
        for system in _placed(finding)[:MOST_SYSTEMS_DRAWN]
        if system.places
    ]
    if not series:
        return None
    title = f"{finding.label}: how often each system took each place"
    chart = share_chart(
        f"{finding.slug}-places", title, _place_names(finding), series, axis="Share of rankings"
    )
    return _with_notes(finding, chart)


def places_table(finding: Finding) -> Table | None:
    def share(system: SystemResult, value: float, **chosen: int) -> Cell:
        return number(value, ".1%", url=finding.behind(system=system.name, **chosen) if value else "")

    rows = [
        [
            finding.system(system.name),
            *(share(system, value, place=place) for place, value in enumerate(places.shares, 1)),
            share(system, places.sole_first, place=1, alone=1),
            share(system, places.sole_or_shared_first, place=1),
        ]
        for system in _placed(finding)
        if (places := system.places)
    ]
    if not rows:
        return None
    columns = [words("System"), *map(Column, (*_place_names(finding), "First alone", "First or tied"))]
    notes = [finding.order, "Systems that tie share the places that they span equally.", *finding.coverage]
    return Table(f"{finding.slug}-places", f"{finding.label}: places", columns, rows, notes)
