"""Any CSV, TSV, XLSX or JSON Lines table, shops' exports among them."""

from functools import partial
from itertools import islice
from statistics import mean

from core.errors import Refusal
from exchange.formats.files import InputFile, Problem, is_json
from exchange.formats.listings import amazon, language_rows, own_export, shopify, vocabulary
from exchange.formats.listings.base import Layout, ListingFormat, ListingSource
from exchange.formats.listings.column_profile import holds_pictures
from exchange.formats.listings.languages import pair_in_name
from exchange.formats.listings.part_rows import read_part_column
from exchange.formats.listings.pivot import widen
from exchange.formats.listings.shown_title import with_roles
from exchange.formats.table import NO_HEADER, FileTable, column_key, is_workbook, read_table

SUFFIXES = {".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".ods", ".jsonl", ".ndjson", ".json"}

_KNOWN = set(vocabulary.KNOWN)
# A text file whose first line is one of these is a table of one column. "Name" or "German" might be a title.
_LONE_HEADERS = {
    "title",
    "titel",
    "source",
    "translation",
    "übersetzung",
    "output",
    *vocabulary.FOREIGN_TITLES,
}


def is_table(file: InputFile, encoding: str = "", known: set[str] = _KNOWN) -> bool:
    """Whether a file is a table and not one text on each line. Excel saves tables as `.txt` too."""
    if file.plain_name.suffix.lower() in SUFFIXES or is_workbook(file.start()):
        return True
    if ".titles." in file.name and pair_in_name(file):  # as a set's titles are exported
        return False
    if is_json(file.start().translate(None, b"\0\xef\xbb\xbf\xff\xfe").decode("latin-1")):
        return True
    try:
        table = read_table(file.path, name=file.name, known=known, encoding=encoding)
        keys = [column_key(column) for column in table.columns]
        names = sum(key in known for key in keys)
        if not table.separator or (names > 1 and table.header_row == 1):
            return True  # with so clear a header, a faulty row is an error and no sign of plain text
        rows = list(table.rows())
    except Refusal:
        return False
    if table.header_row > 1:
        return names > 1
    if len(keys) < 2:
        return not _LONE_HEADERS.isdisjoint(keys)
    split = sum(any(row.cells[1:]) for row in rows)
    if table.separator == "\t":
        return names > 0 or 0 < split == len(rows)
    # "No, thank you" starts with a known name too, but a header has no spaces after its commas.
    is_sentence = f"{table.separator} " in file.start().partition(b"\n")[0].decode("latin-1")
    return names > 0 and (split == len(rows) or not is_sentence)


def unread_sheets(table: FileTable) -> list[Problem]:
    return [
        Problem(None, f"The sheet “{other}” has the same columns, but only “{table.sheet}” is read.")
        for other in table.similar_sheets
    ] + [
        Problem(None, f"The sheet “{other}” is too large to look into, and “{table.sheet}” is read.")
        for other in table.oversized_sheets
    ]


def open_table(
    file: InputFile,
    encoding: str,
    sheet: str,
    header_row: int | None,
    known: set[str] = _KNOWN,
    *,
    stays_on_disk: bool = False,
) -> FileTable:
    """Read a table, and read it again without a header if its first row looks like all the others."""
    read = partial(
        read_table,
        file.path,
        name=file.name,
        known=known,
        encoding=encoding,
        sheet=sheet,
        stays_on_disk=stays_on_disk,
    )
    table = read(header_row=header_row)
    if header_row is None and table.header_row == 1 and _starts_with_data(table, known):
        return read(header_row=NO_HEADER)
    if header_row is None and len(table.columns) == 1 and table.columns[0].rstrip(",;") != table.columns[0]:
        return read(header_row=table.header_row)  # "Title," names the first of two columns
    return table


def _starts_with_data(table: FileTable, known: set[str]) -> bool:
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


def read(source: ListingSource) -> Layout:
    choices = source.choices

    def opened(sheet: str, header_row: int | None) -> FileTable:
        if (sheet, header_row) not in source.tables:
            source.tables[sheet, header_row] = open_table(
                source.file, choices.encoding, sheet, header_row, stays_on_disk=True
            )
        return source.tables[sheet, header_row]

    layout = Layout(opened(choices.sheet, choices.header_row), choices, shared=source.shared)
    amazon.read_field_names(layout, opened)
    table = layout.table
    if choices.header_row is None and table.header_row == NO_HEADER and (table.separator or table.sheet):
        layout.report("No row looks like a header, so the first is imported too.")
    layout.problems += unread_sheets(table)
    return interpreted(layout, source.file)


def interpreted(layout: Layout, file: InputFile) -> Layout:
    """Reshape a table until each row is one listing, and give its columns their roles."""
    own_export.read_stated_names(layout)
    left_out = shopify.keep_products(layout)
    read_part_column(layout)
    language_rows.keep_one_pair(layout)
    shopify.keep_current_texts(layout, left_out)
    widen(layout)
    layout.state_languages(*pair_in_name(file) or ())
    return with_roles(layout)


FORMAT = ListingFormat(
    "table",
    "Table (CSV, TSV, XLSX, JSON Lines)",
    lambda source: not source.is_xml and is_table(source.file, source.choices.encoding),
    read,
)
