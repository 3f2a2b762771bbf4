"""XLIFF 1 and 2. A listing is a `trans-unit` of version 1, or a `segment` of version 2."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from exchange.formats.files import Problem
from exchange.formats.listings.base import Layout, ListingFormat, Role, Source, text_of
from exchange.formats.listings.languages import declared_pair

_ROLES = {"id": Role.ID, "document": Role.DOCUMENT, "source": Role.SOURCE, "target": Role.REFERENCE}


def read(source: Source) -> Layout:
    root = source.root
    files = root.findall("file")
    records = []
    for position, file in enumerate(files, 1):
        document = file.get("original") or file.get("id") or str(position)
        for number, (name, segment) in enumerate(_segments(file), 1):
            name = name or str(number)
            records.append(
                {
                    "id": f"{position}/{name}" if len(files) > 1 else name,  # ids restart in each file
                    "document": document if len(files) > 1 else "",
                    "source": text_of(segment.find("source")),
                    "target": _target(segment),
                }
            )
    first = files[0] if files else root
    problems: list[Problem] = []
    languages = declared_pair(
        source.choices,
        root.get("srcLang") or first.get("source-language", ""),
        root.get("trgLang") or first.get("target-language", ""),
        problems,
    )
    table = source.table(_ROLES, records)
    return Layout(FORMAT.label, table, list(_ROLES.values()), *languages, problems=problems)


def _segments(file: Element) -> Iterator[tuple[str, Element]]:
    for unit in file.iter("trans-unit"):
        yield unit.get("id", ""), unit
    for unit in file.iter("unit"):
        segments = unit.findall("segment")
        for number, segment in enumerate(segments, 1):
            yield unit.get("id", "") + (f"#{number}" if len(segments) > 1 else ""), segment


def _target(segment: Element) -> str:
    """Tools fill a target that still waits for its translation with a copy of the source."""
    target = segment.find("target")
    text = text_of(target)
    state = "" if target is None else target.get("state") or segment.get("state")
    waiting = state in ("new", "needs-translation", "initial") and text == text_of(segment.find("source"))
    return "" if waiting else text


FORMAT = ListingFormat("xliff", "XLIFF", lambda source: source.has_root("xliff"), read)
