"""Training and translating as jobs that get killed, cancelled and retaken."""

import tempfile
from pathlib import Path

import pytest
from django.core.files.storage import default_storage

from core.errors import Refusal
from listings.models import ListingSet
from listings.sets import delete_set
from tests import make
from tests.jobs import run_queued
from tests.training.helpers import (
    QUICK,
    ask_for,
    finished,
    needs_neural,
    outputs_of,
    references_of,
    shop_sets,
    trained,
)
from training import translate_job
from training.checkpoints import Checkpoints
from training.lifecycle import delete_model
from training.provenance import training_set_ids
from training.translate_job import start_translation
from translation.engines.folder import checksum
from translation.models import Run
from worker import jobs
from worker.attempts import Stopped
from worker.execution import claim, run_job
from worker.models import Job
from worker.scratch import scratch_folder
from worker.storage import picture_paths


class Killed(BaseException):
    """Leaves a job running with nobody at work, as the death of its worker does."""


def after_call(monkeypatch, owner, name, number, action):
    """Do something once, after the given call of a function."""
    original, calls = getattr(owner, name), []

    def watched(*arguments):
        result = original(*arguments)
        calls.append(arguments)
        if len(calls) == number:
            action()
        return result

    monkeypatch.setattr(owner, name, watched)
    return calls


def kill():
    raise Killed


def requeue(job):
    Job.objects.filter(pk=job.pk).update(state="queued")


def stored_files(model):
    return {f"{model.folder}/{name}" for name in default_storage.listdir(model.folder)[1]}


def test_a_model_is_trained_and_translates_its_test_set(sets):
    model = trained(sets, test_set=sets.test)
    [run] = sets.test.runs.filter(published=True)
    assert (run.name, run.system.type) == ("PBSMT", "SMT")
    assert sum(a == b for a, b in zip(outputs_of(run), references_of(sets.test), strict=True)) >= 18
    assert (model.job.queue, model.job.device) == ("long", "CPU")
    [warning] = model.warnings
    assert warning.startswith("The dev data has only 10 pairs. Tuning PBSMT on 50 dev pairs or fewer")
    assert (model.record["pairs"], model.record["dev_pairs"]) == (150, 10)
    assert stored_files(model) == {model.archive.name}
    assert training_set_ids(run) == [sets.train.pk]
    assert training_set_ids(make.run(sets.test, "Uploaded", lambda n: "x")) == []


@pytest.mark.parametrize(
    ("engine", "mishap"),
    [("pbsmt", "kill"), ("pbsmt", "cancel"), pytest.param("nmt_t", "kill", marks=needs_neural)],
)
def test_interrupted_training_resumes_and_ends_with_the_same_model(sets, monkeypatch, engine, mishap):
    options = {"options": {**QUICK[engine], **({"epochs": 2} if engine == "nmt_t" else {})}}
    saves = after_call(monkeypatch, Checkpoints, "save", 0, None)
    unbroken = trained(sets, engine, **options)
    model = ask_for(sets, engine, **options)
    needed = len(saves)
    after_call(
        monkeypatch, Checkpoints, "save", 2, kill if mishap == "kill" else lambda: jobs.cancel(model.job)
    )
    if mishap == "kill":
        with pytest.raises(Killed):
            run_queued()
        requeue(model.job)
    else:
        run_queued()
        jobs.retry(model.job)
    before = len(saves)
    finished(model.job)
    model.refresh_from_db()
    assert len(saves) - before == needed - 2
    assert model.job.log.count("Resuming from") == 1 and "started again" not in model.job.log
    assert model.record["files"] == unbroken.record["files"]
    assert [point["step"] for point in model.curve] == [point["step"] for point in unbroken.curve]
    assert stored_files(model) == {model.archive.name}


def test_the_log_claims_no_resume_from_a_checkpoint_that_no_longer_fits(sets, monkeypatch):
    model = ask_for(sets, options={"tuning_rounds": 0})
    after_call(monkeypatch, Checkpoints, "save", 1, lambda: jobs.cancel(model.job))
    run_queued()
    sets.train.listings.filter(position=0).update(references=["Ein ganz anderer Titel"])
    jobs.retry(model.job)
    finished(model.job)
    assert "Resuming" not in model.job.log and model.job.log.count("training has started again") == 1


def test_a_stale_attempt_cannot_touch_a_newer_attempts_checkpoint(sets, tmp_path, monkeypatch):
    model = ask_for(sets)

    def attempt_with(content):
        requeue(model.job)
        checkpoints = Checkpoints(claim(model.job.pk), model.folder, tmp_path / content)
        checkpoints.restore()
        checkpoints.work.mkdir(exist_ok=True)
        (checkpoints.work / "state").write_text(content)
        return checkpoints

    stale = attempt_with("old")
    stale.save()
    (stale.work / "state").write_text("old, and later")
    # The job is retaken while the stale attempt is in the middle of storing its file.
    after_call(monkeypatch, default_storage, "save", 1, lambda: attempt_with("new").save())
    with pytest.raises(Stopped):
        stale.save()
    model.job.refresh_from_db()
    [name] = stored_files(model)
    assert model.job.saved["checkpoint"] == {"state": name}
    with default_storage.open(name) as file:
        assert file.read() == b"new"


def test_a_killed_attempts_scratch_folder_is_removed_by_the_next(sets, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    first, second = ask_for(sets).job, ask_for(sets).job
    with scratch_folder(claim(first.pk)) as dead, scratch_folder(claim(second.pk)) as alive:
        requeue(first)
        with scratch_folder(claim(first.pk)) as new:
            assert (dead.exists(), alive.exists(), new.exists()) == (False, True, True)
    assert list(Path(tmp_path).iterdir()) == []


def test_a_killed_translation_goes_on_where_it_was_and_is_published_once(sets, pbsmt, monkeypatch):
    finished(start_translation(None, pbsmt, sets.test))
    monkeypatch.setattr(translate_job, "CHUNK", 8)
    job = start_translation(None, pbsmt, sets.test)
    assert start_translation(None, pbsmt, sets.test) == job
    chunks = after_call(monkeypatch, translate_job, "add_outputs", 2, kill)
    with pytest.raises(Killed):
        run_queued()
    assert sets.test.runs.filter(published=True).count() == 1
    requeue(job)
    finished(job)
    run_job(job.pk)
    first, second = sets.test.runs.all()
    assert [len(texts) for _, texts in chunks] == [8, 8, 8, 4]
    assert (second.name, second.published, outputs_of(second)) == ("PBSMT (run 2)", True, outputs_of(first))


def test_a_cancelled_translation_leaves_nothing_and_can_be_retried(sets, pbsmt, monkeypatch):
    monkeypatch.setattr(translate_job, "CHUNK", 8)
    job = start_translation(None, pbsmt, sets.test)
    after_call(monkeypatch, translate_job, "add_outputs", 1, lambda: jobs.cancel(job))
    run_queued()
    assert not Run.objects.exists()
    jobs.retry(job)
    assert Run.objects.get(pk=finished(job)["run"]).output_count == 20


def test_a_model_keeps_its_sets_until_it_is_deleted_and_its_runs_after(sets, admin):
    model = trained(sets, test_set=sets.test)
    with pytest.raises(Refusal, match="the model PBSMT uses it"):
        delete_set(admin, sets.train)
    archive = model.archive.name
    delete_model(admin, model)
    run_queued()
    assert not default_storage.exists(archive)
    assert training_set_ids(sets.test.runs.get()) == [sets.train.pk]
    delete_set(admin, sets.train)
    assert training_set_ids(sets.test.runs.get()) == []


def test_deleting_a_model_stops_its_training(sets, admin, monkeypatch):
    model = ask_for(sets)
    job, folder = model.job, model.folder
    after_call(monkeypatch, Checkpoints, "save", 1, lambda: delete_model(admin, model))
    run_queued()
    job.refresh_from_db()
    assert job.state == "cancelled"
    assert not default_storage.exists(folder)
    with pytest.raises(Refusal, match="The model has been deleted"):
        jobs.retry(job)


def test_sets_that_state_no_language_can_be_trained_on(sets):
    ListingSet.objects.update(source_language="", target_language="")
    sets.train.refresh_from_db()
    trained(sets, dev_set=None, test_set=sets.test, options={"tuning_rounds": 0})
    assert "Stuhl in" in " ".join(outputs_of(sets.test.runs.get(published=True)))


def test_on_s3_training_resumes_and_pictures_are_fetched(project, s3, settings, monkeypatch, tmp_path):
    for name, value in s3.items():
        monkeypatch.setenv(name, value)
    options = {
        "bucket_name": s3["EVALSITE_S3_BUCKET"],
        "endpoint_url": s3["EVALSITE_S3_ENDPOINT"],
        "region_name": s3["EVALSITE_S3_REGION"],
    }
    bucket = {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": options}
    settings.STORAGES = {**settings.STORAGES, "default": bucket}
    sets = shop_sets(project, colourless=True)
    model = ask_for(sets, test_set=sets.test)
    after_call(monkeypatch, Checkpoints, "save", 2, lambda: jobs.cancel(model.job))
    run_queued()
    jobs.retry(model.job)
    finished(model.job)
    model.refresh_from_db()
    assert "Resuming" in model.job.log and stored_files(model) == {model.archive.name}
    assert sets.test.runs.get().output_count == 20
    paths = picture_paths(sets.test.listings.values_list("picture__file", flat=True), tmp_path)
    assert {checksum(path) for path in paths.values()} == {each.digest for each in project.pictures.all()}
