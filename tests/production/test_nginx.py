"""The recipe in docs/deployment.md, in a real nginx."""

import json
import re
import socket
import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection, parse_headers
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from django.urls import reverse

from evalsite.bodies import FILE_BYTES
from tests.paths import ROOT
from tests.production.processes import Processes
from tests.servers import free_port, listens, program, wait_for

RECIPE = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/deployment.md").read_text(), re.DOTALL)[1]
SECRET = "0123456789abcdef" * 2


@contextmanager
def nginx(folder, recipe, site_port):
    """A connection to nginx, which logs as Debian's does unless the recipe says otherwise."""
    port = free_port()
    temporary = "".join(
        f"{kind}_temp_path .;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; error_log error.log; events {}"
        f"http {{ access_log access.log; {temporary}"
        f"server {{ listen 127.0.0.1:{port}; {recipe.replace(':8000', f':{site_port}')} }} }}"
    )
    with Processes(folder) as processes:
        server = processes.start(program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "error.log")
        wait_for(lambda: server.poll() is not None or listens(port))
        with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
            yield connection


@pytest.mark.parametrize("left_out", ["", "error_log /dev/null;", "access_log off;"])
def test_no_link_is_logged_when_the_site_is_down_or_nginx_refuses_a_request(tmp_path, left_out):
    with nginx(tmp_path, RECIPE.replace(left_out, ""), free_port()) as browser:
        for status, headers in [(502, {}), (413, {"Content-Length": 2**35}), (400, {"Cookie": "x" * 9000})]:
            browser.request("GET", f"/a/{SECRET}/", headers=headers)
            assert browser.getresponse().status == status
            browser.close()
    assert any(SECRET in log.read_text() for log in tmp_path.glob("*.log")) == bool(left_out)


def test_the_site_gets_its_headers_and_the_recipe_decides_how_long_it_may_take(tmp_path):
    assert "proxy_read_timeout 1h;" in RECIPE
    with (
        socket.create_server(("127.0.0.1", 0)) as site,
        nginx(tmp_path, RECIPE.replace(" 1h;", " 100ms;"), site.getsockname()[1]) as browser,
    ):
        browser.request("GET", "/", headers={"Host": "example.org:8443", "X-Forwarded-Proto": "made up"})
        assert browser.getresponse().status == 504
        with site.accept()[0] as passed_on, passed_on.makefile("rb") as request:
            request.readline()
            headers = parse_headers(request)
    names = ("Host", "X-Forwarded-Proto", "X-Forwarded-For")
    assert [headers[name] for name in names] == ["example.org:8443", "http", "127.0.0.1"]


class StandIn(BaseHTTPRequestHandler):
    """Knows one token, and answers without reading a body."""

    def do_GET(self):
        self.server.asked.append((self.path, self.headers["Content-Length"]))
        is_known = self.headers["Authorization"] == "Bearer good"
        self.send_response(204 if is_known or self.path != reverse("sign_in_check") else 401)
        self.end_headers()

    do_POST = do_GET


def test_only_a_signed_in_upload_may_be_large(tmp_path):
    def ask(path, **headers):
        browser.request("POST", path, headers={"Content-Length": 2**33} | headers)
        reply = browser.getresponse()
        assert reply.status < 400 or json.load(reply)["detail"]
        browser.close()
        return reply.status, reply.getheader("Location", "").removeprefix(f"http://127.0.0.1:{browser.port}")

    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as site:
        site.asked = []
        threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        with nginx(tmp_path, RECIPE, site.server_port) as browser:
            for path in (reverse(name, args=[1]) for name in FILE_BYTES):
                site.asked.clear()
                assert ask(path, Authorization="Bearer bad") == (401, "/sign-in/")
                assert ask(path, Accept="text/html") == (303, f"/sign-in/?next={path}")
                assert ask(path, Authorization="Bearer good") == (204, "")
                assert site.asked == [("/signed-in", "0")] * 3 + [(path, str(2**33))]
            for path in ("/sign-in/", f"/a/{SECRET}/answers/", "/api/v1/projects/"):
                assert ask(path, Authorization="Bearer good") == (413, "")
        site.shutdown()
