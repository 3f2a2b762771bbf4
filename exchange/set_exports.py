"""A set as files. Whatever is exported here can be imported again."""

import json
import re
import shutil
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import chain, starmap
from typing import IO

from django.http import FileResponse, HttpResponseBase

from accounts.audit import record
from accounts.models import User
from core.errors import Refusal
from core.tables.spreadsheet import CSV_TYPE, XLSX_TYPE, csv_chunks, write_xlsx
from exchange.formats.listings import ColumnRole
from exchange.formats.listings.own_export import RunName, exported_tag
from exchange.formats.listings.set_zip import MANIFEST, one_line
from exchange.formats.listings.vocabulary import GAPS, with_role
from exchange.set_columns import PART, ListingCells, SetColumn, columns_of, rows_of
from listings.models import FurtherPicture, Listing, ListingSet
from translation.access import runs_of
from web.downloads import streamed_download

FORMATS = ["csv", "xlsx", "txt", "zip"]

_FILE_NAMES = {"output": "outputs/{}.txt", "field": "fields/{}.field.txt", GAPS: "missing/{}.missing.txt"}
_UNSAFE_IN_NAMES = re.compile(r'[\x00-\x1f/\\:*?"<>|]|^\.')


@dataclass(frozen=True)
class _ExportedColumn:
    header: str
    file_name: str  # among line-aligned files


def export_response(user: User, listing_set: ListingSet, format: str) -> HttpResponseBase:
    if format not in FORMATS:
        raise Refusal(f"A set exports as {', '.join(FORMATS)}.")
    if not listing_set.listings.exclude(source="").exists() and (
        format == "txt" or not _has_texts(listing_set)
    ):
        raise Refusal(f"{listing_set} has no titles, so there is nothing to export.")
    record(user, listing_set.project, "exported", f"set {listing_set}")
    columns, rows = _table(listing_set)
    table = chain([[column.header for column in columns]], rows)
    name = f"{_safe(listing_set.name)}.{format}"
    if format == "txt":  # the file has no header, so its name states the languages
        pair = (exported_tag(tag) for tag in (listing_set.source_language, listing_set.target_language))
        name = f"{_safe(listing_set.name)}.titles.{'-'.join(tag.replace('-', '_') for tag in pair)}.txt"
    if format in ("csv", "txt"):
        texts = listing_set.listings.values_list("source_html", "source").iterator()
        sources = (html or source for html, source in texts)
        chunks = csv_chunks(table) if format == "csv" else map(_line, sources)
        return streamed_download(name, chunks, CSV_TYPE if format == "csv" else "text/plain; charset=utf-8")
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    if format == "xlsx":
        write_xlsx(file, {f"{listing_set.unit.capitalize()}s": table})
    else:
        _write_aligned(file, columns, rows)
    file.seek(0)
    content_type = XLSX_TYPE if format == "xlsx" else "application/zip"
    return FileResponse(file, as_attachment=True, filename=name, content_type=content_type)


def _has_texts(listing_set: ListingSet) -> bool:
    """A set that came with imported judgments may have only ids."""
    return bool(listing_set.reference_count) or any(run.output_count for run in runs_of(listing_set))


def _table(listing_set: ListingSet) -> tuple[list[_ExportedColumn], Iterator[list[str]]]:
    stored = columns_of(listing_set, fewest_references=1)  # its header states the target language
    further = _further_names(listing_set)
    if further and all(each.role != ColumnRole.PICTURE for each in stored):
        stored.append(SetColumn("picture", ColumnRole.PICTURE, "picture"))
    if listing_set.parts:
        after = [each.role for each in stored].index(ColumnRole.DOCUMENT) + 1
        stored.insert(after, SetColumn(PART, PART, PART))
    is_numbered = sum(each.role == ColumnRole.REFERENCE for each in stored) > 1
    runs = listing_set.runs.select_related("system")
    names = {run.pk: RunName(run.system.name, run.number).exported for run in runs}
    partial = {run.pk for run in runs if run.output_count < listing_set.listing_count}
    outputs = [each for each in stored if each.role == ColumnRole.OUTPUT]
    stored += [replace(each, role=GAPS) for each in outputs if each.which in partial]

    def exported(column: SetColumn) -> _ExportedColumn:
        if column.role == ColumnRole.SOURCE:
            return _in_language("source", listing_set.source_language)
        if column.role == ColumnRole.REFERENCE:
            return _in_language(column.name if is_numbered else "reference", listing_set.target_language)
        if column.role in _FILE_NAMES:
            name = column.name if column.role == ColumnRole.FIELD else names[column.which]
            return _ExportedColumn(with_role(column.role, name), _FILE_NAMES[column.role].format(_safe(name)))
        return _ExportedColumn(column.name, f"{column.name}s.txt")

    def row(listing: Listing, cells: ListingCells) -> list[str]:
        more = further.get(listing.pk, [])
        return [
            "|".join(filter(None, [cell, *more])) if column.role == ColumnRole.PICTURE else cell
            for column, cell in cells.items()
        ]

    return list(map(exported, stored)), starmap(row, rows_of(listing_set, stored))


def _further_names(listing_set: ListingSet) -> dict[int, list[str]]:
    """Of the photographs after the first, by the listing's id."""
    names = defaultdict(list)
    named = FurtherPicture.objects.filter(listing__listing_set=listing_set).exclude(name="")
    for listing_id, name in named.values_list("listing_id", "name").iterator():
        names[listing_id].append(name)
    return names


def _in_language(name: str, language: str) -> _ExportedColumn:
    tag = exported_tag(language)
    return _ExportedColumn(f"{name} ({tag})", f"{name.replace(' ', '-')}.{tag}.txt")


def _write_aligned(file: IO[bytes], columns: list[_ExportedColumn], rows: Iterator[list[str]]) -> None:
    with ExitStack() as stack, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        parts = [stack.enter_context(tempfile.TemporaryFile()) for _ in columns]
        line_breaks: list[dict[int, str]] = [{} for _ in columns]
        for number, row in enumerate(rows, 1):
            for text, part, broken in zip(row, parts, line_breaks, strict=True):
                part.write(_line(text))
                if one_line(text) != text:
                    broken[number] = text
        names = _distinct_files(columns)
        for name, part in zip(names, parts, strict=True):
            part.seek(0)
            with archive.open(name, "w", force_zip64=True) as entry:
                shutil.copyfileobj(part, entry)
        files = [
            {"file": name, "column": column.header, "line_breaks": broken}
            for name, column, broken in zip(names, columns, line_breaks, strict=True)
        ]
        archive.writestr(MANIFEST, json.dumps({"files": files}, ensure_ascii=False, indent=1))


def _distinct_files(columns: list[_ExportedColumn]) -> list[str]:
    """File names that differ even if an upload loses their folders. "A/B" and "A:B" both give "A_B"."""
    names, taken = [], {"pictures.txt", "documents.txt"}
    for position, column in enumerate(columns):
        name = column.file_name
        while "/" in name and name.rpartition("/")[2].casefold() in taken:
            name = f"{name.removesuffix('.txt')}-{position}.txt"
        names.append(name)
        taken.add(name.rpartition("/")[2].casefold())
    return names


def _line(text: str) -> bytes:
    return f"{one_line(text)}\n".encode()


def _safe(name: str) -> str:
    return _UNSAFE_IN_NAMES.sub("_", name)
