"""What each new connection to PostgreSQL is told, whether or not a pooler such as PgBouncer is in between."""

from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper


def start_session(connection: BaseDatabaseWrapper, **_: Any) -> None:
    """Sends the database's SESSION settings as queries, since PgBouncer refuses them as startup options."""
    if not (session := connection.settings_dict.get("SESSION")):
        return
    raw = connection.connection
    with connection.wrap_database_errors:
        for name, value in session.items():
            raw.execute("SELECT set_config(%s, %s, false)", [name, value], prepare=False)
        (server_process,) = raw.execute("SELECT pg_backend_pid()").fetchone()
    # A pooler makes up the process id with which it greets us. It may send each transaction to another server
    # process, where our cursor is unknown, and our prepared statement's name belongs to another client's.
    is_pooled = server_process != raw.info.backend_pid
    connection.settings_dict["DISABLE_SERVER_SIDE_CURSORS"] = is_pooled
    if is_pooled:
        raw.prepare_threshold = None
