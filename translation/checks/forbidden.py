from collections.abc import Iterator
from functools import lru_cache

from translation.checks.base import Check, CheckedPair, Finding, RunContext
from translation.checks.messages import worded
from translation.checks.reading.phrases import Phrases
from translation.checks.reading.words import quoted


class Forbidden(Check):
    name, label = "forbidden", "Forbidden word"
    summary = "The output has a word that the glossary forbids, everywhere or for a term of the source."

    @classmethod
    def applies(cls, settings: RunContext) -> bool:
        return any(entry.forbidden for entry in settings.terms.entries)

    def __init__(self, settings: RunContext) -> None:
        super().__init__(settings)
        everywhere = (word for entry in settings.terms.entries if not entry.term for word in entry.forbidden)
        self.everywhere = Phrases(everywhere, settings.target_language)

    def findings(self, pair: CheckedPair) -> Iterator[Finding]:
        found = self.everywhere.find(pair.output)
        if not found and not pair.terms:
            return
        for_terms = {
            word: entry.term for each in pair.terms for entry in each.entries for word in entry.forbidden
        }
        if for_terms:
            found += _index(tuple(for_terms), pair.output.language).find(pair.output)
        if not found:
            return
        # "Handytasche" can be the right word for one term where "Handy" is the wrong one for another.
        translations = (word for each in pair.terms for entry in each.entries for word in entry.translations)
        accepted = _index(tuple(translations), pair.output.language).find(pair.output)
        for (word, *_), first, length in sorted(set(found), key=lambda each: (each[1], each[0])):
            if any(
                start <= first < start + count and _outweighs(phrase, word)
                for (phrase, *_), start, count in accepted
            ):
                continue
            places = [
                pair.source.span(each.first, each.length)
                for each in pair.terms
                if any(word in entry.forbidden for entry in each.entries)
            ]
            message = worded("{text} is forbidden.", text=quoted(word))
            if word in for_terms:
                term = quoted(for_terms[word])
                message = worded("{text} is forbidden for {term}.", text=quoted(word), term=term)
            yield self.finding(message, places, [pair.output.span(first, length)])


def _outweighs(accepted: str, forbidden: str) -> bool:
    return forbidden.lower() in accepted.lower()


_index = lru_cache(maxsize=1 << 12)(Phrases)
