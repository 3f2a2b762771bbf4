"""Waitress as `evalsite serve` changes it, under a client that is slow and asks ahead."""

import io
import socket
import threading
from http.client import parse_headers

import pytest
from waitress import create_server, wasyncore

from evalsite.commands.serve import Channel

PIECE = bytes(range(256)) * 256
WINDOW = 2**14


@pytest.fixture
def ask():
    """`ask(*paths)` sends requests at once, on one connection that takes only a little at a time."""
    released, stop, sockets = threading.Event(), threading.Event(), {}

    def application(environ, start_response):
        _, kind, count = environ["PATH_INFO"].split("/")
        pieces = [PIECE] * int(count)
        if kind == "held":
            released.wait()
        start_response("200 OK", [("Content-Length", str(len(PIECE) * len(pieces)))])
        if kind == "file":
            return environ["wsgi.file_wrapper"](io.BytesIO(b"".join(pieces)))
        return pieces if kind == "stream" else [b"".join(pieces)]

    server = create_server(application, sockets, host="127.0.0.1", port=0)
    server.channel_class = Channel
    server.socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 8 * WINDOW)

    def loop():
        while not stop.is_set():
            # Longer than the client waits, so that a missed wake-up shows.
            wasyncore.poll2(60, sockets)

    def send(*paths):
        client.sendall("".join(f"GET {path} HTTP/1.1\r\nHost: x\r\n\r\n" for path in paths).encode())
        return client.makefile("rb")

    thread = threading.Thread(target=loop)
    thread.start()
    with socket.socket() as client:
        client.settimeout(10)
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, WINDOW)
        client.connect(server.socket.getsockname())
        yield send
    released.set()
    server.task_dispatcher.shutdown()
    stop.set()
    server.pull_trigger()
    thread.join()
    wasyncore.close_all(sockets)


def pieces_in(replies):
    assert replies.readline() == b"HTTP/1.1 200 OK\r\n"
    body = replies.read(int(parse_headers(replies)["Content-Length"]))
    assert not body.replace(PIECE, b"")
    return len(body) // len(PIECE)


# Above 256 pieces, waitress makes the request's thread wait for the client.
@pytest.mark.parametrize("count", [1, 12, 300])
@pytest.mark.parametrize("kind", ["whole", "stream", "file"])
def test_a_slow_client_gets_every_reply_whole(ask, kind, count):
    with ask(f"/{kind}/{count}", f"/{kind}/{count}", "/whole/2") as replies:
        assert [pieces_in(replies) for _ in range(3)] == [count, count, 2]


def test_a_reply_does_not_wait_for_the_request_behind_it(ask):
    with ask("/whole/12", "/held/1") as replies:
        assert pieces_in(replies) == 12
