"""PostgreSQL's own disk fills up while annotators work."""

import errno
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.production.crowd import Crowd
from tests.production.site import Site
from tests.servers import PostgreSQL, listens, postgresql_programs, wait_for

pytestmark = pytest.mark.faults


@pytest.fixture
def server():
    """On a small file system of its own."""
    if not postgresql_programs():
        pytest.skip("no PostgreSQL: install it, so that initdb can be found")
    with TemporaryDirectory() as disk:
        mount = ["mount", "-t", "tmpfs", "-o", "size=128m,mode=1777", "tmpfs", disk]
        if subprocess.run(mount, capture_output=True).returncode:
            pytest.skip("cannot mount a tmpfs: that takes root")
        try:
            server = PostgreSQL(inside=disk)
            yield server
            server.remove()
        finally:
            subprocess.run(["umount", "--lazy", disk], check=True)


def fill(ballast: Path):
    with ballast.open("ab", buffering=0) as file, pytest.raises(OSError) as caught:
        while True:
            file.write(bytes(2**20))
    assert caught.value.errno == errno.ENOSPC


def test_no_answer_is_lost_while_postgresqls_disk_is_full(server, tmp_path):
    with Site(tmp_path, DATABASE_URL=server.new_database()) as site:
        study = site.call("open_study", listings=500, team=3, annotators_per_listing=3)
        site.gunicorn(EVALSITE_WEB_PROCESSES="1")
        ballast = server.folder.with_name("ballast")
        with Crowd(site.port, study["links"], pause=0.02) as crowd:
            crowd.goes_on(1)
            fill(ballast)
            wait_for(lambda: all(browser.errors[503] > 3 for browser in crowd.browsers))
            assert "No space left on device" in site.logs()
            ballast.unlink()
            # A server that could not write its log has stopped, and Docker would start it again.
            if not listens(server.port):
                server.start()
            crowd.goes_on()
        assert set(crowd.errors) == {503} and site.is_healthy()
        ledger = site.call("ledger")
        assert (sorted(ledger["answers"]), ledger["faults"]) == (sorted(crowd.acknowledged), {})
