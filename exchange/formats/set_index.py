"""A set's ids and titles, and how to know them again in a file that others have worked on."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

_PLAIN_NUMBER = re.compile(r"(0|[1-9]\d{0,8})(?:[.,]00?)?")
# As spreadsheets and pandas write the id 007: 7, 7.0 or 7,00.
_WHOLE_NUMBER = re.compile(r"0*(\d+)(?:[.,]00?)?")
_PUNCTUATION = re.compile(r"(?<!\d)[\W_]+|[\W_]+(?!\d)")
_BETWEEN_DIGITS = re.compile(r"[\W_]+")


@dataclass(frozen=True)
class StoredColumn:
    """Texts that the set has already, one for each listing."""

    name: str  # of the run
    system: str  # empty for references
    texts: Sequence[str | None]


@dataclass(frozen=True)
class SetIndex:
    """The listings that a file is matched to, in the set's order."""

    ids: Sequence[str]
    sources: Sequence[str]
    target_language: str = ""
    field_names: Sequence[str] = ()
    stored: Callable[[], Iterable[StoredColumn]] = tuple  # called only when needed: it reads every output

    def position_of(self, cell: str) -> int | None:
        """Of the listing with this id, even if a spreadsheet has taken it for a number."""
        position = self._by_id.get(cell)
        return self._by_bare_id.get(_bare(cell)) if position is None else position

    def has_title(self, cell: str) -> bool:
        return loosely(cell) in self._loose_titles

    def contradicts(self, title: str, position: int) -> bool:
        """Whether a row's title is another listing's, or nothing like that of the listing at `position`."""
        own = self.sources[position]
        if title in ("", own) or loosely(title) == loosely(own):
            return False
        return self.has_title(title) or not resembles(title, own)

    @cached_property
    def _by_id(self) -> dict[str, int]:
        return {id: position for position, id in enumerate(self.ids)}

    @cached_property
    def _by_bare_id(self) -> dict[str, int]:
        uses = Counter(map(_bare, self.ids))
        # 1.0 stands for 1, but 1 not for the id 1.0.
        plain = ((_bare(id), at) for at, id in enumerate(self.ids) if id.isdigit() or not _bare(id).isdigit())
        return {bare: position for bare, position in plain if uses[bare] == 1}

    @cached_property
    def _loose_titles(self) -> set[str]:
        return set(map(loosely, self.sources))


def _bare(id: str) -> str:
    return number[1] if (number := _WHOLE_NUMBER.fullmatch(id)) else id.casefold()


def may_be_a_count(text: str, listings: int) -> bool:
    """Whether a text is a number such as rows, words and pictures are counted with, and so a weak id."""
    number = whole_number(text)
    return number is not None and number <= max(1_000, 2 * listings)


def whole_number(text: str) -> int | None:
    """None for 007, which nobody counts with."""
    return int(number[1]) if (number := _PLAIN_NUMBER.fullmatch(text)) else None


def loosely(title: str) -> str:
    """A title that comes back from a vendor may have lost its case, spacing or quotation marks."""
    letters = _PUNCTUATION.sub("", unicodedata.normalize("NFKC", title))
    return _BETWEEN_DIGITS.sub(".", letters).casefold() or title  # 1/2 inch is not 12 inch


def resembles(a: str, b: str) -> bool:
    """Whether one title could be the other, edited: most of their pairs of letters are the same."""
    first, second = (set(pairwise(f" {loosely(text)} ")) for text in (a, b))
    return 2 * len(first & second) >= 0.7 * (len(first) + len(second))
