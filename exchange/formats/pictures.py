"""Pictures as they come, in a zip, a folder or single files, and which listing each belongs to."""

import re
import unicodedata
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO
from urllib.parse import unquote

from core.errors import Refusal
from core.wording import megabytes
from exchange.formats import limits
from exchange.formats.files import WORKBOOK_PARTS, InputFile, names_in_zip
from exchange.formats.listings.set_zip import is_set_zip

SUFFIXES = (
    ".jpg",
    ".jpeg",
    ".jfif",
    ".png",
    ".webp",
    ".gif",
    ".avif",
    ".heic",
    ".heif",
    ".tif",
    ".tiff",
    ".bmp",
)

_CLUTTER = re.compile(r"(^|/)(__MACOSX/|\.[^./]|Thumbs\.db$|desktop\.ini$)")
_QUERY = re.compile(r"(\.\w{3,4})\?.*")
_ESCAPE = re.compile(r"^/|^[A-Za-z]:|(^|/)\.\.(/|$)")


@dataclass(frozen=True)
class PictureFile:
    name: str  # with the folders that it is in
    read: Callable[[], bytes]  # may raise a Refusal; threads may call it at once


@dataclass(frozen=True)
class RemoteFile:
    """A picture or a zip that is not on this machine."""

    name: str
    size: int
    open: Callable[[], IO[bytes]]


def is_address(name: str) -> bool:
    return name.lower().startswith(("http://", "https://"))


def holds_pictures(name: str, file: IO[bytes]) -> bool:
    """Whether a dropped file is a picture or a zip of them, and not a table or text."""
    if is_set_zip(file):
        return False
    if name.lower().endswith((*SUFFIXES, ".zip")):
        return True
    names = names_in_zip(file)
    return names is not None and WORKBOOK_PARTS.isdisjoint(names)


def check_zip(name: str, file: IO[bytes]) -> None:
    """Refuse a zip as `open_pictures` would, before it is stored. A single picture passes."""
    if not name.lower().endswith(SUFFIXES):
        with _open_zip(file, name) as archive:
            list(_in_zip(archive, name))
        file.seek(0)


def is_clutter(name: str) -> bool:
    """Whether an operating system left this file in a folder or a zip, as it does Thumbs.db."""
    return bool(_CLUTTER.search(name))


@contextmanager
def open_pictures(files: Iterable[InputFile | RemoteFile]) -> Iterator["PictureIndex"]:
    """Index zips, folders and single pictures. Nothing is unpacked to disk."""
    with ExitStack() as stack:
        yield PictureIndex(list(_named_apart([(file.name, list(_in_file(file, stack))) for file in files])))


def _named_apart(by_file: list[tuple[str, list[PictureFile]]]) -> Iterator[PictureFile]:
    """If chairs.zip and lamps.zip both hold a main.jpg, each zip stands for a folder."""
    uses = Counter(picture.name for _, pictures in by_file for picture in pictures)
    for name, pictures in by_file:
        folder = name.removesuffix(".zip")
        for picture in pictures:
            is_shared = uses[picture.name] > 1 and name != picture.name
            yield replace(picture, name=f"{folder}/{picture.name}") if is_shared else picture


class NamedPictures:
    """The pictures that a set's listings name."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        paths = set(map(path_of, names))
        self.folders = {folder for path in paths for folder in path[:-1]}
        self.uses = Counter(tail for whole in {_tails(path)[-1] for path in paths} for tail in _tails(whole))


class PictureIndex:
    def __init__(self, pictures: list[PictureFile]) -> None:
        self.pictures = pictures
        self._folders: set[str] = set()
        # Every product may have a main.jpg, so pictures are looked up with their folders.
        self._by_tail, self._by_whole = defaultdict(list), defaultdict(list)
        for picture in pictures:
            tails = _tails(path_of(picture.name))
            self._folders.update(tails[-1][:-1])
            self._by_whole[tails[-1]].append(picture)
            for tail in tails:
                self._by_tail[tail].append(picture)

    def count(self, name: str) -> int:
        """How many pictures have this name, including every folder in it."""
        return len(self._by_tail.get(_tails(path_of(name))[-1], ()))

    def find(self, wanted: str, named: NamedPictures | None = None) -> PictureFile | None:
        """The picture of this name, address or id, whatever its ending. Two that fit equally are refused."""
        named, tails = named or NamedPictures(), _tails(path_of(wanted))
        tail = next((tail for tail in reversed(tails) if tail in self._by_tail), None)
        if not wanted or tail is None:
            return None
        # Where only their folders tell two names apart, tables/main.jpg is not beds/main.jpg.
        needs_its_folder = tail != tails[-1] and named.uses[tail] > 1
        namesakes = self._by_whole.get(tail, []) if needs_its_folder else self._by_tail[tail]
        candidates = [each for each in namesakes if not self._is_elsewhere(each, wanted, named.folders)]
        if not candidates:
            return None
        spelled = wanted.replace("\\", "/").rpartition("/")[2]
        ranks = {each: (closeness(each, wanted), each.name.endswith(spelled)) for each in candidates}
        best, *rest = sorted(candidates, key=ranks.__getitem__, reverse=True)
        for other in rest:
            if ranks[other] == ranks[best] and other.read() != best.read():
                raise Refusal(
                    f"“{wanted}” could be {best.name} or {other.name}. Name its folder, or remove one."
                )
        return best

    def _is_elsewhere(self, picture: PictureFile, wanted: str, named_folders: Container[str]) -> bool:
        """Folders get renamed, but lamps/2.jpg is not chairs/2.jpg where both folders are in use."""
        for own, named in _folder_pairs(path_of(picture.name), path_of(wanted)):
            if own != named:
                return named in self._folders or own in named_folders
        return False


def _tails(path: tuple[str, ...]) -> list[tuple[str, ...]]:
    """The file without its ending: alone, with its folder, with the one above that, and so on."""
    stem = path[-1].rpartition(".")[0] if path[-1].endswith(SUFFIXES) else path[-1]
    return [(*path[start:-1], stem) for start in reversed(range(len(path)))]


def closeness(picture: PictureFile, wanted: str) -> tuple[int, bool, bool]:
    """How many folders above the file agree, whether its ending does, and whether all of `wanted` does."""
    own, parts = path_of(picture.name), path_of(wanted)
    pairs = _folder_pairs(own, parts)
    depth = next((depth for depth, (a, b) in enumerate(pairs) if a != b), len(pairs))
    return depth, own[-1] == parts[-1], depth == len(parts) - 1


def path_of(name: str) -> tuple[str, ...]:
    """The folders and the file in a name or an address, spelled so that they can be compared."""
    name = name.strip('"')  # as Windows copies a path
    name = re.split("[?#]", name)[0] if is_address(name) else _QUERY.sub(r"\1", name)
    # Escapes such as %20 also come in file:// names, in links copied from a page and in downloads.
    name = unicodedata.normalize("NFC", unquote(name))  # macOS stores ü as u and two dots
    parts = name.casefold().replace("\\", "/").split("/")
    return tuple(part for part in parts if part not in ("", ".")) or ("",)


def _folder_pairs(a: tuple[str, ...], b: tuple[str, ...]) -> list[tuple[str, str]]:
    """The folders of two paths side by side, starting with those that hold the files."""
    return list(zip(reversed(a[:-1]), reversed(b[:-1]), strict=False))


def _in_folder(folder: Path) -> Iterator[PictureFile]:
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix().encode(errors="replace").decode()
        if not is_clutter(name) and path.is_file():
            yield PictureFile(name, partial(_read_file, InputFile(path, name)))


def _read_file(file: InputFile | RemoteFile) -> bytes:
    if isinstance(file, RemoteFile):
        _check_size(file.size, file.name)
        with file.open() as picture:
            return picture.read()
    try:
        _check_size(file.path.stat().st_size, file.name)
        return file.path.read_bytes()
    except OSError as error:
        raise Refusal(f"{file.name} cannot be read: {error.strerror}.") from None


def _in_file(file: InputFile | RemoteFile, stack: ExitStack) -> Iterable[PictureFile]:
    if isinstance(file, InputFile) and file.path.is_dir():
        return _in_folder(file.path)
    if file.name.lower().endswith(SUFFIXES):
        return [PictureFile(file.name, partial(_read_file, file))]
    packed = file.path if isinstance(file, InputFile) else stack.enter_context(file.open())
    return _in_zip(stack.enter_context(_open_zip(packed, file.name)), file.name)


def _open_zip(file: Path | IO[bytes], name: str) -> zipfile.ZipFile:
    try:
        try:
            # macOS writes names in UTF-8 without saying so; Windows uses its old code page.
            return zipfile.ZipFile(file, metadata_encoding="utf-8")
        except UnicodeDecodeError:
            return zipfile.ZipFile(file, metadata_encoding="cp850")
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise Refusal(f"{name} is not a zip file, or only part of one. Pack the pictures again.") from None


def _in_zip(archive: zipfile.ZipFile, zip_name: str) -> Iterator[PictureFile]:
    entries = archive.infolist()
    if len(entries) > limits.ZIP_ENTRIES:
        raise Refusal(f"{zip_name} holds more than {limits.ZIP_ENTRIES:,} files. Split it into parts.")
    if sum(entry.file_size for entry in entries) > limits.ZIP_BYTES:
        raise Refusal(f"{zip_name} unpacks to more than {megabytes(limits.ZIP_BYTES)}. Split it into parts.")
    for entry in entries:
        name = entry.filename.replace("\\", "/")
        if _ESCAPE.search(name):
            raise Refusal(
                f"{zip_name} has an entry outside its own folder, “{name[:80]}”. Pack the pictures again."
            )
        if entry.flag_bits & 1:
            raise Refusal(f"{zip_name} is protected by a password. Pack the pictures without one.")
        if not name.endswith("/") and not is_clutter(name):
            yield PictureFile(name, partial(_read_entry, archive, entry, name))


def _read_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, name: str) -> bytes:
    _check_size(entry.file_size, name)
    try:
        with archive.open(entry) as file:
            return file.read(entry.file_size)  # never more than the entry declared
    except Exception as error:  # each method of compression has its own ways to fail
        raise Refusal(f"{name} cannot be unpacked ({error}). Pack the pictures again.") from None


def _check_size(size: int, name: str) -> None:
    if size > limits.PICTURE_BYTES:
        raise Refusal(f"{name} is larger than {megabytes(limits.PICTURE_BYTES)}. Scale it down.")
