"""Which language a column of texts is in, where neither the file nor the admin says so."""

import re
from collections.abc import Iterable, Sequence

from core.languages import base_language
from exchange.formats.listings.languages import CODES, DEFAULT_SOURCE, DEFAULT_TARGET, Pair

SAMPLE_ROWS = 300

# By how much one language's log-likelihood must exceed another's.
LIKELIER = 5  # to tell the target language from the source language
CLEARLY_LIKELIER = 30  # to overrule the default language

_WORD = re.compile(r"[^\W\d_]+")


def identified_pair(source: str, target: str, titles: Sequence[str], others: Iterable[Sequence[str]]) -> Pair:
    """Fill in the languages that are empty. `others` are columns that may be the titles' translations."""
    if not source:
        default = DEFAULT_TARGET if base_language(target) == DEFAULT_SOURCE else DEFAULT_SOURCE
        source = _clearly(_likelihoods(_words(titles)), [default]) or default
    if target:
        return source, target
    default = DEFAULT_SOURCE if base_language(source) == DEFAULT_TARGET else DEFAULT_TARGET
    rivals = [default, base_language(source)]
    columns = [_likelihoods(_own_words(titles, cells)) for cells in others]
    if any(_leads(each, default, rivals[1]) and not _clearly(each, rivals) for each in columns):
        return source, default
    return source, next(filter(None, (_clearly(each, rivals) for each in columns)), default)


def is_in_target_language(cells: Sequence[str], titles: Sequence[str], languages: Pair) -> bool:
    """Whether the cells are, and the titles beside them are not."""
    source, target = map(base_language, languages)
    own = _likelihoods(_own_words(titles, cells))
    if source == target or not _leads(own, target, source):
        return False
    in_third_language = _clearly(own, [target])
    return not in_third_language and not _leads(_likelihoods(_own_words(cells, titles)), target, source)


def shares_words(cells: Sequence[str], translations: Sequence[str], titles: Sequence[str]) -> bool:
    """Whether the cells are in the language of known translations, where they are too few to identify."""
    own = set(_own_words(titles, cells))
    return len(own.intersection(_own_words(titles, translations))) * 2 >= len(own) > 0


def could_be_in(texts: Sequence[str], language: str, rival: str) -> bool:
    return not _leads(_likelihoods(_words(texts)), rival, language)


def language_of_translations(cells: Sequence[str], titles: Sequence[str], source: str) -> str:
    """Empty if they are not clearly in another language than the titles."""
    pair = identified_pair(source, "", titles, [cells])
    return pair[1] if is_in_target_language(cells, titles, pair) else ""


def _leads(likelihoods: dict[str, float], language: str, rival: str) -> bool:
    others = [likelihoods[rival]] if rival in likelihoods else []
    return language in likelihoods and likelihoods[language] > max(others, default=-1e30) + LIKELIER


def _clearly(likelihoods: dict[str, float], rivals: list[str]) -> str:
    """The likeliest of the usual languages, if none of the `rivals` comes near it."""
    best = max(
        (code for code in CODES.values() if code in likelihoods), key=likelihoods.__getitem__, default=""
    )
    near = (
        likelihoods[rival] + CLEARLY_LIKELIER > likelihoods[best] for rival in rivals if rival in likelihoods
    )
    return "" if any(near) else best


def _words(texts: Iterable[str]) -> list[str]:
    return [word for text in texts for word in _WORD.findall(text[:300].lower())]


def _own_words(titles: Sequence[str], cells: Sequence[str]) -> list[str]:
    """Brands and models stand in the translation as in the title, and would make any language English."""
    pairs = zip(map(str.lower, titles), cells, strict=True)
    return [word for title, cell in pairs for word in _words([cell]) if word not in title]


def _likelihoods(words: list[str]) -> dict[str, float]:
    if not words:
        return {}
    import py3langid  # it loads NumPy and a model, which a file that states everything does not need

    # Each word once: a brand that every title repeats is one piece of evidence.
    text = " ".join(dict.fromkeys(words))[:10_000]
    return {language: float(likelihood) for language, likelihood in py3langid.rank(f" {text} ")}
