"""Downloads from the Hugging Face Hub, against a slow one on loopback."""

import hashlib
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from django.db import connection

from core.errors import Refusal
from core.progress import silent
from tests.jobs import run_queued
from tests.training.helpers import ask_for, needs_neural, shop_sets
from translation.engines import get_engine
from translation.engines.models import Model
from translation.engines.neural.downloads import download
from worker import jobs
from worker.models import LIVE, Job

pytestmark = needs_neural

WEIGHTS = bytes(range(250)) * 12_000
FILES = {"config.json": b"{}", "model.safetensors": WEIGHTS}


class Hub(BaseHTTPRequestHandler):
    """It sends a third of the weights, and the rest only once its gate is open."""

    def do_HEAD(self):
        if (content := FILES.get(self.path.rpartition("/")[2])) is None:
            self.send_response(404)
        else:
            self.send_response(200)
            self.send_header("ETag", f'"{hashlib.sha256(content).hexdigest()}"')
            self.send_header("X-Repo-Commit", "c" * 40)
        self.send_header("Content-Length", len(content or b""))
        self.end_headers()
        return content or b""

    def do_GET(self):
        content = self.do_HEAD()
        self.wfile.write(content[:1_000_000])
        if content is WEIGHTS:
            self.server.gate.wait(120)
            with suppress(OSError):
                self.wfile.write(content[1_000_000:])

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.gate, server.cache = threading.Event(), tmp_path / "hub"
    threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("HF_HOME", str(tmp_path))
    monkeypatch.setenv("HF_HUB_CACHE", str(server.cache))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    # This process may have read the variables already.
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(server.cache))
    yield server
    server.gate.set()
    server.shutdown()
    server.server_close()


def test_a_download_says_how_far_it_is_and_is_made_once(hub):
    reports = []

    def progress(*report):
        reports.append(report)
        if report[0] == 1_000_000:
            hub.gate.set()

    folder = download("shop/resnet", list(FILES), progress)
    assert (folder / "model.safetensors").read_bytes() == WEIGHTS
    assert reports[0][2] == "Downloading shop/resnet"
    assert (1_000_000, 3_000_000, "Downloading shop/resnet: 1.0 of 3.0 MB") in reports
    reports.clear()
    assert (download("shop/resnet", list(FILES), progress), reports) == (folder, [])


def test_a_download_that_fails_says_so(hub):
    with pytest.raises(Refusal, match=r"shop/resnet could not be downloaded \(\w+Error\)"):
        download("shop/resnet", ["absent.json"], silent)


def test_translating_with_pictures_reports_the_download_too(hub, tmp_path, monkeypatch):
    import torch

    from translation.engines.neural.decoder import NeuralDecoder
    from translation.engines.neural.features import Features

    def cancel(done, total, message):
        raise KeyboardInterrupt(message)

    monkeypatch.delenv("EVALSITE_RESNET", raising=False)
    decoder = NeuralDecoder(
        None, None, Features({"feature_cache": str(tmp_path)}, torch.device("cpu")), beam=1
    )
    with pytest.raises(KeyboardInterrupt, match="Downloading microsoft/resnet-50"):
        Model(get_engine("nmt_m"), None, None, decoder).translate(["chair"], [tmp_path / "a.png"], cancel)


def test_a_training_shows_its_download_and_is_cancelled_while_that_stalls(
    hub, project, transactional_db, monkeypatch
):
    monkeypatch.delenv("EVALSITE_RESNET", raising=False)
    job = ask_for(shop_sets(project, colourless=True), "nmt_m").job
    shown = Job.objects.filter(message="Downloading microsoft/resnet-50: 1.0 of 3.0 MB", fraction=1 / 3)

    def cancel_when_shown():
        live = Job.objects.filter(state__in=LIVE)
        while live.exists() and not shown.exists():
            time.sleep(0.1)
        if shown.exists():
            jobs.cancel(job)
        connection.close()

    watcher = threading.Thread(target=cancel_when_shown)
    watcher.start()
    run_queued()
    watcher.join()
    job.refresh_from_db()
    assert job.state == "cancelled" and not list(hub.cache.rglob("*.incomplete"))
    assert not list(hub.cache.rglob("model.safetensors"))
