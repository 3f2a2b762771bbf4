"""A glossary's entries, and where a text has them."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from core.languages import same_language
from core.parts import StoredText
from translation.checks.reading.inflection import folded
from translation.checks.reading.phrases import Phrases, name_words
from translation.checks.reading.words import CheckedText, TextSpan


class Entry(NamedTuple):
    term: str
    """In the source language. Without one, the forbidden words are forbidden in every output."""
    translations: tuple[str, ...] = ()
    do_not_translate: bool = False
    forbidden: tuple[str, ...] = ()
    note: str = ""
    source_language: str = ""
    target_language: str = ""
    """An empty language fits any."""


class Occurrence(NamedTuple):
    """A term in a source. Several entries for it are alternatives."""

    entries: tuple[Entry, ...]
    first: int
    length: int  # in words


class Glossary:
    """The entries for one pair of languages."""

    def __init__(self, entries: Iterable[Entry], source_language: str, target_language: str) -> None:
        self.source_language = source_language
        self.entries = [
            entry
            for entry in entries
            if same_language(entry.source_language, source_language)
            and same_language(entry.target_language, target_language)
        ]
        self._by_term: dict[str, list[Entry]] = defaultdict(list)
        for entry in self.entries:
            self._by_term[entry.term].append(entry)
        for term, own in self._by_term.items():
            self._by_term[term] = _for_region(own, target_language) if term else own
        self._terms = Phrases(self._by_term, source_language)
        self._entries_for = cache(self._gather)

    def contained_in(self, source: str) -> dict[Entry, list[TextSpan]]:
        """The entries whose terms this visible text has, in its order, with their places."""
        text, found = CheckedText(StoredText(source, ""), self.source_language), defaultdict(list)
        for entries, first, length in self.occurrences(text):
            for entry in entries:
                found[entry].append(text.span(first, length))
        return dict(found)

    def occurrences(self, source: CheckedText) -> list[Occurrence]:
        found = []
        for terms, first, length in self._terms.find(source):
            entries, has_names = self._entries_for(terms)
            if has_names:
                entries = tuple(
                    each
                    for each in entries
                    if not each.do_not_translate or _is_name(each.term, source, first, length)
                )
            if entries:
                found.append(Occurrence(entries, first, length))
        return found

    def _gather(self, terms: tuple[str, ...]) -> tuple[tuple[Entry, ...], bool]:
        entries = tuple(entry for term in terms for entry in self._by_term[term])
        return entries, any(entry.do_not_translate for entry in entries)


def _for_region(entries: list[Entry], language: str) -> list[Entry]:
    """A term's entries for `pt-BR` replace those for `pt`, and those for `pt-PT` do not hold there."""
    tag = language.lower().replace("_", "-")
    if "-" not in tag:
        return entries
    own = [entry for entry in entries if entry.target_language.lower() == tag]
    general = [entry for entry in entries if "-" not in entry.target_language]
    return own or general


def _is_name(term: str, source: CheckedText, first: int, length: int) -> bool:
    """The name "Apple" is not meant by "apples", nor by "apple" in a text that has capitals."""
    if list(map(folded, source.words[first : first + length])) != name_words(term):
        return False
    if not term.istitle() or term in source.prose or source.prose.islower():
        return True
    return not source.visible[slice(*source.span(first, length))].islower()
