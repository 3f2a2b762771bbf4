"""What each column of a glossary holds, by the names that people and tools give them."""

import re
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from babel import Locale

from exchange.formats.glossaries.concepts import KEEPING
from exchange.formats.listings.languages import CODES, stated_language
from exchange.formats.table import column_key


class Holds(Enum):
    SOURCE = auto()
    TARGET = auto()
    TERM = auto()  # its language, or the other columns, tell which side it is on
    SOURCE_LANGUAGE = auto()
    LANGUAGE = auto()
    CONCEPT = auto()
    KEEP = auto()
    TRANSLATABLE = auto()
    FORBIDDEN = auto()
    STATUS = auto()
    NOTE = auto()


# As `column_key` spells them.
_NAMES = {
    Holds.SOURCE: """source sourceterm sourcetext src original from quelle ausgangsterm ausgangstext
        termesource""",
    Holds.TARGET: """target targetterm targetterms targettext tgt trg to translation translations
        translatedterm accepted acceptedtranslation acceptedtranslations approvedtranslation
        preferredtranslation preferred alternative alternatives ziel zielterm übersetzung traduction
        termecible""",
    Holds.TERM: "term terms word words phrase name keyword glossaryterm begriff benennung terme",
    Holds.SOURCE_LANGUAGE: """sourcelanguage sourcelang srclang sourcelocale sourcelanguagecode
        ausgangssprache""",
    Holds.LANGUAGE: """language lang locale languagecode targetlanguage targetlang tgtlang tgtlng targetlocale
        targetlanguagecode sprache zielsprache langue""",
    Holds.CONCEPT: "id no nr concept conceptid cid entry entryid termid tid key",
    Holds.KEEP: " ".join([*KEEPING, "keep keepasis brand brands brandname brandnames marke"]),
    Holds.TRANSLATABLE: "translatable translate",
    Holds.FORBIDDEN: """forbidden forbiddenterm forbiddenterms forbiddenword forbiddenwords
        forbiddentranslation forbiddentranslations donotuse avoid banned blacklist blocklist deprecated
        prohibited verboten interdit""",
    Holds.STATUS: "status termstatus administrativestatus usagestatus type termtype kind rule flags terminfo",
    Holds.NOTE: """note notes comment comments description definition def context usage usagenote remark
        remarks explanation kommentar hinweis anmerkung notiz beschreibung remarque""",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}
KNOWN = [*_ROLES, *CODES]


class GlossaryColumn(NamedTuple):
    role: Holds | None
    language: str = ""


def column_named(header: str) -> GlossaryColumn:
    """`de`, `German (Austria)`, `Term [de]`, `forbidden_de` and `Translation 2` are all understood."""
    header = re.sub(r"(?<=\D\D)[ _]?(\(\d+\)|\.?\d+)$", "", header.strip(" *"))
    if role := _ROLES.get(column_key(header)):
        return GlossaryColumn(role)
    words = re.findall(r"[^\W_]+", header)
    for cut in range(1, len(words)):
        for name, rest in ((words[:cut], words[cut:]), (words[cut:], words[:cut])):
            role = _ROLES.get(column_key("".join(name)))
            if role and role != Holds.CONCEPT and (language := language_named(" ".join(rest))):
                return GlossaryColumn(role, language)
    language = language_named(header)
    return GlossaryColumn(Holds.TERM, language) if language else GlossaryColumn(None)


def language_named(text: str) -> str:
    """The tag for `de_AT`, `German`, `German (Austria)` or `German (de-AT)`, and else nothing."""
    first, *rest = re.findall(r"[^\W_]+", text) or [""]
    if not (language := stated_language(first)) or not rest:
        return language
    if stated_language(rest[0]) == language and len(first) > 3:
        return stated_language("-".join(rest))
    if region := _regions().get(column_key("".join(rest))):
        return f"{language}-{region}"
    is_tag = all(len(part) == 2 or part.title() in _SCRIPTS or part.isdecimal() for part in rest)
    return stated_language("-".join([language, *rest])) if is_tag else ""


_SCRIPTS = {"Hans", "Hant", "Latn", "Cyrl"}


@cache
def _regions() -> dict[str, str]:
    named = {column_key(name): code for code, name in Locale("en").territories.items()}
    return named | {"uk": "GB", "simplified": "Hans", "traditional": "Hant", "prc": "CN"}
