"""`evalsite analyze`: the dashboard's figures for a file of judgments."""

import json
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from typing import Any

import pandas as pd

from analytics.stats.analysis import analyze
from analytics.stats.results import Analysis, CriterionResult
from analytics.stats.slices import Slices, field_values, length_of, part_names
from analytics.stats.slices import slices as slices_of
from core.criteria import Criterion
from core.errors import Refusal
from core.rules import Rules
from evalsite.commands import _analysis_text, _judgment_file
from exchange.formats.judgments import FORMATS
from exchange.formats.judgments.base import JudgmentFile
from exchange.formats.judgments.units import PART
from exchange.formats.table import column_key

LENGTH = "length"  # `--by length` slices by the source's length, unless the file has such a column
MOST_PLANNED = 10**9

# A name in a file must not be able to move the cursor or colour the terminal.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="JUDGMENTS_FILE", help=", ".join(format.label for format in FORMATS.values()))
    add("--json", action="store_true", help="print JSON instead of a report")
    add("--by", metavar="COLUMN", help="also slice the results by a column, such as category, or by length")
    add("--baseline", metavar="SYSTEM", help="test only this system's pairs, and give the verdict about it")
    add("--these-annotators", action="store_true", help="the verdict need not hold for other annotators")
    add("--by-document", action="store_true", help="refuse a file without documents to cluster errors by")
    add(
        "--planned-listings",
        type=int,
        metavar="N",
        help="allow for repeated looks: judging towards N listings, segments or parts is still going on",
    )
    _judgment_file.add_arguments(parser)


def run(arguments: Namespace) -> None:
    if arguments.planned_listings is not None and not 0 < arguments.planned_listings <= MOST_PLANNED:
        raise Refusal(f"--planned-listings must be from 1 to {MOST_PLANNED:,}.")
    found = _judgment_file.read(arguments)
    if arguments.by_document and "document" not in _filled_columns(found):
        raise Refusal(f"{arguments.file} names no documents. Add a column “document”, or drop --by-document.")
    column = arguments.by and _column(found, arguments.by, arguments.file)
    rules = _rules(found, arguments)
    analysis = analyze(found.observations, found.criteria, rules)
    slices = {
        criterion.name: slices_of(_with_values(found, column, criterion), criterion, column, rules)
        for criterion in (found.criteria if column else ())
    }
    if arguments.json:
        print(json.dumps(_as_json(found, analysis, slices), indent=1, allow_nan=False))
        return
    lines = _as_text(found, analysis, slices, _judgment_file.how_it_was_read(found, arguments))
    text = "\n".join(_CONTROL.sub(" ", line) for line in lines)
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "replace").decode(encoding))


def _rules(found: JudgmentFile, arguments: Namespace) -> Rules:
    """The rules that the file states, overridden by the flags."""
    rules, baseline = found.rules, arguments.baseline
    systems = sorted(filter(None, found.observations["system"].unique()))
    if baseline is not None and baseline not in systems:
        raise Refusal(f"{arguments.file} has no system “{baseline}”. Choose one of: {', '.join(systems)}.")
    if baseline and rules.looks and rules.looks.winner_only:
        raise Refusal(
            f"{arguments.file} is of a campaign that sought only the winner, so it has no baseline."
        )
    return replace(
        rules,
        baseline=baseline or rules.baseline,
        these_annotators=arguments.these_annotators or rules.these_annotators,
        planned_listings=arguments.planned_listings or rules.planned_listings,
    )


def _filled_columns(found: JudgmentFile) -> list[str]:
    names = ("annotator", "group", "document", *found.fields, *([PART] if found.parts else []))
    return [name for name in names if name in found.observations and found.observations[name].ne("").any()]


def _column(found: JudgmentFile, wanted: str, file: str) -> str:
    columns = _filled_columns(found)
    if LENGTH not in columns and found.listings["source"].ne("").any():
        columns.append(LENGTH)
    for column in columns:
        if column_key(column) == column_key(wanted):
            return column
    raise Refusal(f"{file} has no column “{wanted}” to slice by. Choose one of: {', '.join(columns)}.")


def _with_values(found: JudgmentFile, column: str, criterion: Criterion) -> pd.DataFrame:
    values = _values(found, column)
    is_part = column == PART and found.parts
    return found.observations.assign(**{column: part_names(values, criterion) if is_part else values})


def _values(found: JudgmentFile, column: str) -> pd.Series:
    rows = found.observations
    if column not in rows:
        lengths = found.listings.set_index("listing")["source"].map(length_of)
        return rows["listing"].map(lengths).astype(float)
    return field_values(column, rows[column]) if column in found.fields else rows[column]


def _as_text(
    found: JudgmentFile, analysis: Analysis, slices: dict[str, Slices], notes: Iterable[str]
) -> Iterator[str]:
    if found.simulated:
        yield from (_judgment_file.SIMULATED, "")
    for result in analysis.criteria:
        yield from _analysis_text.report(result)
        if result.criterion.name in slices:
            yield from _analysis_text.sliced(slices[result.criterion.name], result)
        yield ""
    problems = (one.message + (f" See row {one.row}." if one.row else "") for one in found.problems)
    yield from _analysis_text.paragraphs(*notes, *problems)


def _as_json(found: JudgmentFile, analysis: Analysis, slices: dict[str, Slices]) -> dict[str, Any]:
    criteria = {result.criterion.name: _criterion_json(result) for result in analysis.criteria}
    for name, found_slices in slices.items():
        criteria[name]["slices"] = asdict(found_slices)
    return asdict(analysis) | {
        "criteria": criteria,
        "format": found.format,
        "columns": {column.name: column.role for column in found.columns},
        "weights": {weight.name: weight.weight for weight in found.weights},
        "simulated": found.simulated,
        "problems": [asdict(problem) for problem in found.problems],
    }


def _criterion_json(result: CriterionResult) -> dict[str, Any]:
    """The stored form of a result, with the figures that scripts want most as plain numbers."""
    stored = asdict(result)
    systems = {}
    for system in stored["systems"]:
        name, summary = system.pop("name"), system.pop("summary")
        systems[name] = summary | _flattened(system)
    return stored | {
        "systems": systems,
        "verdict": " ".join((*result.verdict, *result.caveats)),
        "agreement": _flattened(stored["agreement"]),
    }


def _flattened(record: dict[str, Any]) -> dict[str, Any]:
    """A figure `alpha` becomes its value, beside any `alpha_reason`, `alpha_low` and `alpha_high`."""
    flat = {}
    for key, item in record.items():
        if isinstance(item, dict) and "value" in item:
            flat[key] = item.pop("value")
            flat |= {f"{key}_{part}": value for part, value in item.items() if value is not None}
        else:
            flat[key] = item
    return flat
