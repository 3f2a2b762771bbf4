"""Taking a study from step to step. All its state is in the database, so it goes on after a restart."""

from collections.abc import Sequence
from contextlib import suppress

from django.db import transaction
from django.utils import timezone

from accounts.audit import record
from accounts.models import Project, User
from core.errors import Refusal
from studies.catalogue import OPTIONS
from studies.design import Design, require_engines
from studies.models import Step, Study
from studies.stages import Stage, Steps
from studies.status import StageStatus, obstacle_to, statuses_of, steps_of
from training.models import TrainedModel
from worker import jobs
from worker.execution import carrying_on


@transaction.atomic
def start_study(user: User | None, project: Project, design: Design) -> Study:
    design.check()
    study = project.studies.create(
        created_by=user,
        name=design.name or f"Three systems on {design.test_set}"[:200],
        options=design.options,
        seed=design.seed,
        tokenized=design.tokenized,
    )
    design.assign_to(study)
    advance(study)
    return study


@transaction.atomic
def start_demo(user: User | None, project: Project) -> Study:
    """A project has one demo study: asking again gives the same."""
    require_engines()
    Project.objects.select_for_update().get(pk=project.pk)
    defaults = {"created_by": user, "name": "Three systems on a generated catalogue", "options": OPTIONS}
    study, _ = project.studies.get_or_create(demo=True, defaults=defaults)
    advance(study)
    return study


def advance_all() -> None:
    """The sweeper calls this regularly, which is what moves studies on."""
    for study in Study.objects.filter(finished_at=None):
        with carrying_on():
            advance(study)


def advance(study: Study) -> None:
    """Start the steps whose turn has come."""
    statuses = statuses_of(study)
    if not _due(statuses) and not all(status.is_done for status in statuses):
        return
    with transaction.atomic():
        study.refresh_from_db(from_queryset=Study.objects.select_for_update())
        while due := _due(statuses := statuses_of(study)):
            _start(study, due[0], steps_of(study))
        if all(status.is_done for status in statuses) and not study.finished_at:
            study.finished_at = timezone.now()
            study.save(update_fields=["finished_at"])
            study.held_sets.all().delete()


@transaction.atomic
def resume(study: Study) -> None:
    """Try the stopped steps again. Those whose work has been deleted are redone."""
    study.refresh_from_db(from_queryset=Study.objects.select_for_update())
    statuses = statuses_of(study)
    if any(status.is_stopped for status in statuses) and (obstacle := obstacle_to(study)):
        raise Refusal(obstacle)
    lost = {status.stage.name for status in statuses if status.lost}
    for status in statuses:
        if status.step is None or status.is_done:
            continue
        job = status.step.job
        if status.lost or lost.intersection(status.stage.needs):
            _stop(status.step)
            status.step.delete()
        elif status.is_stopped and job and not job.retry_obstacle:
            jobs.retry(job)
        elif status.is_stopped:
            status.step.delete()
    advance(study)


@transaction.atomic
def delete_study(user: User, study: Study) -> None:
    """Its work stops. The sets, models, runs and campaign that it has made stay."""
    Study.objects.select_for_update().filter(pk=study.pk).first()
    for step in steps_of(study).values():
        _stop(step)
    record(user, study.project, "deleted", f"study {study}")
    study.delete()


def _stop(step: Step) -> None:
    if step.job and step.job.is_live:
        with suppress(Refusal):  # it has just ended
            jobs.cancel(step.job)


def _due(statuses: Sequence[StageStatus]) -> list[Stage]:
    done = {status.stage.name for status in statuses if status.is_done}
    return [each.stage for each in statuses if each.step is None and done.issuperset(each.stage.needs)]


def _start(study: Study, stage: Stage, steps: Steps) -> None:
    try:
        with transaction.atomic():
            started = stage.start(study, steps)
    except Refusal as refusal:
        study.steps.create(name=stage.name, refusal=str(refusal))
        return
    if isinstance(started, TrainedModel):
        study.steps.create(name=stage.name, model=started, job=started.job)
    else:
        study.steps.create(name=stage.name, job=started)
