"""The site beside services as others run them: Redis with TLS, PgBouncer and another S3."""

import os
import re
import runpy
import subprocess
import threading
from contextlib import ExitStack, closing
from unittest import mock

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import storages
from django.db import connections
from django.db.utils import ConnectionHandler
from moto.server import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import make_server

from campaigns.prepared import prepared
from tests.paths import ROOT
from tests.production.processes import Processes
from tests.servers import Redis, free_port, listens, program, wait_for
from worker.models import Worker


@pytest.fixture(scope="module")
def tls_redis(tmp_path_factory):
    """The port of a Redis whose certificate is for 127.0.0.1 and signed by itself, and that certificate."""
    folder, port = tmp_path_factory.mktemp("tls"), free_port()
    certificate, key = folder / "redis.crt", folder / "redis.key"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext"
    command = [program("openssl"), *request.split(), "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*command, "-out", certificate, "-keyout", key], check=True, capture_output=True)
    program("redis-server")
    server = Redis(
        *f"--tls-port {port} --tls-auth-clients no".split(),
        *("--tls-cert-file", certificate, "--tls-key-file", key),
    )
    wait_for(lambda: listens(port))
    yield port, certificate
    server.crash()


@pytest.mark.parametrize(
    ("address", "is_trusted", "refusal"),
    [
        ("127.0.0.1:{port}/0", False, "self-signed certificate"),
        ("127.0.0.1:{port}/0", True, ""),
        ("localhost:{port}/0", True, "Hostname mismatch"),
        ("127.0.0.1:{port}/0?ssl_check_hostname=true", False, "self-signed certificate"),
        ("127.0.0.1:{port}/0?ssl_ca_certs={certificate}", False, ""),
        ("localhost:{port}/0?ssl_ca_certs={certificate}", False, "Hostname mismatch"),
    ],
)
def test_rediss_checks_the_certificate_and_its_name(
    tls_redis, settings, monkeypatch, caplog, address, is_trusted, refusal
):
    port, certificate = tls_redis
    if is_trusted:
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    settings.REDIS_URL = "rediss://" + address.format(port=port, certificate=certificate)
    celery = runpy.run_path(ROOT / "worker/celery_app.py")
    assert celery["broker_answers"]() == (not refusal)
    assert celery["messages_in"]("short") == (None if refusal else 0)
    assert refusal in caplog.text


@pytest.fixture(params=["direct", "session", "transaction"])
def database(request, postgresql, tmp_path, django_db_blocker):
    """The way to PostgreSQL, and a function that gives a new client with the site's settings."""
    port = postgresql.port if request.param == "direct" else free_port()
    url = postgresql.new_database().replace(f":{postgresql.port}/", f":{port}/")
    with Processes(tmp_path) as processes, django_db_blocker.unblock(), ExitStack() as clients:
        if request.param != "direct":
            (tmp_path / "pgbouncer.ini").write_text(
                f"[databases]\n* = host=127.0.0.1 port={postgresql.port} user=evalsite\n"
                f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
                f"auth_type = any\npool_mode = {request.param}\n"
            )
            user = ["--user", "nobody"] if os.geteuid() == 0 else []
            processes.start(program("pgbouncer"), *user, "pgbouncer.ini")
            wait_for(lambda: listens(port))

        def new_client():
            with mock.patch.dict(os.environ, DATABASE_URL=url):
                databases = runpy.run_path(ROOT / "evalsite/settings.py")["DATABASES"]
            return clients.enter_context(closing(ConnectionHandler(databases)["default"]))

        usual = connections["default"]
        yield request.param, new_client
        connections["default"] = usual


def test_queries_give_their_own_answers_directly_and_through_pgbouncer(database):
    way, new_client = database
    one, other = new_client(), new_client()
    connections["default"] = one
    with one.schema_editor() as editor:
        editor.create_model(Worker)
    Worker.objects.bulk_create(Worker(name=name, device="CPU", seen_at="2020-01-01T00:00Z") for name in "abc")
    for client, column, expected in [(one, "name", "a"), (other, "device", "CPU")] * 2:
        connections["default"] = client
        query = prepared(lambda name, column=column: Worker.objects.filter(name=name).values_list(column))
        assert [query("a") for _ in range(3)] == [[(expected,)]] * 3
    with other.cursor() as cursor:
        cursor.execute("SHOW idle_in_transaction_session_timeout")
        assert cursor.fetchone() == ("1min",)
        cursor.execute("SELECT count(*) FROM pg_prepared_statements")
        assert cursor.fetchone() == (1 if way == "direct" else 0,)
    assert other.settings_dict["DISABLE_SERVER_SIDE_CURSORS"] == (way != "direct")

    # A process's first query may be one that is read piece by piece, while others use the pool.
    connections["default"] = new_client()
    names = Worker.objects.values_list("name", flat=True).iterator(1)
    assert next(names) == "a"
    with one.connection.transaction():
        one.connection.execute("SELECT 1")
        assert list(names) == ["b", "c"]


@pytest.fixture
def older_s3(s3):
    """The variables for moto's bucket behind a door that, like several services, knows no new checksum."""
    moto = DomainDispatcherApplication(create_backend_app)

    def application(environ, start_response):
        if any(re.match("HTTP_X_AMZ_.*(CHECKSUM|TRAILER)", name) for name in environ):
            start_response("400 Bad Request", [])
            return [b"<Error><Code>InvalidArgument</Code><Message>Unsupported header</Message></Error>"]
        return moto(environ, start_response)

    server = make_server("127.0.0.1", 0, application, threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    yield s3 | {"EVALSITE_S3_ENDPOINT": f"http://127.0.0.1:{server.port}"}
    server.shutdown()


def test_files_are_kept_in_a_service_that_refuses_amazons_checksums(older_s3):
    def storage(**values):
        os.environ.update(older_s3 | values)
        return storages.create_storage(runpy.run_path(ROOT / "evalsite/settings.py")["STORAGES"]["default"])

    with mock.patch.dict(os.environ):
        bucket = storage()
        # The larger goes up in parts.
        for content in (b"small", bytes(9 * 2**20)):
            name = bucket.save("file", ContentFile(content))
            with bucket.open(name) as file:
                assert file.read() == content
            bucket.delete(name)
        with pytest.raises(Exception, match="Unsupported header"):
            storage(AWS_REQUEST_CHECKSUM_CALCULATION="when_supported").save("file", ContentFile(b"small"))


def test_amazon_still_gets_its_checksums():
    with mock.patch.dict(os.environ, EVALSITE_S3_BUCKET="bucket"):
        os.environ.pop("AWS_REQUEST_CHECKSUM_CALCULATION", None)
        runpy.run_path(ROOT / "evalsite/settings.py")
        assert "AWS_REQUEST_CHECKSUM_CALCULATION" not in os.environ
