"""A web server with four threads, while SQLite's writer is stuck or S3 does not answer."""

import json
import socket
import sqlite3
import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection

import boto3
import pytest
from moto.server import ThreadedMotoServer

from tests.production.crowd import Browser, Crowd
from tests.production.site import Site
from tests.servers import free_port, wait_for

pytestmark = pytest.mark.faults

# Far below the 30 s that SQLite's settings allow and botocore's 60 s, and far above what is needed.
HANGING_SECONDS = 20


class Bucket:
    def __init__(self):
        self.port = free_port()
        self.start()

    def start(self):
        self.server = ThreadedMotoServer("127.0.0.1", self.port, verbose=False)
        self.server.start()

    @contextmanager
    def absent(self):
        self.server.stop()
        try:
            yield
        finally:
            self.start()

    @contextmanager
    def silent(self):
        with self.absent(), socket.create_server(("127.0.0.1", self.port)):
            yield


@pytest.fixture(scope="module")
def bucket():
    bucket = Bucket()
    yield bucket
    bucket.server.stop()


@pytest.fixture(scope="module")
def site(bucket, tmp_path_factory):
    endpoint = f"http://127.0.0.1:{bucket.port}"
    keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
    boto3.client("s3", "us-east-1", endpoint_url=endpoint, **keys).create_bucket(Bucket="outages")
    with Site(
        tmp_path_factory.mktemp("outages"),
        EVALSITE_S3_BUCKET="outages",
        EVALSITE_S3_ENDPOINT=endpoint,
        EVALSITE_S3_REGION="us-east-1",
        AWS_EC2_METADATA_DISABLED="true",
        **{name.upper(): value for name, value in keys.items()},
    ) as site:
        site.study = site.call("open_study", listings=200, team=13, annotators_per_listing=13)
        site.gunicorn(EVALSITE_WEB_PROCESSES="1")
        yield site


def ask(site, path, body=None, **headers):
    """As the project's admin. Returns the status, the type and the text."""
    headers |= {"Cookie": f"sessionid={site.study['session']}"}
    headers |= {"Authorization": f"Bearer {site.study['token']}"}
    with closing(HTTPConnection("127.0.0.1", site.port, timeout=HANGING_SECONDS)) as connection:
        connection.request("GET" if body is None else "POST", path, body, headers)
        reply = connection.getresponse()
        assert (reply.getheader("Retry-After") in ("1", "5")) == (reply.status == 503)
        return reply.status, reply.getheader("Content-Type").split(";")[0], reply.read().decode("latin-1")


def upload(site):
    body = '--x\r\nContent-Disposition: form-data; name="files"; filename="t.txt"\r\n\r\nA lamp\r\n--x--\r\n'
    form = {"Content-Type": "multipart/form-data; boundary=x"}
    return ask(site, f"/api/v1/projects/{site.study['project']}/uploads/", body, **form)


def reading_works(site):
    project, campaign = site.study["project"], site.study["campaign"]
    paths = ["/healthz", f"/projects/{project}/", f"/campaigns/{campaign}/", "/api/v1/projects/"]
    return [ask(site, path)[0] for path in paths] == [200] * len(paths)


def test_while_a_writer_is_stuck_pages_are_read_and_answers_are_kept_for_later(site):
    database = sqlite3.connect(site.folder / "data" / "evalsite.sqlite3", timeout=30, isolation_level=None)
    with closing(database), Crowd(site.port, site.study["links"][1:], pause=0.5) as crowd:
        crowd.goes_on(1)
        database.execute("BEGIN IMMEDIATE")
        wait_for(lambda: crowd.errors[503] > len(crowd.browsers), HANGING_SECONDS)
        assert reading_works(site)
        # These results have not been computed before, and cannot be stored now.
        assert ask(site, f"/campaigns/{site.study['campaign']}/results/")[0] == 200
        status, kind, text = upload(site)
        assert (status, kind) == (503, "application/json") and "is busy" in json.loads(text)["detail"]
        database.execute("ROLLBACK")
        crowd.goes_on(1)
    assert set(crowd.errors) == {503}
    ledger = site.call("ledger")
    assert (sorted(ledger["answers"]), ledger["faults"]) == (sorted(crowd.acknowledged), {})


@pytest.mark.parametrize("fault", ["silent", "absent"])
def test_while_the_bucket_does_not_answer_only_its_files_are_refused(site, bucket, fault):
    annotator = Browser(site.port, site.study["links"][0])
    annotator.refill()
    picture = annotator.screens[0]["picture"]
    annotator.seen.update(screen["picture"] for screen in annotator.screens)
    assert ask(site, picture)[:2] == (200, "image/jpeg")
    with getattr(bucket, fault)():
        # If each took a thread for even three seconds, the last would seem to hang.
        replies = []
        askers = [threading.Thread(target=lambda: replies.append(ask(site, picture)[0])) for _ in range(40)]
        for asker in askers:
            asker.start()
        assert reading_works(site)
        annotator.judge_one()
        for asker in askers:
            asker.join()
        assert replies == [503] * 40 and not annotator.errors
        for headers, expected in [
            ({}, "text/html"),
            ({"HX-Request": "true"}, "text/plain"),
            ({"Accept": "application/json"}, "application/json"),
        ]:
            status, kind, text = ask(site, picture, **headers)
            assert (status, kind) == (503, expected) and "holds its files" in text
        assert upload(site)[:2] == (503, "application/json")
    wait_for(lambda: ask(site, picture)[0] == 200)
    assert upload(site)[0] == 201
    assert "Traceback" not in site.logs()
