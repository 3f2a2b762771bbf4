"""Opening a file of outputs or scores as a table.

The set's ids, titles and size show whether the first row is a header, and whether commas part cells.
"""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from core.errors import Refusal
from core.tables.spreadsheet import unescape
from exchange.formats.ambiguity import Alternative, Ambiguity
from exchange.formats.files import InputFile
from exchange.formats.keys import find_title_column
from exchange.formats.listings import Choices, vocabulary
from exchange.formats.listings.aligned import lines_table
from exchange.formats.listings.column_profile import SAMPLE_ROWS
from exchange.formats.listings.tables import is_table, open_table
from exchange.formats.set_index import SetIndex
from exchange.formats.table import NO_HEADER, FileTable, Row, column_key

_KNOWN = {*vocabulary.KNOWN, *vocabulary.SYSTEMS, "score"}
# "L7 roter Stuhl", "L7: roter Stuhl", "7. roter Stuhl", "[7] roter Stuhl" and "7 - roter Stuhl".
_LABELLED_LINE = re.compile(r"[\[(#]?(\S+?)[\])]?[.:]?(?: +[-\u2013](?= |$))?(?: +(.*))?")
_LEADING_COUNT = re.compile(r"(\d{1,4}) +(?![-\u2013] )")  # "7 Stühle"
_FEWEST_NUMBERED_LINES = 8
_OUTER_CELLS = re.compile(r"^[^;,|\t]+(?=[;,|\t])"), re.compile(r"(?<=[;,|\t])(?!(?<=,) )[^;,|\t]+$")
_LEADING_TITLE = re.compile(r"[^;|]+(?=[;|].*\w)")
_WORD = re.compile(r"[^\W\d_]{2}")


def open_for_set(file: InputFile, index: SetIndex, choices: Choices) -> FileTable:
    if choices.format == "lines":
        return _one_column(file, index, choices)
    if not choices.format and not is_table(file, choices.encoding, _KNOWN):
        lines = lines_table(file, choices.encoding)
        if not _has_key_cells(lines, index):
            return _split_at_labels(lines, index) or lines
    try:
        table = _with_right_header(file, index, choices)
        is_whole = not table.separator or choices.header_row is not None or _is_table(table, index, choices)
    except Refusal:
        if choices.format or choices.header_row is not None or not _is_csv(file):
            raise
        # Lines with different numbers of commas make no table.
        table = _one_column(file, index, choices)
        if not _has_a_line_each(table, index) or not _is_prose(table, ",;"):
            raise
        return table
    return _turned(table, index) if is_whole else _as_lines(file, table, index, choices)


def _turned(table: FileTable, index: SetIndex) -> FileTable:
    """The JSON object `{"7": "roter Stuhl", …}` is read as one row, with a column for each listing."""
    ids = table.columns
    if table.separator or table.sheet or sum(index.position_of(id) is not None for id in ids) * 2 <= len(ids):
        return table
    cells = [[id, text] for row in table.rows() for id, text in zip(ids, row.cells, strict=True) if text]
    rows = [Row(number, pair) for number, pair in enumerate(cells, 1)]
    return replace(table, columns=["id", "output"], rows=lambda: iter(rows))


def _with_right_header(file: InputFile, index: SetIndex, choices: Choices) -> FileTable:
    table = open_table(file, choices.encoding, choices.sheet, choices.header_row, _KNOWN)
    if choices.header_row is not None or table.header_row == NO_HEADER or table.find(*_KNOWN) is not None:
        return table
    if table.header_row == 1:
        is_about_a_listing = len(table.columns) > 1 and any(
            index.position_of(name) is not None or index.has_title(name) for name in table.columns
        )
        is_data = is_about_a_listing or (
            sum(1 for _ in table.rows()) == len(index.ids) - 1 and not _has_keys(table, index)
        )
    else:  # a lone column whose first outputs are empty
        last = max((row.number for row in table.rows()), default=0)
        is_data = len(table.columns) == 1 and last == len(index.ids)
    return open_table(file, choices.encoding, choices.sheet, NO_HEADER, _KNOWN) if is_data else table


def _is_table(table: FileTable, index: SetIndex, choices: Choices) -> bool:
    """Whether the separators in a text file are known to part cells, and not words."""
    if len(table.columns) == 1:
        if table.separator != "\t":
            return True  # its other columns are empty
        last = max((row.number for row in table.rows()), default=0)
        return table.header_row > 1 and last - table.header_row == len(index.ids)
    if choices.format or table.separator == "\t":
        return True
    has_names = table.header_row != NO_HEADER and table.find(*_KNOWN) is not None
    # A lone name above lines with commas is a header over one column.
    is_named = has_names and table.unnamed.isdisjoint(table.columns[1:2])
    is_text = any(_WORD.search(cell) for row in islice(table.rows(), SAMPLE_ROWS) for cell in row.cells)
    return is_named or not is_text or _has_keys(table, index)


def _has_keys(table: FileTable, index: SetIndex) -> bool:
    rows = list(islice(table.rows(), SAMPLE_ROWS))
    columns = zip(*(row.cells for row in rows), strict=True)
    has_ids = any(len({*map(index.position_of, cells)} - {None}) * 2 > len(rows) for cells in columns)
    return len(table.columns) > 1 and (has_ids or find_title_column(table, index) is not None)


def _as_lines(file: InputFile, table: FileTable, index: SetIndex, choices: Choices) -> FileTable:
    """Read a file without ids, titles or known names as whole lines or as cells, or ask which is meant."""
    try:
        lines = _one_column(file, index, choices)
    except Refusal:
        return table  # only the reader of tables takes its line ends
    if len(table.columns) == 1 or _is_prose(lines, table.separator):
        return lines
    if table.header_row == NO_HEADER and _has_a_line_each(lines, index):
        first = next(table.rows()).cells
        raise Ambiguity(
            f"{file.name} has no header, and its lines could be cut at “{table.separator}” or kept whole. "
            "Say which is meant, or give the file a header row.",
            [
                Alternative(
                    "Keep each line whole",
                    format="lines",
                    example=f"“{table.separator.join(first)[:160]}” is one output.",
                ),
                Alternative(
                    "Cut the lines into columns", format="table", example=f"“{first[0][:80]}” is one output."
                ),
            ],
        )
    return table


def _has_a_line_each(lines: FileTable, index: SetIndex) -> bool:
    return sum(1 for _ in lines.rows()) == len(index.ids)


def _is_prose(lines: FileTable, separators: str) -> bool:
    """Whether the commas are punctuation: most have a space after them, or a digit on both sides."""
    if lines.header_row and len(lines.columns[0].split(separators[0])) > 1:
        return False
    marks = f"[{re.escape(separators)}]"
    between_cells = re.compile(rf'"{marks}|(?<!\d){marks}(?! )|{marks}(?![ \d])')
    texts = [row.cells[0] for row in lines.rows() if row.cells[0]]
    return sum(bool(between_cells.search(text)) for text in texts) * 2 < len(texts)


def _is_csv(file: InputFile) -> bool:
    return file.plain_name.suffix.lower() in (".csv", ".tsv", ".tab")


def _one_column(file: InputFile, index: SetIndex, choices: Choices) -> FileTable:
    """Each line as one cell. In a CSV file it may be quoted, and `""` is an empty one."""
    lines = lines_table(file, choices.encoding)
    texts = [row.cells[0] for row in lines.rows()]
    blank_end = next((count for count, text in enumerate(reversed(texts)) if text), 0)
    if _is_csv(file):
        texts = [unescape(text).strip() for text in _unquoted(texts)]
    elif choices.format == "lines":
        return lines
    has_one_more = len(texts) - blank_end == len(index.ids) + 1
    is_name = has_one_more and 0 < len(texts[0]) <= max(15, 0.6 * sum(map(len, texts)) / len(texts))
    has_header = is_name or (bool(texts) and column_key(texts[0]) in _KNOWN)
    rows = [Row(number, [text]) for number, text in enumerate(texts, 1)][has_header:]
    table = replace(lines, rows=lambda: iter(rows), separator="\t")
    return replace(table, columns=texts[:1], header_row=1) if has_header else table


def _unquoted(lines: list[str]) -> list[str]:
    try:
        records = list(csv.reader((f"{line}\n" for line in lines), delimiter="\t", strict=True))
    except csv.Error:
        return lines  # its quotation marks are text
    return ["\t".join(cells) for cells in records]


def _has_key_cells(lines: FileTable, index: SetIndex) -> bool:
    """Whether a text file is a table without a header, as `007;roter Stuhl` or `red chair|roter Stuhl`."""
    texts = [row.cells[0] for row in islice(lines.rows(), SAMPLE_ROWS)]
    for pattern in _OUTER_CELLS:
        found = {index.position_of(cell[0].strip('" ')) for text in texts if (cell := pattern.search(text))}
        if len(found - {None}) > 0.7 * len(texts):
            return True
    heads = [cell[0] for text in texts if (cell := _LEADING_TITLE.match(text))]
    return len(heads) > 0.7 * len(texts) and sum(map(index.has_title, heads)) > 0.7 * len(texts)


def _split_at_labels(lines: FileTable, index: SetIndex) -> FileTable | None:
    """Lines that each start with an id, as chat programs and speech toolkits write them."""

    # A bare number counts chairs, unless nearly every line starts with another.
    texts = [text for _, [text] in islice(lines.rows(), SAMPLE_ROWS) if text]
    counts = {count[1] for count in map(_LEADING_COUNT.match, texts) if count}
    counts -= {title.partition(" ")[0] for title in index.sources[:SAMPLE_ROWS]}
    is_numbered = len(counts) >= max(_FEWEST_NUMBERED_LINES, 0.7 * len(texts))

    def rows() -> Iterator[Row]:
        for number, [text] in lines.rows():
            if text:
                may_be_labelled = is_numbered or not _LEADING_COUNT.match(text)
                parts = _LABELLED_LINE.fullmatch(text) if may_be_labelled else None
                yield Row(number, [parts[1], parts[2] or ""] if parts else ["", text])

    sample = [row.cells for row in islice(rows(), SAMPLE_ROWS)]
    found = {at: id for id, text in sample if text and (at := index.position_of(id)) is not None}
    # A title may itself start with its article number.
    labels = [id for at, id in found.items() if not index.sources[at].startswith(id)]
    if len(labels) > max(1, 0.7 * len(sample)):
        return replace(lines, columns=["id", lines.columns[0]], rows=rows)
    return None
