"""Filling an empty site from a backup."""

import hashlib
import json
import zipfile
import zlib
from pathlib import Path

from django.apps import apps
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor

from accounts.models import Project, User
from core.errors import Refusal
from core.garbage_collection import collecting_rarely
from evalsite.backup import FORMAT, MANIFEST, Manifest, tables
from evalsite.sequences import advance_sequences, read_sequences
from evalsite.site import read_migrations, require_known

# An archive of format 1 does not tell how many of a table's newest rows were deleted, so new ids skip these.
SKIPPED_IDS = 1_000_000


@collecting_rarely()
def restore_backup(path: Path) -> Manifest:
    """Every check comes before the first write, and the rows go in as one transaction."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = _read_manifest(path, archive)
            require_known(read_migrations(), manifest.migrations, str(path))
            _require_empty_database()
            missing = _missing_files(archive, manifest)
            if damaged := archive.testzip():
                raise zipfile.BadZipFile(f"{damaged} is damaged")
            schema = _make_tables(manifest)
            for name in missing:
                with archive.open(manifest.files[name]) as member:
                    default_storage.save(name, File(member))
            _load_rows(archive, manifest, schema)
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise Refusal(
            f"{path} is not a whole backup ({error}). Use a file that evalsite backup wrote."
        ) from None
    call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    return manifest


def _read_manifest(path: Path, archive: zipfile.ZipFile) -> Manifest:
    try:
        values = json.loads(archive.read(MANIFEST))
        if values["format"] > FORMAT:
            raise Refusal(f"{path} comes from Evalsite {values['version']}. Upgrade Evalsite to restore it.")
        manifest = Manifest(**values)
        manifest.migrations = [(app, name) for app, name in manifest.migrations]
        for member in (*manifest.files.values(), *(f"tables/{name}.jsonl" for name in manifest.columns)):
            archive.getinfo(member)
    except (KeyError, TypeError, ValueError):
        raise zipfile.BadZipFile(f"its {MANIFEST} is missing or does not fit it") from None
    if any(name.startswith("/") or ".." in name.split("/") for name in manifest.files):
        raise zipfile.BadZipFile("it names a file outside the site")
    return manifest


def _require_empty_database() -> None:
    """Everything that a site keeps belongs to a user or a project."""
    present = connection.introspection.table_names()
    if any(model._meta.db_table in present and model.objects.exists() for model in (User, Project)):
        raise Refusal(
            "This site has accounts or projects already, and nothing is overwritten. "
            "Point EVALSITE_DATA_DIR at a new folder, or DATABASE_URL at a new database."
        )


def _missing_files(archive: zipfile.ZipFile, manifest: Manifest) -> list[str]:
    """The storage may have outlived the database, so the same file being there is no obstacle."""
    missing = []
    for name, member in manifest.files.items():
        if not default_storage.exists(name):
            missing.append(name)
            continue
        with default_storage.open(name) as stored, archive.open(member) as kept:
            if _digest(stored) != _digest(File(kept)):
                raise Refusal(f"This site has another file {name}, and nothing is overwritten. Move it away.")
    return missing


def _digest(file: File) -> bytes:
    digest = hashlib.sha256()
    while chunk := file.read(2**20):
        digest.update(chunk)
    return digest.digest()


def _make_tables(manifest: Manifest) -> dict[str, tables.ModelClass]:
    """The archive's schema, which may be older than the one that an empty site has been given."""
    ours = {model._meta.db_table for model in apps.get_models(include_auto_created=True)}
    present = {*connection.introspection.table_names()}
    stale = sorted({*ours, *manifest.columns} & present)
    if set(read_migrations().applied_migrations) == set(manifest.migrations):
        # Migrating takes far longer than restoring a small site.
        connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), stale, reset_sequences=True))
    else:
        with connection.schema_editor() as editor:
            for name in present & {*stale, "django_migrations"}:
                editor.execute(editor.sql_delete_table % {"table": editor.quote_name(name)})
    executor = MigrationExecutor(connection)
    graph = executor.loader.graph
    recorded = set(manifest.migrations)
    # An archive knows nothing of a later migration that stands in for its own.
    applied = {
        key
        for key, migration in graph.nodes.items()
        if key in recorded or (migration.replaces and recorded.issuperset(migration.replaces))
    }
    latest = [
        key
        for key in sorted(applied)
        if not any(child.key in applied for child in graph.node_map[key].children)
    ]
    executor.migrate(latest)
    return tables.tables_at(executor.loader, applied)


def _load_rows(archive: zipfile.ZipFile, manifest: Manifest, schema: dict[str, tables.ModelClass]) -> None:
    try:
        # Foreign keys are checked at the commit, so the tables can come in any order.
        with transaction.atomic(), connection.cursor() as cursor:
            for name, columns in manifest.columns.items():
                # A migration may have put rows in, which the archive has too.
                cursor.execute(f"DELETE FROM {connection.ops.quote_name(name)}")
                with archive.open(f"tables/{name}.jsonl") as lines:
                    tables.load(schema[name], columns, lines)
            for statement in connection.ops.sequence_reset_sql(no_style(), list(schema.values())):
                cursor.execute(statement)
            skipped = {name: last + SKIPPED_IDS for name, last in read_sequences().items() if name in schema}
            advance_sequences(manifest.sequences or skipped)
    except (DataError, IntegrityError) as error:
        raise Refusal(f"The database refused a row: {error}. No row was restored.") from None
