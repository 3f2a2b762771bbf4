"""A long column of texts in little memory, for reading in order."""

import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from typing import TypeVar, overload

from exchange.formats.table import Row

BLOCK = 1_000  # texts

T = TypeVar("T", str, str | None)


class PackedTexts(Sequence[T]):
    """Compressed in blocks. A string costs 50 bytes before its first letter, and a shop's texts are alike."""

    def __init__(self, texts: Iterable[T] = ()) -> None:
        self._blocks: list[bytes] = []
        self._rest: list[T] = []
        if isinstance(texts, PackedTexts):
            self._blocks, self._rest = texts._blocks[:], texts._rest[:]
            return
        for text in texts:
            self.append(text)

    def append(self, text: T) -> None:
        self._rest.append(text)
        if len(self._rest) == BLOCK:
            self._blocks.append(zlib.compress(json.dumps(self._rest).encode(), 1))
            self._rest = []

    def _block(self, number: int) -> list[T]:
        return json.loads(zlib.decompress(self._blocks[number])) if number < len(self._blocks) else self._rest

    def __len__(self) -> int:
        return len(self._blocks) * BLOCK + len(self._rest)

    def __iter__(self) -> Iterator[T]:
        for number in range(len(self._blocks) + 1):
            yield from self._block(number)

    @overload
    def __getitem__(self, which: int) -> T: ...
    @overload
    def __getitem__(self, which: slice) -> list[T]: ...
    def __getitem__(self, which: int | slice) -> T | list[T]:
        wanted = range(len(self))[which]
        if isinstance(wanted, int):
            return self._block(wanted // BLOCK)[wanted % BLOCK]
        blocks = {number: self._block(number) for number in {at // BLOCK for at in wanted}}
        return [blocks[at // BLOCK][at % BLOCK] for at in wanted]


class PackedRows:
    """Rows of a table, kept by column so that a few columns can be read back."""

    def __init__(self, width: int) -> None:
        self.numbers: list[int] = []
        self.columns = [PackedTexts[str]() for _ in range(width)]

    def append(self, row: Row) -> None:
        self.numbers.append(row.number)
        for column, cell in zip(self.columns, row.cells, strict=True):
            column.append(cell)

    def rows(self, columns: Sequence[int | None]) -> list[Row]:
        """With the cells of these columns. None stands for an empty one."""
        own = [repeat("") if at is None else self.columns[at] for at in columns]
        cells_by_row = zip(*own, strict=False)
        return [Row(number, list(cells)) for number, cells in zip(self.numbers, cells_by_row, strict=True)]

    def forget(self, column: int) -> None:
        """Free a column that will not be read again."""
        self.columns[column] = PackedTexts()
