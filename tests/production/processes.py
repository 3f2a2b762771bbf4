"""The site's commands as real processes."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from itertools import count
from pathlib import Path

from tests.paths import ROOT


class Processes:
    """Processes with one environment, whose output goes to files in `folder`."""

    def __init__(self, folder, **environment):
        self.folder, self._started, self._numbers = folder, [], count()
        folder.mkdir(parents=True, exist_ok=True)
        self.environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith("DJANGO_")},
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": str(ROOT),
            "EVALSITE_DATA_DIR": str(folder / "data"),
            **environment,
        }

    def __enter__(self):
        return self

    def __exit__(self, kind, *_):
        for process in self._started:
            self.kill(process)
        # pytest shows this when a test has failed, which a fixture is not told of.
        if kind or "PYTEST_CURRENT_TEST" in os.environ:
            print(self.logs()[-20_000:])

    def start(self, *command, **environment):
        with (self.folder / f"{next(self._numbers):02}.log").open("w") as log:
            process = subprocess.Popen(
                [str(word) for word in command],
                env=self.environment | environment,
                cwd=self.folder,
                stdout=log,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        self._started.append(process)
        return process

    def run(self, *command, check=True, **environment):
        done = subprocess.run(
            [str(word) for word in command],
            env=self.environment | environment,
            cwd=self.folder,
            capture_output=True,
            text=True,
        )
        assert not (check and done.returncode), done.stderr
        return done

    def kill(self, process):
        """kill -9, with the children that it started."""
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        self._started = [other for other in self._started if other is not process]

    def logs(self):
        return "".join(f"--- {path.name}\n{path.read_text()}" for path in sorted(self.folder.glob("*.log")))


def database_url():
    """The database of the running test, for a process of its own."""
    from django.db import connection

    if connection.vendor == "sqlite":
        return f"sqlite:///{connection.settings_dict['NAME']}"
    return "postgresql://{USER}@{HOST}:{PORT}/{NAME}".format(**connection.settings_dict)
