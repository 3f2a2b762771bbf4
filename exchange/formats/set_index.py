"""A set's ids and titles, and how to recognise them in a file whose spelling of them has changed."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

_PLAIN_NUMBER = re.compile(r"(0|[1-9]\d{0,8})(?:[.,]00?)?")
# As spreadsheets and pandas write the id 007: 7, 7.0 or 7,00.
_WHOLE_NUMBER = re.compile(r"0*(\d+)(?:[.,]00?)?")
# As programs keep a spreadsheet from doing that: '007 or ="007".
_AS_TEXT = re.compile(r"'(.+)|=\"(.+)\"")
_SCORE = re.compile(r"[-+]\d+|[-+]?\d*[.,]\d+")
_PUNCTUATION = bytes(code for code in range(128) if not chr(code).isalnum())
_WORD = re.compile(r"[^\W_]+")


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
    # In a set with parts, each listing's part and its product's id.
    parts: Sequence[str] = ()
    products: Sequence[str] = ()
    noun: str = "listing"  # what messages call one

    def of_part(self, part: str) -> tuple["SetIndex", Sequence[int]]:
        """One part's listings under their products' ids, and their positions here. Without a part, all.

        It is always a new index, so that its look-ups take memory only while it is used.
        """
        if not part or not self.parts:
            return replace(self), range(len(self.ids))
        own = [at for at, name in enumerate(self.parts) if name == part]

        def stored() -> Iterable[StoredColumn]:
            return (replace(each, texts=[each.texts[at] for at in own]) for each in self.stored())

        ids, sources = [self.products[at] for at in own], [self.sources[at] for at in own]
        return SetIndex(ids, sources, self.target_language, self.field_names, stored, noun="product"), own

    def position_of(self, cell: str) -> int | None:
        """The position of the listing with this id, even if it lost its punctuation or became a number."""
        if (position := self._by_id.get(cell)) is not None:
            return position
        if len(cell) > self._longest_spelling:
            return None
        if marked := _AS_TEXT.fullmatch(cell):
            return self._by_id.get(marked[1] or marked[2])
        if (position := self._by_bare_id.get(_bare(cell))) is not None or _SCORE.fullmatch(cell):
            return position
        return self._by_loose_id.get(loosely(cell))

    def has_title(self, cell: str) -> bool:
        return _squeezed(cell) in self._squeezed_titles and loosely(cell) in self._loose_titles

    def contradicts(self, title: str, position: int) -> bool:
        """Whether a row's title is another listing's, or nothing like that of the listing at `position`."""
        own = self.sources[position]
        if title in ("", own) or loosely(title) == loosely(own):
            return False
        return self.has_title(title) or not resembles(title, own)

    def goes_to(self, text: str | None, position: int | None) -> str:
        """A sentence that shows the user which listing a text would be given to."""
        fate = "is left out" if position is None else f"goes to “{self.sources[position][:80]}”"
        return f"“{(text or '')[:80]}” {fate}."

    @cached_property
    def _by_id(self) -> dict[str, int]:
        """A product's first part is found as `ID#PART` too, like its others."""
        firsts = (at for at, product in enumerate(self.products) if product == self.ids[at])
        positions = {f"{self.ids[at]}#{self.parts[at]}": at for at in firsts}
        positions.update((id, position) for position, id in enumerate(self.ids))
        return positions

    @cached_property
    def _by_bare_id(self) -> dict[str, int]:
        bare_ids = list(map(_bare, self.ids))
        uses = Counter(bare_ids)
        return {
            bare: position
            for position, (id, bare) in enumerate(zip(self.ids, bare_ids, strict=True))
            # 1.0 stands for 1, but 1 not for the id 1.0.
            if uses[bare] == 1 and (id.isdigit() or not bare.isdigit())
        }

    @cached_property
    def _by_loose_id(self) -> dict[str, int | None]:
        """CH-1-2 is found as "ch 1 2" and as CH12, unless another id could be meant."""
        positions: dict[str, int | None] = {}
        for position, id in enumerate(self.ids):
            for spelling in {(loose := loosely(id)), loose.replace(".", "")}:
                # #12 may be a line's number, so it does not stand for the id 12.
                positions[spelling] = None if spelling in positions or id.isdigit() else position
        return positions

    @cached_property
    def _longest_spelling(self) -> int:
        return max(map(len, self.ids), default=0) + 12  # with leading zeros, decimals or quotation marks

    @cached_property
    def _squeezed_titles(self) -> set[bytes]:
        return set(map(_squeezed, self.sources))

    @cached_property
    def _loose_titles(self) -> set[str]:
        return set(map(loosely, self.sources))


def _squeezed(text: str) -> bytes:
    """A quick stand-in for `loosely`, to rule out the many cells that are no titles."""
    return (text if text.isascii() else loosely(text)).encode().translate(None, _PUNCTUATION).lower()


def _bare(id: str) -> str:
    return number[1] if (number := _WHOLE_NUMBER.fullmatch(id)) else id.casefold()


def may_be_a_count(text: str, listings: int) -> bool:
    """Whether a text is a small whole number, which may count rows or words rather than be an id."""
    number = whole_number(text)
    return number is not None and number <= max(1_000, 2 * listings)


def whole_number(text: str) -> int | None:
    """The number in `7` or `7.0`. `007` gives None, since it is an id and not a count."""
    return int(number[1]) if (number := _PLAIN_NUMBER.fullmatch(text)) else None


def loosely(title: str) -> str:
    """A title without its case, spacing and punctuation, which a vendor's tools may have changed."""
    letters = ""
    for word in _WORD.findall(unicodedata.normalize("NFKC", title)):
        # 1/2 inch is not 12 inch.
        letters += f".{word}" if word[0].isdecimal() and letters[-1:].isdecimal() else word
    return letters.casefold() or title


def resembles(a: str, b: str) -> bool:
    """Whether one title could be the other, edited: most of their pairs of letters are the same."""
    first, second = (set(pairwise(f" {loosely(text)} ")) for text in (a, b))
    return 2 * len(first & second) >= 0.7 * (len(first) + len(second))
