import argparse
import os
import signal
import sys
from contextlib import nullcontext
from urllib.parse import urlsplit

from waitress import create_server
from waitress.channel import HTTPChannel
from waitress.server import BaseWSGIServer

from core.errors import Refusal
from evalsite.site import open_site
from evalsite.supervisor import runners

# On SQLite, more threads only lengthen the tail.
THREADS = 4
LARGEST_REQUEST = 16 * 2**30
SMALL_REPLY = 2**20


class Channel(HTTPChannel):
    def writable(self) -> bool:
        """A request's thread sends a small reply itself. Waitress's loop would spin until it has."""
        sending_itself = self.requests and self.total_outbufs_len < SMALL_REPLY
        return not sending_itself and super().writable()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--host", help="the address to listen on: 127.0.0.1 or, with --public-url, all of them"
    )
    parser.add_argument("--port", type=int, help="by default the port that --public-url names, or 8000")
    parser.add_argument("--public-url", metavar="URL", help="how other machines reach this one; links use it")


def run(arguments: argparse.Namespace) -> None:
    public_url = (arguments.public_url or os.environ.get("EVALSITE_PUBLIC_URL", "")).rstrip("/")
    port = _port_of(public_url) if arguments.port is None else arguments.port
    host = arguments.host or ("0.0.0.0" if public_url else "127.0.0.1")
    # The runners read their settings from the environment too.
    os.environ["EVALSITE_PUBLIC_URL"] = public_url
    if arguments.host:
        os.environ.setdefault("EVALSITE_ALLOWED_HOSTS", arguments.host)
    open_site()

    from django.conf import settings

    from accounts.projects import invite_first_admin
    from evalsite.wsgi import application

    BaseWSGIServer.channel_class = Channel
    try:
        server = create_server(
            application,
            host=host,
            port=port,
            threads=THREADS,
            connection_limit=1000,
            asyncore_use_poll=True,
            max_request_body_size=LARGEST_REQUEST,
            # Django decides whether to trust X-Forwarded-Proto, from the public URL.
            clear_untrusted_proxy_headers=False,
        )
    except (OSError, ValueError, OverflowError) as error:
        raise Refusal(f"Cannot listen on {host}:{port} ({error}). Choose another --port or --host.") from None
    address = public_url or f"http://{'127.0.0.1' if host == '0.0.0.0' else host}:{port}"
    print(f"Evalsite is at {address}/\nIts data is in {settings.DATA_DIR}")
    if path := invite_first_admin():
        print(f"Make the first account with this one-use link:\n  {address}{path}")
    print("Ctrl-C stops it.", flush=True)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with nullcontext() if settings.REDIS_URL else runners():
        server.run()


def _port_of(public_url: str) -> int:
    try:
        parts = urlsplit(public_url)
        if not public_url or (parts.scheme in ("http", "https") and parts.hostname and not parts.path):
            return parts.port or 8000
    except ValueError:
        pass
    raise Refusal(
        f"The public URL {public_url} should look like http://192.0.2.7:8000 or https://example.org."
    )
