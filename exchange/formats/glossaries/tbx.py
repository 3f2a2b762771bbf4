"""TBX 2 (`martif`) and TBX 3 (`tbx`, in both its styles)."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from core.errors import Refusal
from exchange.formats.files import InputFile, Problem
from exchange.formats.glossaries.concepts import KEEPING, NO, YES, Concept, ConceptTerm, forbids
from exchange.formats.listings.base import XML_LANG
from exchange.formats.listings.languages import tag_of
from exchange.formats.table import column_key
from exchange.formats.xml import read_xml

_CONCEPTS, _LANGUAGES = ("termEntry", "conceptEntry"), ("langSet", "langSec")
_TERMS = ("tig", "ntig", "termSec")
_STATUSES = {"administrativestatus", "normativeauthorization", "usagestatus", "status", "termstatus"}
_NOTES = {"note", "definition", "usagenote", "explanation"}


def read(file: InputFile, source_language: str, encoding: str | None) -> tuple[list[Concept], list[Problem]]:
    root = read_xml(file.path, name=file.name, encoding=encoding)
    elements = [element for element in root.iter() if element.tag in _CONCEPTS]
    if not elements and root.tag not in ("martif", "tbx"):
        raise Refusal(f"{file.name} is XML, but not TBX. Export the glossary as TBX, CSV or XLSX.")
    return [_concept(element, f"entry {number}", file.name) for number, element in enumerate(elements, 1)], []


def _concept(element: Element, place: str, name: str) -> Concept:
    concept = Concept(place)
    is_forbidden = _note(concept, [child for child in element if child.tag not in _LANGUAGES], "")
    for section in (child for child in element if child.tag in _LANGUAGES):
        if not (language := tag_of(section.get(XML_LANG) or section.get("lang", ""))):
            raise Refusal(f"{name}, {place}: a <{section.tag}> names no language. Give it an xml:lang.")
        _note(concept, [child for child in section if child.tag not in _TERMS], language)
        for group in (child for child in section if child.tag in _TERMS):
            forbidden = _note(concept, [group], language) or is_forbidden
            concept.terms += [
                ConceptTerm("".join(term.itertext()), language, forbidden) for term in group.iter("term")
            ]
    return concept


def _note(concept: Concept, elements: list[Element], language: str) -> bool:
    """Add what these elements say to the concept. Returns whether they forbid their term."""
    is_forbidden = False
    for kind, value in _categories(elements):
        answer = value.lower()
        if kind in _NOTES:
            concept.notes.append((value, language))
        elif (kind in _STATUSES and forbids(value)) or (kind == "forbidden" and answer in YES):
            is_forbidden = True
        elif (
            (kind == "translatable" and answer and answer in NO)
            or (kind in KEEPING and answer in YES)
            or (kind != "term" and column_key(value) in KEEPING)
        ):
            concept.do_not_translate = True
    return is_forbidden


def _categories(elements: list[Element]) -> Iterator[tuple[str, str]]:
    """`<termNote type="usageNote">` and `<usageNote>` say the same."""
    for element in (each for top in elements for each in top.iter()):
        kind = column_key(element.get("type", element.tag).removeprefix("x-"))
        yield kind, ("".join(element.itertext()) if kind in _NOTES else element.text or "").strip()
