"""Restoring case and spacing, as the target side of the training text has them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from translation.engines.copy_through import OutputToken
from translation.engines.tokenise import Word

SENTENCE_ENDS = frozenset(".!?")
# How these are spaced unless the training text does otherwise.
CLOSING = frozenset(".,:;!?)]}…") | {"..."}
OPENING = frozenset("([{¿¡")
QUOTES = frozenset('"„“”')
CURLY_PAIRS = (("„", "“"), ("„", "”"), ("“", "”"))


@dataclass(frozen=True)
class Casing:
    forms: dict[str, str]  # each token's commonest spelling inside a sentence
    after: dict[str, str]  # spellings that are commoner after a certain token, keyed by both tokens
    capitalized: bool  # sentences begin with a capital

    @classmethod
    def learn(cls, lines: Sequence[Sequence[Word]]) -> "Casing":
        votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for words in lines:
            for word, first in zip(words, _first_words([word.token for word in words]), strict=True):
                # A sentence's first word counts only where the word never stands anywhere else.
                votes[word.token][word.text] += 1 if first else 10_000
        forms = {token: spellings.most_common(1)[0][0] for token, spellings in votes.items()}
        in_context: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for words in lines:
            for previous, word in pairwise(words):
                if len(votes[word.token]) > 1 and previous.token[-1].isalnum():
                    in_context[previous.token, word.token][word.text] += 1
        after = {
            f"{previous} {token}": form
            for (previous, token), spellings in in_context.items()
            for form, times in spellings.most_common(1)
            if times > spellings[forms[token]]
        }
        initials = [words[0].text[0] for words in lines if words]
        return cls(forms, after, sum(map(str.isupper, initials)) > sum(map(str.islower, initials)))

    def restore(self, output: Sequence[OutputToken], source: Sequence[Word]) -> list[str]:
        tokens = [written.token for written in output]
        spelled = self._source_spellings(source)
        texts = []
        for written, previous, first in zip(output, ["", *tokens], _first_words(tokens), strict=False):
            if written.copy_of is not None:
                texts.append(self._spelling(source[written.copy_of]))
                continue
            token = written.token
            text = spelled.get(token) or self.after.get(f"{previous} {token}") or self._form(token)
            plain = text[1:] == text[1:].lower() or "-" in text  # unlike iPhone
            texts.append(_capitalize(text) if first and self.capitalized and plain else text)
        return texts

    def _source_spellings(self, source: Sequence[Word]) -> dict[str, str]:
        """Capitals in the source are followed, unless they only start a sentence or style the whole line."""
        shouting = all(word.text == word.text.upper() for word in source)
        spelled = {}
        for word, first in zip(source, _first_words([word.token for word in source]), strict=True):
            inner_capital = word.text[1:] != word.text[1:].lower()
            name = word.text[0].isupper() and not first and len(word.text) > 3
            if word.token not in self.forms or (not shouting and (inner_capital or name)):
                spelled[word.token] = self._spelling(word)
        return spelled

    def _spelling(self, word: Word) -> str:
        """The source's, unless the translators capitalise a compound's later parts: T-shirt is T-Shirt."""
        form, parts = self.forms.get(word.token, ""), word.text.split("-")
        is_plain = len(parts) > 1 and all(map(str.isalpha, parts)) and word.text == word.text.capitalize()
        return form if is_plain and form.istitle() else word.text

    def _form(self, token: str) -> str:
        if token in self.forms:
            return self.forms[token]
        # A word that subwords made up is cased like its head: hundespielzeug like Spielzeug.
        heads = (self.forms[token[cut:]] for cut in range(1, len(token) - 2) if token[cut:] in self.forms)
        noun = next(heads, token)[0].isupper()
        return "-".join(_capitalize(part) for part in token.split("-")) if noun else token


@dataclass(frozen=True)
class Spacing:
    closing: frozenset[str]  # tokens with no space before them
    opening: frozenset[str]  # tokens with no space after them

    @classmethod
    def learn(cls, lines: Sequence[Sequence[Word]]) -> "Spacing":
        before: Counter[str] = Counter(CLOSING)
        after: Counter[str] = Counter(OPENING)
        for words in lines:
            for left, right in pairwise(words):
                if not right.token[0].isalnum() and left.token[-1].isalnum():
                    before[right.token] += 1 if right.glued else -1
                if not left.token[-1].isalnum() and right.token[0].isalnum():
                    after[left.token] += 1 if right.glued else -1
        return cls(closing=frozenset(+before) - {'"'}, opening=frozenset(+after) - {'"'})

    def pair_quotes(self, texts: Sequence[str], output: Sequence[OutputToken]) -> list[str]:
        """An engine picks each quote by itself, so it may open a quotation with a closing one."""
        paired = list(texts)
        quotes = [i for i, each in enumerate(output) if each.token in QUOTES and each.copy_of is None]
        if len(quotes) % 2:
            return paired
        usual = [(a, b) for a, b in CURLY_PAIRS if a in self.opening and b in self.closing] + [('"', '"')]
        for first, last in zip(quotes[::2], quotes[1::2], strict=True):
            if (texts[first], texts[last]) not in usual:
                paired[first], paired[last] = usual[0]
        return paired

    def join(self, texts: Sequence[str], output: Sequence[OutputToken], source: Sequence[Word]) -> str:
        line, quoted, space_after = "", False, False
        for i, (text, written) in enumerate(zip(texts, output, strict=True)):
            token = text if text in QUOTES else written.token
            closes, opens = token in self.closing, token in self.opening
            position = _origin(written, source)
            if token == '"':
                closes, opens, quoted = quoted, not quoted, not quoted
            elif position is not None and _is_symbol(token):
                closes = source[position].glued
                opens = position + 1 < len(source) and source[position + 1].glued
            elif position is not None and token[0] == "'" and token[1:].isalpha():  # as in Levi's
                closes = closes or source[position].glued
            space = space_after and not closes
            # Two copied words that were neighbours in the source are spaced as they were there.
            if i and written.copy_of and output[i - 1].copy_of == written.copy_of - 1:
                space = not source[written.copy_of].glued
            line += f" {text}" if space else text
            space_after = not opens
        return line


def _origin(written: OutputToken, source: Sequence[Word]) -> int | None:
    """The position of the same token in the source, if it is there."""
    if written.copy_of is not None:
        return written.copy_of
    same = [position for position, word in enumerate(source) if word.token == written.token]
    return min(same, key=lambda position: abs(position - written.source.start), default=None)


def _is_symbol(token: str) -> bool:
    """Symbols such as / & + ® are spaced as the source has them; punctuation follows the target language."""
    return not any(character.isalnum() or character in "'„“”«»" for character in token) and (
        token not in CLOSING | OPENING
    )


def _first_words(tokens: Sequence[str]) -> Iterator[bool]:
    """For each token, whether it is the first word of a sentence."""
    waiting = True
    for token in tokens:
        is_word = token[0].isalnum()
        yield waiting and is_word
        waiting = token in SENTENCE_ENDS or (waiting and not is_word)


def _capitalize(text: str) -> str:
    return text[0].upper() + text[1:] if text else text
