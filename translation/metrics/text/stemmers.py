"""Snowball's stemmers, by language."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pkgutil import resolve_name

from core.errors import Refusal
from translation.metrics.settings import Settings
from translation.metrics.text.tokenisers import Tokeniser, word_tokeniser

ALGORITHMS = {
    "ar": "arabic", "ca": "catalan", "da": "danish", "de": "german", "el": "greek", "en": "english",
    "es": "spanish", "eu": "basque", "fi": "finnish", "fr": "french", "ga": "irish", "hi": "hindi",
    "hu": "hungarian", "hy": "armenian", "id": "indonesian", "it": "italian", "lt": "lithuanian",
    "nb": "norwegian", "ne": "nepali", "nl": "dutch", "no": "norwegian", "pt": "portuguese", "ro": "romanian",
    "ru": "russian", "sr": "serbian", "sv": "swedish", "ta": "tamil", "tr": "turkish", "yi": "yiddish",
}  # fmt: skip


@dataclass(frozen=True)
class Stemmer:
    name: str
    stem: Callable[[str], str]


def stemmer(language: str) -> Stemmer | None:
    """For English the original Porter algorithm, which the metrics of before 2010 used."""
    if language not in ALGORITHMS:
        return None
    return _snowball("porter" if language == "en" else ALGORITHMS[language])


def meteor_stemmer(language: str) -> Stemmer | None:
    """The stemmers of Meteor 1.5: Porter2 for English, and for German a Snowball without its -nisse rule."""
    if language != "de":
        return _snowball("english") if language == "en" else stemmer(language)
    german = _snowball("german")

    def stem(word: str) -> str:
        found = german.stem(word)
        return (
            f"{found}s" if found.endswith("nis") and word.endswith(("nisse", "nissen", "nisses")) else found
        )

    return Stemmer(german.name, stem)


def stem_tokeniser(settings: Settings) -> Tokeniser:
    """The word tokeniser, giving stems."""
    found, words = stemmer(settings.primary_language), word_tokeniser(settings)
    if not found:
        raise Refusal(
            f"There is no stemmer for the language {settings.language!r}. "
            f"Leave out the option :stem, or name one of {', '.join(ALGORITHMS)}."
        )
    return replace(
        words, name=f"{words.name}+{found.name}", separate=lambda text: " ".join(map(found.stem, words(text)))
    )


def _snowball(algorithm: str) -> Stemmer:
    # snowballstemmer.stemmer() would hand over to PyStemmer where that is installed, whose stems differ.
    instance = resolve_name(f"snowballstemmer.{algorithm}_stemmer.{algorithm.title()}Stemmer")()

    @cache
    def stem(word: str) -> str:
        # Listings are full of sizes and model numbers, and Snowball takes long to leave one as it is.
        if word.isascii() and word.isdigit():
            return word
        # Porter's algorithm leaves nothing of the word "s".
        return instance.stemWord(word) or word

    return Stemmer(algorithm, stem)
