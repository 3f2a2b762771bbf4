"""The one reader of tables: listings, outputs, scores and judgments.

    table = read_table(path, known=["system", "score"])
    system, score = table.require("system"), table.require("score", "rating")
    for row in table.rows():
        print(row.cells[system], table.number(row, score))

It reads CSV, TSV, XLSX, XLS, ODS and JSON Lines, gzipped or not, whatever the file is called.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from itertools import islice, takewhile
from pathlib import Path

from core.errors import Refusal
from exchange.formats import limits
from exchange.formats.extent import too_many_rows
from exchange.formats.files import InputFile, check_kind, is_json, is_workbook
from exchange.formats.grids import Row, delimited, json_lines
from exchange.formats.grids.header import SAMPLE_ROWS, Header, column_key, find_header, header_at
from exchange.formats.grids.large_text import large_text
from exchange.formats.numbers import may_group_thousands, parse_number
from exchange.formats.text import decode, read_bytes

__all__ = ["NO_HEADER", "FileTable", "Row", "column_key", "is_workbook", "parse_number", "read_table"]

NO_HEADER = 0
_PLACEHOLDER = re.compile(r"Column \d+")  # as spreadsheets head a column that has no name


@dataclass
class FileTable:
    name: str
    columns: list[str]  # distinct and never empty: a column without a name is "Column C"
    header_row: int  # from 1, or NO_HEADER
    rows: Callable[[], Iterator[Row]]  # the filled rows below the header, with one stripped text per column
    encoding: str = ""  # of a text file
    separator: str = ""  # of a CSV or TSV file
    sheet: str = ""
    sheets: list[str] = field(default_factory=list)
    similar_sheets: list[str] = field(default_factory=list)  # unread, with rows under the same header
    oversized_sheets: list[str] = field(default_factory=list)  # visible, but too large to look into
    preamble: str = ""  # the rows above the header
    most_rows: int = 0  # where that is known without reading them
    unnamed: frozenset[str] = frozenset()  # the columns that the file gives no name
    _decimal_commas: dict[int, bool] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        if len(longest := max(self.columns, key=len, default="")) > limits.COLUMN_CHARACTERS:
            raise Refusal(
                f"{self.name}: the name of the column “{longest[:40]}…” has {len(longest):,} characters; "
                f"the limit is {limits.COLUMN_CHARACTERS:,}. Shorten it, or choose another row as the header."
            )

    def keep_rows(self) -> None:
        """Parse the rows once and hold them in memory, for a reader that goes through them many times."""
        self.rows = list(self.rows()).__iter__

    def find(self, *names: str) -> int | None:
        """The column with the first of these names that the table has, whatever its case and punctuation."""
        keys = [column_key(column) for column in self.columns]
        return next((keys.index(key) for key in map(column_key, names) if key in keys), None)

    def require(self, *names: str) -> int:
        column = self.find(*names)
        if column is None:
            found = ", ".join(column[:40] for column in self.columns[:12]) or "none"
            raise Refusal(f"{self.name} needs a column named “{names[0]}”. Its columns are: {found}.")
        return column

    def location(self, row: Row, column: int | None = None) -> str:
        """How a message names a row or a cell."""
        line = f"{self.name}, row {row.number}"
        return line if column is None else f"{line}, column “{self.columns[column]}”"

    def number(self, row: Row, column: int) -> float | None:
        """The cell's number, None if it is empty or `NA`, or a Refusal that names the cell."""
        text = row.cells[column]
        if "," in text and may_group_thousands(text) and not self._has_decimal_commas(column):
            raise Refusal(
                f"{self.location(row, column)}: “{text}” could be {text.replace(',', '.')} or "
                f"{text.replace(',', '')}. Write it as one of those."
            )
        try:
            return parse_number(text)
        except ValueError:
            raise Refusal(
                f"{self.location(row, column)}: “{text[:40]}” is not a number. Correct it, or empty the cell."
            ) from None

    def _has_decimal_commas(self, column: int) -> bool:
        if column not in self._decimal_commas:
            cells = (row.cells[column] for row in self.rows())
            self._decimal_commas[column] = self.separator == ";" or any(
                cell.count(",") == 1 and "." not in cell and not may_group_thousands(cell) for cell in cells
            )
        return self._decimal_commas[column]


def read_table(
    path: Path | str,
    *,
    name: str | None = None,
    known: Iterable[str] = (),
    encoding: str | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
    separator: str = "",
    stays_on_disk: bool = False,
) -> FileTable:
    """Read a table, guessing the encoding, sheet, header row and separator unless they are given.

    `known` holds column names that the caller would understand. They are the best evidence for the sheet,
    the header row and the separator. `name` is what messages call the file. If the file
    `stays_on_disk` while the table is used, a large one is not held in memory.
    """
    name = name or Path(path).name
    keys = _keys_of(frozenset(known))
    if stays_on_disk and (large := _read_large(InputFile(Path(path), name), keys, header_row, encoding)):
        return large
    data = read_bytes(path, name)
    if is_workbook(data):
        return _read_workbook(data, name, keys, sheet, header_row)
    decoded = decode(data, name, encoding)
    del data
    if is_json(decoded.text) or _is_named_json(name):
        names = json_lines.read_keys(decoded.text, name)
        table = _table(name, partial(json_lines.read_rows, decoded.text, names, name), NO_HEADER, names)
    else:
        text = delimited.without_lone_returns(decoded.text)
        table = _read_delimited(text, name, keys, header_row, separator or delimited.SEPARATORS)
    table.encoding = decoded.encoding
    table.most_rows = decoded.text.count("\n" if table.separator else "{") + 1
    return table


@lru_cache(maxsize=8)
def _keys_of(names: frozenset[str]) -> set[str]:
    """Kept, since the listings' reader knows thousands of names and opens a file several times."""
    return {column_key(name) for name in names}


def _is_named_json(name: str) -> bool:
    return name.lower().removesuffix(".gz").endswith((".jsonl", ".ndjson", ".json"))


def _read_delimited(
    text: str, name: str, known: Collection[str], header_row: int | None, separators: str
) -> FileTable:
    separator, header = _separator_and_header(text, known, header_row, separators)
    text = delimited.without_backslash_quotes(text, separator)
    quoted = delimited.is_quoted(text, separator, header.row.number)
    grid = partial(delimited.read_rows, text, separator, quoted, name)
    table = _table(name, grid, _row_of(header) if header_row is None else header_row)
    table.separator = separator
    return table


def _read_large(
    file: InputFile, known: Collection[str], header_row: int | None, encoding: str | None
) -> FileTable | None:
    check_kind(file.name)
    if encoding or _is_named_json(file.name) or not (text := large_text(file)) or is_json(text.head):
        return None
    separator, header = _separator_and_header(text.head, known, header_row, delimited.SEPARATORS)
    if text.has_quotes and not delimited.starts_as_quoted(text.head, separator, header.row.number):
        return None
    table = _table(
        file.name,
        lambda: delimited.rows_in(text.lines(), separator, text.has_quotes, file.name),
        _row_of(header) if header_row is None else header_row,
    )
    return replace(table, separator=separator, encoding="utf_8", most_rows=text.line_count)


def _separator_and_header(
    text: str, known: Collection[str], header_row: int | None, separators: str
) -> tuple[str, Header]:
    count = SAMPLE_ROWS + (header_row or 0)
    headers = {
        separator: _header(delimited.sample_rows(text, separator, count), known, header_row)
        for separator in separators
    }
    # For a single column the tab wins, which leaves the commas in its cells alone.
    return max(headers.items(), key=lambda each: (each[1].known, each[1].fitting))


def _read_workbook(
    data: bytes, name: str, known: Collection[str], sheet: str | None, header_row: int | None
) -> FileTable:
    from exchange.formats.grids import workbook  # Calamine is loaded only for workbooks

    book = workbook.Workbook(data, name)
    best, names, oversized = None, {}, {}
    for title in [sheet] if sheet else book.sheets:
        # Templates hide their lookup lists, which may be huge and name the same columns.
        if title in book.hidden and best and best[0][0]:
            break
        try:
            grid = partial(workbook.read_rows, loaded := book.load(title))
        except workbook.OversizedSheet as refusal:
            oversized[title] = refusal
            continue
        sample = list(islice((row for row in grid() if any(row.cells)), SAMPLE_ROWS + (header_row or 0)))
        header = _header(sample, known, header_row)
        evidence = header.known, sum(row.number > header.row.number for row in sample)
        if evidence[1]:
            names[title] = list(filter(None, header.row.cells))
        if best is None or evidence > best[0]:
            best = evidence, title, grid, header, loaded.height
    visible = [title for title in oversized if title not in book.hidden]
    if oversized and (best is None or (visible and not all(best[0]))):
        raise next(iter(oversized.values()))
    if best is None:
        raise Refusal(f"{name} has no sheet with cells.")
    _, title, grid, header, height = best
    table = _table(name, grid, _row_of(header) if header_row is None else header_row)
    table.most_rows = height
    table.oversized_sheets = visible
    table.sheet, table.sheets = title, book.sheets
    table.similar_sheets = [other for other in names if other != title and names[other] == names.get(title)]
    return table


def _header(sample: list[Row], known: Collection[str], chosen: int | None) -> Header:
    return find_header(sample, known) if chosen is None else header_at(sample, chosen, known)


def _row_of(header: Header) -> int:
    """A first row without a familiar name, and with a cell too long for a name, is no header."""
    is_text = not header.known and max(map(len, header.row.cells), default=0) > limits.COLUMN_CHARACTERS
    return NO_HEADER if is_text and header.row.number == 1 else header.row.number


def _table(
    name: str, grid: Callable[[], Iterator[Row]], header_row: int, names: list[str] | None = None
) -> FileTable:
    if names is None and header_row == NO_HEADER:
        names = [""] * max((len(row.cells) for row in grid() if any(row.cells)), default=0)
    elif names is None:
        names = next((row.cells for row in grid() if row.number == header_row), [])
        if not any(names):
            raise Refusal(f"{name} has nothing in row {header_row}. Choose another row as the header.")
    width, kept = len(names), list(range(len(names)))
    if header_row and not all(names):
        below = (row.cells for row in grid() if row.number > header_row)
        used = {position for cells in below for position, cell in enumerate(cells) if cell}
        kept = [position for position in kept if names[position] or position in used]
    if len(kept) > limits.COLUMNS:
        raise Refusal(f"{name} has more than {limits.COLUMNS:,} columns. Delete those that are not needed.")

    def rows() -> Iterator[Row]:
        count = 0
        for number, cells in grid():
            # Files that were joined repeat their header.
            if number <= header_row or not any(cells) or (header_row and width > 1 and cells == names):
                continue
            if (count := count + 1) > limits.ROWS:
                raise too_many_rows(name)
            if len(cells) != width:
                if any(cells[width:]):
                    raise Refusal(
                        f"{name}, row {number} has {len(cells)} cells, but the header has {width}. "
                        "A cell that holds the separator needs quotation marks around it."
                    )
                cells = (cells + [""] * width)[:width]
            yield Row(number, cells if len(kept) == width else [cells[position] for position in kept])

    above = takewhile(lambda row: row.number < header_row, grid())
    preamble = "\n".join("\t".join(row.cells) for row in above)
    columns = _distinct_names(names, kept)
    unnamed = frozenset(
        column
        for column, position in zip(columns, kept, strict=True)
        if not names[position].strip() or _PLACEHOLDER.fullmatch(names[position])
    )
    return FileTable(name, columns, header_row, rows, preamble=preamble, unnamed=unnamed)


def _distinct_names(names: list[str], kept: list[int]) -> list[str]:
    distinct: dict[str, None] = {}
    for position in kept:
        candidate = name = " ".join(names[position].split()) or f"Column {_letters(position)}"
        copy = 1
        while candidate in distinct:
            copy += 1
            candidate = f"{name} ({copy})"
        distinct[candidate] = None
    return list(distinct)


def _letters(position: int) -> str:
    return (_letters(position // 26 - 1) if position >= 26 else "") + chr(65 + position % 26)
