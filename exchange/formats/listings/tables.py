"""Any CSV, TSV, XLSX or JSON Lines table, shops' exports among them."""

from itertools import islice
from statistics import mean

from core.errors import Refusal
from exchange.formats.files import InputFile, Problem
from exchange.formats.listings import vocabulary
from exchange.formats.listings.base import Layout, ListingFormat, Source
from exchange.formats.listings.guessing import guess_layout, holds_pictures
from exchange.formats.listings.widening import widened
from exchange.formats.table import NO_HEADER, Table, column_key, is_workbook, read_table

SUFFIXES = {".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".ods", ".jsonl", ".ndjson", ".json"}

_KNOWN = set(vocabulary.KNOWN)
# As a text file's first line, these head its one column. "Name" or "German" might be a title.
_LONE_HEADERS = {"title", "titel", "source", "translation", "übersetzung", "output"}


def is_table(file: InputFile, encoding: str = "", known: set[str] = _KNOWN) -> bool:
    """Whether a file is a table and not one text on each line. Excel saves tables as `.txt` too."""
    if file.plain_name.suffix.lower() in SUFFIXES or is_workbook(file.start()):
        return True
    try:
        table = read_table(file.path, name=file.name, known=known, encoding=encoding)
        keys = [column_key(column) for column in table.columns]
        names = sum(key in known for key in keys)
        if not table.separator or (names > 1 and table.header_row == 1):
            return True  # JSON, or a header so clear that a faulty row should be named
        rows = list(table.rows())
    except Refusal:
        return False
    if table.header_row > 1:
        return names > 1
    if len(keys) < 2:
        return not _LONE_HEADERS.isdisjoint(keys)
    return names > 0 or (table.separator == "\t" and bool(rows) and all(any(r.cells[1:]) for r in rows))


def unread_sheets(table: Table) -> list[Problem]:
    return [
        Problem(None, f"The sheet “{other}” has the same columns, but only “{table.sheet}” is read.")
        for other in table.similar_sheets
    ]


def open_table(
    file: InputFile, encoding: str, sheet: str, header_row: int | None, known: set[str] = _KNOWN
) -> Table:
    """Read a table, and read it again without a header if its first row looks like all the others."""

    def read(header_row: int | None) -> Table:
        return read_table(
            file.path, name=file.name, known=known, encoding=encoding, sheet=sheet, header_row=header_row
        )

    table = read(header_row)
    if header_row is None and table.header_row == 1 and _starts_with_data(table, known):
        return read(NO_HEADER)
    return table


def _starts_with_data(table: Table, known: set[str]) -> bool:
    if any(column_key(name) in known for name in table.columns):
        return False
    rows = list(islice(table.rows(), 50))
    for position, name in enumerate(table.columns):
        cells = [row.cells[position] for row in rows if row.cells[position]]
        if holds_pictures([name]) or (cells and all(cell.isdigit() for cell in [name, *cells])):
            return True
    return bool(rows) and len("".join(table.columns)) > max(
        15 * len(table.columns), 0.6 * mean(len("".join(row.cells)) for row in rows)
    )


def read(source: Source) -> Layout:
    choices = source.choices
    table = open_table(source.file, choices.encoding, choices.sheet, choices.header_row)
    layout = guess_layout(widened(table), choices, "Table")
    if choices.header_row is None and table.header_row == NO_HEADER and (table.separator or table.sheet):
        layout.problems.append(
            Problem(None, "No row looks like a header, so the first is taken as a listing.")
        )
    layout.problems += unread_sheets(table)
    return layout


FORMAT = ListingFormat(
    "table",
    "Table (CSV, TSV, XLSX, JSON Lines)",
    lambda source: not source.is_xml and is_table(source.file, source.choices.encoding),
    read,
)
