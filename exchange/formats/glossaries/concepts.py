"""What every kind of glossary comes down to: concepts, each with its terms in several languages."""

from dataclasses import dataclass, field
from typing import NamedTuple

from core.errors import Refusal
from core.languages import same_language
from core.text import storable
from exchange.formats.table import column_key
from translation.checks.glossary import Entry

TERM_CHARACTERS, NOTE_CHARACTERS = 200, 2_000
# As `column_key` spells them. TBX adds "Term" and "-admn-sts" to each.
_FORBIDDING = (
    *("deprecated", "superseded", "notrecommended", "obsolete", "forbidden", "prohibited", "rejected"),
    *("banned", "blocked", "blacklist", "donotuse", "avoid", "verboten", "abgelehnt", "nonterm"),
)
KEEPING = {
    *("dnt", "donottranslate", "donttranslate", "notranslate", "nontranslatable", "untranslatable"),
    *("nottranslatable", "nichtübersetzen", "nepastraduire"),
}
YES = {"yes", "y", "true", "1", "x", "ja", "wahr", "oui", "vrai", "si", "sí", "✓", "✔"}
NO = {"no", "n", "false", "0", "nein", "falsch", "non", "faux", "-", "–", ""}


class ConceptTerm(NamedTuple):
    text: str
    language: str  # empty for a translation whose language is not stated
    is_forbidden: bool = False
    is_source: bool | None = None  # None where only its language tells


@dataclass
class Concept:
    place: str  # as a message names it: "row 3"
    terms: list[ConceptTerm] = field(default_factory=list)
    do_not_translate: bool = False
    notes: list[tuple[str, str]] = field(default_factory=list)  # each with its language, if it has one


def forbids(status: str) -> bool:
    return column_key(status).startswith(_FORBIDDING)


def is_source_term(term: ConceptTerm, source_language: str) -> bool:
    return term.is_source is not False and same_language(term.language, source_language)


def entries_of(concept: Concept, source_language: str, name: str) -> list[Entry]:
    """One for each source term and target language."""
    terms = [term._replace(text=" ".join(storable(term.text).split())) for term in concept.terms]
    terms = [term for term in terms if term.text]
    if long := next((term.text for term in terms if len(term.text) > TERM_CHARACTERS), ""):
        raise Refusal(
            f"{name}, {concept.place}: “{long[:40]}…” has {len(long):,} characters; the limit for a term is "
            f"{TERM_CHARACTERS}. Shorten it, or move it to a column named “note”."
        )
    sources = [term for term in terms if is_source_term(term, source_language)]
    if any(term.is_source and term not in sources for term in terms):
        return []  # a row for another source language
    # From en-US, the terms in en-GB are translations too.
    targets = [
        term
        for term in terms
        if term not in sources
        or (term.is_source is None and "-" in source_language and term.language != source_language)
    ]
    entries = []
    for language in dict.fromkeys(term.language for term in targets) or [""]:
        own = [term for term in targets if term.language == language]
        accepted = tuple(dict.fromkeys(term.text for term in own if not term.is_forbidden))
        forbidden = tuple(dict.fromkeys(term.text for term in own if term.is_forbidden))
        notes = (
            note
            for note, of in concept.notes
            if note and of in ("", language, *(t.language for t in sources))
        )
        note = " ".join(storable(" ".join(dict.fromkeys(notes))).split())[:NOTE_CHARACTERS]
        keep = concept.do_not_translate
        if sources and (own or keep or note):
            entries += [
                Entry(t.text, accepted, keep, forbidden, note, source_language, language) for t in sources
            ]
        elif forbidden and not accepted:
            entries.append(Entry("", (), False, forbidden, note, "", language))
    if (
        concept.do_not_translate
        and all(entry.target_language for entry in entries)
        and _holds_everywhere(targets)
    ):
        note = entries[0].note if entries else ""
        entries += [Entry(term.text, (), True, (), note, source_language) for term in sources]
    return entries


def _holds_everywhere(targets: list[ConceptTerm]) -> bool:
    """A name stays in the languages whose cells are empty too, unless its row is about one language."""
    return not any(term.is_source is False for term in targets)
