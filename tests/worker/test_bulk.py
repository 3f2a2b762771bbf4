"""Jobs leave the database to the annotators."""

from contextlib import closing
from itertools import count
from types import SimpleNamespace

import pytest
from django.db import connection, connections
from django.test.utils import CaptureQueriesContext

from worker import bulk
from worker.attempts import Stopped
from worker.execution import claim
from worker.jobs import cancel, enqueue

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.mark.parametrize(
    ("others", "on_sqlite", "on_postgresql"),
    [(0, [0.1], []), (2, [0.1, 0.5], [0.1]), (9, [0.1, 0.5], [0.6])],
)
def test_a_pause_is_longer_while_others_write(project, monkeypatch, others, on_sqlite, on_postgresql):
    pauses, clock, is_sqlite = [], count(step=0.1), connection.vendor == "sqlite"

    def others_write():
        with closing(connections.create_connection("default")) as other:
            for _ in range(others):
                other.cursor().execute("UPDATE accounts_project SET name = name || '!'")

    def sleep(seconds):
        pauses.append(seconds)
        if is_sqlite:
            others_write()

    monkeypatch.setattr(bulk, "time", SimpleNamespace(monotonic=lambda: next(clock), sleep=sleep))
    with bulk.taking_turns():
        project.save()
        if not is_sqlite:
            others_write()
    assert pauses == pytest.approx(on_sqlite if is_sqlite else on_postgresql)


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
