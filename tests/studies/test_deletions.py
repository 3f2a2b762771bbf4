"""Deleting what a study needs is refused, or the step is redone. PBSMT stands in for every engine here."""

from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection
from django.urls import reverse

from core.errors import Refusal
from listings.sets import delete_set
from studies import scheduler
from studies.design import Design
from studies.status import state_of, statuses_of, steps_of
from tests.jobs import run_next, run_queued
from tests.training.helpers import monolingual_set
from tests.translation.engines.shop import titles
from training.lifecycle import delete_model
from training.plans import TrainingPlan
from translation.models import Run
from translation.runs import delete_run
from worker import jobs
from worker.models import Job


@pytest.fixture
def study(sets, project, monkeypatch):
    plan = Design.plan

    def quick_plan(design, *arguments, **options):
        values = vars(plan(design, *arguments, **options))
        return TrainingPlan(**values | {"engine": "pbsmt", "options": {"tuning_rounds": 0}})

    monkeypatch.setattr(Design, "plan", quick_plan)
    monkeypatch.setattr("studies.design.what_is_missing", lambda: "")
    sets.german = monolingual_set(project, [pair.target for pair in titles()[30:36]])
    design = Design([sets.train], sets.test, sets.dev, sets.german, name="Mine", without_pictures=True)
    return scheduler.start_study(None, project, design)


def stopped(study):
    return [stage.stage.name for stage in statuses_of(study) if stage.is_stopped]


def run_until(study, stage):
    """Until that step's job is done. The steps after it have not been started."""
    while not any(each.is_done and each.stage.name == stage for each in statuses_of(study)):
        scheduler.advance(study)
        assert run_next(), [(each.stage.name, each.state, each.error) for each in statuses_of(study)]


def offers_retry(client, study):
    return reverse("study:resume", args=[study.pk]) in client.get(study.get_absolute_url()).text


def test_whatever_is_deleted_on_the_way_the_study_ends_whole(study, sets, admin, as_admin):
    def retry(*expected):
        scheduler.advance(study)
        assert stopped(study) == list(expected) and offers_retry(as_admin, study)
        as_admin.post(reverse("study:resume", args=[study.pk]))
        assert state_of(study) == "running"

    with pytest.raises(Refusal, match="the unfinished study Mine uses it"):
        delete_set(admin, sets.german)
    run_until(study, "back_translate")
    delete_set(admin, study.project.sets.get(synthetic=True))
    delete_model(admin, steps_of(study)["train_backwards"].model)
    retry("train_backwards", "back_translate")

    run_until(study, "translate_pbsmt")
    steps = steps_of(study)
    delete_run(admin, Run.objects.get(pk=steps["translate_pbsmt"].job.result["run"]))
    delete_model(admin, steps["train_nmt_m"].model)
    # Its work is done, so it is not made again.
    delete_model(admin, steps["train_backwards"].model)
    retry("train_nmt_m", "translate_pbsmt", "translate_nmt_m")

    run_until(study, "translate_nmt_t")
    steps_of(study)["translate_nmt_t"].job.delete()
    retry("translate_nmt_t")

    run_until(study, "score")
    scheduler.advance(study)
    study.refresh_from_db()
    assert state_of(study) == "done" and Job.objects.filter(kind="train_model").count() == 6
    assert [entry.run.output_count for entry in study.campaign.campaign_runs.filter(run__published=True)] == [
        20,
        20,
        20,
    ]
    delete_set(admin, sets.german)


def test_a_study_that_cannot_go_on_says_why_and_offers_no_retry(study, sets, as_admin, api):
    job = steps_of(study)["train_backwards"].job
    jobs.cancel(job)
    study.project.sets.filter(pk=sets.german.pk).update(source_language="fr")
    assert not offers_retry(as_admin, study)
    assert "German only is fr" in api.post(reverse("api:resume_study", args=[study.pk])).data["detail"]

    study.project.sets.filter(pk=sets.german.pk).update(source_language="de")
    assert offers_retry(as_admin, study)
    sets.train.listings.update(source=" ")
    scheduler.resume(study)
    run_queued()
    assert not offers_retry(as_admin, study)
    assert "would end the same way again" in as_admin.get(study.get_absolute_url()).text


def test_a_study_from_before_an_upgrade_holds_its_sets_until_it_is_removed(study, sets, admin):
    study.held_sets.all().delete()
    migration = import_module("studies.migrations.0003_hold_sets_of_unfinished_studies")
    migration.hold_sets(apps, connection.schema_editor())
    assert {held.listing_set for held in study.held_sets.all()} == set(vars(sets).values())
    scheduler.delete_study(admin, study)
    delete_set(admin, sets.german)
