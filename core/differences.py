"""Which words of some translations differ from each other."""

import re
from collections.abc import Sequence
from functools import reduce
from itertools import groupby
from operator import itemgetter
from typing import Literal, NamedTuple

from rapidfuzz.distance import LCSseq

# They are compared by character. In Thai, that would part a letter from its marks.
KANA_AND_HAN = "\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"\s+|[{KANA_AND_HAN}]|[^\s{KANA_AND_HAN}]+")
# More distinct texts are compared with the words that all have in common, and not each with each.
MOST_PAIRED = 5

Words = tuple[str, ...]


class Piece(NamedTuple):
    text: str
    differs: bool


class EditPiece(NamedTuple):
    text: str
    kind: Literal["kept", "deleted", "inserted"]


def changes(before: str, after: str) -> list[EditPiece]:
    """An edit, word by word. Without the deleted pieces, they join to `after`, but for space at its start."""
    old, new = (
        re.findall(rf"(?:[{KANA_AND_HAN}]|[^\s{KANA_AND_HAN}]+)\s*", text) for text in (before, after)
    )
    matches = LCSseq.editops(
        *([word.rstrip() for word in words] for words in (old, new))
    ).as_matching_blocks()
    found, old_at, new_at = [], 0, 0
    for old_start, new_start, size in matches:  # the last is empty, and stands at the ends
        found += [
            EditPiece("".join(old[old_at:old_start]), "deleted"),
            EditPiece("".join(new[new_at:new_start]), "inserted"),
            EditPiece("".join(new[new_start : new_start + size]), "kept"),
        ]
        old_at, new_at = old_start + size, new_start + size
    return [change for change in found if change.text]


def highlight_differences(texts: Sequence[str]) -> list[list[Piece]]:
    """Cut each text into pieces that join to it again. A piece differs unless every other text has it."""
    split = [WORD.findall(text) for text in texts]
    words = [[token for token in tokens if not token.isspace()] for tokens in split]
    distinct = list(dict.fromkeys(map(tuple, words)))
    others = distinct if len(distinct) <= MOST_PAIRED else [reduce(_in_common, distinct)]
    shared = {own: set.intersection(*(_matched(own, other) for other in others)) for own in distinct}
    return [_pieces(tokens, shared[tuple(own)]) for tokens, own in zip(split, words, strict=True)]


def _matched(words: Words, other: Words) -> set[int]:
    matches = LCSseq.editops(words, other).as_matching_blocks()
    return {start + step for start, _, size in matches for step in range(size)}


def _in_common(words: Words, other: Words) -> Words:
    return tuple(words[position] for position in sorted(_matched(words, other)))


def _pieces(tokens: list[str], shared: set[int]) -> list[Piece]:
    flagged = []
    position, count = 0, sum(not token.isspace() for token in tokens)
    for token in tokens:
        if token.isspace():
            # A space between two differing words joins them into one piece.
            differs = 0 < position < count and not {position - 1, position} & shared
        else:
            differs = position not in shared
            position += 1
        flagged.append((token, differs))
    return [
        Piece("".join(map(itemgetter(0), run)), differs) for differs, run in groupby(flagged, itemgetter(1))
    ]
