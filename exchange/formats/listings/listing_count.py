"""Counting a file's listings as a stream, to refuse too many without the time and memory of reading them.

Each of a file's languages must keep to the limit. The count may be too low, so `ListingReader` checks again.
"""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import accumulate, compress, islice
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple

from core.batches import batched
from core.errors import Refusal
from core.languages import same_language
from exchange.formats import limits
from exchange.formats.extent import Stream, blocks_of, check_extent
from exchange.formats.files import InputFile, is_json, is_workbook, is_xml
from exchange.formats.grids.json_lines import stream_cells, stream_objects
from exchange.formats.listings import aligned, tables
from exchange.formats.listings.base import Choices, RowRules
from exchange.formats.listings.checks import require_few_enough, require_small_catalogue
from exchange.formats.listings.column_profile import SAMPLE_ROWS
from exchange.formats.listings.language_rows import ROWS_PER_COUNT, Repeats
from exchange.formats.listings.reader import ListingReader
from exchange.formats.table import FileTable
from exchange.formats.text import decode, reporting_encodings

Reader = Callable[[Sequence[InputFile], Choices], ListingReader]
_Counts = Counter[tuple[str, ...]]  # of listings, by the cells that state their languages

_HEAD_BYTES = 200_000
_ROOT = re.compile(rb"<(?:[\w.-]+:)?(\w[\w.-]*)[\s>]")
# By the name of an XML file's root, the elements that each hold one listing.
_UNITS = {
    b"dataset": b"seg",
    b"tmx": b"tu",
    b"xliff": b"trans-unit|segment",
    b"rss": b"item",
    b"RDF": b"item",
    b"feed": b"entry",
}
_WMT_SOURCE = re.compile(rb"<src[\s>].*?(?:</src>|\Z)", re.DOTALL)


class _Count(NamedTuple):
    largest_set: int = 0
    in_all: int = 0
    has_parts: bool = False


def check_count(file: InputFile, choices: Choices, read: Reader) -> None:
    """`read` is tried on the start of the file, which shows how its rows become listings."""
    head = file.start(_HEAD_BYTES)
    if len(head) < _HEAD_BYTES or is_workbook(head):
        return
    with file.opened() as stream:
        if is_xml(head):
            require_few_enough(_units(blocks_of(stream, file.name), head.replace(b"\0", b"")), file.name)
            return
        # Each listing needs a line or a JSON object, so most files pass by this quick count.
        most = sum(max(block.count(b"\n"), block.count(b"{")) for block in blocks_of(stream, file.name))
        if most * (limits.COLUMNS if choices.parts else 1) < _fewest_refused(in_every_language=True):
            return
        stream.seek(0)
        check_extent(stream, file.name)
        stream.seek(0)
        try:
            count = _least_listings(file, choices, read, stream, most)
        except (Refusal, csv.Error, RecursionError):
            return
    require_few_enough(count.largest_set, file.name, has_parts=count.has_parts)
    require_small_catalogue(count.in_all, file.name)


def _fewest_refused(*, in_every_language: bool) -> int:
    """The rows of a source store view are listings in every language, however few rows those have."""
    shared = limits.CATALOGUE_LISTINGS // limits.LANGUAGES
    return min(limits.LISTINGS, shared) if in_every_language else limits.LISTINGS


def _units(blocks: Iterator[bytes], head: bytes) -> int:
    root = _ROOT.search(re.sub(rb"(?s)<!--.*?-->", b"", head))
    if not root or root[1] not in _UNITS:
        return 0
    blocks = _wmt_sources(_between_tags(blocks)) if root[1] == b"dataset" else _between_tags(blocks)
    unit = re.compile(rb"<(?:%s)[\s>]" % _UNITS[root[1]])
    return sum(len(unit.findall(block)) for block in blocks)


def _between_tags(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """The same bytes, in blocks that never end inside a tag's name."""
    carried = b""
    for block in blocks:
        text = carried + block
        cut = text.rfind(b"<", -20)
        carried = text[cut:] if cut >= 0 else b""
        yield text.removesuffix(carried)
    yield carried


def _wmt_sources(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Only what is inside <src>, since references and outputs have segments too."""
    is_open = False
    for block in blocks:
        sources = _WMT_SOURCE.findall(b"<src>" + block if is_open else block)
        is_open = bool(sources) and not sources[-1].endswith(b"</src>")
        yield b"".join(sources)


def _least_listings(
    file: InputFile, choices: Choices, read: Reader, stream: Stream, most_rows: int
) -> _Count:
    with reporting_encodings(lambda _: None):  # the encoding of the whole file is reported when it is read
        head = decode(file.start(_HEAD_BYTES), file.name, choices.encoding)
    lines = io.TextIOWrapper(stream, head.encoding, "replace", newline="\n")  # type: ignore[type-var]
    text = _whole_rows(head.text)
    if is_json(head.text):
        objects = stream_objects(io.StringIO(head.text), _HEAD_BYTES)
        text = "\n".join(map(json.dumps, islice(objects, SAMPLE_ROWS)))
    with TemporaryDirectory() as folder:
        sample = InputFile(Path(folder, "head"), file.name)
        sample.path.write_bytes(text.encode())
        reader = read([sample], replace(choices, encoding="utf-8"))
        if reader.format == aligned.FORMAT.name:
            return _Count(sum(1 for line in lines if line.strip()))
        table = tables.open_table(sample, "utf-8", "", choices.header_row)
    rules, sources = (
        reader.layout.row_rules,
        [reader.table.columns[each.source] for each in reader.arrangement.parts],
    )
    names = [*rules.languages, *rules.key, *rules.only, *rules.one_set_unless_repeated, *sources]
    is_renamed = not set(names) <= set(table.columns)
    fewest = _fewest_refused(in_every_language=rules.source_view is not None)
    if reader.format != tables.FORMAT.name or is_renamed or most_rows * len(sources) < fewest:
        return _Count()
    in_all = partial(_in_all_sets, reader=reader)
    rows = islice(_cells(lines, table, names), limits.ROWS)  # which bounds the time and the memory
    counts = _by_rules(rows, rules, slice(len(names) - len(sources), len(names)), in_all)
    return _Count(max(counts.values(), default=0), in_all(counts), bool(reader.parts))


def _whole_rows(head: str) -> str:
    """Without the last row, which is cut short and may have line breaks in a quoted cell."""
    lines = head.split("\n")[:-1]
    quotes = accumulate(line.count('"') for line in lines)
    ends = [end for end, count in enumerate(quotes, 1) if count % 2 == 0]
    # A mark that stays open for most of the lines is text, as in `32" TV`.
    return "\n".join(lines[: ends[-1]] if ends and ends[-1] * 2 > len(lines) else lines)


def _in_all_sets(counts: _Counts, reader: ListingReader) -> int:
    rules, source = reader.layout.row_rules, reader.source_language
    if reader.layout.choices.target_language:
        return 0
    sets = Counter[str]()
    for cells, count in counts.items():
        own, target = rules.pair_of(*cells) if rules.pair_of and cells else ("", "")
        is_read = own in ("", source) and target not in reader.layout.choices.without_languages
        if is_read and not same_language(target, source):
            sets[target] += count
    return sets.total() if rules.source_view is None else len(sets) * counts[rules.source_view,]


def _by_rules(
    rows: Iterable[Sequence[str]], rules: RowRules, sources: slice, in_all: Callable[[_Counts], int]
) -> _Counts:
    """The listings of each language. Each row has the cells that `rules` names, and then its `sources`."""
    start, end = len(rules.languages), len(rules.languages) + len(rules.key)
    for at, values in enumerate(rules.only.values(), end):
        rows = _having(rows, at, values)
    counts, keyed = Counter[tuple[str, ...]](), dict[int, tuple[tuple[str, ...], int]]()
    watched = [(at, Repeats()) for at in range(end + len(rules.only), sources.start) if start]
    alike = cache(lambda languages, texts: (languages, texts))  # one object for a million rows
    # By columns, which is quicker than a loop over the rows.
    for number, chunk in enumerate(batched(rows, ROWS_PER_COUNT)):
        columns = [list(map(str.strip, column)) for column in zip(*chunk, strict=True)]
        languages = list(zip(*columns[:start], strict=True)) or [()] * len(chunk)
        for at, repeats in watched:
            repeats.add(columns[at], columns[0])
        if rules.key:
            texts = list(map(sum, zip(*(map(bool, column) for column in columns[sources]), strict=True)))
            keys = map(hash, zip(*columns[:end], strict=True))
            keyed.update(compress(zip(keys, map(alike, languages, texts), strict=True), texts))
            continue
        for column in columns[sources]:
            counts.update(compress(languages, column))
        if max(counts.values(), default=0) > limits.LISTINGS:
            return counts
        if number % 100 == 0 and in_all(counts) > limits.CATALOGUE_LISTINGS:
            return counts
    for (language, parts), count in Counter(keyed.values()).items():
        counts[language] += parts * count
    if watched and len(counts) > 1:
        titles, *ids = (repeats.count() for _, repeats in watched)
        rows_of_a_language = counts.total() / (sources.stop - sources.start) / len(counts)
        if not any(ids) and titles * 2 <= rows_of_a_language:
            return Counter({(): counts.total()})
    return counts


def _having(rows: Iterable[Sequence[str]], at: int, values: Container[str]) -> Iterator[Sequence[str]]:
    return (row for row in rows if row[at].strip().lower() in values)


def _cells(lines: IO[str], table: FileTable, names: list[str]) -> Iterator[tuple[str, ...]]:
    """These columns of each row."""
    if not table.separator:
        return map(tuple, stream_cells(lines, names, _HEAD_BYTES))
    # In a file whose quotation marks are plain text, this joins some rows, and so counts too few.
    rows = csv.reader(lines, delimiter=table.separator, skipinitialspace=True)
    header = next(islice(rows, table.header_row - 1, None), None) if table.header_row else None
    columns = [table.columns.index(name) for name in names]
    # The title is taken twice, since `itemgetter` returns no tuple for a single column.
    last, pick = max(columns), itemgetter(*columns, columns[-1])
    return (pick(cells) for cells in rows if len(cells) > last and cells != header)
