"""One criterion in a catalogue's languages, as a chart with a row for each."""

from collections.abc import Sequence
from dataclasses import replace

from analytics.charts.intervals import IntervalRow, interval_chart
from analytics.figures import BARS, JudgedTopic
from analytics.figures.pairs import interval_row, lead_chart
from core.charts import Chart
from core.tables import written
from core.wording import better_end


def languages_chart(languages: Sequence[tuple[str, JudgedTopic]], most: int | None = None) -> Chart | None:
    """The lead that decides in each language. Where no systems are compared, the mean answer."""
    topic = languages[0][1]
    name = f"{topic.slug}-{'verdict' if most else 'languages'}"
    if rows := [replace(row, heading=language) for language, own in languages if (row := _lead(own))]:
        title = "the best against the " + ("baseline" if topic.result.baseline else "second best")
        note = f"{BARS}. A filled dot is a clear difference."
        systems = [system for row in rows[:most] for system in row.names]
        colours = {system: colour for _, own in languages for system, colour in own.colours.items()}
        coloured = replace(topic, colours=colours)
        chart = lead_chart(coloured, name, f"{topic.label}: {title}", rows[:most], note, systems)
    else:
        rows = [
            IntervalRow(language, "", mean, None, None, written(mean), None, decided=True)
            for language, own in languages
            if not own.ranking and (mean := own.result.overall.mean) is not None
        ]
        if not rows:
            return None
        title, axis = "the mean in each language", f"Mean ({better_end(topic.criterion.lower_is_better)})"
        chart = interval_chart(name, f"{topic.label}: {title}", rows[:most], axis=axis, line="")
    if chart and most and len(rows) > most:
        chart = replace(chart, note=f"{chart.note} These are the first {most} of {len(rows)}.".strip())
    return replace(chart, short_title=title) if chart else None


def _lead(topic: JudgedTopic) -> IntervalRow | None:
    """Of the leader over the second, or over the baseline. A system that beats the baseline comes first."""
    winning = [pair for pair in topic.pairs if topic.result.baseline and pair.better == pair.a]
    pair = next(iter(winning or topic.pairs), None)
    return interval_row(topic, pair) if pair else None
