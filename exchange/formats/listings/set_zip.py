"""A set's own export as line-aligned files, zipped or unpacked. It is read as the exported table is.

`set.json` holds what lines cannot: each file's column, and the texts that have line breaks.
"""

import json
import re
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import IO

from core.errors import Refusal
from core.text import storable
from exchange.formats.extent import check_extent, check_size
from exchange.formats.files import InputFile, names_in_zip
from exchange.formats.lines import split_lines
from exchange.formats.listings.checks import require_few_enough
from exchange.formats.table import NO_HEADER, FileTable, Row
from exchange.formats.text import decode, read_bytes

MANIFEST = "set.json"
_IDS = "ids.txt"
_PLAIN = {_IDS: "id", "pictures.txt": "picture", "documents.txt": "document"}
_IN_LANGUAGE = re.compile(r"(source|reference(?:-\d+)?)(?:\.([\w-]+))?\.txt")
_LINE_BREAK = re.compile(r"\s*[\r\n]\s*")


def one_line(text: str) -> str:
    return _LINE_BREAK.sub(" ", text)


def is_set_zip(file: IO[bytes]) -> bool:
    names = {PurePosixPath(name).name for name in names_in_zip(file) or []}
    return _IDS in names and any(map(_IN_LANGUAGE.fullmatch, names))


def read_set_files(files: Sequence[InputFile], encoding: str) -> tuple[FileTable, list[InputFile]] | None:
    """The export's table and the files that are no part of it, if these files hold an export."""
    if {MANIFEST, _IDS} <= {file.plain_name.name for file in files}:
        return _table("set", {file.name: read_bytes(file.path, file.name) for file in files}, encoding), []
    for file in files:
        if file.start(2) == b"PK":
            with file.path.open("rb") as stream:
                if is_set_zip(stream):
                    others = [other for other in files if other is not file]
                    return _table(file.name, _unzipped(stream, file.name), encoding), others
    return None


def _unzipped(stream: IO[bytes], name: str) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(stream) as archive:
            entries = [
                entry
                for entry in archive.infolist()
                if not entry.is_dir() and not re.search(r"(^|/)(\.|__MACOSX/)", entry.filename)
            ]
            check_size(sum(entry.file_size for entry in entries), name)
            for entry in entries:
                with archive.open(entry) as part:
                    check_extent(part, entry.filename)
                if PurePosixPath(entry.filename).name == _IDS:
                    with archive.open(entry) as part:
                        require_few_enough(sum(1 for line in part if line.strip()), name)
            return {entry.filename: archive.read(entry) for entry in entries}
    except (zipfile.BadZipFile, RuntimeError, OSError, EOFError, zlib.error):
        raise Refusal(f"{name} is damaged or has a password. Export the set again.") from None


def _table(name: str, contents: Mapping[str, bytes], encoding: str) -> FileTable:
    texts = {PurePosixPath(path).name: decode(data, path, encoding).text for path, data in contents.items()}
    if len(texts) < len(contents):
        raise Refusal(f"{name} has two files of one name in different folders. Rename one.")
    manifest = _manifest(texts.pop(MANIFEST, None))
    columns: dict[str, list[str]] = {}
    for file in dict.fromkeys([_IDS, *(file for file in manifest if file in texts), *texts]):
        lines = split_lines(texts[file], file)
        count = len(columns.get("id", lines))
        if len(lines) < count or any(line.strip() for line in lines[count:]):
            raise Refusal(
                f"{file} has {len(lines):,} lines, but {_IDS} has {count:,}. Give it one for each id."
            )
        header, exact = manifest.get(file, ("", {}))
        for number, text in exact.items():
            if 0 < number <= count and lines[number - 1] == one_line(text):  # an edited line stays as edited
                lines[number - 1] = text
        header = header or _header_of(file)
        if header in columns:
            raise Refusal(f"{file} and another file both hold “{header}”. Rename one.")
        columns[header] = [line.strip() for line in lines[:count]]
    rows = [Row(number, list(cells)) for number, cells in enumerate(zip(*columns.values(), strict=True), 1)]
    return FileTable(name, list(columns), NO_HEADER, lambda: iter(rows))


def _manifest(text: str | None) -> dict[str, tuple[str, dict[int, str]]]:
    """By the name of each file: its column, and its texts with line breaks by their line."""
    manifest = {}
    try:
        for each in json.loads(text)["files"] if text else ():
            exact = {int(line): storable(own) for line, own in each.get("line_breaks", {}).items()}
            manifest[PurePosixPath(each["file"]).name] = storable(each["column"]), exact
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Refusal(f"{MANIFEST} is damaged. Export the set again.") from None
    return manifest


def _header_of(file: str) -> str:
    """The column of a file that the manifest does not list. Zips of release 1.0.0 have no manifest."""
    if named := _IN_LANGUAGE.fullmatch(file):
        return named[1].replace("-", " ") + (f" ({named[2]})" if named[2] else "")
    return _PLAIN.get(file) or f"output: {file.removesuffix('.txt')}"
