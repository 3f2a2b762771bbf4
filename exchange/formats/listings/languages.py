"""Languages as column names, file names and XML attributes spell them."""

import re
from collections import Counter
from collections.abc import Iterable

from core.errors import Refusal
from core.languages import base_language, same_language
from core.wording import counted
from exchange.formats.files import InputFile, Problem
from exchange.formats.listings.base import Choices, LanguagePair

DEFAULT_SOURCE, DEFAULT_TARGET = "en", "de"
NO_LANGUAGE = "none"  # as the target language of a monolingual set

_TAG = re.compile(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8}){0,3}")
# As WMT writes a pair: en-de, cs-de_DE, en-sr_Cyrl_RS.
_PAIR = re.compile(r"([A-Za-z]{2,4}(?:_[A-Za-z0-9]+)*)-([a-z]{2,4}(?:_[A-Za-z0-9]+)*)")

# Some are listed without their code, because in a header id, no, is and hr mean other things.
_SPELLINGS = {
    "ar": "ar arabic arabisch",
    "bg": "bulgarian bulgarisch",
    "cs": "cs ces czech tschechisch",
    "da": "da danish dänisch",
    "de": "de deu ger german deutsch",
    "el": "el greek griechisch",
    "en": "en eng english englisch",
    "es": "es spa spanish spanisch español",
    "et": "estonian estnisch",
    "fa": "persian persisch",
    "fi": "fi finnish finnisch",
    "fr": "fr fra french französisch français",
    "he": "he hebrew hebräisch",
    "hi": "hi hindi",
    "hr": "croatian kroatisch",
    "hu": "hu hungarian ungarisch",
    "id": "indonesian indonesisch",
    "is": "icelandic isländisch",
    "it": "it italian italienisch italiano",
    "ja": "ja japanese japanisch",
    "ko": "ko korean koreanisch",
    "lt": "lithuanian litauisch",
    "lv": "latvian lettisch",
    "nl": "nl dutch niederländisch",
    "no": "nb norwegian norwegisch",
    "pl": "pl polish polnisch",
    "pt": "pt portuguese portugiesisch",
    "ro": "ro romanian rumänisch",
    "ru": "ru russian russisch",
    "sk": "sk slovak slowakisch",
    "sl": "slovenian slovene slowenisch",
    "sr": "serbian serbisch",
    "sv": "sv swedish schwedisch",
    "th": "thai thailändisch",
    "tr": "tr turkish türkisch",
    "uk": "uk ukrainian ukrainisch",
    "vi": "vi vietnamese vietnamesisch",
    "zh": "zh chinese chinesisch",
}
CODES = {word: code for code, words in _SPELLINGS.items() for word in words.split()}
# Codes for where only a language can be meant: in `title_bg`, `val.is` or a column of languages.
ALL_CODES = {
    *_SPELLINGS,
    *"af am az be bn bs ca cy eu fil ga gl gu ha hy ka kk km kn lb mk ml mn mr ms my nb ne nn".split(),  # noqa: SIM905
    *"pa ps si sq sw ta te tl ur uz xh zu".split(),  # noqa: SIM905
}
REGIONS = {"us", "gb", "uk", "ca", "au", "at", "ch", "be", "br", "mx", "cn", "tw", "hk", "jp", "hans", "hant"}


def normalised(tag: str) -> str:
    """`fr-CA` for `fR-ca`, and nothing for what is no language tag."""
    if not _TAG.fullmatch(tag.strip()):
        return ""
    language, *rest = tag.strip().lower().replace("_", "-").split("-")
    return "-".join([language, *(part.upper() if len(part) == 2 else part.title() for part in rest)])


def tag_of(text: str) -> str:
    """The tag for a language's name or for any code, known or not. Empty for other text."""
    return CODES.get(text.strip().lower()) or normalised(text)


def chosen_language(text: str) -> str:
    """The tag for what an admin typed: `de`, `DE_at` or `German`."""
    text = text.strip()
    if text.lower() in ("", NO_LANGUAGE):
        return text.lower()
    if tag := normalised(text) or CODES.get(text.lower()):
        return tag
    raise Refusal(f"“{text[:40]}” is not a language tag. Write one such as en, de or pt-BR.")


def stated_language(text: str) -> str:
    """The tag in a cell or a name that holds just a language (`de_DE`, `German`), and else nothing."""
    tag = normalised(text)
    if base_language(tag) in ALL_CODES:
        return tag
    return CODES.get(text.strip().lower(), "")


def stated_pair(text: str) -> LanguagePair | None:
    """The languages in `en-de` or `cs-de_DE`. `pt-BR` and `pt-br` are one language."""
    if not (match := _PAIR.fullmatch(text.strip())):
        return None
    source, target = (side if side == NO_LANGUAGE else normalised(side) for side in match.groups())
    is_region = target in REGIONS - ALL_CODES
    return (source, target) if source and target and not is_region else None


def pair_in_name(file: InputFile) -> LanguagePair | None:
    """As in `products.en-fr.csv` or `wmttest2024.en-de.src`."""
    parts = str(file.plain_name).split(".")
    if parts[-3:-2] == ["titles"]:  # a set's own export, which may have any languages
        return stated_pair(parts[-2])
    # `my-set` is no pair, and `de-de` is one language.
    pairs = (pair for pair in map(stated_pair, reversed(parts)) if pair and pair[0] != pair[1])
    return next((pair for pair in pairs if {*map(base_language, pair)} <= ALL_CODES), None)


def fits(tag: str, wanted: str) -> bool:
    """`pt` and `pt-BR` fit each other, but `pt-PT` does not fit `pt-BR`. A blank tag fits any."""
    shorter, longer = sorted((f"{tag.lower()}-", f"{wanted.lower()}-"), key=len)
    return shorter == "-" or longer.startswith(shorter)


def targets_from(source: str, pairs: Iterable[LanguagePair]) -> list[LanguagePair]:
    """The pairs that make a catalogue with this source language."""
    return list(dict.fromkeys((source, target) for own, target in pairs if target and own in (source, "")))


def pairs_read(
    counts: Counter[LanguagePair], choices: Choices
) -> tuple[LanguagePair, set[LanguagePair], list[Problem]]:
    """Choose the set's pair by the number of texts in each. Also returns the pairs to keep, and problems."""
    if not counts:
        return ("", ""), set(), []
    chosen = choices.source_language, choices.target_language

    def preference(pair: LanguagePair) -> tuple[object, ...]:
        sides = list(zip(pair, chosen, strict=True))
        return (
            [bool(own) and base_language(own) == base_language(wanted) for own, wanted in sides],
            [bool(own) and own == wanted for own, wanted in sides],
            all(pair),
            counts[pair],
            base_language(pair[1]) == DEFAULT_TARGET,
        )

    best = max(counts, key=preference)
    kept = {pair for pair in counts if all(own in ("", side) for own, side in zip(pair, best, strict=True))}
    problems = []
    others = ", ".join(
        f"{' to '.join(filter(None, pair))} ({counted(count, 'text')})"
        for pair, count in counts.items()
        if pair not in kept and not (pair[0] in (best[0], "") and pair[1] in choices.catalogue)
    )
    if others:
        message = f"Other languages are left out: {others}. To read one of them, choose it instead."
        problems.append(Problem(None, message))
    for side, wanted, declared in zip(("source", "target"), chosen, best, strict=True):
        if wanted != NO_LANGUAGE and not same_language(wanted, declared):
            problems.append(Problem(None, f"The file gives its {side} language as {declared}, not {wanted}."))
    return (normalised(best[0]), normalised(best[1])), kept, problems
