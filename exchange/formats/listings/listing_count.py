"""Refusing a file of too many listings by counting them, which takes a fraction of reading them.

A count that is not certain is not used. `ListingReader` then finds the same limit, later.
"""

import csv
import io
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from core.errors import Refusal
from exchange.formats import limits
from exchange.formats.extent import Stream, blocks_of, check_extent
from exchange.formats.files import InputFile, is_json, is_workbook, is_xml
from exchange.formats.listings import aligned, tables, vocabulary
from exchange.formats.listings.base import Choices, ColumnRole
from exchange.formats.listings.reader import ListingReader, require_few_enough
from exchange.formats.table import FileTable
from exchange.formats.text import decode, reporting_encodings

Reader = Callable[[InputFile, Choices], ListingReader]

_HEAD_BYTES = 200_000
_HEAD_OBJECTS = 200
_BEFORE_OBJECTS = re.compile(r'\ufeff?\s*(\{\s*"[^"]*"\s*:\s*(?=\[\s*\{))?\[?')
_BETWEEN_OBJECTS = re.compile(r"[\s,]*")
_ROOT = re.compile(rb"<(?:[\w.-]+:)?(\w[\w.-]*)[\s>]")
# By the root's name, the elements that each hold a listing.
_UNITS = {
    b"tmx": b"tu",
    b"xliff": b"trans-unit|segment",
    b"rss": b"item",
    b"RDF": b"item",
    b"feed": b"entry",
}
_WMT_SOURCE = re.compile(rb"<src[\s>].*?(?:</src>|\Z)", re.DOTALL)
_OUTPUTS = [name for name in vocabulary.OUTPUTS + vocabulary.TRANSLATIONS if name not in vocabulary.SYSTEMS]
_LANGUAGES = [
    *(*vocabulary.LANGUAGES, *vocabulary.LANGUAGE_PAIRS, "store_view_code", "_store"),
    *(*vocabulary.SOURCE_LANGUAGES, *vocabulary.TARGET_LANGUAGES),
]


def check_count(file: InputFile, choices: Choices, read: Reader) -> None:
    """`read` is given the file's head, to find out where the titles are."""
    head = file.start(_HEAD_BYTES)
    if len(head) < _HEAD_BYTES or is_workbook(head):
        return
    with file.opened() as stream:
        if is_xml(head):
            require_few_enough(_units(blocks_of(stream, file.name), head.replace(b"\0", b"")), file.name)
            return
        most = sum(max(block.count(b"\n"), block.count(b"{")) for block in blocks_of(stream, file.name))
        if most < limits.LISTINGS:
            return
        stream.seek(0)
        check_extent(stream, file.name)
        stream.seek(0)
        try:
            count = _least_listings(file, choices, read, stream)
        except (Refusal, csv.Error, RecursionError):
            return
    require_few_enough(count, file.name)


def _units(blocks: Iterator[bytes], head: bytes) -> int:
    root = _ROOT.search(re.sub(rb"(?s)<!--.*?-->", b"", head))
    blocks = _between_tags(blocks)
    if root and root[1] == b"dataset":
        blocks, names = _wmt_sources(blocks), b"seg"
    elif root and root[1] in _UNITS:
        names = _UNITS[root[1]]
    else:
        return 0
    unit = re.compile(rb"<(?:%s)[\s>]" % names)
    return sum(len(unit.findall(block)) for block in blocks)


def _between_tags(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Cut so that no tag's name lies in two blocks."""
    carried = b""
    for block in blocks:
        text = carried + block
        cut = text.rfind(b"<", -20)
        carried = text[cut:] if cut >= 0 else b""
        yield text.removesuffix(carried)
    yield carried


def _wmt_sources(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """References and outputs have segments too."""
    is_open = False
    for block in blocks:
        sources = _WMT_SOURCE.findall(b"<src>" + block if is_open else block)
        is_open = bool(sources) and not sources[-1].endswith(b"</src>")
        yield b"".join(sources)


def _least_listings(file: InputFile, choices: Choices, read: Reader, stream: Stream) -> int:
    """The file has at least so many. 0 unless its head shows how rows become listings."""
    with reporting_encodings(lambda _: None):  # the whole file may prove another
        head = decode(file.start(_HEAD_BYTES), file.name, choices.encoding)
    lines = io.TextIOWrapper(stream, head.encoding, "replace", newline="\n")  # type: ignore[type-var]
    text = head.text.rpartition("\n")[0]
    if is_json(head.text):
        text = "\n".join(map(json.dumps, islice(_objects(io.StringIO(head.text)), _HEAD_OBJECTS)))
    with TemporaryDirectory() as folder:
        sample = InputFile(Path(folder, "head"), file.name)
        sample.path.write_bytes(text.encode())
        reading = read(sample, replace(choices, encoding="utf-8"))
        if reading.format == aligned.FORMAT.name:
            return sum(1 for line in lines if line.strip())
        table = tables.open_table(sample, "utf-8", "", choices.header_row)
    title = next(
        (
            name
            for name, role in zip(reading.table.columns, reading.roles, strict=True)
            if role == ColumnRole.SOURCE
        ),
        None,
    )
    # Shopify has a row for each of a product's texts, and names which in "Field".
    if reading.format != tables.FORMAT.name or title not in table.columns or table.find("field") is not None:
        return 0
    column = table.columns.index(title)
    languages = sorted({at for name in _LANGUAGES if (at := table.find(name)) is not None})
    if not languages and None in (table.find(*vocabulary.SYSTEMS), table.find(*_OUTPUTS)):
        return sum(1 for (cell,) in _cells(lines, table, [column]) if cell.strip())
    # Rows with one id and title may make one listing, and only one of the languages is read.
    id = table.find(*vocabulary.IDS)
    listings = defaultdict(set)
    for cell, key, *language in _cells(lines, table, [column, column if id is None else id, *languages]):
        if cell := cell.strip():
            listings[tuple(language)].add(hash((cell, key.strip())))
    return min(map(len, listings.values()), default=0)


def _cells(lines: IO[str], table: FileTable, columns: list[int]) -> Iterable[list[str]]:
    """These columns of each row."""
    if not table.separator:
        paths = [table.columns[column].split(".") for column in columns]
        return ([_value_at(each, path) for path in paths] for each in _objects(lines))
    # Where quotation marks are text, this joins some rows, and so counts too few.
    rows = csv.reader(lines, delimiter=table.separator, skipinitialspace=True)
    header = next(islice(rows, table.header_row - 1, None), None) if table.header_row else None
    last = max(columns)
    return ([cells[at] for at in columns] for cells in rows if len(cells) > last and cells != header)


def _objects(text: IO[str]) -> Iterator[object]:
    """Those of JSON Lines or of an array, as far as they are whole and valid."""
    decoder, held = json.JSONDecoder(parse_int=str, parse_float=str), text.read(_HEAD_BYTES)
    position = _BEFORE_OBJECTS.match(held).end()  # type: ignore[union-attr]
    while True:
        position = _BETWEEN_OBJECTS.match(held, position).end()  # type: ignore[union-attr]
        try:
            found, position = decoder.raw_decode(held, position)
        except json.JSONDecodeError:
            more = text.read(_HEAD_BYTES)
            if not more or len(held) - position > _HEAD_BYTES:
                return
            held, position = held[position:] + more, 0
        else:
            yield found


def _value_at(value: object, path: list[str]) -> str:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, str) else ""
