"""Moving files between the site's storage, which may be S3, and a worker's own disk."""

import shutil
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage

from core.progress import Progress, silent
from worker.attempts import Stopped

DOWNLOAD_THREADS = 8


def store(folder: str, path: Path) -> str:
    """Store a file under a name never used before, so that no attempt can overwrite another's."""
    with path.open("rb") as file:
        return default_storage.save(f"{folder}/{uuid4().hex}{path.suffix}", File(file))


@contextmanager
def discarded_if_stopped(names: Collection[str]) -> Iterator[None]:
    """Around the write that records new files. After any other error the write may have committed."""
    try:
        yield
    except Stopped:
        for name in names:
            default_storage.delete(name)
        raise


def fetch(name: str, path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with default_storage.open(name) as source, path.open("wb") as target:
        shutil.copyfileobj(source, target)
    return path


def readable(name: str, scratch: Path) -> Path:
    """A stored file as a path to read from: itself if the storage is a disk, or else a copy."""
    if isinstance(default_storage, FileSystemStorage):
        return Path(default_storage.path(name))
    path = scratch / "copies" / name
    return path if path.exists() else fetch(name, path)


def picture_paths(
    names: Iterable[str | None], scratch: Path, progress: Progress = silent
) -> dict[str | None, Path]:
    distinct = [name for name in dict.fromkeys(names) if name]
    paths: dict[str | None, Path] = {}
    pool = ThreadPoolExecutor(DOWNLOAD_THREADS)
    try:
        for name, path in zip(
            distinct, pool.map(lambda name: readable(name, scratch), distinct), strict=True
        ):
            progress(len(paths), len(distinct), "Fetching the pictures")
            paths[name] = path
    finally:
        pool.shutdown(cancel_futures=True)
    return paths


def remove_folder(folder: str, *, keeping: tuple[str, ...] = ()) -> None:
    """Empty a model's folder, which is flat, but for the names with these endings."""
    with suppress(FileNotFoundError):
        for name in default_storage.listdir(folder)[1]:
            if not f"{folder}/{name}".endswith(keeping):
                default_storage.delete(f"{folder}/{name}")
    if not keeping:
        with suppress(OSError):  # a cancelled attempt is still writing there, and removes its file itself
            default_storage.delete(folder)
