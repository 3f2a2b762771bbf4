"""Sources, references and outputs for `evalsite score` and `check`, in the files that the site reads.

There is no set to match them to and no preview, so whatever is in doubt is refused.
"""

import shutil
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path

from core.errors import Refusal
from core.wording import listed
from exchange.formats.alignment import LAST_OUTPUTS, Aligner
from exchange.formats.files import InputFile
from exchange.formats.grids import delimited
from exchange.formats.keys import counts_rows, is_shuffled
from exchange.formats.line_order import LineOrder
from exchange.formats.lines import read_lines
from exchange.formats.listings import Choices, ColumnRole, read_listings, vocabulary, wmt_json
from exchange.formats.listings.base import ListingSource
from exchange.formats.listings.column_profile import ColumnProfile
from exchange.formats.listings.languages import CODES
from exchange.formats.listings.tables import is_table, open_table
from exchange.formats.listings.vocabulary import ColumnName
from exchange.formats.row_order import line_column
from exchange.formats.set_index import SetIndex
from exchange.formats.table import NO_HEADER, FileTable, column_key

_NOUNS = {ColumnRole.SOURCE: "sources", ColumnRole.REFERENCE: "references", ColumnRole.OUTPUT: "outputs"}
_COMPARED_LINES = 100  # besides the last few; comparing more would slow the command down
_IDS = [*vocabulary.IDS, *vocabulary.DOCUMENTS, "lineid", "line", "index", "idx"]


@dataclass(frozen=True)
class Texts:
    name: str  # of the file
    columns: dict[str, list[str]]  # by their names; that of a plain file's lines is empty
    ids: list[str] = field(default_factory=list)  # if the file has them
    titles: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def read_texts(path: Path, role: ColumnRole, encoding: str | None = None) -> Texts:
    if path.is_fifo():  # telling what a file is takes more than one look
        with tempfile.TemporaryDirectory() as folder, path.open("rb") as pipe:
            with (copy := Path(folder, path.name)).open("wb") as stream:
                shutil.copyfileobj(pipe, stream)
            return read_texts(copy, role, encoding)
    file = InputFile.at(path)
    source = ListingSource(file, Choices(encoding=encoding or ""))
    if source.is_xml or wmt_json.recognises(source):
        return _of_listings(source, role)
    if not is_table(file, source.choices.encoding):
        return _of_lines(file.name, read_lines(path, encoding), role)
    table = open_table(file, source.choices.encoding, "", None)
    names = [ColumnName.parse(name, CODES) for name in table.columns]
    is_json = not (table.separator or table.sheet)
    if is_json or (table.header_row != NO_HEADER and any(map(_is_known, table.columns))):
        has_titles = any(name.base in vocabulary.SOURCES + vocabulary.TITLES for name in names)
        texts = [column for column in _columns(table) if column.is_text]
        return _of_listings(source, role) if has_titles and len(texts) > 1 else _of_table(table, role)
    if len(table.columns) == 1:
        [column] = _columns(open_table(file, source.choices.encoding, table.sheet, NO_HEADER))
        return Texts(file.name, {"": column.cells})
    if table.separator == "\t":
        return _of_lines(file.name, read_lines(path, encoding), role)
    raise Refusal(
        f"{file.name} has several columns and no known header. Name the column of {_NOUNS[role]} "
        f"“{role}”, or call the file .txt if each line is one text."
    )


def in_order_of(first: Texts, texts: Texts) -> Texts:
    """Put `texts` in the order of the first file's listings, if both have ids or both have titles."""
    for what, own, wanted in [("ids", texts.ids, first.ids), ("source texts", texts.titles, first.titles)]:
        if not own or not wanted:
            continue
        if own == wanted:
            return texts
        positions = {key: position for position, key in enumerate(own)}
        if len(positions) < len(own) or sorted(own) != sorted(wanted):
            raise Refusal(f"{texts.name} and {first.name} have different {what}. Give both the same rows.")
        columns = {name: [cells[positions[key]] for key in wanted] for name, cells in texts.columns.items()}
        return replace(texts, columns=columns)
    for each, other in [(texts, first), (first, texts)]:
        is_numbered = all(id.isdecimal() for id in each.ids)
        if is_numbered and each.ids != sorted(each.ids, key=lambda id: (len(id), id)):
            raise Refusal(
                f"The ids of {each.name} are out of order, and {other.name} has none to match them to. "
                "Sort the file, or give both files ids."
            )
    return texts


def notes_on_order(files: list[Texts], count: int) -> list[str]:
    """A note for each file that is matched to the first line by line, unless its texts confirm that order."""
    first, order = files[0], LineOrder()
    references = next(iter(first.columns.values()))[:count]
    given = [at for at, text in enumerate(references) if text.strip()]
    compared = sorted({*given[:: len(given) // _COMPARED_LINES + 1], *given[-LAST_OUTPUTS:]})
    aligner = Aligner(SetIndex([], [references[at] for at in compared]))
    for texts in files[1:]:
        if not ((texts.ids and first.ids) or (texts.titles and first.titles)):
            lines = next(iter(texts.columns.values()))[:count]
            alignment = aligner.judge([lines[at] for at in compared])
            order.columns.append(line_column(texts.name, lines, SetIndex([], references), alignment))
    return [problem.message for problem in order.problems]


def _is_known(header: str) -> bool:
    is_stated = vocabulary.STATED_ROLE.match(header) or column_key(header) in vocabulary.KNOWN
    return (
        bool(is_stated) or ColumnName.parse(header, CODES).base in vocabulary.REFERENCES + vocabulary.OUTPUTS
    )


def _of_lines(name: str, lines: list[str], role: ColumnRole) -> Texts:
    """Tabs are text, unless every line has one. They then part an id or several references."""
    rows = [line.split("\t") for line in lines]
    if not "".join(lines).strip() or any(len(row) == 1 and row[0].strip() for row in rows):
        return Texts(name, {"": lines})
    if delimited.is_quoted(text := "".join(f"{line}\n" for line in lines), "\t", 1):
        rows = [row.cells for row in delimited.read_rows(text, "\t", True, name)]
    columns = [
        ColumnProfile.of(f"column {at + 1}", [row[at].strip() if at < len(row) else "" for row in rows])
        for at in range(max(map(len, rows)))
    ]
    ids = [] if columns[0].is_text else columns.pop(0).cells
    columns = [column for column in columns if column.filled]
    if (
        not columns
        or not all(column.is_text for column in columns)
        or (role != ColumnRole.REFERENCE and columns[1:])
    ):
        raise Refusal(
            f"{name} has a tab in every line, and no header. Give it one that names the column of "
            f"{_NOUNS[role]} “{role}”."
        )
    return _noted(
        Texts(name, {column.header: column.cells for column in columns}, ids if any(ids) else []), role
    )


def _of_table(table: FileTable, role: ColumnRole) -> Texts:
    """A table without titles, such as ids and outputs."""
    columns = _columns(table)
    ids = [column for column in columns if column.key in _IDS and len(columns) > 1]
    texts = [column for column in columns if column not in ids and column.is_text]
    texts = [column for column in texts if not column.name.names_a_field] or texts

    def is_named(column: ColumnProfile) -> bool:
        if role == ColumnRole.SOURCE:
            return column.name.base in vocabulary.SOURCES + vocabulary.TITLES
        if role == ColumnRole.REFERENCE:
            return column.name.base in vocabulary.REFERENCES
        is_about_system = column.key in vocabulary.SYSTEMS and len(texts) > 1
        return (column.name.base in vocabulary.OUTPUTS or column.name.names_an_engine) and not is_about_system

    targets = [column for column in texts if column.name.base in vocabulary.TRANSLATIONS]
    stated = [column for column in columns if column.header.startswith(f"{role}:")]
    chosen = [each for each in texts if each in stated or is_named(each)] or targets or texts
    if not chosen or (chosen is texts and len(texts) > 1):
        found = ", ".join(name[:40] for name in table.columns[:12])
        raise Refusal(f"{table.name} needs a column named “{role}”. Its columns are: {found}.")
    distinct = next((column.cells for column in ids if len(set(column.cells)) == len(column.cells)), [])
    named = {vocabulary.without_role(column.header): column.cells for column in chosen}
    texts_read = _noted(Texts(table.name, named, _ids(table.name, distinct, columns)), role)
    if unread := [f"“{each.header}”" for each in texts if each not in chosen and each.variety > 0.5]:
        texts_read.notes.append(f"{table.name}: left out are {listed(unread)}.")
    return texts_read


def _of_listings(source: ListingSource, role: ColumnRole) -> Texts:
    """A file with titles is read as an import would read it."""
    reader = read_listings([source.file], replace(source.choices, keeps_units=True))
    listings, name = list(reader.listings()), source.file.name
    columns = {}
    if role == ColumnRole.SOURCE:
        columns[str(role)] = [listing.source for listing in listings]
    elif role == ColumnRole.OUTPUT and reader.systems:
        for at, system in enumerate(reader.systems):
            if gaps := sum(listing.outputs[at] is None for listing in listings):
                raise Refusal(
                    f"{name} lacks {gaps:,} outputs of “{system}”. Import it into the site, which scores "
                    "systems on the texts that they share."
                )
            columns[system] = [listing.outputs[at] or "" for listing in listings]
    else:  # without systems the target texts are the outputs, as when a vendor sends a file back
        rows = {listing.row for listing in listings}
        cells = [row.cells for row in reader.table.rows() if row.number in rows]
        for at, own in enumerate(reader.roles):
            if own == ColumnRole.REFERENCE:
                columns[reader.table.columns[at]] = [row[at] for row in cells]
    if not columns:
        raise Refusal(f"{name} has no {_NOUNS[role]}. In a table, name their column “{role}”.")
    ids = [listing.id for listing in listings] if ColumnRole.ID in reader.roles else []
    if len(listings) == sum(1 for _ in reader.table.rows()):
        ids = _ids(name, ids, _columns(reader.table))
    notes = [f"{name}{f', row {each.row}' if each.row else ''}: {each.message}" for each in reader.problems]
    return _noted(Texts(name, columns, ids, [listing.source for listing in listings], notes[:5]), role)


def _ids(name: str, named: list[str], columns: list[ColumnProfile]) -> list[str]:
    """Line numbers that are out of order are ids, whatever their column is called."""
    shuffled = [column for column in columns if is_shuffled(column.header, column.cells)]
    if not shuffled or (named and not counts_rows(named)):
        return named
    if named or shuffled[1:]:
        raise Refusal(
            f"{name} numbers its rows in two ways, one of them in “{shuffled[0].header}”. "
            "Delete the column that holds no ids."
        )
    return shuffled[0].cells


def _noted(texts: Texts, role: ColumnRole) -> Texts:
    names = listed([f"“{name}”" for name in texts.columns])
    return replace(texts, notes=[f"The {_NOUNS[role]} in {texts.name} are read from {names}.", *texts.notes])


def _columns(table: FileTable) -> list[ColumnProfile]:
    rows = {row.number: row.cells for row in table.rows()}
    if len(table.columns) == 1:  # an empty cell is an empty text, and keeps its place
        numbers = range(table.header_row + 1, max(rows, default=0) + 1)
        rows = {number: rows.get(number, [""]) for number in numbers}
    return [
        ColumnProfile.of(name, [cells[at] for cells in rows.values()])
        for at, name in enumerate(table.columns)
    ]
