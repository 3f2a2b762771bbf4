"""Making a backup while the site is in use."""

import json
import os
import shutil
import tempfile
import time
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

from django.core.files.storage import default_storage
from django.db import connection, models, transaction
from django.utils import timezone

from core.errors import Refusal
from evalsite import __version__
from evalsite.backup import FORMAT, MANIFEST, Manifest, tables
from evalsite.sequences import read_sequences
from evalsite.site import read_migrations


def write_backup(path: Path) -> tuple[Manifest, list[str]]:
    """Also returns the files that rows name and the storage lacks.

    The archive appears only when it is whole, and only its owner can read it: it holds secret links.
    """
    if path.exists():
        raise Refusal(f"{path} exists already. Choose another name.")
    if not path.parent.is_dir():
        raise Refusal(f"There is no folder {path.parent} to write the backup to.")
    with tempfile.TemporaryDirectory(prefix=".evalsite-", dir=path.parent) as folder:
        draft = Path(folder) / "backup.zip"
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                manifest, lacking = _fill(archive)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    return manifest, lacking


def _fill(archive: zipfile.ZipFile) -> tuple[Manifest, list[str]]:
    migrations = read_migrations()
    applied = sorted(migrations.applied_migrations)
    if not applied:
        raise Refusal("There is no site to back up here. Check EVALSITE_DATA_DIR and DATABASE_URL.")
    schema = tables.tables_at(migrations, applied)
    # A file is stored before a row names it. So the files are copied before the snapshot, when none can go
    # missing from under it, and those that came in the meantime right after it.
    files = _Files(archive)
    files.copy(stored_names(), "files")
    with _snapshot():
        files.catch_up()
        row_count = 0
        for name, table in schema.items():
            with archive.open(f"tables/{name}.jsonl", "w", force_zip64=True) as member:
                row_count += tables.dump(table, member)
        lacking = sorted({name for name in _named_files(schema.values()) if name not in files.members})
    columns = {name: tables.columns_of(table) for name, table in schema.items()}
    now = timezone.now().isoformat()
    manifest = Manifest(
        FORMAT, __version__, now, applied, columns, row_count, files.members, read_sequences()
    )
    archive.writestr(MANIFEST, json.dumps(asdict(manifest), indent=1))
    return manifest, lacking


def _named_files(schema: Iterable[tables.ModelClass]) -> Iterator[str]:
    for table in schema:
        for field in table._meta.local_concrete_fields:
            if isinstance(field, models.FileField):
                yield from filter(None, table._base_manager.values_list(field.name, flat=True).iterator())


@contextmanager
def _snapshot() -> Iterator[None]:
    """Every query inside sees the database of one instant, and no writer waits."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            # Not `atomic`, whose transactions take SQLite's one write lock.
            cursor.execute("BEGIN DEFERRED")
            try:
                cursor.execute("SELECT count(*) FROM django_migrations")  # the first read fixes the instant
                yield
            finally:
                cursor.execute("ROLLBACK")
        else:
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
                cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
                cursor.execute("SELECT count(*) FROM django_migrations")
                yield


def stored_names(folder: str = "") -> Iterator[str]:
    try:
        folders, names = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (folder + name for name in sorted(names))
    for name in sorted(folders):
        yield from stored_names(f"{folder}{name}/")


class _Files:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self.members: dict[str, str] = {}
        self._stamps: dict[str, tuple[int, datetime]] = {}

    def copy(self, names: Iterable[str], folder: str) -> None:
        for name in names:
            with suppress(FileNotFoundError):
                stamp = default_storage.size(name), default_storage.get_modified_time(name)
                if stamp == self._stamps.get(name):
                    continue
                # Pictures and weights do not shrink, so they are stored as they are.
                entry = zipfile.ZipInfo(f"{folder}/{name}", time.localtime()[:6])
                with default_storage.open(name) as file:
                    with self.archive.open(entry, "w", force_zip64=True) as member:
                        shutil.copyfileobj(file, member)
                    self.members[name], self._stamps[name] = entry.filename, stamp

    def catch_up(self) -> None:
        copied = list(self.members)
        self.copy([name for name in stored_names() if name not in self.members], "files")
        self.copy(copied, "changed")
