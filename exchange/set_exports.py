"""A set as files. Whatever is exported here can be imported again."""

import json
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain
from typing import IO

from django.http import FileResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header

from accounts.audit import record
from accounts.models import User
from core.errors import Refusal
from core.tables.spreadsheet import CSV_TYPE, XLSX_TYPE, csv_chunks, write_xlsx
from exchange.formats.listings.own_export import MISSING, RunName, exported_tag
from exchange.formats.listings.set_zip import MANIFEST, one_line
from listings.models import ListingSet
from listings.sets import CHUNK
from translation.access import runs_of
from translation.runs import outputs_by_listing

FORMATS = ["csv", "xlsx", "txt", "zip"]

_UNSAFE_IN_NAMES = re.compile(r'[\x00-\x1f/\\:*?"<>|]|^\.')


@dataclass(frozen=True)
class _Column:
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
        sources = listing_set.listings.values_list("source", flat=True).iterator()
        chunks = csv_chunks(table) if format == "csv" else map(_line, sources)
        response = StreamingHttpResponse(chunks, CSV_TYPE if format == "csv" else "text/plain; charset=utf-8")
        response["Content-Disposition"] = content_disposition_header(True, name) or ""
        return response
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    if format == "xlsx":
        write_xlsx(file, {"Listings": table})
    else:
        _write_aligned(file, columns, rows)
    file.seek(0)
    content_type = XLSX_TYPE if format == "xlsx" else "application/zip"
    return FileResponse(file, as_attachment=True, filename=name, content_type=content_type)


def _has_texts(listing_set: ListingSet) -> bool:
    """A set that came with imported judgments may have only ids."""
    return bool(listing_set.reference_count) or any(run.output_count for run in runs_of(listing_set))


def _table(listing_set: ListingSet) -> tuple[list[_Column], Iterator[list[str]]]:
    listings, runs = listing_set.listings, list(runs_of(listing_set))
    # At least one column, which states the target language.
    references = max(map(len, listings.values_list("references", flat=True).iterator()), default=0) or 1
    names = {run.pk: RunName(run.system.name, run.number).exported for run in runs}
    partial = [run for run in runs if run.output_count < listing_set.listing_count]
    extras = {
        attribute: column
        for attribute, column in [
            ("picture_name", _Column("picture", "pictures.txt")),
            ("document", _Column("document", "documents.txt")),
        ]
        if listings.exclude(**{attribute: ""}).exists()
    }
    source, target = listing_set.source_language, listing_set.target_language
    numbers = [f" {n}" if references > 1 else "" for n in range(1, references + 1)]
    columns = [
        _Column("id", "ids.txt"),
        _in_language("source", source),
        *(_in_language(f"reference{number}", target) for number in numbers),
        *(_Column(f"output: {name}", f"outputs/{_safe(name)}.txt") for name in names.values()),
        *extras.values(),
        *(_Column(f"field: {name}", f"fields/{_safe(name)}.field.txt") for name in listing_set.field_names),
        *(
            _Column(f"missing: {names[run.pk]}", f"missing/{_safe(names[run.pk])}.missing.txt")
            for run in partial
        ),
    ]

    def rows() -> Iterator[list[str]]:
        for start in range(0, listing_set.listing_count, CHUNK):
            chunk = list(listings.filter(position__range=(start, start + CHUNK - 1)))
            outputs = outputs_by_listing(runs, chunk)
            for listing in chunk:
                yield [
                    listing.key,
                    listing.source,
                    *(listing.references + [""] * references)[:references],
                    *(outputs[listing.pk].get(run.pk, "") for run in runs),
                    *(getattr(listing, attribute) for attribute in extras),
                    *(str(listing.fields.get(name, "")) for name in listing_set.field_names),
                    *("" if run.pk in outputs[listing.pk] else MISSING for run in partial),
                ]

    return columns, rows()


def _in_language(name: str, language: str) -> _Column:
    tag = exported_tag(language)
    return _Column(f"{name} ({tag})", f"{name.replace(' ', '-')}.{tag}.txt")


def _write_aligned(file: IO[bytes], columns: list[_Column], rows: Iterator[list[str]]) -> None:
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


def _distinct_files(columns: list[_Column]) -> list[str]:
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
