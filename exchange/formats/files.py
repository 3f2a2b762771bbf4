"""A file that a user gave, and what is said about it."""

import gzip
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from core.errors import Refusal

_TYPE_SUFFIXES = {
    ".txt",
    ".csv",
    ".tsv",
    ".xlsx",
    ".ods",
    ".jsonl",
    ".json",
    ".xml",
    ".xlf",
    ".xliff",
    ".tmx",
}


@dataclass(frozen=True)
class InputFile:
    path: Path
    name: str  # as the user knows it: an upload is stored under another

    @classmethod
    def at(cls, path: Path | str) -> "InputFile":
        return cls(Path(path), Path(path).name)

    @property
    def plain_name(self) -> PurePosixPath:
        """The name without its folder and `.gz`."""
        name = PurePosixPath(self.name)
        return PurePosixPath(name.stem if name.suffix.lower() == ".gz" else name.name)

    @property
    def stem(self) -> str:
        """The name without an ending that only tells the type of file, as the name of what it holds."""
        name = self.plain_name
        return name.stem if name.suffix.lower() in _TYPE_SUFFIXES else name.name

    def start(self, size: int = 2048) -> bytes:
        """The first bytes, unpacked if the file is gzipped."""
        if self.path.is_fifo():
            raise Refusal(f"{self.name} is a pipe, which can be read only once. Save it as a file first.")
        with self.path.open("rb") as file:
            try:
                return gzip.GzipFile(fileobj=file).read(size)
            except (OSError, EOFError, zlib.error):
                file.seek(0)
                return file.read(size)


@dataclass(frozen=True)
class Problem:
    """Something that the user should know, but that does not stop an import."""

    row: int | None  # None when it is about a whole file or a picture
    message: str


def in_order(problems: Iterable[Problem]) -> list[Problem]:
    """Each once: by row, followed by those that have none."""
    return sorted(dict.fromkeys(problems), key=lambda problem: (problem.row is None, problem.row or 0))
