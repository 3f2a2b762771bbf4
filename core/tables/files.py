"""A table as CSV, XLSX, Markdown or LaTeX. Users' text stays text in each."""

import io
import re
from collections.abc import Iterator, Sequence

from core.tables import MISSING, Cell, Column, Table, Value
from core.tables.latex import latex_table
from core.tables.spreadsheet import CSV_TYPE, XLSX_TYPE, csv_chunks, write_xlsx

SIMULATED = "Simulated judgments: no person made them."
TABLE_TYPES = {
    "csv": CSV_TYPE,
    "xlsx": XLSX_TYPE,
    "md": "text/markdown; charset=utf-8",
    "tex": "application/x-tex; charset=utf-8",
}

_MARKDOWN_SPECIAL = re.compile(r"([\\`*_\[\]<>|&$~#!])")


def table_file(table: Table, format: str, *, simulated: bool = False) -> bytes:
    """`format` is one of `TABLE_TYPES`."""
    if format == "csv":
        return b"".join(csv_chunks(_grid(table, simulated)))
    if format == "xlsx":
        return workbook([table], simulated=simulated)
    warning = SIMULATED if simulated else ""
    if format == "tex":
        lines = latex_table(table, warning)
    else:
        lines = _markdown(table, [*filter(None, [warning]), *table.notes])
    return ("\n".join(lines) + "\n").encode()


def workbook(tables: Sequence[Table], *, simulated: bool = False) -> bytes:
    """A sheet for each table, with its title and notes below the figures."""
    sheets = {}
    for position, table in enumerate(tables, 1):
        name = f"{position} {table.name}" if len(tables) > 1 else table.name
        below = [[line] for line in ("", table.title, *table.notes)]
        sheets[name[:31]] = [*_grid(table, simulated), *below]
    file = io.BytesIO()
    write_xlsx(file, sheets)
    return file.getvalue()


def _grid(table: Table, simulated: bool) -> Iterator[Sequence[Value]]:
    has_superscripts = [any(row[at].superscript for row in table.rows) for at in range(len(table.columns))]
    header: list[Value] = []
    for column, extra in zip(table.columns, has_superscripts, strict=True):
        header += [*_headings(column), f"{column.label} marks"] if extra else _headings(column)
    yield [*header, "simulated"] if simulated else header
    for line in table.lines:
        row: list[Value] = []
        for (column, cell), extra in zip(line, has_superscripts, strict=True):
            values = cell.values or (None if cell.text == MISSING else cell.text,)
            row += [*values, *[None] * (len(column.parts) - len(values))]
            row += [cell.superscript] if extra else []
        yield [*row, "true"] if simulated else row


def _headings(column: Column) -> list[str]:
    if column.bare_parts:
        return list(column.parts)
    return [f"{column.label} {part}" for part in column.parts] or [column.label]


def markdown_text(text: str) -> str:
    return _MARKDOWN_SPECIAL.sub(r"\\\1", " ".join(text.split()))


def _markdown(table: Table, notes: Sequence[str]) -> Iterator[str]:
    def written(cell: Cell) -> str:
        text = markdown_text(cell.text)
        return (f"**{text}**" if cell.strong else text) + markdown_text(cell.superscript)

    yield from (f"**{markdown_text(table.title)}**", "")
    for cells in (
        [markdown_text(column.label) for column in table.columns],
        ["---:" if column.numeric else ":---" for column in table.columns],
        *([written(cell) for cell in row] for row in table.rows),
    ):
        yield f"| {' | '.join(cells)} |"
    for note in notes:
        yield from ("", markdown_text(note))
