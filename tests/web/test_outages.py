import errno
import sqlite3

import psycopg
import pytest
from django.db import InternalError, OperationalError
from safetensors import SafetensorError

from web.outages import is_outage

FULL = ("PRAGMA max_page_count = 2", "CREATE TABLE t (x)", "INSERT INTO t VALUES (zeroblob(100000))")


def sqlite_error(*statements):
    database = sqlite3.connect(":memory:")
    with pytest.raises(sqlite3.OperationalError) as caught:
        database.executescript(";".join(statements))
    database.close()
    error = OperationalError(*caught.value.args)
    error.__cause__ = caught.value
    return error


def test_a_full_disk_is_an_outage_and_a_wrong_query_is_not():
    assert is_outage(sqlite_error(*FULL))
    assert is_outage(OSError(errno.ENOSPC, "No space left on device"))
    assert is_outage(SafetensorError("Error while serializing: I/O error: No space left (os error 28)"))
    assert not is_outage(sqlite_error("SELECT * FROM nowhere"))
    assert not is_outage(FileNotFoundError(errno.ENOENT, "No such file"))


def test_waking_in_a_transaction_that_postgresql_gave_up_is_an_outage():
    error = InternalError()
    error.__cause__ = psycopg.errors.IdleInTransactionSessionTimeout()
    assert is_outage(error)
    error.__cause__ = psycopg.errors.InFailedSqlTransaction()
    assert not is_outage(error)
