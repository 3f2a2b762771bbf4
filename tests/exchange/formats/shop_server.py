"""A web server of the tests' own, on loopback."""

import threading
import time
from collections import Counter
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests import make


class Shop(BaseHTTPRequestHandler):
    def do_GET(self):
        server, kind = self.server, self.path.split("/")[1]
        with server.lock:
            server.asked[kind] += 1
            server.busy += 1
            server.busiest = max(server.busiest, server.busy)
        time.sleep(0.05 if kind == "slow" else 0)
        with server.lock:
            server.busy -= 1
        status = {"gone": 404, "down": 503, "moved": 302, "loop": 302}.get(kind, 200)
        self.send_response(503 if kind == "flaky" and server.asked[kind] < 3 else status)
        self.send_header("Location", "/loop" if kind == "loop" else "/picture")
        self.end_headers()
        with suppress(OSError):  # the fetcher hangs up
            while kind in ("endless", "trickle"):
                self.wfile.write(b"x" * (1 if kind == "trickle" else 100_000))
                time.sleep(0.01)
            self.wfile.write(b"<html>" if kind == "page" else make.png())

    def log_message(self, *arguments):
        pass


@contextmanager
def running_shop():
    with ThreadingHTTPServer(("127.0.0.1", 0), Shop) as server:
        server.asked, server.lock, server.busy, server.busiest = Counter(), threading.Lock(), 0, 0
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
