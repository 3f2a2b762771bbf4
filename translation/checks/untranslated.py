from collections.abc import Iterator

from core.languages import base_language
from translation.checks.base import Check, CheckedPair, Finding, RunContext
from translation.checks.messages import worded
from translation.checks.reading.words import TextSpan

SHORTEST_PASSAGE = 6  # words, of which all but two are in lower case: names are copied rightly
SHORTEST_UNSPACED = 12  # characters


class Untranslated(Check):
    name, label = "untranslated", "Untranslated"
    summary = "The output, or a passage of it, is a copy of the source."

    @classmethod
    def applies(cls, settings: RunContext) -> bool:
        source, target = base_language(settings.source_language), base_language(settings.target_language)
        return not source or source != target

    def findings(self, pair: CheckedPair) -> Iterator[Finding]:
        given, written = pair.source.words, pair.output.words
        if given == written:
            words = _translatable(pair, 0, len(given))
            if len(words) > 2 or (len(words) == 2 and not all(word[0].isupper() for word in words)):
                spans = ([TextSpan(0, len(text.visible))] for text in (pair.source, pair.output))
                yield self.finding(worded("The translation is a copy of the source."), *spans)
            return
        shared = pair.source.distinct & pair.output.distinct
        if len(shared) < SHORTEST_PASSAGE or sum(map(str.isalpha, shared)) < SHORTEST_PASSAGE - 2:
            return
        for first, copy, length in _passages(given, written):
            words = _translatable(pair, first, length)
            small = sum(word.islower() for word in words)
            if small >= SHORTEST_PASSAGE - 2 or sum(len(word) == 1 for word in words) >= SHORTEST_UNSPACED:
                span = pair.output.span(copy, length)
                message = worded("{text} is copied from the source.", text=pair.output.quote(span))
                yield self.finding(message, [pair.source.span(first, length)], [span])


def _translatable(pair: CheckedPair, first: int, length: int) -> list[str]:
    """These words of the source, but for codes, names in capitals, and what the glossary lets stay."""
    kept = {
        at
        for entries, start, count in pair.terms
        if any(
            entry.do_not_translate or entry.term.lower() in map(str.lower, entry.translations)
            for entry in entries
        )
        for at in range(start, start + count)
    }
    words = [word for at, word in enumerate(pair.source.spellings(first, length), first) if at not in kept]
    shouts = pair.source.prose.isupper()
    return [
        word
        for word in words
        if word.isalpha() and (len(word) > 2 or not word.isascii()) and (shouts or not word.isupper())
    ]


def _passages(given: list[str], written: list[str]) -> Iterator[tuple[int, int, int]]:
    """Long runs of words that both have: the start in each, and the length."""
    if set(_windows(given)).isdisjoint(_windows(written)):
        return
    starts = {window: at for at, window in reversed(list(enumerate(_windows(given))))}
    at = 0
    while at <= len(written) - SHORTEST_PASSAGE:
        first, length = starts.get(tuple(written[at : at + SHORTEST_PASSAGE])), 1
        if first is not None:
            most = min(len(given) - first, len(written) - at)
            length = next((n for n in range(most) if given[first + n] != written[at + n]), most)
            yield first, at, length
        at += length


def _windows(words: list[str]) -> Iterator[tuple[str, ...]]:
    return zip(*[words[at:] for at in range(SHORTEST_PASSAGE)], strict=False)
