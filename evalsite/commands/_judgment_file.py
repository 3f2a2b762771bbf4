"""The options that say how a file of judgments is read, and the lines that say how it was."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from contextlib import suppress

from core.errors import Refusal
from core.wording import counted, listed
from exchange.formats.files import InputFile
from exchange.formats.judgments import FORMATS, read_judgments
from exchange.formats.judgments.base import JudgmentFile
from exchange.formats.judgments.choices import JudgmentChoices, MissingRows
from exchange.formats.judgments.directions import is_declared, unused_choices
from exchange.formats.judgments.roles import JudgmentRole
from exchange.formats.judgments.spans import count_spans
from exchange.formats.numbers import parse_number

SIMULATED = "These judgments are simulated. No person made them."


def add_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("how the file is read")
    ends = group.add_mutually_exclusive_group().add_argument
    ends("--lower-is-better", action="store_true", help="the lowest score is the best, as with 1 = all of it")
    ends("--higher-is-better", action="store_true", help="the highest is, even in a column such as “MQM”")
    for flag, metavar, parse, text in (
        ("--direction", "CRITERION=lower|higher", _direction, "the better end of one criterion"),
        ("--role", "COLUMN=ROLE", _role, f"what a column holds: {', '.join(JudgmentRole)}"),
        ("--weight", "SEVERITY=N", _weight, "what an MQM error weighs, such as Critical=10"),
        ("--score-column", "NAME", str, "a table's column of judgments; other numbers are then metrics"),
    ):
        group.add_argument(flag, action="append", default=[], metavar=metavar, type=parse, help=text)
    add = group.add_argument
    add(
        "--missing-rows",
        choices=[meaning.value for meaning in MissingRows],
        default="",
        help="what an output without a row is, in a table of MQM errors",
    )
    add("--texts", metavar="FILE", help="a second file with texts and fields, joined by id")
    add("--format", choices=list(FORMATS), default="", help="by default it is recognised")
    add("--sheet", metavar="NAME", default="", help="a workbook's sheet")
    add("--encoding", metavar="NAME", default="", help="by default it is recognised")


def _halves(text: str) -> tuple[str, str]:
    name, _, value = text.rpartition("=")
    if not name.strip() or not value.strip():
        raise ArgumentTypeError(f"“{text}” needs a name, then =, then a value")
    return name.strip(), value.strip().lower()


def _direction(text: str) -> tuple[str, str]:
    name, end = _halves(text)
    if end not in ("lower", "higher"):
        raise ArgumentTypeError(f"“{end}” must be lower or higher")
    return name, end


def _role(text: str) -> tuple[str, str]:
    column, role = _halves(text)
    return column, role.replace("_", "-").replace(" ", "-")


def _weight(text: str) -> tuple[str, float]:
    name, number = _halves(text)
    with suppress(ValueError):
        if (weight := parse_number(number)) is not None:
            return name, weight
    raise ArgumentTypeError(f"“{number}” is not a number")


def read(arguments: Namespace) -> JudgmentFile:
    choices = JudgmentChoices(
        format=arguments.format,
        encoding=arguments.encoding,
        sheet=arguments.sheet,
        roles=dict(arguments.role),
        score_columns=arguments.score_column,
        directions=dict(arguments.direction),
        lower_is_better=_lower_is_better(arguments),
        weights=dict(arguments.weight),
        missing_rows=arguments.missing_rows,
    )
    texts = InputFile.at(arguments.texts) if arguments.texts else None
    found = read_judgments(arguments.file, choices, texts)
    if mistakes := unused_choices(found, choices):
        raise Refusal(f"{arguments.file}: {mistakes[0]}")
    return found


def _lower_is_better(arguments: Namespace) -> bool | None:
    return arguments.lower_is_better if arguments.lower_is_better or arguments.higher_is_better else None


def how_it_was_read(found: JudgmentFile, arguments: Namespace) -> Iterator[str]:
    """A paragraph for each thing that an option can change."""
    yield f"Format: {FORMATS[found.format].label}."
    if found.columns:
        columns = ", ".join(f"{column.name} ({column.role})" for column in found.columns[:40])
        yield f"Columns (see --role): {columns}{', and more' if found.columns[40:] else ''}."
    yield from _directions(found, _lower_is_better(arguments), dict(arguments.direction))
    if found.weights:
        weights = (f"{each.name} {each.weight:g} ({counted(each.errors, 'error')})" for each in found.weights)
        yield f"Weights (see --weight): {', '.join(weights)}."
    elif found.format != "evalsite" and (spans := count_spans(found.observations)):
        yield f"The file has {counted(spans, 'error span')}. The annotators' scores decide, not these."
    if len(found.metrics):
        yield f"Taken for metric scores, not judgments (see --role): {', '.join(found.metrics.columns[2:])}."


def _directions(found: JudgmentFile, lower_is_better: bool | None, chosen: dict[str, str]) -> Iterator[str]:
    criteria = [criterion for criterion in found.criteria if criterion.name not in chosen]
    assumed = [criterion for criterion in criteria if not is_declared(found, criterion)]
    if lower_is_better is None:
        for end, other, lower in (("Higher", "lower", False), ("Lower", "higher", True)):
            if names := [criterion.name for criterion in assumed if criterion.lower_is_better == lower]:
                remedy = f"--{other}-is-better" if len(names) == len(assumed) else f"--direction NAME={other}"
                taken = f"{end} scores were taken to be better for {listed(names)}."
                yield f"{taken} If they are worse, add {remedy}."
    elif kept := [criterion.name for criterion in criteria if criterion.lower_is_better != lower_is_better]:
        end = "Higher" if lower_is_better else "Lower"
        yield f"{end} stays better for {listed(kept)}, as the file declares."
