"""Refusing a file that is too large, has too many rows or has an enormous cell, before it is in memory.

A cell is measured in the whole blocks that lie inside it, so its size is never overstated.
"""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from io import BufferedIOBase
from itertools import chain
from typing import IO

from core.errors import Refusal
from core.wording import megabytes
from exchange.formats import limits
from exchange.formats.files import is_json, is_workbook, is_xml

Stream = IO[bytes] | BufferedIOBase

_BLOCKS_IN_A_CELL = 10
_QUOTED_SUFFIXES = (".csv", ".tsv", ".tab")
_CELL_EDGES = b",;|\t\r\n"
# Only a quotation mark at the start of a cell opens it. Any other, as in `24" monitor`, is text.
_OPENING = re.compile(b'"(?<=[%s]")' % _CELL_EDGES)
_QUOTED_CELL = re.compile(_OPENING.pattern + b'[^"]*+"')


def check_size(size: int, name: str) -> None:
    if size > limits.FILE_BYTES:
        raise Refusal(f"{name} holds more than {megabytes(limits.FILE_BYTES)}. Split it into parts.")


def too_many_rows(name: str) -> Refusal:
    return Refusal(f"{name} has more than {limits.ROWS:,} rows. Split it into parts.")


def blocks_of(stream: Stream, name: str) -> Iterator[bytes]:
    """The file in blocks without zero bytes, so that UTF-16's punctuation looks like ASCII's."""
    size = 0
    for block in iter(partial(stream.read, limits.CELL_BYTES // _BLOCKS_IN_A_CELL), b""):
        check_size(size := size + len(block), name)
        yield block.replace(b"\0", b"")


def check_extent(stream: Stream, name: str) -> None:
    """Refuse a text file that is too large. A workbook's parts are checked when it is opened."""
    blocks = blocks_of(stream, name)
    first = next(blocks, b"")
    blocks, start = chain([first], blocks), first[:65_536].lstrip(b"\xef\xbb\xbf\xff\xfe")
    if is_workbook(start):
        return
    if is_xml(start):
        check_stretches(_outside_cdata(blocks), name, b"<")
    elif is_json(start.decode("latin-1")):
        _check_strings(_counting_objects(blocks, name), name)
    elif name.lower().removesuffix(".gz").endswith(_QUOTED_SUFFIXES):
        blocks = _checking_quotes(_counting_rows(blocks, name), name, has_tabs=b"\t" in start)
        check_stretches(blocks, name, b"\n", b"\r")
    else:
        check_stretches(_counting_rows(blocks, name), name, b"\n", b"\r")


def check_stretches(blocks: Iterable[bytes], name: str, *ends: bytes) -> None:
    """Refuse where none of `ends`, which part the cells or lines, comes for longer than a cell may be."""
    inside = 0
    for block in blocks:
        inside = 0 if any(end in block for end in ends) else inside + 1
        _check_cell(inside, name)


def _check_cell(blocks: int, name: str) -> None:
    if blocks > _BLOCKS_IN_A_CELL:
        raise Refusal(
            f"{name} has a cell or line of more than {megabytes(limits.CELL_BYTES)}. "
            "Shorten it, or look for a quotation mark that is not closed."
        )


def _counting_rows(blocks: Iterable[bytes], name: str) -> Iterator[bytes]:
    """A line break between quotation marks ends no row. The first row may be a header."""
    rows, before = 0, b","
    for block in _without_escapes(blocks, b'""'):
        outside, *unclosed = _OPENING.split(_QUOTED_CELL.sub(b"x", before + block), maxsplit=1)
        rows += outside.count(b"\n")
        before = b',"' if unclosed else b"," if outside[-1:] in _CELL_EDGES else b"x"
        if rows > limits.ROWS + 1:
            raise too_many_rows(name)
        yield block


def _counting_objects(blocks: Iterable[bytes], name: str) -> Iterator[bytes]:
    """In JSON Lines, each row starts a line with a brace."""
    rows, last = 0, b"\n"
    for block in blocks:
        rows, last = rows + (last + block).count(b"\n{"), block[-1:] or last
        if rows > limits.ROWS:
            raise too_many_rows(name)
        yield block


def _outside_cdata(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """A block within a CDATA section comes empty, since the tags in it are text."""
    is_open, tail = False, b""
    for block in blocks:
        text = tail + block
        opened, closed = text.rfind(b"<![CDATA["), text.rfind(b"]]>")
        yield b"" if is_open and closed < 0 else block
        is_open, tail = is_open if opened == closed else opened > closed, text[-8:]


def _check_strings(blocks: Iterable[bytes], name: str) -> None:
    quotes = inside = 0
    for block in _without_escapes(blocks, b"\\\\", b'\\"'):
        quotes += (found := block.count(b'"'))
        inside = inside + 1 if quotes % 2 and not found else 0
        _check_cell(inside, name)


def _checking_quotes(blocks: Iterable[bytes], name: str, *, has_tabs: bool) -> Iterator[bytes]:
    """A cell in quotation marks may have any number of line breaks."""
    is_open, inside = False, 0
    for block in _without_escapes(blocks, b'""', b'\\"'):
        first, last = block.find(b'"'), block.rfind(b'"')
        if first < 0:
            inside += is_open
        else:
            if block[first + 1 : first + 2] in _CELL_EDGES:
                _check_cell(inside, name)
            is_open = block[last - 1 : last] in _CELL_EDGES and block[last + 1 : last + 2] not in _CELL_EDGES
            inside = 0
        yield block
    # Between tabs, a quotation mark that is never closed is text.
    if not has_tabs:
        _check_cell(inside, name)


def _without_escapes(blocks: Iterable[bytes], *escapes: bytes) -> Iterator[bytes]:
    """Each escape has two bytes, and a block may end between them."""
    carried = b""
    for block in blocks:
        text = carried + block
        for escape in escapes:
            text = text.replace(escape, b"")
        carried = text[-1:] if any(text.endswith(escape[:1]) for escape in escapes) else b""
        yield text.removesuffix(carried)
    if carried:
        yield carried
