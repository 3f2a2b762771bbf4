"""Which language a column of texts is in, where neither the file nor the admin says so."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, zip_longest

from core.languages import base_language
from exchange.formats.listings.base import LanguagePair
from exchange.formats.listings.languages import CODES, DEFAULT_SOURCE, DEFAULT_TARGET, NO_LANGUAGE

# By how much one language's log-likelihood must exceed another's.
_LIKELIER = 5  # to tell the target language from the source language
_FAIRLY_LIKELIER = 10  # to name a set's languages
_CLEARLY_LIKELIER = 30  # to overrule a default where columns' roles depend on it
_VOTERS = 25  # rows that are identified one by one
_SOME = 0.05  # the share of rows that makes a column "partly" in a language

_LAST_LATIN = "\u024f"
_WORD = re.compile(r"[^\W\d_]+")


class _Sample:
    """The words of a column's texts.

    Those of the texts `beside` them are left out. Brands and models stand in a translation as in its title,
    and would make any language English.
    """

    def __init__(self, texts: Sequence[str], beside: Sequence[str] = ()) -> None:
        pairs = ((_folded(text), _folded(other)) for text, other in zip_longest(texts, beside, fillvalue=""))
        rows = ([word for word in _WORD.findall(text) if word not in other] for text, other in pairs)
        self.rows = [row for row in rows if row]
        # Each once: a word that every title repeats is one piece of evidence.
        self.words = list(dict.fromkeys(chain(*self.rows)))

    @cached_property
    def likelihoods(self) -> dict[str, float]:
        return _likelihoods(self.words)

    def leans_to(self, language: str, rival: str) -> bool:
        return _lead(self.likelihoods, language, rival) > _LIKELIER

    def mostly_in(self, language: str, rival: str) -> bool:
        """One Chinese title outweighs twenty English ones, so the rows must agree."""
        votes = [_lead(_likelihoods(row), language, rival) > 0 for row in self.rows[:_VOTERS]]
        return self.leans_to(language, rival) and sum(votes) * 2 > len(votes)

    def partly_in(self, language: str, rival: str) -> bool:
        votes = [_lead(_likelihoods(row), language, rival) > _LIKELIER for row in self.rows[: 4 * _VOTERS]]
        return sum(votes) > _SOME * len(votes)

    @property
    def usual(self) -> list[str]:
        """The languages in `CODES`, the likeliest first. The model knows many more, but rare ones."""
        return sorted(
            {*CODES.values()} & {*self.likelihoods}, key=lambda code: (-self.likelihoods[code], code)
        )

    def is_surely_in(self, language: str) -> bool:
        rival = next((code for code in self.usual if code != language), "")
        return _lead(self.likelihoods, language, rival) > _FAIRLY_LIKELIER

    def clear_language(self, *rivals: str, lead: float = _CLEARLY_LIKELIER) -> str:
        """The likeliest of the usual languages, if none of the `rivals` comes near it."""
        best = next(iter(self.usual), "")
        is_clear = all(_lead(self.likelihoods, best, rival) > lead for rival in rivals)
        return best if is_clear and all(self.mostly_in(best, rival) for rival in rivals) else ""


def identified_pair(
    source: str,
    target: str,
    titles: Sequence[str],
    others: Iterable[Sequence[str]],
    lead: float = _CLEARLY_LIKELIER,
) -> LanguagePair:
    """Fill in the languages that are empty. `others` are columns that may be the titles' translations."""
    if not source:
        default = DEFAULT_TARGET if base_language(target) == DEFAULT_SOURCE else DEFAULT_SOURCE
        source = _Sample(titles).clear_language(default, lead=lead) or default
    if target:
        return source, target
    own = base_language(source)
    default = DEFAULT_SOURCE if own == DEFAULT_TARGET else DEFAULT_TARGET
    samples = [_Sample(cells, titles) for cells in others]
    found = [
        each.clear_language(default, own, lead=lead) or (default if each.leans_to(default, own) else "")
        for each in samples
    ]
    return source, default if default in found else next(filter(None, found), default)


def languages_of_set(
    stated: LanguagePair,
    titles: Sequence[str],
    translations: Sequence[Sequence[str]],
    *,
    has_german_header: bool,
) -> tuple[LanguagePair, list[str]]:
    """The pair, and which of "source" and "target" is neither stated nor recognised with confidence."""
    source, target = identified_pair(*stated, titles, translations, _FAIRLY_LIKELIER)
    if not (any(stated) or translations):
        # A German shop's titles may be mostly English names, but an English shop's are never German.
        if source == DEFAULT_SOURCE and has_german_header and _Sample(titles).partly_in("de", source):
            source = "de"
        if source == DEFAULT_TARGET:
            target = NO_LANGUAGE  # German titles without translations are a monolingual set, for training
    is_known = {
        "source": stated[0] or _Sample(titles).is_surely_in(source),
        "target": stated[1] or any(_Sample(cells, titles).is_surely_in(target) for cells in translations),
    }
    return (source, target), [side for side, known in is_known.items() if not known]


def is_in_target_language(cells: Sequence[str], titles: Sequence[str], languages: LanguagePair) -> bool:
    """Whether the cells are in the target language, and the titles beside them are not."""
    source, target = map(base_language, languages)
    sample = _Sample(cells, titles)
    return (
        sample.leans_to(target, source)
        and not sample.clear_language(target)
        and not _Sample(titles, cells).mostly_in(target, source)
    )


def likeliest_language(cells: Sequence[str], titles: Sequence[str], tags: Sequence[str]) -> str:
    """Of these languages, the first if the cells do not tell."""
    likelihoods = _Sample(cells, titles).likelihoods
    return max(tags, key=lambda tag: _lead(likelihoods, base_language(tag), ""))


def shares_words(cells: Sequence[str], translations: Sequence[str], titles: Sequence[str]) -> bool:
    """Whether the cells are in the language of known translations, where they are too few to identify."""
    own = set(_Sample(cells, titles).words)
    return len(own.intersection(_Sample(translations, titles).words)) * 2 >= len(own) > 0


def could_be_in(texts: Sequence[str], language: str, rival: str) -> bool:
    return not _Sample(texts).leans_to(rival, language)


def other_language(texts: Sequence[str], language: str, beside: Sequence[str] = ()) -> str:
    """The language that the texts are clearly in instead of this one, if any."""
    sample, own = _Sample(texts, beside), base_language(language)
    return sample.clear_language(own) if own in sample.likelihoods else ""


def is_likeliest_in(texts: Sequence[str], language: str) -> bool:
    return _Sample(texts).usual[:1] == [base_language(language)]


def language_instead_of(named: str, tags: Sequence[str], texts: Sequence[str]) -> str:
    """Which of `tags`, all in Latin letters, the texts are in, if hardly any is in the `named` language."""
    sample = _Sample(texts)
    # The letters tell, also where the model lacks the language, as it does Burmese.
    if sum(max("".join(row)) > _LAST_LATIN for row in sample.rows) >= _SOME * len(sample.rows):
        return ""
    tag = likeliest_language(texts, (), tags)
    language = base_language(tag)
    if _lead(sample.likelihoods, language, named) <= _CLEARLY_LIKELIER or sample.clear_language(language):
        return ""
    return "" if sample.partly_in(named, language) else tag


def language_of_translations(cells: Sequence[str], titles: Sequence[str], source: str) -> str:
    """Empty if they are not clearly in another language than the titles."""
    pair = identified_pair(source, "", titles, [cells])
    return pair[1] if is_in_target_language(cells, titles, pair) else ""


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text[:300]).lower()


def _lead(likelihoods: dict[str, float], language: str, rival: str) -> float:
    """How much likelier `language` is. A `rival` that the model does not know counts as the least likely."""
    if language not in likelihoods:
        return 0
    return likelihoods[language] - likelihoods.get(rival, min(likelihoods.values()))


def _likelihoods(words: list[str]) -> dict[str, float]:
    if not words:
        return {}
    import py3langid  # it loads NumPy and a model, which a file that states everything does not need

    ranked = py3langid.rank(f" {' '.join(words)[:10_000]} ")
    return {language: float(likelihood) for language, likelihood in ranked}
