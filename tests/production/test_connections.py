"""`serve` under more connections than the machine lets it hold."""

import resource
import select
import socket
import threading
from contextlib import ExitStack

import pytest
from waitress import create_server, wasyncore

from evalsite import connections
from tests.production.processes import database_url
from tests.production.site import Site
from tests.servers import listens, wait_for


def all_are_answered(port, count):
    """Each asks once and then stays connected, as a browser does."""
    with ExitStack() as clients:
        waiting = []
        for _ in range(count):
            client = clients.enter_context(socket.create_connection(("127.0.0.1", port), timeout=60))
            client.sendall(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
            waiting.append(client)
        return {client.recv(12) for client in waiting} == {b"HTTP/1.1 200"}


@pytest.fixture(autouse=True)
def enough_files_for_the_clients():
    connections.connection_limit()


def test_serve_answers_300_connections_with_256_files_and_spools_no_large_body(tmp_path, transactional_db):
    with Site(tmp_path, DATABASE_URL=database_url(), EVALSITE_LARGEST_UPLOAD_MB="1") as site:
        server = site.start("sh", "-c", f"ulimit -n 256 && exec evalsite serve --port {site.port}")
        wait_for(lambda: server.poll() is not None or listens(site.port))
        assert resource.prlimit(server.pid, resource.RLIMIT_NOFILE) == (256, 256)
        assert all_are_answered(site.port, 300)
        assert "Too many open files" not in site.logs()
        with socket.create_connection(("127.0.0.1", site.port), timeout=60) as client:
            client.sendall(b"POST /sign-in/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2000000\r\n\r\n")
            assert client.recv(12) == b"HTTP/1.1 413"


def test_a_low_limit_that_can_be_raised_is_raised():
    before = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, before[1]))
    try:
        assert connections.connection_limit() == 1000
        assert resource.getrlimit(resource.RLIMIT_NOFILE)[0] > 2000
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, before)


def test_600_connections_are_answered_with_a_select_that_ends_at_512(monkeypatch):
    poll = select.poll

    def windows_select(readers, writers, others, timeout):
        if max(len(readers), len(writers), len(others)) > 512:
            raise ValueError("too many file descriptors in select()")
        # Through poll, since this system's own select is limited by the files' numbers.
        watched = poll()
        for file in readers:
            watched.register(file, select.POLLIN)
        for file in writers:
            watched.register(file, select.POLLOUT)
        events = watched.poll(timeout * 1000)
        return [[file for file, got in events if got & kind] for kind in (select.POLLIN, select.POLLOUT, 0)]

    def application(environ, start_response):
        start_response("200 OK", [("Content-Length", "0")])
        return []

    monkeypatch.delattr(select, "poll")
    monkeypatch.setattr(select, "select", windows_select)
    sockets, stop = {}, threading.Event()
    server = create_server(application, sockets, host="127.0.0.1", port=0, **connections.server_options())

    def loop():
        while not stop.is_set():
            wasyncore.loop(0.1, server.adj.asyncore_use_poll, sockets, count=1)
            connections.make_room(server, sockets)

    thread = threading.Thread(target=loop)
    thread.start()
    try:
        assert all_are_answered(server.socket.getsockname()[1], 600)
        wait_for(lambda: server.adj.channel_timeout == connections.IDLE_SECONDS)
    finally:
        stop.set()
        thread.join()
        server.task_dispatcher.shutdown()
        wasyncore.close_all(sockets)
