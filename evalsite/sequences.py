"""The last id that each table has given out.

No id may be given twice: links, scripts, jobs and settings still hold the ids of deleted rows.
"""

from collections.abc import Mapping
from typing import Any

from django.db import connection


def read_sequences() -> dict[str, int]:
    """By table, for those that have a sequence."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            tables = connection.introspection.table_names(cursor)
            # SQLite makes sqlite_sequence with the first table, and lists a table there after its first row.
            used = cursor.execute("SELECT name, seq FROM sqlite_sequence").fetchall() if tables else []
            return dict.fromkeys(tables, 0) | dict(used)
        cursor.execute(
            "SELECT sequencename, last_value FROM pg_sequences WHERE schemaname = current_schema()"
        )
        last = dict(cursor.fetchall())
        return {table: last[name] or 0 for table, name in _postgresql_sequences(cursor).items()}


def advance_sequences(last_ids: Mapping[str, int]) -> None:
    """Make new ids higher than these. No sequence goes back, and tables that are gone are passed over."""
    behind = {table: last_ids[table] for table, at in read_sequences().items() if at < last_ids.get(table, 0)}
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            for table, last in behind.items():
                cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
                cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table, last])
        else:
            names = _postgresql_sequences(cursor)
            for table, last in behind.items():
                cursor.execute("SELECT setval(%s, %s)", [connection.ops.quote_name(names[table]), last])


def _postgresql_sequences(cursor: Any) -> dict[str, str]:
    introspection = connection.introspection
    return {
        table: sequence["name"]
        for table in introspection.table_names(cursor)
        for sequence in introspection.get_sequences(cursor, table)
    }


class SequenceKeeper:
    """To alter a SQLite table Django copies it, and the copy's sequence falls back to its highest row."""

    def __init__(self) -> None:
        self._before: dict[str, int] = {}

    def before_migrating(self, **_: Any) -> None:
        self._before = read_sequences()

    def after_migrating(self, **_: Any) -> None:
        advance_sequences(self._before)
        self._before = {}
