"""WMT's XML test sets: documents with a source, and any references and outputs."""

from collections import Counter
from xml.etree.ElementTree import Element

from core.languages import base_language
from exchange.formats.listings.base import ColumnRole, LanguagePair, Layout, ListingFormat, ListingSource
from exchange.formats.listings.inline_codes import text_of
from exchange.formats.listings.languages import ALL_CODES, normalised, pairs_read, targets_from

_FIELDS = ["domain", "origlang", "testsuite"]


def read(source: ListingSource) -> Layout:
    roles = {"id": ColumnRole.ID, "document": ColumnRole.DOCUMENT, "source": ColumnRole.SOURCE}
    records: list[dict[str, str]] = []
    documents = [(document, _pairs(document)) for document in source.root.iter("doc")]
    counts = Counter(pair for _, pairs in documents for pair in pairs)
    languages, kept, problems = pairs_read(counts, source.choices)
    for document, pairs in documents:
        if kept.isdisjoint(pairs):
            continue
        name = document.get("id", "")
        fields = {field: value for field in _FIELDS if (value := document.get(field))}
        # Segment ids restart in each document.
        segments = {
            segment: {"id": f"{name}#{segment}", "document": name, "source": text, **fields}
            for segment, text in _segments(document.find("src")).items()
        }
        for part in document:
            if (pair := (pairs[0][0], _language(part))) in pairs and pair not in kept:
                continue
            if part.tag == "ref":
                column, role = f"reference {part.get('translator', '')}".strip(), ColumnRole.REFERENCE
            elif part.tag == "hyp":
                column, role = part.get("system") or "output", ColumnRole.OUTPUT
            else:
                continue
            if roles.setdefault(column, role) != role:  # a system that is called "source"
                column = f"system {column}"
                roles[column] = role
            for segment, text in _segments(part).items():
                if segment in segments:
                    segments[segment][column] = text
        roles |= dict.fromkeys(fields, ColumnRole.FIELD)
        records += segments.values()
    return source.layout(roles, records, languages, problems, targets_from(languages[0], counts))


def _segments(part: Element | None) -> dict[str, str]:
    segments: dict[str, str] = {}
    for number, segment in enumerate([] if part is None else part.iter("seg"), 1):
        key = segment.get("id", str(number))
        segments[f"{key}.{number}" if key in segments else key] = text_of(segment)
    return segments


def _pairs(document: Element) -> list[LanguagePair]:
    source = _language(document.find("src"))
    references, outputs = ([_language(part) for part in document.findall(tag)] for tag in ("ref", "hyp"))
    # Submissions misspell their language (iv for liv), or repeat the source's.
    outputs = [
        tag for tag in outputs if tag != source and (not references or base_language(tag) in ALL_CODES)
    ]
    targets = dict.fromkeys(references + outputs)
    return [(source, target) for target in targets or [""]]


def _language(part: Element | None) -> str:
    return "" if part is None else normalised(part.get("lang") or part.get("language") or "")


FORMAT = ListingFormat("wmt", "WMT XML", lambda source: source.has_root("dataset"), read)
