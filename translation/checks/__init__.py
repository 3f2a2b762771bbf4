"""Checks that need no reference and no annotator, free of Django.

    checker = Checker(Settings("en", "de", glossary=entries))
    findings = checker.findings(stored_text(source, part), stored_text(output, part), part)

Making a checker indexes its glossary, so keep one for a whole run.
"""

from itertools import islice
from pkgutil import resolve_name

from core.parts import StoredText
from translation.checks.base import Check, CheckedPair, Finding, RunContext
from translation.checks.glossary import Entry, Glossary
from translation.checks.reading.words import TextSpan

__all__ = ["CHECKS", "Check", "Checker", "Entry", "Finding", "Glossary", "RunContext", "TextSpan", "kinds"]

CHECKS = {
    "number": "translation.checks.number.Number",
    "unit": "translation.checks.unit.Unit",
    "term": "translation.checks.term.Term",
    "markup": "translation.checks.markup.Markup",
    "untranslated": "translation.checks.untranslated.Untranslated",
    "empty": "translation.checks.empty.Empty",
    "length": "translation.checks.length.Length",
    "repetition": "translation.checks.repetition.Repetition",
    "forbidden": "translation.checks.forbidden.Forbidden",
    "invented": "translation.checks.invented.Invented",
}
MOST_FINDINGS = 20  # of one check in one output


def kinds() -> dict[str, type[Check]]:
    """Every check's class by name, with its `label` and `summary`."""
    return {name: resolve_name(path) for name, path in CHECKS.items()}


class Checker:
    def __init__(self, settings: RunContext) -> None:
        self.settings = settings
        self.checks = [
            kind(settings)
            for name, kind in kinds().items()
            if name not in settings.off and kind.applies(settings)
        ]
        self._for_empty_outputs = [check for check in self.checks if check.reads_empty_outputs]

    def findings(self, source: StoredText, output: StoredText, part: str = "") -> list[Finding]:
        """`part` is empty where it is not known whether the text is a title or a sentence."""
        pair = CheckedPair(source, output, part, self.settings)
        found: list[Finding] = []
        for check in self.checks if pair.output.words else self._for_empty_outputs:
            own = check.findings(pair)
            for first in own:  # most have none, and slicing costs as much as such a check
                found += [first, *islice(own, MOST_FINDINGS - 1)]
                break
        return found
