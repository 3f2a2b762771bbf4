"""`./run`, in a scratch checkout where pip is a stand-in."""

import runpy
import shutil
import subprocess
import sys
import venv

import pytest

from tests.paths import ROOT

LINUX = {"version": [3, 14], "system": "linux", "machine": "x86_64", "macos": "", "home": "/other"}
MAC = {"system": "darwin", "machine": "arm64", "macos": "14.0"}


class Checkout:
    def __init__(self, folder, monkeypatch):
        for name in ("run", "pyproject.toml", "constraints.txt"):
            shutil.copy(ROOT / name, folder)
        self.script = runpy.run_path(folder / "run")["install"].__globals__
        self.environment, self.pip_runs, self.pip_status = folder / ".venv", 0, 0
        self._describe, self._call = self.script["describe"], subprocess.call
        monkeypatch.setattr(subprocess, "call", self._without_pip)

    def _without_pip(self, command, **_):
        if "pip" not in command:
            return self._call([*command, "--without-pip"])
        self.pip_runs += 1
        return self.pip_status

    def started_by(self, **python):
        """As if another Python ran the script."""
        own = self.script["Python"](**LINUX | python)
        self.script["describe"] = lambda program: (
            own if program == sys.executable else self._describe(program)
        )

    def install(self, *extras):
        self.script["install"](set(extras))


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    return Checkout(tmp_path, monkeypatch)


@pytest.mark.parametrize(
    ("python", "words"),
    [
        ({"version": [3, 15]}, r"3\.11 to 3\.14; this is 3\.15.*python3\.14 run"),
        ({"version": [3, 9]} | MAC, r"this is 3\.9.*python3\.14 run"),
        ({"version": [3, 15], "system": "win32", "machine": "win-amd64"}, r"py -3\.14 run"),
        (MAC | {"machine": "x86_64"}, "Intel Macs.*Rosetta.*containers"),
        ({"system": "win32", "machine": "win-arm64"}, "Install the x64 Python"),
        ({"system": "win32", "machine": "win32"}, "Install the x64 Python"),
        (MAC | {"macos": "13.7.1"}, r"macOS 14.*13\.7\.1.*\./run --light"),
        (MAC | {"macos": "11.7"}, "macOS 12"),
    ],
)
def test_a_python_without_wheels_is_told_the_remedy_before_anything_is_made(checkout, python, words):
    checkout.started_by(**python)
    with pytest.raises(SystemExit, match=words):
        checkout.install("neural")
    assert (checkout.pip_runs, checkout.environment.exists()) == (0, False)


@pytest.mark.parametrize(
    ("python", "extras"),
    [
        ({"version": [3, 11], "machine": "aarch64"}, ["neural"]),
        ({"system": "win32", "machine": "win-amd64"}, ["neural"]),
        (MAC, ["neural"]),
        (MAC | {"macos": "10.16"}, ["neural"]),
        (MAC | {"macos": "12.0"}, []),
    ],
)
def test_a_python_with_wheels_installs_once(checkout, python, extras):
    checkout.started_by(**python)
    checkout.install(*extras)
    checkout.install(*extras)
    checkout.install()
    assert checkout.pip_runs == 1


@pytest.mark.parametrize("old", ["another version", "gone"])
@pytest.mark.parametrize("stamp", ["", "the digest of earlier pins"])
def test_a_second_try_with_another_python_replaces_the_first(checkout, old, stamp):
    venv.create(checkout.environment, symlinks=True)
    program = checkout.environment / "bin/python"
    program.unlink()
    if old == "gone":
        program.symlink_to("/no/such/python")
    else:
        program.write_text("""#!/bin/sh\necho '[[3, 15], "linux", "x86_64", "", "/other"]'""")
        program.chmod(0o755)
    if stamp:
        checkout.script["STAMP"].write_text(stamp)
    checkout.install()
    assert subprocess.check_output([program, "-c", "import sys; print(sys.version)"], text=True) == (
        f"{sys.version}\n"
    )


def test_a_second_try_with_the_same_python_keeps_what_the_first_downloaded(checkout):
    checkout.pip_status = 1
    with pytest.raises(SystemExit, match="pip could not"):
        checkout.install()
    (checkout.environment / "downloaded").touch()
    checkout.pip_status = 0
    checkout.install()
    assert (checkout.pip_runs, (checkout.environment / "downloaded").exists()) == (2, True)


def test_an_environment_that_works_is_kept_when_the_machines_own_python_is_too_new(checkout):
    checkout.install()
    (checkout.environment / "downloaded").touch()
    checkout.started_by(version=[3, 15])
    checkout.install("test")
    assert (checkout.pip_runs, (checkout.environment / "downloaded").exists()) == (2, True)


def test_only_a_run_without_arguments_leaves_the_slow_tests_out(checkout):
    arguments, in_parallel = checkout.script["pytest_arguments"], checkout.script["IN_PARALLEL"]
    assert arguments([]) == [*in_parallel, "-m", "not slow"]
    assert arguments(["--all", "--postgresql"]) == [*in_parallel, "--postgresql"]
    assert arguments(["tests/training"]) == ["tests/training"]
