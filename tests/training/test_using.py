"""Training and using a model through the pages and the API."""

import gzip
import io
import json
import zipfile
from dataclasses import replace
from itertools import count

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from tests import make
from tests.jobs import run_next, run_queued
from tests.training.helpers import ask_for, finished, outputs_of
from training.models import TrainedModel, Trial
from training.translate_job import start_translation
from translation.engines import nmt_m, nmt_t
from translation.models import Run
from worker.models import Job


def job_of(response):
    assert response.status_code == 202, response.data
    return Job.objects.get(pk=response.data.get("job", response.data["id"]))


def archive_of(api, model):
    return b"".join(api.get(reverse("api:model_archive", args=[model.pk])).streaming_content)


def upload(api, project, content, name="Copy.zip"):
    response = api.post(
        reverse("api:upload_model", args=[project.pk]), {"file": SimpleUploadedFile(name, content)}
    )
    run_queued()
    return TrainedModel.objects.get(pk=response.data["id"])


def test_the_form_trains_with_the_chosen_engines_options_only(sets, as_admin, project):
    url = reverse("training:new", args=[project.pk])
    form = {"engine": "pbsmt", "training_sets": [sets.train.pk], "seed": 0, "nmt_t-epochs": "-1"}
    assert "less than or equal to 7" in as_admin.post(url, {**form, "pbsmt-order": 9}).text
    assert (
        "both a training set and the dev set" in as_admin.post(url, {**form, "dev_set": sets.train.pk}).text
    )
    response = as_admin.post(url, {**form, "pbsmt-order": 3, "pbsmt-tuning_rounds": 0, "name": "<b>Mine</b>"})
    run_queued()
    model = TrainedModel.objects.get()
    assert (model.record["seed"], model.record["settings"]["order"], len(model.curve)) == (0, 3, 1)
    page = as_admin.get(response.url).text
    assert "&lt;b&gt;Mine" in page and "<b>Mine" not in page
    assert b"Tuning rounds" in as_admin.get(reverse("training:chart", args=[model.pk, "dev_bleu"])).content


def test_a_running_models_page_gets_its_curves_and_time_left_when_they_change(sets, as_lead):
    model = ask_for(sets)
    Job.objects.update(state="running")
    TrainedModel.objects.update(curve=[{"step": 10, "loss": 4.0, "dev_bleu": None, "seconds_left": 300}])
    url = reverse("training:curves", args=[model.pk])
    response = as_lead.get(url)
    assert "Time left: 5\xa0minutes" in response.text and "loss.svg" in response.text
    assert "dev_bleu.svg" not in response.text
    assert as_lead.get(url, {"version": response.context["version"]}).status_code == 204


def test_without_the_neural_extra_pages_and_api_say_what_to_install(
    sets, project, as_admin, api, monkeypatch
):
    for module in (nmt_t, nmt_m):
        monkeypatch.setattr(module, "ENGINE", replace(module.ENGINE, requires=("not_installed_here",)))
    for route in ("training:new", "study:studies", "study:demo"):
        assert "evalsite[neural]" in as_admin.get(reverse(route, args=[project.pk])).text
    body = {"engine": "nmt_t", "training_sets": [sets.train.pk], "test_set": sets.test.pk}
    for route in ("api:models", "api:studies", "api:demo_study"):
        assert (
            "evalsite[neural]"
            in api.post(reverse(route, args=[project.pk]), body, format="json").data["detail"]
        )
    assert [engine["available"] for engine in api.get(reverse("api:engines")).data["results"]] == [
        True,
        False,
        False,
    ]


def test_neural_training_goes_to_the_gpu_queue_if_there_is_one(sets, settings):
    settings.GPU_WORKER = True
    assert [ask_for(sets, engine).job.queue for engine in ("pbsmt", "nmt_t")] == ["long", "gpu"]


def test_another_projects_sets_are_not_offered_or_taken(sets, project, api, as_admin):
    foreign = make.listing_set(make.project("Elsewhere"), name="Foreign")
    body = {"engine": "pbsmt", "training_sets": [foreign.pk]}
    assert (
        "has no set" in api.post(reverse("api:models", args=[project.pk]), body, format="json").data["detail"]
    )
    page = as_admin.post(reverse("training:new", args=[project.pk]), body).text
    assert "Select a valid choice" in page and "Foreign" not in page


def test_a_title_is_tried_while_training_waits(sets, pbsmt, api):
    training = ask_for(sets).job
    asked = api.post(reverse("api:try_title", args=[pbsmt.pk]), {"source": "Used: red chair"}).data
    assert run_next(["short"])
    training.refresh_from_db()
    assert training.state == "queued"
    explanation = api.get(reverse("api:trial", args=[asked["id"]])).data["explanation"]
    assert explanation["output"] == "Gebraucht: Stuhl in rot"
    assert any("chair" in pair["source"] and "Stuhl" in pair["target"] for pair in explanation["phrases"])


def test_an_output_is_explained_once_and_an_uploaded_one_is_not(sets, pbsmt, api, as_lead):
    run = Run.objects.get(pk=finished(start_translation(None, pbsmt, sets.test))["run"])
    uploaded, listing = make.run(sets.test, "Other", lambda n: "x"), sets.test.listings.first()
    page = as_lead.get(sets.test.get_absolute_url()).text
    assert [reverse("training:explain", args=[each.pk]) in page for each in (run, uploaded)] == [True, False]
    for _ in range(2):
        response = as_lead.post(reverse("training:explain", args=[run.pk]), {"id": listing.pk})
        run_queued()
    assert Trial.objects.get().explanation["output"] == outputs_of(run)[0]
    assert "Phrase by phrase" in as_lead.get(response.url).text
    assert (
        "were uploaded"
        in api.post(reverse("api:explain", args=[uploaded.pk]), {"listing": listing.pk}).data["detail"]
    )
    elsewhere = {"listing": sets.train.listings.first().pk}
    assert "no output" in api.post(reverse("api:explain", args=[run.pk]), elsewhere).data["detail"]


def test_a_downloaded_model_uploads_and_translates_alike(sets, pbsmt, api, project):
    copy = upload(api, project, archive_of(api, pbsmt))
    assert (copy.name, copy.engine, copy.record) == ("Copy", "pbsmt", pbsmt.record)
    body = {"listing_set": sets.test.pk}
    results = [finished(job_of(api.post(reverse("api:translate", args=[m.pk]), body))) for m in (pbsmt, copy)]
    first, second = (outputs_of(Run.objects.get(pk=result["run"])) for result in results)
    assert first == second and len(first) == 20
    assert project.log.filter(action="exported").exists()


def test_a_damaged_upload_says_what_is_wrong(pbsmt, api, project, as_admin):
    whole, numbers = archive_of(api, pbsmt), count()

    def with_record(**changes):
        file = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(whole)) as source, zipfile.ZipFile(file, "w") as target:
            for name in source.namelist():
                target.writestr(
                    name, json.dumps(pbsmt.record | changes) if name == "model.json" else source.read(name)
                )
        return file.getvalue()

    for content, message in [
        (whole[: len(whole) // 2], "cannot be read as a zip file"),
        (with_record(format=2), "has format 2"),
        (with_record(data_description="a\0b"), "cannot be stored"),
        (with_record(target_language="x" * 50), "no valid language"),
    ]:
        model = upload(api, project, content, f"{next(numbers)}.zip")
        assert message in as_admin.get(model.get_absolute_url()).text
        assert (
            "not ready" in api.post(reverse("api:try_title", args=[model.pk]), {"source": "x"}).data["detail"]
        )
    assert as_admin.get(reverse("training:models", args=[project.pk])).text.count("badge failed") == 4


def test_the_language_model_is_exported_as_arpa(pbsmt, api):
    url = reverse("api:model_arpa", args=[pbsmt.pk])
    assert "Export it first" in api.get(url).data["detail"]
    finished(job_of(api.post(url)))
    text = gzip.decompress(b"".join(api.get(url).streaming_content)).decode()
    assert text.startswith("\\data\\\n") and "\tstuhl in rot\t" in text


@pytest.mark.parametrize("options", [{"order": "5"}, {"order": [1]}, {"order": 10**400}, {"\0": 1}])
def test_odd_options_are_refused_by_the_api(sets, api, project, options):
    body = {"engine": "pbsmt", "training_sets": [sets.train.pk], "options": options}
    assert api.post(reverse("api:models", args=[project.pk]), body, format="json").status_code == 400
