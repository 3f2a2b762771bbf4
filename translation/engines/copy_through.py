"""Which source words are carried over unchanged, and putting back those that an engine left out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from translation.engines.base import Attention, Hypothesis, Sentence
from translation.engines.tokenise import DIGIT, Word

# After a number these are part of a measure, and the same in every language. "Inch" and "feet" are not.
UNITS = frozenset(
    "mm cm m km ml cl l mg g kg oz fl lb lbs ft qt v w kw mah hz khz mhz ghz kb mb gb tb mp ct x ×".split()  # noqa: SIM905
)
# Languages that write compounds as one word. In others, a new word made of known ones is usually a brand.
COMPOUNDING = frozenset({"af", "da", "de", "et", "fi", "hu", "is", "nb", "nl", "nn", "no", "sv"})
RARE = 20  # engines learn by themselves to copy a name that is in more pairs than this


@dataclass(frozen=True)
class Lexicon:
    """What the training pairs say about source words."""

    known: frozenset[str]
    names: frozenset[str]  # rare words that the translators copied
    rewritten: frozenset[str]  # words with digits that they changed: 3.5 to 3,5, or 2-pack to 2er-Pack
    endings: frozenset[str]  # the commonest inflections

    @classmethod
    def learn(cls, pairs: Sequence[tuple[Sequence[Word], Sequence[Word]]]) -> "Lexicon":
        seen: Counter[str] = Counter()
        copied: Counter[str] = Counter()
        for source, target in pairs:
            tokens = {word.token for word in source}
            seen.update(tokens)
            copied.update(tokens.intersection(word.token for word in target))
        endings = Counter(
            token[-size:]
            for token in sorted(seen)
            for size in (1, 2, 3)
            if len(token) - size >= 4 and token.isalpha() and token[:-size] in seen
        )
        return cls(
            known=frozenset(seen),
            names=frozenset(t for t, n in seen.items() if n <= RARE and copied[t] >= 0.9 * n and len(t) > 2),
            rewritten=frozenset(
                token
                for token, n in seen.items()
                if n >= 3 and copied[token] < n / 2 and DIGIT.search(token) and not token.isdigit()
            ),
            endings=frozenset(ending for ending, n in endings.most_common(6) if n >= 20),
        )

    def kept(self, words: Sequence[Word], language: str) -> frozenset[int]:
        shouting = all(word.text == word.text.upper() for word in words)
        kept: set[int] = set()
        for position, word in enumerate(words):
            if DIGIT.search(word.token):
                keep = word.token not in self.rewritten
            elif word.token.lower() in UNITS and position - 1 in kept:
                keep = True
            elif word.token in self.known:
                keep = word.token in self.names
            else:
                branded = not shouting and word.text not in (word.text.lower(), word.text.title())
                keep = branded or not self._is_derived(word.token, language)
            if keep:
                kept.add(position)
        return frozenset(kept)

    def _is_derived(self, token: str, language: str) -> bool:
        """Whether an unseen word is built from known ones, so that subwords can translate it."""
        if "-" in token:
            return all(len(part) > 1 and part in self.known for part in token.split("-"))
        for cut in range(4, min(len(token), 30)):
            head, tail = token[:cut], token[cut:]
            if head in self.known and tail in self.endings:
                return True
            compound = language in COMPOUNDING and len(tail) >= 4 and tail in self.known
            if compound and (head in self.known or head[:-1] in self.known):
                return True
        return False


@dataclass(frozen=True, slots=True)
class OutputToken:
    token: str
    source: range
    phrase: int  # the same for the tokens of one link
    attention: Attention | None = None
    copy_of: int | None = None  # the kept source position that it carries over


def carry_over(sentence: Sentence, hypothesis: Hypothesis) -> list[OutputToken]:
    """The hypothesis, with every kept token of the sentence in it."""
    attentions = hypothesis.attentions or [None] * len(hypothesis.tokens)
    output = [
        OutputToken(hypothesis.tokens[i], link.source, phrase, attentions[i])
        for phrase, link in enumerate(hypothesis.links)
        for i in link.target
    ]
    kept = sorted(sentence.kept)
    # Aligned copies are matched first, so that a word which the source has twice gets the right one.
    unlinked = [p for p in kept if not _claim(output, sentence.tokens[p], p, linked=True)]
    missing = [p for p in unlinked if not _claim(output, sentence.tokens[p], p, linked=False)]
    for phrase, position in zip(count(len(hypothesis.links)), missing):
        source = range(position, position + 1)
        output[_slice_for(output, source)] = [
            OutputToken(sentence.tokens[position], source, phrase, None, position)
        ]
    return output


def _claim(output: list[OutputToken], token: str, position: int, *, linked: bool) -> bool:
    for i, written in enumerate(output):
        if written.token == token and written.copy_of is None and (position in written.source or not linked):
            output[i] = OutputToken(token, written.source, written.phrase, written.attention, position)
            return True
    return False


def _slice_for(output: list[OutputToken], source: range) -> slice:
    """Where a missing word goes: over its own translation, or else after the phrase of the word before."""
    for i, written in enumerate(output):
        if written.source == source and written.copy_of is None:
            return slice(i, i + 1)
    earlier = [
        (written.source.start, i) for i, written in enumerate(output) if written.source.start <= source.start
    ]
    after = max(earlier)[1] + 1 if earlier else 0
    return slice(after, after)
