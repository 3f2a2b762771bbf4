import argparse
import os
import signal
import sys
from contextlib import nullcontext
from urllib.parse import urlsplit

from waitress import create_server

from core.errors import Refusal
from evalsite import connections, variables
from evalsite.site import empty_sqlite_log, open_site
from evalsite.supervisor import runners

# SQLite has one writer at a time, so more threads only make the slowest requests slower.
THREADS = 4
PORT = 8000


def largest_request(host: str, public_url: str) -> int:
    """Waitress writes a whole body to disk before the site can ask who sent it, and has only this one limit.

    So where other machines can reach it, that is just enough for the largest table.
    """
    is_local = not public_url and host.strip("[]") in ("127.0.0.1", "::1", "localhost")
    megabytes = variables.count("EVALSITE_LARGEST_UPLOAD_MB", 0 if is_local else 520, least=1)
    return megabytes * 1_000_000 or 16 * 2**30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--host", help="the address to listen on: 127.0.0.1 or, with --public-url, all of them"
    )
    parser.add_argument("--port", type=int, help=f"by default the port that --public-url names, or {PORT}")
    parser.add_argument("--public-url", metavar="URL", help="how other machines reach this one; links use it")


def run(arguments: argparse.Namespace) -> None:
    # The runners read their settings from the environment too.
    if arguments.public_url:
        os.environ["EVALSITE_PUBLIC_URL"] = arguments.public_url
    public_url = variables.public_url("EVALSITE_PUBLIC_URL")
    port = (urlsplit(public_url).port or PORT) if arguments.port is None else arguments.port
    host = arguments.host or ("0.0.0.0" if public_url else "127.0.0.1")
    name = "127.0.0.1" if host == "0.0.0.0" else f"[{host.strip('[]')}]" if ":" in host else host
    open_site()

    from django.conf import settings

    from accounts.invitations import invite_first_admin
    from evalsite.wsgi import application
    from worker.execution import repeating

    settings.ALLOWED_HOSTS.append(name)
    sockets: dict[int, object] = {}
    try:
        server = create_server(
            application,
            sockets,
            host=host,
            port=port,
            threads=THREADS,
            max_request_body_size=largest_request(host, public_url),
            # Django decides whether to trust X-Forwarded-Proto, from the public URL.
            clear_untrusted_proxy_headers=False,
            **connections.server_options(),
        )
    except (OSError, ValueError, OverflowError) as error:
        raise Refusal(f"Cannot listen on {host}:{port} ({error}). Choose another --port or --host.") from None
    address = public_url or f"http://{name}:{port}"
    print(f"Evalsite is at {address}/\nIts data is in {settings.DATA_DIR}")
    if not public_url and not arguments.host:
        print(f"For annotators on other machines, start it with --public-url http://YOUR_ADDRESS:{port}")
    if path := invite_first_admin():
        print(f"Make the first account with this one-use link:\n  {address}{path}")
    print("Ctrl-C stops it.", flush=True)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with (
        nullcontext() if settings.REDIS_URL else runners(),
        repeating(lambda: connections.make_room(server, sockets), 0.5),
    ):
        server.run()
    empty_sqlite_log()
