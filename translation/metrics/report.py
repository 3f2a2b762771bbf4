"""What `evalsite score` found, as text and as JSON."""

import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from statistics import fmean

import numpy as np

from core.tables import Cell, Table, words
from core.tables.text import text_lines
from core.wording import counted
from translation.metrics.base import Metric, Scores
from translation.metrics.invented import InventedWord
from translation.metrics.significance import CONFIDENCE, Comparison, MultEvalRow

INVENTED_WORDS_SHOWN = 20


@dataclass(frozen=True)
class SystemScore:
    """One system under one metric."""

    runs: list[Scores]
    summary: MultEvalRow | None

    @property
    def score(self) -> float:
        return fmean(run.corpus for run in self.runs if run.corpus is not None)

    @property
    def sentences(self) -> list[float | None]:
        means = np.mean([run.sentences for run in self.runs], axis=0).tolist()
        return [None if math.isnan(mean) else mean for mean in means]


@dataclass(frozen=True)
class Report:
    metrics: dict[str, Metric]
    systems: dict[str, dict[str, SystemScore]]
    comparisons: dict[str, list[Comparison]]
    invented: dict[str, list[InventedWord]]
    notes: list[str]


def as_json(report: Report, sentences: bool) -> dict[str, object]:
    def entry(metric: Metric, result: SystemScore) -> dict[str, object]:
        fields = {
            "score": result.score,
            "signature": result.runs[0].signature,
            "sentences": result.sentences if sentences else [],
            "label": metric.label,
            "higher_is_better": metric.higher_is_better,
            "listings": result.runs[0].scored,
            "runs": [run.corpus for run in result.runs],
        }
        if summary := result.summary:
            interval = {
                key: value for key, value in asdict(summary.score).items() if key not in ("value", "listings")
            }
            fields |= {"interval": interval, "s_sel": summary.s_sel, "s_opt": summary.s_opt}
        return fields

    return {
        "systems": {
            system: {name: entry(report.metrics[name], result) for name, result in results.items()}
            for system, results in report.systems.items()
        },
        "comparisons": [
            {"metric": name, **asdict(test)} for name, tests in report.comparisons.items() for test in tests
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
    metrics = report.metrics
    if sentences:
        rows = [["Line", "System", *(metric.label for metric in metrics.values())]]
        for system, results in report.systems.items():
            for line, scores in enumerate(
                zip(*(result.sentences for result in results.values()), strict=True), 1
            ):
                rows.append([str(line), system, *map(_figure, metrics.values(), scores)])
        yield _table(rows)

    headings = [m.label if m.higher_is_better else f"{m.label} (lower is better)" for m in metrics.values()]
    cells = [
        [system, *map(_cell, metrics.values(), results.values())]
        for system, results in report.systems.items()
    ]
    yield _table([["System", *headings], *cells])

    tests = [(metrics[name], test) for name, tests in report.comparisons.items() for test in tests]
    if tests:
        rows = [[metric.label, t.a, t.b, _figure(metric, t.difference), f"{t.p:.3g}"] for metric, t in tests]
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
    yield "\n".join(result.runs[0].signature for result in next(iter(report.systems.values())).values())


def _cell(metric: Metric, result: SystemScore) -> str:
    score = _figure(metric, result.score)
    if result.summary and (estimate := result.summary.score).low is not None:
        return f"{score} [{_figure(metric, estimate.low)}, {_figure(metric, estimate.high)}]"
    return score


def _figure(metric: Metric, value: float | None) -> str:
    return "-" if value is None else f"{value:.{metric.decimals}f}"


def _table(rows: list[list[str]]) -> str:
    heading, *body = rows
    table = Table("", "", [*map(words, heading)], [[*map(Cell, row)] for row in body])
    return "\n".join(text_lines(table))
