"""A whole site in processes of its own, seen from outside."""

import json
import subprocess
import sys
from pathlib import Path
from urllib.request import urlopen
from uuid import uuid4

from tests.migrated import copy_migrated_database
from tests.production.processes import Processes
from tests.servers import free_port, wait_for


class Site(Processes):
    def __init__(self, folder, **environment):
        self.port, self._inside = free_port(), None
        super().__init__(folder, EVALSITE_BIND=f"127.0.0.1:{self.port}", **environment)
        self.url = f"http://127.0.0.1:{self.port}"

    def __exit__(self, *arguments):
        if self._inside:
            self._inside.kill()
            self._inside.communicate()
        super().__exit__(*arguments)

    def call(self, function, **arguments):
        """Call a function of tests/production/inside.py, or a dotted one, with this site's settings."""
        self._inside = self._inside or self._start_inside()
        print(json.dumps([function, arguments]), file=self._inside.stdin, flush=True)
        return json.loads(self._inside.stdout.readline())

    def restore(self, archive):
        """Into a site that has been started once, which saves migrating."""
        self._set_up()
        self.run("evalsite", "restore", archive)

    def _set_up(self):
        database = Path(self.environment["EVALSITE_DATA_DIR"], "evalsite.sqlite3")
        if not (self.environment.get("DATABASE_URL") or database.exists()):
            copy_migrated_database(database)

    def _start_inside(self):
        self._set_up()
        return subprocess.Popen(
            [sys.executable, "-m", "tests.production.calls"],
            env=self.environment,
            cwd=self.folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def serve(self):
        """The server for one machine, with its runners."""
        return self._when_healthy(self.start("evalsite", "serve", "--port", self.port))

    def gunicorn(self, **environment):
        return self._when_healthy(
            self.start("gunicorn", "--config", "python:evalsite.gunicorn", **environment)
        )

    def worker(self, *queues):
        # By this name, PostgreSQL tells one worker's writes from another's.
        return self.start("evalsite", "worker", "--queues", *queues, PGAPPNAME=f"worker {uuid4()}")

    def is_healthy(self):
        try:
            with urlopen(f"{self.url}/healthz", timeout=30):
                return True
        except OSError:
            return False

    def _when_healthy(self, server):
        wait_for(lambda: server.poll() is not None or self.is_healthy())
        assert server.poll() is None, "the server did not start"
        return server
