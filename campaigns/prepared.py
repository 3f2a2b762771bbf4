"""Queries that are turned into SQL once, for the requests that every judgment makes.

Building a query takes the ORM ten times as long as running it takes the database, and PostgreSQL spends most
of its own time on planning. Use the ORM as it is everywhere else.
"""

import itertools
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar, cast

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.sqlite3.base import SQLiteCursorWrapper
from django.db.models import Expression, Field, Model, QuerySet
from django.db.models.query import ModelIterable, get_related_populators

from core.batches import batched
from worker.bulk import insert_statement

P = ParamSpec("P")
Fetched = TypeVar("Fetched")
M = TypeVar("M", bound=Model)

ROWS_AT_ONCE = 500
# Each prepared query, with the function that builds it in the plain ORM. A test compares the two.
QUERIES: dict[Callable[..., Any], Callable[..., QuerySet]] = {}


def prepared(build: Callable[P, "QuerySet[Any, Fetched]"]) -> Callable[P, list[Fetched]]:
    """Makes a function that returns a queryset return its rows: models, or the tuples of `values_list`.

    Positional arguments are values to compare with (ids, texts, times, or lists of them), and the function
    sees only placeholders for them. Keyword arguments may shape the query, and each choice is compiled anew.
    """
    run = _prepare(build, "{}")
    QUERIES[run] = build
    return run


def prepared_count(build: Callable[P, QuerySet]) -> Callable[P, int]:
    """As `prepared`, for the number of rows of a `values` queryset."""
    run = _prepare(build, "SELECT count(*) FROM ({}) AS counted")

    def count(*arguments: Any, **shape: Any) -> int:
        return sum(number for (number,) in run(*arguments, **shape))

    QUERIES[count] = build
    return count


def _prepare(build: Callable[..., QuerySet], template: str) -> Callable[..., list[Any]]:
    @lru_cache(maxsize=200)
    def compile_for(lengths: tuple[int | None, ...], **shape: Any) -> _Compiled:
        slots = map(_Slot, itertools.count())
        arguments = [next(slots) if n is None else [next(slots) for _ in range(n)] for n in lengths]
        return _Compiled(build(*arguments, **shape), template)

    @wraps(build)
    def run(*arguments: Any, **shape: Any) -> list[Any]:
        lengths = tuple(len(value) if isinstance(value, list) else None for value in arguments)
        values = [one for value in arguments for one in (value if isinstance(value, list) else [value])]
        return [] if 0 in lengths else compile_for(lengths, **shape).fetch(values)

    return run


class _SQLiteCursor(SQLiteCursorWrapper):
    """Changing a query's placeholders to SQLite's takes longer than running it, so that is done once too."""

    @staticmethod
    @lru_cache(maxsize=200)
    def convert_query(query: str, *, param_names: None = None) -> str:
        return query % (("?",) * query.count("%s"))


def _execute(connection: Any, sql: str, values: Sequence[Any]) -> list[tuple]:
    """The rows, if it gives any. Errors and the query log are as with `connection.cursor()`."""
    connection.close_if_health_check_failed()
    connection.ensure_connection()
    with connection.wrap_database_errors:
        if connection.vendor == "sqlite":
            raw = _SQLiteCursor(connection.connection)
        else:
            # Django's own cursor writes the values into the SQL, so PostgreSQL could not keep a plan.
            raw = connection.Database.Cursor(connection.connection)
        with connection._prepare_cursor(raw) as cursor:
            cursor.execute(sql, values)
            return [] if sql.startswith("UPDATE") else raw.fetchall()


class _Slot(Expression):
    def __init__(self, index: int) -> None:
        super().__init__(Field())
        self.index = index

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


class _Compiled:
    """What Django's ModelIterable works out for each query, kept."""

    def __init__(self, queryset: Any, template: str) -> None:
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = compiler.as_sql()
        self.slots = [parameter.index for parameter in parameters if type(parameter) is _Slot]
        # A plan that is kept can use a partial index only if the constants stand in the SQL.
        quote = compiler.connection.schema_editor().quote_value
        self.sql = template.format(sql % tuple("%s" if type(p) is _Slot else quote(p) for p in parameters))
        self.converters = compiler.get_converters([column for column, *_ in compiler.select])
        self.model = queryset.model if queryset._iterable_class is ModelIterable else None
        if self.model:
            own = compiler.klass_info["select_fields"]
            self.own = slice(own[0], own[-1] + 1)
            self.names = [column.target.attname for column, *_ in compiler.select[self.own]]
            # The type stubs describe a later Django.
            self.related = cast(Any, get_related_populators)(
                compiler.klass_info, compiler.select, DEFAULT_DB_ALIAS
            )
            self.annotations = compiler.annotation_col_map

    def fetch(self, values: Sequence[Any]) -> list[Any]:
        connection = connections[DEFAULT_DB_ALIAS]
        adapt = connection.ops.adapt_datetimefield_value
        values = [adapt(value) if isinstance(value, datetime) else value for value in values]
        rows = [list(row) for row in _execute(connection, self.sql, [values[slot] for slot in self.slots])]
        for row in rows:
            for index, (converters, column) in self.converters.items():
                for convert in converters:
                    row[index] = convert(row[index], column, connection)
        return [self._instance(row) if self.model else tuple(row) for row in rows]

    def _instance(self, row: list[Any]) -> Model:
        instance = cast(Any, self.model).from_db(DEFAULT_DB_ALIAS, self.names, row[self.own])
        for related in self.related:
            related.populate(row, instance)
        for name, index in self.annotations.items():
            setattr(instance, name, row[index])
        return instance


def insert(rows: list[M]) -> list[M]:
    """As `bulk_create`, for new rows of one model whose related rows are saved."""
    connection = connections[DEFAULT_DB_ALIAS]
    for batch in batched(rows, ROWS_AT_ONCE):
        model = type(batch[0])
        fields = [field for field in model._meta.concrete_fields if not field.primary_key]
        values = [f.get_db_prep_save(f.pre_save(row, True), connection) for row in batch for f in fields]
        sql = f"{insert_statement(model, fields, len(batch))} RETURNING id"
        for row, (pk,) in zip(batch, sorted(_execute(connection, sql, values)), strict=True):
            row.pk, row._state.adding, row._state.db = pk, False, DEFAULT_DB_ALIAS
    return rows


def update(row: Model, **values: Any) -> None:
    """Set these fields of a row, in the database too."""
    connection = connections[DEFAULT_DB_ALIAS]
    fields = [cast(Field, row._meta.get_field(name)) for name in values]
    changes = ", ".join(f'"{field.column}" = %s' for field in fields)
    stored = [field.get_db_prep_save(values[field.name], connection) for field in fields]
    _execute(connection, f'UPDATE "{row._meta.db_table}" SET {changes} WHERE id = %s', [*stored, row.pk])
    vars(row).update(values)
