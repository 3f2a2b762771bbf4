"""How many connections `serve` holds at once, and how it makes room for more."""

import select
import sys
from typing import Any

MOST = 1000
# Without poll, waitress uses select, which raises above 512 sockets on Windows and 1,024 files elsewhere.
MOST_WITH_SELECT = 480
# A connection has its socket, and perhaps the file that it is sending or receiving.
FILES_EACH = 2
# For the database, the runners' pipes, and what requests open.
OTHER_FILES = 64
IDLE_SECONDS, CROWDED_IDLE_SECONDS = 120, 1


def connection_limit() -> int:
    """As many as the limit on open files allows, once it is raised. macOS starts with 256 files."""
    most = MOST if hasattr(select, "poll") else MOST_WITH_SELECT
    if sys.platform == "win32":
        return most
    import resource

    wanted = most * FILES_EACH + OTHER_FILES
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    files = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if soft != resource.RLIM_INFINITY and soft < files:
        resource.setrlimit(resource.RLIMIT_NOFILE, (files, hard))
    return max(8, (files - OTHER_FILES) // FILES_EACH)


def server_options() -> dict[str, Any]:
    return {
        "connection_limit": connection_limit(),
        "asyncore_use_poll": True,
        "channel_timeout": IDLE_SECONDS,
        "cleanup_interval": 1,
    }


def make_room(server: Any, sockets: dict[int, Any]) -> None:
    """A full server accepts nobody, and each browser leaves up to six connections idle. Let those go sooner.

    Only when it is crowded, since the same timeout ends an upload that pauses.
    """
    is_crowded = len(sockets) >= 0.9 * server.adj.connection_limit
    server.adj.channel_timeout = CROWDED_IDLE_SECONDS if is_crowded else IDLE_SECONDS
