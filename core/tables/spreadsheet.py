"""Writing CSV and XLSX in which users' text stays text, however a spreadsheet program opens them."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import IO, Any

from core.errors import Refusal

SheetValue = str | int | float | bool | None
SheetRows = Iterable[Sequence[SheetValue]]

CSV_TYPE = "text/csv; charset=utf-8"
XLSX_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

# Text that already starts with apostrophes gets one more, so that `unescape` is an exact inverse.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_CHUNK_CHARACTERS = 64_000


def escape(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet program would run as a formula."""
    return "'" + text if _FORMULA.match(text) else text


def unescape(text: str) -> str:
    """Undo `escape`. The table reader does this for every cell of a CSV or TSV file."""
    return text[1:] if text[:1] == "'" and _FORMULA.match(text) else text


def csv_chunks(rows: SheetRows) -> Iterator[bytes]:
    """The rows, header first, as UTF-8 with the byte order mark that Excel needs to see it as such."""
    buffer = io.StringIO()
    buffer.write("\ufeff")
    writer = csv.writer(buffer)
    for row in rows:
        writer.writerow([escape(cell) if isinstance(cell, str) else cell for cell in row])
        if buffer.tell() > _CHUNK_CHARACTERS:
            yield buffer.getvalue().encode()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue().encode()


def write_xlsx(file: IO[bytes], sheets: Mapping[str, SheetRows]) -> None:
    """Write each sheet's rows, header first, holding one row in memory at a time."""

    import xlsxwriter  # only exports need it

    with xlsxwriter.Workbook(file, {"constant_memory": True}) as workbook:
        bold = workbook.add_format({"bold": True, "quote_prefix": True})
        # The cell's own form of the apostrophe: it is not shown, and keeps the text text when edited.
        quoted = workbook.add_format({"quote_prefix": True})
        for title, rows in sheets.items():
            sheet = workbook.add_worksheet(title)
            sheet.freeze_panes(1, 0)
            for y, row in enumerate(rows):
                for x, cell in enumerate(row):
                    if isinstance(cell, str):
                        style = bold if y == 0 else quoted if _FORMULA.match(cell) else None
                        failed = _write_text(sheet, y, x, cell, style)
                    else:
                        failed = cell is not None and math.isfinite(cell) and sheet.write(y, x, cell)
                    if failed:
                        raise Refusal(f"Row {y + 1:,} does not fit into an Excel sheet. Export CSV instead.")


def _write_text(sheet: Any, y: int, x: int, text: str, style: object) -> int:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter takes such a string for rich text of its own making and would not escape it.
        return sheet.write_rich_string(y, x, text[:1], text[1:2], text[2:])
    return sheet.write_string(y, x, text, style) if text else 0
