"""What `evalsite score` found, as text and as JSON."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from statistics import fmean

import numpy as np

from core.tables import Cell, Table, words
from core.tables.text import text_lines
from core.wording import counted
from translation.metrics.assessments import Assessment
from translation.metrics.base import Metric, Scores
from translation.metrics.invented import InventedWord
from translation.metrics.significance import CONFIDENCE, MultEvalRow, RandomisationTest

INVENTED_WORDS_SHOWN = 20


@dataclass(frozen=True)
class ScoredSystems:
    """All systems under one metric. Summaries and comparisons are empty unless they were asked for."""

    metric: Metric
    runs: dict[str, list[Scores]]
    summaries: dict[str, MultEvalRow]
    comparisons: list[RandomisationTest]
    notes: list[str]
    # Of a judge: for each system and listing, what it found in the first run.
    assessments: Mapping[str, Sequence[Assessment | None]] = field(default_factory=dict)

    def score(self, system: str) -> float | None:
        scores = [run.corpus for run in self.runs[system] if run.corpus is not None]
        return fmean(scores) if scores else None

    def sentences(self, system: str) -> list[float | None]:
        means = np.mean([run.sentences for run in self.runs[system]], axis=0).tolist()
        return [None if math.isnan(mean) else mean for mean in means]


@dataclass(frozen=True)
class Report:
    systems: list[str]
    results: list[ScoredSystems]
    invented: dict[str, list[InventedWord]]
    notes: list[str]


def as_json(report: Report, sentences: bool) -> dict[str, object]:
    def entry(result: ScoredSystems, system: str) -> dict[str, object]:
        runs = result.runs[system]
        fields: dict[str, object] = {
            "score": result.score(system),
            "signature": runs[0].signature,
            "sentences": result.sentences(system) if sentences else [],
            "label": result.metric.label,
            "higher_is_better": result.metric.higher_is_better,
            "listings": runs[0].scored,
            "runs": [run.corpus for run in runs],
        }
        if sentences and (assessed := result.assessments.get(system)):
            fields["errors"] = [
                [*map(asdict, one.errors)] if one and one.score is not None else None for one in assessed
            ]
        if summary := result.summaries.get(system):
            interval = asdict(summary.score)
            del interval["value"], interval["listings"]
            fields |= {"interval": interval, "s_sel": summary.s_sel, "s_opt": summary.s_opt}
        return fields

    results = {result.metric.name: result for result in report.results}
    return {
        "systems": {
            system: {name: entry(results[name], system) for name in results} for system in report.systems
        },
        "comparisons": [
            {"metric": name, **asdict(test)} for name in results for test in results[name].comparisons
        ],
        "invented_words": {
            system: [
                {"word": found.word, "count": found.count, "lines": [i + 1 for i in found.listings]}
                for found in invented
            ]
            for system, invented in report.invented.items()
        },
        "notes": report.notes,
    }


def as_text(report: Report, sentences: bool) -> Iterator[str]:
    results, metrics = report.results, [result.metric for result in report.results]
    if sentences:
        rows = [["Line", "System", *(metric.label for metric in metrics)]]
        for system in report.systems:
            columns = [result.sentences(system) for result in results]
            for line, scores in enumerate(zip(*columns, strict=True), 1):
                rows.append([str(line), system, *map(_figure, metrics, scores)])
        yield _table(rows)

    headings = [m.label if m.higher_is_better else f"{m.label} (lower is better)" for m in metrics]
    cells = [[system, *(_cell(result, system) for result in results)] for system in report.systems]
    yield _table([["System", *headings], *cells])

    tests = [(result.metric, test) for result in results for test in result.comparisons]
    if tests:
        rows = [
            [metric.label, t.a, t.b, _figure(metric, t.difference), "-" if t.p is None else f"{t.p:.3g}"]
            for metric, t in tests
        ]
        yield _table([["Metric", "A", "B", "A - B", "p"], *rows])
        trials = tests[0][1].trials
        yield (
            f"Brackets hold {CONFIDENCE:.0%} bootstrap intervals. p is two-sided, from {trials:,} trials\n"
            "of approximate randomisation, and not corrected for testing several pairs."
        )
    for system, invented in report.invented.items():
        shown = ", ".join(f"{found.word} ({found.count})" for found in invented[:INVENTED_WORDS_SHOWN])
        more = "; --json lists all" if len(invented) > INVENTED_WORDS_SHOWN else ""
        yield f"{system} has {counted(len(invented), 'invented word')}{': ' if shown else ''}{shown}{more}."
    yield "\n".join(result.runs[report.systems[0]][0].signature for result in results)


def _cell(result: ScoredSystems, system: str) -> str:
    metric, summary = result.metric, result.summaries.get(system)
    score = _figure(metric, result.score(system))
    if summary and (estimate := summary.score).low is not None:
        return f"{score} [{_figure(metric, estimate.low)}, {_figure(metric, estimate.high)}]"
    return score


def _figure(metric: Metric, value: float | None) -> str:
    return "-" if value is None else f"{value:.{metric.decimals}f}"


def _table(rows: list[list[str]]) -> str:
    heading, *body = rows
    table = Table("", "", [*map(words, heading)], [[*map(Cell, row)] for row in body])
    return "\n".join(text_lines(table))
