"""Finding phrases in a text, whatever their inflection."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import compress, count

from core.languages import base_language
from translation.checks.reading.inflection import compounds, folded, stemming
from translation.checks.reading.words import CheckedText, words_of

LONGEST_ENDING = 3
LONGEST_WORD = 60  # that is taken apart as a compound
SHORTEST_PART = 4  # of a compound: "Ohr" is in "Rohr" by chance
MOST_REMEMBERED = 200_000  # words
OPENING = 3  # letters that a word shares with its stem
# Names take endings in these languages.
DECLINING = {"pl", "cs", "sk", "sl", "hr", "sr", "ru", "uk", "fi", "hu", "et", "lt", "lv", "tr", "ko"}

Spellings = tuple[str, ...]
# For one word: the one-word phrases that it is or contains, and the lengths of the longer phrases that start
# with it, by their second stem.
Start = tuple[list[Spellings], dict[str, set[int]] | None]


class Phrases:
    """An index of phrases. Their number hardly changes the time that a search takes."""

    def __init__(self, phrases: Iterable[str], language: str) -> None:
        self.stem, self.compounds = stemming(language), compounds(language)
        self.is_english = base_language(language) == "en"
        self.by_stems: dict[tuple[str, ...], list[tuple[str, list[str]]]] = defaultdict(list)
        self.followers: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
        self.openings: set[str] = set()
        self.heads: dict[str, list[str]] = defaultdict(list)  # a compound ends in one of these
        self.modifiers: dict[str, list[str]] = defaultdict(list)
        for phrase in dict.fromkeys(phrases):
            if words := words_of(phrase):
                stems = tuple(map(self.stem, words))
                self.by_stems[stems].append((phrase, words))
                self.openings |= {stems[0][:OPENING], folded(words[0])[:OPENING]}
                if len(stems) > 1:
                    self.followers[stems[0]][stems[1]].add(len(stems))
                elif self.compounds and len(words[0]) >= SHORTEST_PART:
                    self.heads[stems[0]].append(phrase)
                    self.modifiers[folded(words[0])].append(phrase)
        self.initials = {opening[:1] for opening in self.openings}
        # Most words start no phrase, and a set tells that of a whole text at once.
        self._seen: set[str] = set()
        self._starts: dict[str, Start] = {}

    def find(self, text: CheckedText) -> list[tuple[Spellings, int, int]]:
        """The phrases at each place, with its first word and its length. The longest at a place wins."""
        found: list[tuple[Spellings, int, int]] = []
        words, end = text.words, 0
        if not self.by_stems:
            return found
        if new := text.distinct - self._seen:
            for word in new:
                if self._may_start(word) and (start := self._look_up(word)):
                    self._starts[word] = start
            if len(self._seen) < MOST_REMEMBERED:
                self._seen |= new
        if self._starts.keys().isdisjoint(text.distinct):
            return found
        for at in compress(count(), map(self._starts.__contains__, words)):
            if at < end:
                continue
            alone, followers = self._starts[words[at]]
            lengths = followers and at + 1 < len(words) and followers.get(self.stem(words[at + 1]))
            for length in sorted(lengths, reverse=True) if lengths else ():
                if at + length <= len(words) and (phrases := self._matching(words[at : at + length])):
                    alone, end = [], at + length
                    found.append((phrases, at, length))
                    break
            for phrases in alone:
                found.append((phrases, at, 1))
        return found

    def _may_start(self, word: str) -> bool:
        """Stemming is slow, and the first letters rule most words out."""
        plain = word if word.isascii() else folded(word)
        if len(plain) <= OPENING + 1:  # its stem may be shorter than an opening
            return plain[:1] in self.initials
        if plain[:OPENING] in self.openings or plain[:2] in self.openings:
            return True
        inner = range(OPENING, len(plain) - 2)
        return self.compounds and not self.openings.isdisjoint([plain[at : at + OPENING] for at in inner])

    def _look_up(self, word: str) -> Start | None:
        whole = self._matching([word])
        alone, followers = [whole] if whole else self._parts_of(word), self.followers.get(self.stem(word))
        return (alone, followers) if alone or followers else None

    def _matching(self, words: list[str]) -> Spellings:
        if not (fitting := self.by_stems.get(tuple(map(self.stem, words)))):
            return ()
        exact = tuple(phrase for phrase, own in fitting if own == words)
        # "Shorts" and "glasses" are not meant where a text says "short" or "glass".
        return exact or tuple(
            phrase for phrase, own in fitting if not self.is_english or len(own[-1]) <= len(words[-1])
        )

    def _parts_of(self, word: str) -> list[Spellings]:
        """The longest phrase that ends a compound, and the longest that begins it."""
        if not self.heads or len(word) > LONGEST_WORD:
            return []
        plain, stem = folded(word), self.stem(word)
        cut = next((at for at in range(OPENING, len(stem) - 2) if stem[at:] in self.heads), None)
        starts = (plain[:at] for at in range(cut or len(plain) - SHORTEST_PART, SHORTEST_PART - 1, -1))
        modifier = next((self.modifiers[start] for start in starts if start in self.modifiers), [])
        return [tuple(phrases) for phrases in (modifier, self.heads[stem[cut:]] if cut else []) if phrases]


def has_form_of(phrase: str, text: CheckedText) -> bool:
    """More generous than `Phrases`, since it looks for a translation that ought to be there."""
    stems, joined = _stems(phrase, text.language)
    return not stems or joined in text.distinct or _has_stems(stems, joined, text)


def _has_stems(stems: tuple[str, ...], joined: str, text: CheckedText) -> bool:
    stem, joins = stemming(text.language), compounds(text.language)

    def fits(wanted: str, word: str) -> bool:
        plain = folded(word)
        if len(wanted) >= OPENING and wanted in plain:
            ending = len(plain) - plain.rindex(wanted) - len(wanted)
            if plain.startswith(wanted) and (joins or ending <= LONGEST_ENDING):
                return True
            if joins and (len(wanted) > OPENING + 1 or ending <= LONGEST_ENDING):
                return True
        return plain[:2] == wanted[:2] and stem(word) == wanted

    opening = stems[0][:2]
    words = text.words[: max(0, len(text.words) - len(stems) + 1)]
    for at, word in enumerate(words if text.lowered.isascii() else map(folded, words)):
        if opening in word and all(map(fits, stems, text.words[at : at + len(stems)])):
            return True
    return len(stems) > 1 and any(fits(stem(joined), word) for word in text.words)  # "Tshirts"


def has_name(name: str, text: CheckedText) -> bool:
    """In any case, with a genitive's or a case's ending, or starting a compound."""
    if name.lower() in text.distinct:
        return True
    *leading, last = name_words(name)
    words = list(map(folded, text.words))
    longest_ending = LONGEST_ENDING if base_language(text.language) in DECLINING else 0
    for at, word in enumerate(words[len(leading) :]):
        if word.startswith(last) and words[at : at + len(leading)] == leading:
            ending = word.removeprefix(last)
            starts_compound = compounds(text.language) and len(ending) > LONGEST_ENDING
            if len(ending) <= longest_ending or ending == "s" or starts_compound:
                return True
    return False


@lru_cache(maxsize=1 << 16)
def name_words(name: str) -> list[str]:
    return list(map(folded, words_of(name)))


@lru_cache(maxsize=1 << 16)
def _stems(phrase: str, language: str) -> tuple[tuple[str, ...], str]:
    words = words_of(phrase)
    return tuple(map(stemming(language), words)), "".join(words)
