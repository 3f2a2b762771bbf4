"""Languages as column names, file names and XML attributes spell them."""

import re

from core.errors import Refusal
from core.languages import base_language
from exchange.formats.files import Problem
from exchange.formats.listings.base import Choices

DEFAULT_SOURCE, DEFAULT_TARGET = "en", "de"
NO_LANGUAGE = "none"  # as the target language of a monolingual set

_TAG = re.compile(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8}){0,3}")

# Indonesian (id) and Norwegian (no) are known by name only: in a header those codes mean other things.
_SPELLINGS = {
    "ar": "ar arabic arabisch",
    "cs": "cs czech tschechisch",
    "da": "da danish dänisch",
    "de": "de deu ger german deutsch",
    "el": "el greek griechisch",
    "en": "en eng english englisch",
    "es": "es spa spanish spanisch español",
    "fi": "fi finnish finnisch",
    "fr": "fr fra french französisch français",
    "he": "he hebrew hebräisch",
    "hi": "hi hindi",
    "hu": "hu hungarian ungarisch",
    "id": "indonesian indonesisch",
    "it": "it italian italienisch italiano",
    "ja": "ja japanese japanisch",
    "ko": "ko korean koreanisch",
    "nl": "nl dutch niederländisch",
    "no": "nb norwegian norwegisch",
    "pl": "pl polish polnisch",
    "pt": "pt portuguese portugiesisch",
    "ro": "ro romanian rumänisch",
    "ru": "ru russian russisch",
    "sv": "sv swedish schwedisch",
    "tr": "tr turkish türkisch",
    "uk": "uk ukrainian ukrainisch",
    "zh": "zh chinese chinesisch",
}
CODES = {word: code for code, words in _SPELLINGS.items() for word in words.split()}
REGIONS = {"us", "gb", "ca", "au", "at", "ch", "br", "mx", "cn", "tw", "jp"}


def normalised(tag: str) -> str:
    """`fr-CA` for `fR-ca`, and nothing for what is no language tag."""
    if not _TAG.fullmatch(tag.strip()):
        return ""
    language, *rest = tag.strip().lower().replace("_", "-").split("-")
    return "-".join([language, *(part.upper() if len(part) == 2 else part.title() for part in rest)])


def chosen_language(text: str) -> str:
    """The tag for what an admin typed: `de`, `DE_at` or `German`."""
    text = text.strip()
    if text.lower() in ("", NO_LANGUAGE):
        return text.lower()
    if tag := normalised(text) or CODES.get(text.lower()):
        return tag
    raise Refusal(f"“{text[:40]}” is not a language tag. Write one such as en, de or pt-BR.")


def declared_pair(choices: Choices, source: str, target: str, problems: list[Problem]) -> tuple[str, str]:
    """The chosen languages, or else those that the file declares. A conflict is listed."""
    for side, chosen, declared in [
        ("source", choices.source_language, source),
        ("target", choices.target_language, target),
    ]:
        if chosen not in ("", NO_LANGUAGE) and declared and base_language(chosen) != base_language(declared):
            problems.append(Problem(None, f"The file gives its {side} language as {declared}, not {chosen}."))
    return (
        choices.source_language or normalised(source) or DEFAULT_SOURCE,
        choices.target_language or normalised(target) or DEFAULT_TARGET,
    )
