"""PostgreSQL, Redis and S3 servers of the tests' own, on free loopback ports."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

import pytest

from tests.migrated import MIGRATE, copy_migrated_database
from tests.production.processes import Processes


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=90):
    """The first true value of `condition()`."""
    began = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - began
        assert waited < seconds, f"waited {seconds} s in vain"
        # Asking takes CPU from what is awaited.
        time.sleep(min(0.03 + waited / 20, 0.25))
    return value


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def program(name):
    found = shutil.which(name, path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    return found or pytest.skip(f"no {name}: install it")


def postgresql_programs():
    # Debian keeps them off the path.
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    found = shutil.which("initdb") or (debian and debian[-1])
    return Path(found).resolve().parent if found else None


class PostgreSQL:
    def __init__(self, durable=False, inside=None, settings=""):
        self._settings, self._migrated = settings, ""
        self.port, self.durable, self._numbers = free_port(), durable, count()
        self.folder = Path(tempfile.mkdtemp(prefix="evalsite-postgresql-", dir=inside))
        # PostgreSQL refuses to run as root.
        self._user = "postgres" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self.folder, self._user)
        self._run(
            "initdb", "--username=evalsite", "--auth=trust", "-E", "UTF8", "--locale=C.UTF-8", "--no-sync"
        )
        self.start()

    def _run(self, program, *arguments):
        command = [postgresql_programs() / program, "-D", self.folder, *arguments]
        subprocess.run(command, user=self._user, cwd=self.folder, check=True, capture_output=True)

    def start(self):
        syncing = "" if self.durable else "-F"
        options = f"-h 127.0.0.1 -p {self.port} -k {self.folder} {syncing} {self._settings}"
        self._run("pg_ctl", "start", "--wait", "-l", self.folder / "log", "-o", options)

    def crash(self):
        """Stop without a checkpoint, so that the next start must recover."""
        self._run("pg_ctl", "stop", "--mode=immediate")

    def remove(self):
        if (self.folder / "postmaster.pid").exists():
            self.crash()
        shutil.rmtree(self.folder)

    @property
    def pid(self):
        return int((self.folder / "postmaster.pid").read_text().split()[0])

    def url(self, database):
        return f"postgresql://evalsite@127.0.0.1:{self.port}/{database}"

    def migrated_database(self):
        self._migrated = self._migrated or self._migrate()
        return self.new_database(self._migrated)

    def _migrate(self):
        url = self.new_database()
        with tempfile.TemporaryDirectory() as folder:
            Processes(Path(folder), DATABASE_URL=url).run(sys.executable, "-c", MIGRATE)
        return url.rpartition("/")[2]

    def new_database(self, template="template1"):
        import psycopg

        name = f"site{next(self._numbers)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return self.url(name)


class Redis:
    def __init__(self, *options):
        self.port, self._options = free_port(), options
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.start()

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        command += self._options
        self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=tempfile.gettempdir())
        wait_for(lambda: listens(self.port))

    def crash(self):
        self._process.kill()
        self._process.wait()

    @property
    def client(self):
        import redis

        return redis.Redis.from_url(self.url)


def pytest_addoption(parser):
    # tests/settings.py reads the switch, since the settings are loaded before the options are.
    parser.addoption("--postgresql", action="store_true", help="run the database tests on PostgreSQL")


def pytest_collection_modifyitems(config, items):
    """The switch changes nothing for a test without Django's database, so those are left out."""
    if config.getoption("--postgresql"):
        fixtures = {"db", "transactional_db", "live_server", "django_db_setup"}
        items[:] = [
            one for one in items if one.get_closest_marker("django_db") or fixtures & {*one.fixturenames}
        ]


@pytest.fixture(scope="session")
def postgresql():
    if not postgresql_programs():
        pytest.skip("no PostgreSQL: install it, so that initdb can be found")
    server = PostgreSQL()
    yield server
    server.remove()


@pytest.fixture(scope="session")
def redis():
    if not shutil.which("redis-server"):
        pytest.skip("no Redis: install redis-server")
    server = Redis()
    yield server
    server.crash()


@pytest.fixture(scope="session")
def s3_server():
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", free_port(), verbose=False)
    server.start()
    yield "http://{}:{}".format(*server.get_host_and_port())
    server.stop()


@pytest.fixture
def s3(s3_server):
    """The environment variables for an empty bucket."""
    import boto3

    bucket = f"bucket-{time.monotonic_ns()}"
    # With keys and a region given, boto3 asks no other host for them.
    keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
    boto3.client("s3", "us-east-1", endpoint_url=s3_server, **keys).create_bucket(Bucket=bucket)
    return {
        "EVALSITE_S3_BUCKET": bucket,
        "EVALSITE_S3_ENDPOINT": s3_server,
        "EVALSITE_S3_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        **{name.upper(): value for name, value in keys.items()},
    }


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request, django_db_modify_db_settings_parallel_suffix):
    from django.conf import settings

    database = settings.DATABASES["default"]
    if "postgresql" in database["ENGINE"]:
        if not postgresql_programs():
            pytest.exit("--postgresql needs PostgreSQL, and initdb was not found")
        # Not the `postgresql` fixture's server, which tests may crash.
        # Autovacuum sees no row of a test's open transaction, and would have every table planned as empty.
        server = PostgreSQL(settings="-c autovacuum=off")
        request.addfinalizer(server.remove)
        database["PORT"] = server.port
    else:
        copy_migrated_database(Path(database["TEST"]["NAME"]))


@pytest.fixture(scope="session")
def django_db_keepdb():
    """Django is to take the database that it finds. It goes with its folder or its server."""
    return True
