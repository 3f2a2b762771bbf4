"""A set as files. Whatever is exported here can be imported again."""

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

from accounts.log import record
from accounts.models import User
from core.errors import Refusal
from core.languages import base_language
from exchange.formats.listings.languages import CODES
from exchange.formats.spreadsheet import CSV_TYPE, XLSX_TYPE, csv_chunks, write_xlsx
from listings.models import ListingSet
from listings.sets import CHUNK
from translation.access import runs_of
from translation.runs import outputs_by_listing

FORMATS = ["csv", "xlsx", "txt", "zip"]

_LINE_BREAK = re.compile(r"\s*[\r\n]\s*")
_UNSAFE_IN_NAMES = re.compile(r'[\x00-\x1f/\\:*?"<>|]|^\.')


@dataclass(frozen=True)
class _Column:
    header: str
    file_name: str  # among line-aligned files; empty if it has no file there


def export_response(user: User, listing_set: ListingSet, format: str) -> HttpResponseBase:
    if format not in FORMATS:
        raise Refusal(f"A set exports as {', '.join(FORMATS)}.")
    record(user, listing_set.project, "exported", f"set {listing_set}")
    columns, rows = _table(listing_set)
    table = chain([[column.header for column in columns]], rows)
    name = f"{_safe(listing_set.name)}.{format}"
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


def _table(listing_set: ListingSet) -> tuple[list[_Column], Iterator[list[str]]]:
    listings, runs = listing_set.listings, list(runs_of(listing_set))
    references = max(map(len, listings.values_list("references", flat=True).iterator()), default=0)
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
        *(_Column(f"output: {run.name}", f"outputs/{_safe(run.name)}.txt") for run in runs),
        *extras.values(),
        *(_Column(f"field: {name}", "") for name in listing_set.field_names),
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
                ]

    return columns, rows()


def _in_language(name: str, tag: str) -> _Column:
    """With the language, if it is one that an import would understand."""
    code, file_name = base_language(tag), name.replace(" ", "-")
    if code in CODES:
        return _Column(f"{name} ({code})", f"{file_name}.{code}.txt")
    return _Column(name, f"{file_name}.txt")


def _write_aligned(file: IO[bytes], columns: list[_Column], rows: Iterator[list[str]]) -> None:
    with ExitStack() as stack, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        parts = {
            at: stack.enter_context(tempfile.TemporaryFile()) for at, c in enumerate(columns) if c.file_name
        }
        for row in rows:
            for position, part in parts.items():
                part.write(_line(row[position]))
        for position, part in parts.items():
            name = columns[position].file_name
            if name in archive.namelist():  # "A/B" and "A:B" are both "A_B"
                name = f"{name.removesuffix('.txt')}-{position}.txt"
            part.seek(0)
            with archive.open(name, "w", force_zip64=True) as entry:
                shutil.copyfileobj(part, entry)


def _line(text: str) -> bytes:
    return (_LINE_BREAK.sub(" ", text) + "\n").encode()


def _safe(name: str) -> str:
    return _UNSAFE_IN_NAMES.sub("_", name)
