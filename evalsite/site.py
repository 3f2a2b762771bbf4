"""Opening the site for a command that stores something."""

import argparse
import sqlite3
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from core.errors import Refusal
from core.garbage_collection import collecting_rarely
from evalsite import __version__
from evalsite.environment import start_django

if TYPE_CHECKING:
    from django.db.migrations.loader import MigrationLoader


@collecting_rarely()
def open_site() -> None:
    """Start Django and bring the database up to date. SQLite is backed up first."""
    start_django()
    from django.core.management import call_command
    from django.db import connection

    with explaining_the_database():
        migrations = read_migrations()
        if _is_behind(migrations):
            if connection.vendor == "sqlite" and migrations.applied_migrations:
                print(f"Upgrading the database. A copy is in {_copy_sqlite()}", file=sys.stderr)
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def join_site() -> None:
    """Start Django and wait for an up-to-date database. Workers start together, so they must not migrate."""
    start_django()
    from django.db import OperationalError, connection

    told = ""
    while True:
        try:
            if not _is_behind(read_migrations()):
                return
            reason = "Waiting for evalsite setup, or evalsite serve, to bring the database up to date."
        except OperationalError as error:
            reason = f"Waiting for the database: {error}"
            connection.close()
        if reason != told:
            print(told := reason, file=sys.stderr)
        time.sleep(1)


@contextmanager
def explaining_the_database() -> Iterator[None]:
    from django.db import DatabaseError

    try:
        yield
    except (DatabaseError, sqlite3.DatabaseError) as error:
        raise Refusal(f"The database cannot be used: {error}. Check DATABASE_URL and the disk.") from None


@contextmanager
def explaining_the_bucket() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # By the module's name, since boto3 is an extra.
        if not type(error).__module__.startswith(("boto3.", "botocore.")):
            raise
        raise Refusal(f"The bucket cannot be used: {error}. Check the S3 and AWS variables.") from None


def read_migrations() -> "MigrationLoader":
    from django.db import connection
    from django.db.migrations.loader import MigrationLoader

    migrations = MigrationLoader(connection)
    require_known(migrations, migrations.applied_migrations, "The database")
    return migrations


def require_known(migrations: "MigrationLoader", applied: Iterable[tuple[str, str]], what: str) -> None:
    """An older release would misread a newer one's tables."""
    known = set(migrations.disk_migrations)
    known.update(key for migration in migrations.disk_migrations.values() for key in migration.replaces)
    if unknown := sorted(set(applied) - known):
        raise Refusal(
            f"{what} comes from a newer Evalsite than {__version__}: it has the migration "
            f"{'.'.join(unknown[0])}. Upgrade Evalsite."
        )


def _is_behind(migrations: "MigrationLoader") -> bool:
    return not set(migrations.graph.nodes) <= set(migrations.applied_migrations)


def _copy_sqlite() -> Path:
    from django.conf import settings
    from django.db import connection

    path = settings.DATA_DIR / "backups" / f"before-{__version__}-{time.strftime('%Y%m%d-%H%M%S')}.sqlite3"
    path.parent.mkdir(exist_ok=True)
    draft = path.with_suffix(".part")
    try:
        with closing(sqlite3.connect(draft)) as copy:
            connection.connection.backup(copy)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return path


def empty_sqlite_log() -> None:
    """Leave the whole database in its one file, which is what people copy or replace."""
    from django.db import connection

    if connection.vendor == "sqlite":
        with explaining_the_database(), connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def add_project_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--project", metavar="NAME", help="by default the only project, made if there is none"
    )
