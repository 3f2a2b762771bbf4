"""WMT's XML test sets: documents with a source, and any references and outputs."""

from xml.etree.ElementTree import Element

from exchange.formats.files import Problem
from exchange.formats.listings.base import Layout, ListingFormat, Role, Source, text_of
from exchange.formats.listings.languages import declared_pair

_FIELDS = ["domain", "origlang", "testsuite"]


def read(source: Source) -> Layout:
    roles = {"id": Role.ID, "document": Role.DOCUMENT, "source": Role.SOURCE}
    records: list[dict[str, str]] = []
    for document in source.root.iter("doc"):
        name = document.get("id", "")
        fields = {field: value for field in _FIELDS if (value := document.get(field))}
        # Segment ids restart in each document.
        segments = {
            segment: {"id": f"{name}#{segment}", "document": name, "source": text, **fields}
            for segment, text in _segments(document.find("src")).items()
        }
        for part in document:
            if part.tag == "ref":
                column, role = f"reference {part.get('translator', '')}".strip(), Role.REFERENCE
            elif part.tag == "hyp":
                column, role = part.get("system") or "output", Role.OUTPUT
            else:
                continue
            if roles.setdefault(column, role) != role:  # a system that is called "source"
                column = f"system {column}"
                roles[column] = role
            for segment, text in _segments(part).items():
                if segment in segments:
                    segments[segment][column] = text
        roles |= dict.fromkeys(fields, Role.FIELD)
        records += segments.values()
    problems: list[Problem] = []
    target = _language(source.root, "ref") or _language(source.root, "hyp")
    languages = declared_pair(source.choices, _language(source.root, "src"), target, problems)
    table = source.table(roles, records)
    return Layout(FORMAT.label, table, list(roles.values()), *languages, problems=problems)


def _segments(part: Element | None) -> dict[str, str]:
    segments: dict[str, str] = {}
    for number, segment in enumerate([] if part is None else part.iter("seg"), 1):
        key = segment.get("id", str(number))
        segments[f"{key}.{number}" if key in segments else key] = text_of(segment)
    return segments


def _language(root: Element, tag: str) -> str:
    return next((part.get("lang") or part.get("language") or "" for part in root.iter(tag)), "")


FORMAT = ListingFormat("wmt", "WMT XML", lambda source: source.has_root("dataset"), read)
