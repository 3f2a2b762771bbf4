from collections.abc import Iterator

from translation.checks.base import Check, CheckedPair, Finding, RunContext
from translation.checks.glossary import Entry
from translation.checks.messages import worded
from translation.checks.reading.phrases import has_form_of, has_name
from translation.checks.reading.words import CheckedText, quoted


class Term(Check):
    name, label = "term", "Term"
    summary = "A glossary term lacks its translation, or a name that must stay is gone."

    @classmethod
    def applies(cls, settings: RunContext) -> bool:
        return any(entry.translations or entry.do_not_translate for entry in settings.terms.entries)

    def findings(self, pair: CheckedPair) -> Iterator[Finding]:
        for entries in {each.entries: None for each in pair.terms}:
            if _is_met(entries, pair.output):
                continue
            names = [entry.term for entry in entries if entry.do_not_translate]
            accepted = [each for entry in entries for each in entry.translations if each not in names]
            if accepted:
                choices = [quoted(each) for each in dict.fromkeys(names + accepted)]
                term = quoted(entries[0].term)
                message = worded("{text} should be translated as {choices}.", text=term, choices=choices)
            else:
                message = worded("{text} should stay as it is.", text=quoted(names[0]))
            places = (pair.source.span(first, length) for own, first, length in pair.terms if own == entries)
            yield self.finding(message, places)


def _is_met(entries: tuple[Entry, ...], output: CheckedText) -> bool:
    is_demanded = False
    for entry in entries:
        if entry.do_not_translate and has_name(entry.term, output):
            return True
        for translation in entry.translations:
            if has_form_of(translation, output):
                return True
        is_demanded = is_demanded or entry.do_not_translate or bool(entry.translations)
    return not is_demanded
