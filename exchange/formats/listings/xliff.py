"""XLIFF 1 and 2. A listing is a `trans-unit` of version 1, or a `segment` of version 2."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from exchange.formats.listings.base import (
    XML_LANG,
    ColumnRole,
    LanguagePair,
    Layout,
    ListingFormat,
    ListingSource,
)
from exchange.formats.listings.inline_codes import resolve_codes, text_of
from exchange.formats.listings.languages import normalised, pairs_read, targets_from
from exchange.formats.listings.suggestions import EVERY_TARGET, translations_layout
from exchange.formats.listings.unit_parts import CONTINUES, FILE, UNIT

_ROLES = {
    "id": ColumnRole.ID,
    "document": ColumnRole.DOCUMENT,
    "source": ColumnRole.SOURCE,
    "target": ColumnRole.REFERENCE,
}
_SUGGESTED = re.compile(r"\b(n?mt|machine.?translat\w*|suggestion|fuzzy|auto-?translat\w*)\b", re.IGNORECASE)
# Where XLIFF itself, Trados, memoQ and Phrase say how a target came about.
_ORIGINS = {"state", "state-qualifier", "subState", "origin", "status", "trans-origin"}
_CHECKED = {"final", "signed-off", "reviewed"}


class _Segment(NamedTuple):
    file: Element
    unit: str  # its id
    id: str
    source: str
    element: Element
    pair: LanguagePair


def read(source: ListingSource) -> Layout:
    segments = [each for file in source.root.findall("file") for each in _segments(source.root, file)]
    counts = Counter(each.pair for each in segments)
    languages, kept, problems = pairs_read(counts, source.choices)
    # A <file> in other languages is left out. A unit whose target is in another language loses that target.
    files = dict.fromkeys(each.file for each in segments if each.pair in kept)
    positions = {file: position for position, file in enumerate(files, 1)}
    records, previous = [], None
    for file, unit, id, text, element, pair in segments:
        if file not in files or pair[0] not in {own for own, _ in kept}:
            continue
        target = _target(element, text) if pair in kept else ""
        document = file.get("original") or file.get("id") or str(positions[file])
        records.append(
            {
                "id": f"{positions[file]}/{id}" if len(files) > 1 else id,  # ids restart in each file
                "document": document if len(files) > 1 else "",
                UNIT: unit,
                FILE: document,
                CONTINUES: "yes" if id != unit and previous == (file, unit) else "",
                "source": text,
                "target": "" if _is_suggestion(element) else target,
                EVERY_TARGET: target,
            }
        )
        previous = file, unit
    return translations_layout(
        source, _ROLES, records, languages, problems, targets_from(languages[0], counts)
    )


def _segments(root: Element, file: Element) -> Iterator[_Segment]:
    """The segments with text to translate. Units without any only hold the document's structure."""
    for number, unit in enumerate(_translatable_units(file), 1):
        resolve_codes(unit)
        elements = unit.findall("segment") if unit.tag == "unit" else [unit]
        for position, element in enumerate(elements, 1):
            if text := text_of(element.find("source")):
                name = unit.get("id") or str(number)
                id = name + (f"#{position}" if len(elements) > 1 else "")
                pair = (
                    _language(None, root.get("srcLang") or file.get("source-language"))
                    or _language(element.find("source"), None),
                    _language(element.find("target"), root.get("trgLang") or file.get("target-language")),
                )
                yield _Segment(file, name, id, text, element, pair)


def _language(element: Element | None, declared: str | None) -> str:
    """The `declared` language, unless the element names a different one. `de` and `de-DE` do not differ."""
    own, outer = normalised("" if element is None else element.get(XML_LANG, "")), normalised(declared or "")
    return outer if outer and (outer.startswith(own) or own.startswith(outer)) else own


def _translatable_units(file: Element) -> Iterator[Element]:
    """`translate="no"` holds for all that is inside an element, until an inner one says otherwise."""
    pending = [(file, "yes")]
    while pending:
        element, inherited = pending.pop()
        translate = element.get("translate", inherited).lower()
        if element.tag not in ("trans-unit", "unit"):
            pending += [(child, translate) for child in reversed(element)]
        elif translate != "no" and element.get("restype") != "x-gettext-domain-header":
            yield element


def _target(segment: Element, source: str) -> str:
    """Tools fill a target that still waits for its translation with a copy of the source."""
    target = segment.find("target")
    text = text_of(target)
    state = "" if target is None else target.get("state") or segment.get("state")
    return "" if state in ("new", "needs-translation", "initial") and text == source else text


def _is_suggestion(segment: Element) -> bool:
    """Whether a machine or a fuzzy match filled the target, and nobody has approved it since."""
    for element in [segment, *segment.findall("target"), *segment.findall("seg-defs/seg")]:
        said = {name.rpartition("}")[2]: value for name, value in element.items()}
        if any(_SUGGESTED.search(said[name]) for name in _ORIGINS & said.keys()):
            is_checked = said.get("state") in _CHECKED or said.get("conf", "").startswith("Approved")
            if not is_checked and segment.get("approved") != "yes":
                return True
    return False


FORMAT = ListingFormat("xliff", "XLIFF", lambda source: source.has_root("xliff"), read)
