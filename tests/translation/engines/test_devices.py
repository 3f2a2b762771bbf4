"""A GPU that torch cannot use. Its failing call is a stand-in, with the words of CUDA and of torch."""

import os
import subprocess
import sys

import pytest
from django.urls import reverse

from core.errors import Refusal
from tests.paths import ROOT
from training.models import TrainedModel
from training.translate_job import record_device
from worker.execution import claim
from worker.models import Job
from worker.presence import device_for, report_presence

torch = pytest.importorskip("torch")

from translation.engines.neural.devices import GPU, choose_device, find_gpu  # noqa: E402

OLD_CARD = "CUDA error: no kernel image is available for execution on the device"
OLD_DRIVER = "The NVIDIA driver on your system is too old (found version 12040)"


def device(choice):
    return choose_device({"device": choice, "threads": torch.get_num_threads()}).type


@pytest.fixture
def card(monkeypatch):
    """`card(error)` puts in a GPU on which every operation raises that error, or works if it is None."""
    ones = torch.ones

    def put_in(error, count=1):
        def on_card(*size, device=None, **options):
            if device == "cuda" and error:
                raise error
            return ones(*size, **options)

        monkeypatch.setattr(torch, "ones", on_card)
        monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: True)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: count)
        monkeypatch.setattr(torch.cuda, "get_device_name", lambda: "Stand-in 9000")

    find_gpu.cache_clear()
    yield put_in
    find_gpu.cache_clear()


@pytest.mark.parametrize(
    ("error", "reason"),
    [
        (
            torch.AcceleratorError(f"{OLD_CARD}\nFor debugging consider passing CUDA_LAUNCH_BLOCKING=1"),
            OLD_CARD,
        ),
        (RuntimeError(f"{OLD_DRIVER}."), OLD_DRIVER),
    ],
)
def test_an_old_card_or_driver_falls_back_to_the_cpu_and_says_why(card, caplog, error, reason):
    card(error)
    assert (device("cpu"), caplog.text) == ("cpu", "")
    assert device("auto") == "cpu"
    assert f"runs on the CPU: {reason}. docs/deployment.md" in caplog.text
    with pytest.raises(Refusal, match="the GPU cannot be used") as refusal:
        device("cuda")
    assert reason in str(refusal.value)


@pytest.mark.parametrize(
    ("engine", "error", "shown"),
    [("nmt_t", None, "Stand-in 9000"), ("nmt_t", RuntimeError(OLD_CARD), "CPU"), ("pbsmt", None, "CPU")],
)
def test_the_jobs_page_names_the_device_in_use(card, project, as_admin, engine, error, shown):
    card(error)
    job = Job.objects.create(project=project, kind="demo", label="Train", queue="gpu")
    record_device(claim(job.pk), TrainedModel(engine=engine))
    assert f"<td>{shown}</td>" in as_admin.get(reverse("worker:jobs", args=[project.pk])).text
    assert (OLD_CARD in as_admin.get(job.get_absolute_url()).text) == bool(error)


def test_a_card_that_works_is_used(card):
    card(None)
    assert (device("auto"), find_gpu()) == ("cuda", GPU("Stand-in 9000"))


def test_a_machine_without_a_card_hears_nothing_of_it(card, caplog):
    card(RuntimeError("Found no NVIDIA driver on your system."), count=0)
    assert (device("auto"), caplog.text) == ("cpu", "")


def test_a_card_that_is_full_is_tried_again(card):
    card(torch.OutOfMemoryError("CUDA out of memory."))
    with pytest.raises(Refusal, match="The GPU ran out of memory"):
        device("auto")
    card(None)
    assert device("auto") == "cuda"


def test_a_worker_is_not_listed_with_a_card_that_its_torch_does_not_use(
    tmp_path, monkeypatch, project, as_admin
):
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho Stand-in 9000")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    report_presence(["gpu"], device_for(["gpu"]))
    page = as_admin.get(reverse("worker:jobs", args=[project.pk])).text
    reason = "" if torch.backends.cuda.is_built() else ", not the GPU: this build of PyTorch has no CUDA"
    assert f"on CPU{reason}<" in page


@pytest.mark.parametrize("module", ["translation.engines.neural.backend", "benchmarks.gpu"])
def test_triton_is_switched_off_before_torch_is_imported(module):
    script = f"""
import os, sys
def stop_at_torch(event, arguments):
    if event == "import" and arguments[0] == "torch":
        print(os.environ["TORCH_DISABLE_NATIVE_JIT"], flush=True)
        os._exit(0)
sys.addaudithook(stop_at_torch)
import {module}
"""
    environment = os.environ | {"TORCH_DISABLE_NATIVE_JIT": ""}
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, env=environment) == b"1\n"


def test_the_pinned_torch_knows_that_switch():
    from torch._native.common_utils import check_native_jit_disabled

    assert check_native_jit_disabled()
