"""Splitting a line into words that remember how they were spelled and spaced."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from typing import Any

from core.languages import base_language

INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1b\x7f\u00ad\u200b\ufeff]")
APOSTROPHE = re.compile(r"(?<=[^\W\d])[’´`](?=[^\W\d])")
# With a digit in it, a match is one word however Moses would split it: SM-G950F/DS, 1/2", 12"x18", 1:18, 5%.
CODE = re.compile(
    r"""\#?\w+ (?:
        (?: [-./+*×] | (?<=\d) [,:] (?=\d) | (?<=\d) (?:["'″]|'') -? (?=[x×\d] | [DHLWdhlw](?:\b|x)) )
        \w+
    )*""",
    re.VERBOSE,
)
SUFFIX = re.compile(r"""''|["'″%+]|°[CFcf]?""")
DIGIT = re.compile(r"\d")
# Moses' rules take quadratic time on some lines, so a long line is tokenised in stretches.
STRETCH = re.compile(r".{1,1000}(?= |$)|.{1,1000}")


@dataclass(frozen=True, slots=True)
class Word:
    text: str  # as it was written
    token: str  # as engines see it
    glued: bool = False  # no space stood before it


def split_words(line: str, language: str, tokenized: bool = False) -> list[Word]:
    if tokenized:
        return [Word(token, token) for token in line.split()]
    line = normalize(line)
    starts = sorted(_moses_starts(line, language) - _inside_codes(line))
    words = []
    for start, end in zip(starts, [*starts[1:], len(line)], strict=False):
        text = line[start:end].rstrip()
        words.append(Word(text, text.lower(), glued=start > 0 and line[start - 1] != " "))
    return words


def normalize(line: str) -> str:
    line = unicodedata.normalize("NFC", INVISIBLE.sub("", line))
    return APOSTROPHE.sub("'", " ".join(line.split()))


@cache
def _tokenizer(language: str) -> Any:
    from sacremoses import MosesTokenizer  # half a second that the web process need not spend

    return MosesTokenizer(base_language(language))


def _moses_starts(line: str, language: str) -> set[int]:
    starts = {chunk.start() for chunk in re.finditer(r"\S+", line)}
    for stretch in STRETCH.finditer(line):
        position = stretch.start()
        for token in _tokenizer(language).tokenize(stretch[0], escape=False):
            # Moses rewrites a few strings, such as its own marker DOTMULTI. Those are split at spaces only.
            if (start := line.find(token, position, position + len(token) + 1)) >= 0:
                starts.add(start)
                position = start + len(token)
    return starts


def _inside_codes(line: str) -> set[int]:
    inside: set[int] = set()
    quotes, position = 0, 0
    for code in CODE.finditer(line):
        if not DIGIT.search(code[0]):
            continue
        quotes += line.count('"', position, code.start())
        position = code.end()
        suffix = SUFFIX.match(line, position)
        # After a number, " means inches unless a quotation is open.
        if suffix and code[0][-1].isdigit() and not (suffix[0] == '"' and quotes % 2):
            position = position if line[suffix.end() : suffix.end() + 1].isalpha() else suffix.end()
        inside.update(range(code.start() + 1, position))
    return inside
