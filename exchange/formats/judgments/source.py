"""A file of judgments with the user's choices, in the shapes in which formats read it."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, partial
from itertools import pairwise
from typing import Any
from unicodedata import normalize

from core.errors import Refusal
from core.text import storable
from exchange.formats import limits
from exchange.formats.extent import too_many_rows
from exchange.formats.files import InputFile
from exchange.formats.judgments import names
from exchange.formats.judgments.cells import Cells
from exchange.formats.judgments.choices import JudgmentChoices
from exchange.formats.judgments.roles import JudgmentColumn, JudgmentRole
from exchange.formats.judgments.weights import Weigher
from exchange.formats.table import NO_HEADER, FileTable, Row, column_key, is_workbook, read_table
from exchange.formats.text import decode, read_bytes

# The first record of a JSON file may hold a document's texts before the keys that tell its format.
_START_BYTES = 500_000
_JSON_START = re.compile(rb'[\x80-\xff]{0,3}\s*(\[\s*)?\{\s*"')
_VALUE_START = re.compile(r"\S")
_SEGMENT_SCORES = re.compile(r"\.seg\.score(\.gz)?$", re.IGNORECASE)
_SYSTEM_SCORE = re.compile(r"([^\t]{1,200}?)[\t ]+(None|[-+.\d][^\s]*)")


class JudgmentSource:
    def __init__(self, file: InputFile, choices: JudgmentChoices) -> None:
        self.file, self.name, self.choices = file, file.name, choices
        self.read_table = partial(
            read_table, file.path, name=file.name, encoding=choices.encoding, sheet=choices.sheet
        )
        self.roles = {column: JudgmentRole(role) for column, role in choices.roles.items()}
        self.weigher = Weigher(choices.weights)

    @cached_property
    def start(self) -> bytes:
        """The first bytes, to recognise a format by. Without zero bytes, patterns match UTF-16 too."""
        start = self.file.start(_START_BYTES)
        return b"" if is_workbook(start) else start.replace(b"\0", b"")

    @property
    def is_empty(self) -> bool:
        """Whether it is a blank sheet, or only white space and a byte order mark in any encoding."""
        start = self.file.start(_START_BYTES)
        if is_workbook(start):
            return not self.table.columns
        return len(start) < _START_BYTES and not start.strip(b" \t\r\n\0\xef\xbb\xbf\xfe\xff")

    @cached_property
    def table(self) -> FileTable:
        if _SEGMENT_SCORES.search(self.name) and (blocks := _system_blocks(self.text(), self.name)):
            return blocks
        known = (*names.KNOWN, *self.choices.score_columns, *self.roles)
        table = self.read_table(known=known)
        keys = set(map(column_key, known))
        if table.separator and sum(column_key(column) in keys for column in table.columns) < 2:
            return _spaced_table(self.text(), self.name, keys) or table
        return table

    @property
    def goes_by_line(self) -> bool:
        """Whether only the order of its lines says which segment each is about."""
        return bool(_SEGMENT_SCORES.search(self.name)) and self.table.header_row == NO_HEADER

    @cached_property
    def cells(self) -> Cells:
        return Cells(self.table, self.roles)

    def columns(self) -> tuple[JudgmentColumn, ...]:
        """The columns with the roles found so far. Empty unless the file has been read as a table."""
        return self.cells.described() if "cells" in vars(self) else ()

    def text(self) -> str:
        return decode(read_bytes(self.file.path, self.name), self.name, self.choices.encoding).text

    def is_json_with(self, pattern: bytes) -> bool:
        return bool(_JSON_START.match(self.start) and re.search(pattern, self.start))

    def records(self) -> Iterator[Any]:
        """The values of JSON Lines, the items of an array, or a file's one object."""
        text, decoder, end = self.text(), json.JSONDecoder(), 0
        while start := _VALUE_START.search(text, end):
            try:
                value, end = decoder.raw_decode(text, start.start())
            except (ValueError, RecursionError) as error:
                raise Refusal(f"{self.name} is not valid JSON: {error}. Export it again.") from None
            yield from value if isinstance(value, list) else [value]


def json_text(value: object) -> str:
    return "" if value is None else storable(str(value))


def json_name(value: object) -> str:
    """A name in one Unicode form and with single spaces, so that its spellings compare as equal."""
    return " ".join(normalize("NFC", json_text(value)).split())


def _system_blocks(text: str, name: str) -> FileTable | None:
    """mt-metrics-eval's scores have no header and no ids: a system's nth line is about the nth segment."""
    rows, counts = [], Counter[str]()
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if number > limits.ROWS:
            raise too_many_rows(name)
        if parts := _SYSTEM_SCORE.fullmatch(line[:300]):
            counts[parts[1]] += 1
            rows.append(Row(number, [parts[1], parts[2], str(counts[parts[1]])]))
        elif line:
            return None
    if len(set(counts.values())) > 1:
        (most, longest), *_, (fewest, shortest) = counts.most_common()
        raise Refusal(
            f"{name} has {longest:,} lines for {most} and {shortest:,} for {fewest}, so its segments cannot "
            "be matched. Give each system a line for every segment, with None where it has no score."
        )
    return FileTable(name, ["system", "score", "segment"], NO_HEADER, rows.__iter__) if rows else None


def _is_spaced(line: str) -> bool:
    return bool(line.strip()) and not re.search(r'[;|"]|,(?!\d)', line)


def _spaced_table(text: str, name: str, known: set[str]) -> FileTable | None:
    """WMT's files of segment scores separate their columns by spaces, or by tabs and spaces mixed."""
    lines = text.splitlines()
    top = [(number, line.split()) for number, line in enumerate(lines[:20], 1) if _is_spaced(line)]
    headers = (
        (number, words)
        for (number, words), (_, below) in pairwise(top)
        if sum(column_key(word) in known for word in words) > 1 and len(words) == len(below) <= limits.COLUMNS
    )
    header_row, header = next(headers, (0, []))
    if not header:
        return None
    if len(lines) > limits.ROWS:
        raise too_many_rows(name)

    def rows() -> Iterator[Row]:
        for number, cells in enumerate(map(str.split, lines[header_row:]), header_row + 1):
            if cells and len(cells) != len(header):
                raise Refusal(
                    f"{name} has spaces between columns, and row {number} has {len(cells)} cells where the "
                    f"header has {len(header)}. Save it with tabs or commas between the columns."
                )
            if cells and cells != header:
                yield Row(number, cells)

    columns = [word if word not in header[:at] else f"{word} ({at + 1})" for at, word in enumerate(header)]
    return FileTable(name, columns, header_row, rows, separator=" ")
