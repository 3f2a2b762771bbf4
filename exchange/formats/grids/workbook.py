"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from defusedxml.ElementTree import fromstring
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from core.errors import Refusal
from exchange.formats import limits
from exchange.formats.extent import blocks_of, check_size, check_stretches
from exchange.formats.files import WORKBOOK_PARTS
from exchange.formats.grids import Row

# Matches `<c ` and `<x:c `. It looks behind for the `<`, as a search that starts with letters is faster.
_FILLED_CELL = re.compile(rb'c (?<=[<:]c )[^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>')


class OversizedSheet(Refusal):
    """One sheet is too large. The workbook's other sheets can still be read."""


class Workbook:
    def __init__(self, data: bytes, name: str) -> None:
        self.name = name
        with self._refusing():
            self._archive = self._open_zip(data) if data.startswith(b"PK") else None
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        sheets.sort(key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
        self.sheets = [sheet.name for sheet in sheets]
        self.hidden = {sheet.name for sheet in sheets if sheet.visible != SheetVisibleEnum.Visible}

    def load(self, sheet: str) -> CalamineSheet:
        if sheet not in self.sheets:
            raise Refusal(f"{self.name} has no sheet “{sheet}”. Its sheets are: {', '.join(self.sheets)}.")
        with self._refusing():
            if self._archive and "xl/workbook.xml" in self._archive.namelist():
                self._check_size(self._archive, sheet)
            return self._book.get_sheet_by_name(sheet)

    def _open_zip(self, data: bytes) -> zipfile.ZipFile:
        archive = zipfile.ZipFile(io.BytesIO(data))
        if WORKBOOK_PARTS.isdisjoint(archive.namelist()):
            raise Refusal(f"{self.name} is a zip, not a table. Unpack it, and give the file in it.")
        check_size(sum(entry.file_size for entry in archive.infolist()), self.name)
        for entry in archive.infolist():
            if entry.file_size > limits.CELL_BYTES and entry.filename.endswith(".xml"):
                # In OpenDocument, each line of a cell has a tag of its own.
                ends = (b"<table:", b"<style:") if entry.filename == "content.xml" else (b"<",)
                with archive.open(entry) as part:
                    check_stretches(blocks_of(part, self.name), self.name, *ends)
        return archive

    def _check_size(self, archive: zipfile.ZipFile, sheet: str) -> None:
        """Calamine allocates the whole rectangle around a sheet's cells, and aborts if it cannot."""
        width = height = filled = 0
        with archive.open(_part_of(archive, sheet)) as part:
            while block := part.read(1 << 20) + part.readline(1 << 16):
                if cells := _FILLED_CELL.findall(block):
                    width = max(width, *map(_column_number, {column for column, _ in cells}))
                    filled += len({row for _, row in cells} - {b"%d" % height})
                    height = max(height, int(cells[-1][1]))
        if filled > limits.SHEET_ROWS:
            raise OversizedSheet(
                f"{self.name}: the sheet “{sheet}” has more than {limits.SHEET_ROWS - 1:,} rows below its "
                "header. Split it, or save it as CSV."
            )
        if width * height > limits.SHEET_CELLS:
            raise OversizedSheet(
                f"{self.name}: the sheet “{sheet}” has {height:,} rows by {width:,} columns, more than "
                f"{limits.SHEET_CELLS:,} cells. Delete stray cells far from the table."
            )

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        try:
            yield
        except (Refusal, KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # a panic in Calamine is not an Exception
            raise Refusal(
                f"{self.name} cannot be read as a workbook ({error}). If it is one, take off any "
                "password and save it again as XLSX or CSV."
            ) from None


def _part_of(archive: zipfile.ZipFile, sheet: str) -> str:
    """The entry of an XLSX file that holds a sheet's cells."""
    sheets = fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    [id] = [value for own in sheets if own.get("name") == sheet for key, value in own.items() if "}id" in key]
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    [target] = [link.get("Target") for link in links if link.get("Id") == id]
    path = "xl/" + target.removeprefix("/").removeprefix("xl/")
    return next(entry for entry in archive.namelist() if entry.lower() == path.lower())


def read_rows(sheet: CalamineSheet) -> Iterator[Row]:
    if sheet.start is None:
        return
    margin = [""] * sheet.start[1]  # Calamine leaves out empty columns on the left, but not rows above
    for number, values in enumerate(sheet.iter_rows(), 1):
        yield Row(number, margin + [_text(value) for value in values])


def _text(value: object) -> str:
    if isinstance(value, str):
        return value.replace("\r\n", "\n").replace("\0", "\ufffd").strip()
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))  # a sheet has no integers: the id 1 comes as 1.0
    return str(value)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
