"""Jobs leave SQLite's write lock to the annotators."""

import sqlite3
from contextlib import closing
from itertools import count
from types import SimpleNamespace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from worker import bulk
from worker.attempts import Stopped
from worker.execution import claim
from worker.jobs import cancel, enqueue

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.mark.parametrize(("others_write", "on_sqlite"), [(False, [0.01]), (True, [0.01, 0.06])])
def test_a_pause_is_made_longer_when_somebody_writes_in_it(project, monkeypatch, others_write, on_sqlite):
    pauses, clock = [], count(step=0.01)

    def sleep(seconds):
        pauses.append(seconds)
        if others_write:
            with closing(sqlite3.connect(connection.settings_dict["NAME"])) as other, other:
                other.execute("UPDATE accounts_project SET name = name || '!'")

    monkeypatch.setattr(bulk, "time", SimpleNamespace(monotonic=lambda: next(clock), sleep=sleep))
    with bulk.taking_turns():
        project.save()
    assert pauses == pytest.approx(on_sqlite if connection.vendor == "sqlite" else [])


def test_only_progress_is_written_without_syncing_also_when_the_job_is_cancelled(project):
    attempt = claim(enqueue("purge_set", project, "Delete", {}).pk)
    cancel(attempt.job)
    is_sqlite = connection.vendor == "sqlite"
    if is_sqlite:
        connection.cursor().execute("PRAGMA synchronous = FULL")
    with CaptureQueriesContext(connection) as queries, pytest.raises(Stopped):
        attempt.progress(1, 2)
    connection.close()  # the next test gets the tests' own setting
    settings = [query["sql"] for query in queries.captured_queries if "synchronous =" in query["sql"]]
    assert settings == (["PRAGMA synchronous = 1", "PRAGMA synchronous = 2"] if is_sqlite else [])
