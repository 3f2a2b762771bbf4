"""`evalsite check`: the automatic checks, on plain files."""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from core.errors import Refusal
from core.parts import StoredText
from core.wording import counted, listed
from evalsite.commands._score_files import read_systems
from exchange.formats.files import InputFile
from exchange.formats.glossaries import read_glossary
from exchange.formats.listings import ColumnRole
from exchange.formats.listings.languages import DEFAULT_SOURCE, DEFAULT_TARGET, chosen_language
from translation.checks import Checker, Finding, RunContext
from translation.checks.length import EBAY_TITLE

LineFindings = list[tuple[int, Finding]]  # each with its line, from 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--source", type=Path, metavar="FILE", required=True, help="the sources, one on each line")
    add(
        "--hyp",
        nargs="+",
        action="extend",
        type=Path,
        metavar="FILE",
        required=True,
        help="outputs, one file per system",
    )
    add("--glossary", type=Path, metavar="FILE", help="terms, names and forbidden words, as CSV, XLSX or TBX")
    add("--source-language", default=DEFAULT_SOURCE, metavar="TAG", help="(default: %(default)s)")
    add("--language", metavar="TAG", help=f"the target language (default: {DEFAULT_TARGET})")
    add(
        "--length-limit",
        type=int,
        metavar="N",
        help=f"characters in any output, or 0 for no limit (default: {EBAY_TITLE}, in titles only)",
    )
    add("--encoding", metavar="NAME", help="of files that are not Unicode (default: detected)")
    add("--json", action="store_true", help="print JSON")
    parser.set_defaults(system=None)


def run(arguments: argparse.Namespace) -> None:
    settings, notes = _settings(arguments)
    inputs = read_systems([arguments.source], ColumnRole.SOURCE, arguments)
    if len(inputs.references[0]) > 1:
        raise Refusal(f"{arguments.source} has several columns of sources. Keep one.")
    # A line stays as it is written, tags and all, so that offsets fit the file.
    sources = [StoredText(source, "") for (source,) in inputs.references]
    checker = Checker(settings)
    systems = {
        name: [
            (line, finding)
            for line, (source, output) in enumerate(zip(sources, file.outputs, strict=True), 1)
            for finding in checker.findings(source, StoredText(output, ""))
        ]
        for name, (file,) in inputs.systems.items()
    }
    for note in [*inputs.notes, *notes]:
        print(f"Note: {note}", file=sys.stderr)
    if arguments.json:
        print(json.dumps({"systems": {name: list(map(_as_json, own)) for name, own in systems.items()}}))
    else:
        print("\n\n".join("\n".join(_as_text(name, own, len(sources))) for name, own in systems.items()))


def _settings(arguments: argparse.Namespace) -> tuple[RunContext, list[str]]:
    source = chosen_language(arguments.source_language)
    target = chosen_language(arguments.language or DEFAULT_TARGET)
    if (arguments.length_limit or 0) < 0:
        raise Refusal("--length-limit is negative. Give a number of characters, or 0 for no limit.")
    notes = []
    if not arguments.language:
        notes.append(f"The target language is taken to be {target}. Name another with --language.")
    if not arguments.glossary:
        return RunContext(source, target, length_limit=arguments.length_limit), notes
    file = InputFile.at(arguments.glossary)
    glossary = read_glossary(file, source, arguments.encoding)
    settings = RunContext(source, target, glossary.entries, arguments.length_limit)
    if not settings.terms.entries:
        languages = listed(sorted({entry.target_language for entry in glossary.entries}))
        raise Refusal(
            f"{file.name} has no entries for {target}, only for {languages}. Name one with --language."
        )
    return settings, notes + [f"{file.name}: {problem}" for problem in glossary.problems]


def _as_json(found: tuple[int, Finding]) -> dict[str, object]:
    line, finding = found
    return {
        "line": line,
        "check": finding.check,
        "message": finding.message,
        "source_spans": finding.source,
        "output_spans": finding.output,
    }


def _as_text(name: str, findings: LineFindings, lines: int) -> Iterator[str]:
    if not findings:
        yield f"{name}: no findings in {counted(lines, 'line')}"
        return
    counts = Counter(finding.check for _, finding in findings)
    summary = ", ".join(f"{check} {count:,}" for check, count in counts.most_common())
    flagged = f"{len({line for line, _ in findings}):,} of {counted(lines, 'line')}"
    yield f"{name}: {counted(len(findings), 'finding')} in {flagged} ({summary})"
    for line, finding in findings:
        yield f"  line {line:<{len(str(lines))}}  {finding.check:<{max(map(len, counts))}}  {finding.message}"
