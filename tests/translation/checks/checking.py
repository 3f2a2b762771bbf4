from functools import cache

from core.parts import stored_text
from translation.checks import Checker, RunContext


@cache
def checker(languages, glossary, length_limit):
    return Checker(RunContext(*languages.split(), glossary, length_limit))


def findings(source, output, languages="en de", glossary=(), part="", length_limit=None):
    own = checker(languages, tuple(glossary), length_limit)
    return own.findings(stored_text(source, part), stored_text(output, part), part)


def checks(*arguments, **options):
    return [finding.check for finding in findings(*arguments, **options)]


def marked(text, spans):
    return [text[start:end] for start, end in spans]
