"""Refusing a file of too many listings by counting them, which takes a fraction of reading them.

A count that is not certain is not used. `Reading` then finds the same limit, later.
"""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from core.errors import Refusal
from exchange.formats import limits
from exchange.formats.extent import Stream, blocks_of, check_extent
from exchange.formats.files import InputFile, is_workbook, is_xml
from exchange.formats.listings import aligned, tables, vocabulary
from exchange.formats.listings.base import Choices, Role
from exchange.formats.listings.rows import Reading, require_few_enough
from exchange.formats.table import Table
from exchange.formats.text import decode, reporting_encodings

Reader = Callable[[InputFile, Choices], Reading]

_HEAD_BYTES = 200_000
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
        if sum(block.count(b"\n") for block in blocks_of(stream, file.name)) < limits.LISTINGS:
            return
        stream.seek(0)
        check_extent(stream, file.name)
        stream.seek(0)
        try:
            count = sum(1 for title in _titles(file, choices, read, stream) if title.strip())
        except (Refusal, csv.Error):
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


def _titles(file: InputFile, choices: Choices, read: Reader, stream: Stream) -> Iterator[str]:
    """One for each row. None unless the head shows that each row with a title is a listing."""
    with reporting_encodings(lambda _: None):  # the whole file may prove another
        head = decode(file.start(_HEAD_BYTES), file.name, choices.encoding)
    text = head.text.rpartition("\n")[0]
    lines = io.TextIOWrapper(stream, head.encoding, "replace", newline="\n")  # type: ignore[type-var]
    with TemporaryDirectory() as folder:
        sample = InputFile(Path(folder, "head"), file.name)
        sample.path.write_bytes(text.encode())
        reading = read(sample, replace(choices, encoding="utf-8"))
        if reading.format == aligned.FORMAT.name:
            return lines
        table = tables.open_table(sample, "utf-8", "", choices.header_row)
    is_plain = table.header_row <= 1 and len(table.columns) == len(reading.roles)
    if (
        reading.format != tables.FORMAT.name
        or not is_plain
        or _may_group(table)
        or Role.SOURCE not in reading.roles
    ):
        return iter(())
    column = reading.roles.index(Role.SOURCE)
    if not table.separator:
        key = re.escape(json.dumps(table.columns[column].rpartition(".")[2], ensure_ascii=False))
        # A head that is valid JSON without the rest has an object on each line.
        return filter(re.compile(rf'{key}\s*:\s*"[^"]').search, lines)
    # Where quotation marks are text, this joins some rows, and so counts too few.
    rows = csv.reader(lines, delimiter=table.separator, skipinitialspace=True)
    header = next(rows) if table.header_row else None
    return (cells[column] for cells in rows if len(cells) > column and cells != header)


def _may_group(table: Table) -> bool:
    """Whether several rows may make one listing, or only some rows be read."""
    is_long = None not in (table.find(*vocabulary.SYSTEMS), table.find(*_OUTPUTS))
    return is_long or table.find(*_LANGUAGES) is not None
