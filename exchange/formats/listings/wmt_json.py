"""WMT's JSON Lines: the test sets and evaluations of 2024 and 2025, and WMT24++."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from core.text import storable
from core.wording import counted
from exchange.formats import limits
from exchange.formats.files import Problem
from exchange.formats.grids import json_lines
from exchange.formats.listings.base import ColumnRole, LanguagePair, Layout, ListingFormat, ListingSource
from exchange.formats.listings.languages import normalised, pairs_read, stated_pair, targets_from
from exchange.formats.text import decode, read_bytes

Line = Mapping[str, Any]

_SEPARATOR = "_#_"  # in a `doc_id` of 2025: pair, domain, document and, in the evaluation, the segment
_KEYS = [{"src_text", "doc_id"}, {"lp", "source", "segment_id"}, {"langs", "src", "line_id"}]
_TEXT_KEYS = ("ref", "hyp", "hypothesis", "text", "tgt_text")
_HUMAN = re.compile(r"ref[A-Z]?")  # the name of a reference that was judged like a system


def recognises(source: ListingSource) -> bool:
    start = source.file.start(20_000).replace(b"\0", b"")
    if not re.match(rb'[\xef\xbb\xbf\xff\xfe\s]*(\[\s*)?\{\s*"', start):
        return False
    first = next(_lines(source), {})
    return any(keys <= first.keys() for keys in _KEYS)


def read(source: ListingSource) -> Layout:
    lines = list(_lines(source))
    counts = Counter(map(_pair, lines))
    languages, kept, problems = pairs_read(counts, source.choices)
    lines = [line for line in lines if _pair(line) in kept]
    if bad := sum(line.get("is_bad_source") is True for line in lines):
        message = f"Left out, since the file marks the source as bad: {counted(bad, 'line')}."
        problems.append(Problem(None, message))
    roles = {"id": ColumnRole.ID, "document": ColumnRole.DOCUMENT, "source": ColumnRole.SOURCE}
    listings: dict[tuple[str, str, str], dict[str, str]] = {}
    differing = 0
    for number, line in enumerate(lines, 1):
        if line.get("is_bad_source") is True:
            continue
        id, document = _id_and_document(line)
        text = _text(line, "src_text", "source", "src")
        # An evaluation repeats a segment for each system and annotator.
        start = {"id": id or str(number), "document": document, "source": text}
        record = listings.setdefault((start["id"], document, text), start)
        for column, role, value in _columns(line):
            roles.setdefault(column, role)
            if record.setdefault(column, value) != value and role == ColumnRole.OUTPUT:
                differing += 1
    if differing:
        message = f"Of a system's outputs for one segment, the first is taken ({differing:,} times)."
        problems.append(Problem(None, message))
    records = [part for record in listings.values() for part in _within_limit(record, roles, problems)]
    return source.layout(roles, records, languages, problems, targets_from(languages[0], counts))


def _lines(source: ListingSource) -> Iterator[Line]:
    file = source.file
    text = decode(read_bytes(file.path, file.name), file.name, source.choices.encoding).text
    return (line for _, line in json_lines.read_objects(text, file.name))


def _text(line: Line, *keys: str) -> str:
    return next((storable(line[key]).strip() for key in keys if isinstance(line.get(key), str)), "")


def _pair(line: Line) -> LanguagePair:
    named = _text(line, "lp", "langs") or _text(line, "doc_id").partition(_SEPARATOR)[0]
    source, target = stated_pair(named) or ("", "")
    return normalised(_text(line, "src_lang")) or source, normalised(_text(line, "tgt_lang")) or target


def _id_and_document(line: Line) -> tuple[str, str]:
    document, segment = _text(line, "doc_id", "document_id"), _text(line, "segment_id", "line_id")
    if "src_text" not in line:
        return segment, document
    return f"{document}#{segment}" if segment else document, _SEPARATOR.join(document.split(_SEPARATOR)[:3])


def _columns(line: Line) -> Iterator[tuple[str, ColumnRole, str]]:
    for name, text in _named_texts(line.get("refs")):
        yield f"reference {name}", ColumnRole.REFERENCE, text
    outputs = [each for key in ("tgt_text", "tgts", "hyps") for each in _named_texts(line.get(key))]
    for key in ("target", "tgt", "tgt_text", "hypothesis"):
        if isinstance(line.get(key), str):
            system = _text(line, "system") or ("MT" if key == "hypothesis" else "ref")
            outputs.append((system, _text(line, key)))
    for name, text in outputs:
        if _HUMAN.fullmatch(name):
            yield f"reference {name}", ColumnRole.REFERENCE, text
        else:
            yield f"output: {name}", ColumnRole.OUTPUT, text
    # WMT24++'s `target` is the corrected `original_target`, and the reference of its published scores.
    for key in ("domain", "collection_id", "original_target"):
        if text := _text(line, key):
            yield key, ColumnRole.FIELD, text


def _named_texts(value: object) -> Iterator[tuple[str, str]]:
    """From `{"A": "…"}`, `{"A": {"ref": "…"}}` or `[{"system": "A", "text": "…"}]`."""
    if isinstance(value, list):
        value = dict(enumerate(value, 1))
    for key, item in value.items() if isinstance(value, dict) else ():
        entry = item if isinstance(item, dict) else {"text": item}
        if any(isinstance(entry.get(name), str) for name in _TEXT_KEYS):
            yield _text(entry, "system", "translator") or storable(str(key)), _text(entry, *_TEXT_KEYS)


def _within_limit(
    record: dict[str, str], roles: Mapping[str, ColumnRole], problems: list[Problem]
) -> list[dict[str, str]]:
    """Split a text that is too long into its paragraphs. A line of WMT25 may hold a whole story."""
    if max(map(len, record.values())) <= limits.TEXT_CHARACTERS or "\n\n" not in record["source"]:
        return [record]
    texts = (ColumnRole.SOURCE, ColumnRole.REFERENCE, ColumnRole.OUTPUT)
    parts = {name: text.split("\n\n") for name, text in record.items() if roles[name] in texts}
    if len({len(each) for each in parts.values()}) > 1:
        message = f"“{record['id']}” is left out: it is too long, and its texts differ in their paragraphs."
        problems.append(Problem(None, message))
        return []
    return [
        record | {"id": f"{record['id']}#{at + 1}"} | {name: own[at].strip() for name, own in parts.items()}
        for at in range(len(parts["source"]))
    ]


FORMAT = ListingFormat("wmt-json", "WMT JSON Lines", recognises, read)
