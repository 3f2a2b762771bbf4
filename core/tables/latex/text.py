"""Users' text as LaTeX, in fragments between which a line may break."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby
from typing import TypeVar

from core.romanisation import romanised, tags_of
from core.tables.latex.characters import SYMBOLS, command_for, width_of

WIDEST_FRAGMENT = 10  # ems
ROMANISED = (
    r"% If your fonts have the original script, put \newcommand{\romanised}[2]{#1} in the preamble.",
    r"\providecommand{\romanised}[2]{\textit{#2}}",
)
ROMANISED_NOTE = "Words in italics are romanised."

_SIGNS = re.escape("".join(SYMBOLS)) + r" -/:-@\[-`{-~"
# A word, or one sign or space.
_TOKEN = re.compile(f"[^{_SIGNS}]+|.")
_BREAK_AFTER = frozenset(" -_./|:+,;\\")

T = TypeVar("T")


@dataclass(frozen=True)
class Fragment:
    latex: str  # with the space that follows it, if any
    width: float  # ems


class Speller:
    """For the texts of one table, so that no two of their words are printed alike."""

    def __init__(self, texts: Iterable[str]) -> None:
        words = {word for text in set(texts) for word in _tokens(text)}
        foreign = {word for word in words if not all(map(command_for, word))}
        self.tags = tags_of(foreign, words - foreign)

    def fragments(self, text: str) -> list[Fragment]:
        found: list[Fragment] = []
        tokens, joined = _tokens(text), False
        for token, following in zip(tokens, [*tokens[1:], ""], strict=False):
            for fragment in self._parts(token):
                # TeX would make one sign of -- or ,, or ''.
                if token == following and token in "-,'":
                    fragment = replace(fragment, latex=f"{token}{{}}")
                if joined and (token == " " or found[-1].width + fragment.width <= WIDEST_FRAGMENT):
                    fragment = together([found.pop(), fragment])
                found.append(fragment)
                joined = False
            in_number = token in ".,-" and following[:1].isdigit() and found[-1].width < WIDEST_FRAGMENT / 2
            joined = token not in _BREAK_AFTER or following in (" ", "↑", "↓") or in_number
        return found

    def paragraph(self, text: str) -> str:
        """For where TeX breaks the lines. Only words too long for a line get further breaks."""
        words = []
        for word in text.split():
            fragments = self.fragments(word)
            gap = r"\allowbreak{}" if together(fragments).width > WIDEST_FRAGMENT else ""
            words.append(gap.join(fragment.latex for fragment in fragments))
        return " ".join(words)

    def _parts(self, token: str) -> Iterator[Fragment]:
        """One, unless the word is too long for a column."""
        foreign = token in self.tags
        widths = [width_of(romanised(character) if foreign else character) for character in token]
        ends = accumulate(widths)
        for _, group in groupby(token, lambda _: next(ends) // WIDEST_FRAGMENT):
            part = "".join(group)
            if not foreign:
                yield Fragment(_escaped(part), width_of(part))
                continue
            original = "".join(c for c in part if unicodedata.category(c) not in ("Cc", "Cs"))
            yield Fragment(
                rf"\romanised{{{original}}}{{{_escaped(romanised(part))}}}", width_of(romanised(part))
            )
        if tag := self.tags.get(token):
            yield Fragment(_escaped(tag), width_of(tag))


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(" ".join(unicodedata.normalize("NFC", text).split()))


def _escaped(text: str) -> str:
    return "".join(command_for(character) or "" for character in text)


def together(fragments: Sequence[Fragment]) -> Fragment:
    return Fragment(
        "".join(fragment.latex for fragment in fragments), sum(fragment.width for fragment in fragments)
    )


def packed(things: Iterable[T], fit: Callable[[list[T]], bool]) -> list[list[T]]:
    """The things in order, in groups that each take as many as `fit` together, and at least one."""
    groups: list[list[T]] = []
    for thing in things:
        if groups and fit([*groups[-1], thing]):
            groups[-1].append(thing)
        else:
            groups.append([thing])
    return groups


def wrapped(fragments: Sequence[Fragment], width: float) -> list[Fragment]:
    """Lines of at most that width, as far as the fragments allow."""
    return [*map(together, packed(fragments, lambda line: sum(one.width for one in line) <= width + 1e-6))]
