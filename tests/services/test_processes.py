"""With a real worker, and with real models."""

import threading

import pytest
from django.urls import reverse

from services.translations import start_translations
from tests import make
from tests.jobs import run_queued
from tests.loopback_services import Sent
from tests.production.processes import Processes, database_url
from tests.servers import wait_for
from tests.services.helpers import outputs_of, site_admin, translator_of
from tests.worker.harness import WorkerProcess, reaches, sweep_a_while_later
from worker import jobs
from worker.pool import GRACE_SECONDS

pytestmark = pytest.mark.slow


@pytest.mark.django_db(transaction=True)
def test_a_kill_repeats_only_the_requests_in_flight_and_a_cancel_none(project, llm, tmp_path, settings):
    texts, killed, cancelled = (
        [f"chair {number}" for number in range(20)],
        threading.Event(),
        threading.Event(),
    )

    def stalling(text):
        if (number := texts.index(text)) >= 5:
            (killed if number < 12 else cancelled).wait(90)
        return text.upper()

    llm.translate = stalling
    [translation] = start_translations(
        None, translator_of(project, llm, 3), [make.listing_set(project, texts)]
    )
    job = translation.job
    with Processes(
        tmp_path, DATABASE_URL=database_url(), EVALSITE_SECRET_KEY=settings.SECRET_KEY
    ) as processes:
        worker = WorkerProcess(processes)
        worker.start()
        wait_for(lambda: len(llm.requests) == 8)
        processes.kill(worker.process)
        killed.set()
        sweep_a_while_later()
        worker.start()

        wait_for(lambda: len(llm.requests) == 18)
        jobs.cancel(job)
        threading.Timer(GRACE_SECONDS + 1, cancelled.set).start()
        reaches(job, state="cancelled")
        assert (translation.answers.count(), len(llm.requests)) == (15, 18)

        llm.script.append(Sent(429, "", {"Retry-After": "1"}))
        wait_for(lambda: not job.retry_obstacle)
        jobs.retry(job)
        reaches(job, state="done")
    translation.refresh_from_db()
    assert outputs_of(translation.run) == [text.upper() for text in texts]
    assert job.attempt == 4
    assert sorted(llm.texts[:18]) == sorted(texts[:15] + texts[5:8])
    assert len(llm.requests) == len(texts) + 3 + 1


def run_through_the_api(project, sources, **translator):
    api, titles = make.api_of(site_admin()), make.listing_set(project, sources)
    made = api.post(reverse("api:translators", args=[project.pk]), translator, format="json").json()
    [started] = api.post(reverse("api:translations", args=[made["id"]]), {"listing_set": titles.pk}).json()[
        "translations"
    ]
    run_queued()
    job = project.jobs.get(pk=started["job"])
    assert (job.state, job.error) == ("done", "")
    return job, titles.runs.get()


def test_a_real_openai_compatible_server_translates_through_the_site(project, llama_server):
    values = {
        "kind": "openai",
        "address": llama_server.address,
        "key": llama_server.key,
        "allow_private": True,
    }
    connection = make.api_of(site_admin()).post(reverse("api:connections", args=[project.pk]), values).json()
    chosen = {"connection": connection["id"], "model": llama_server.model, "options": {"max_tokens": 100}}
    _, run = run_through_the_api(project, ["Good morning", "word " * 3000], kind="openai", **chosen)
    assert [bool(text) for text in outputs_of(run)] == [True]
    assert "context size" in run.signature.translation.failures.get().problem
    assert run.signature.usage["input_tokens"] > 50 and run.signature.usage["output_tokens"] > 1
    assert "model:smollm2" in run.signature.text


def test_a_hub_model_translates_on_the_gpu_queue_where_there_is_one(project, settings):
    pytest.importorskip("torch", reason="the neural extra is not installed")
    settings.GPU_WORKER = True
    job, run = run_through_the_api(project, ["The red chair"], kind="hub", model="google-t5/t5-small")
    assert (job.queue, run.name, outputs_of(run)) == ("gpu", "t5-small", ["Der rote Stuhl"])
    assert job.device and "answered:google-t5/t5-small@" in run.signature.text
