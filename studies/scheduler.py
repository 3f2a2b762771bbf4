"""Taking a study from step to step. All its state is in the database, so it goes on after a restart."""

from collections.abc import Sequence
from contextlib import suppress

from django.db import transaction
from django.utils import timezone

from accounts.audit import record
from accounts.models import Project, User
from core.errors import Refusal
from studies.catalogue import OPTIONS
from studies.design import Design, require_engines, require_pictures
from studies.models import Step, Study
from studies.stages import Stage, Steps
from studies.standings import StageStatus, obstacle_to, standings_of, steps_of
from training.models import TrainedModel
from worker import jobs
from worker.execution import carrying_on


@transaction.atomic
def start_study(
    user: User | None, project: Project, design: Design, name: str = "", *, without_pictures: bool = False
) -> Study:
    design.check()
    if not without_pictures:
        require_pictures(design.test_set)
    study = project.studies.create(
        created_by=user,
        name=name or f"Three systems on {design.test_set}"[:200],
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
    """The sweeper's chore."""
    for study in Study.objects.filter(finished_at=None):
        with carrying_on():
            advance(study)


def advance(study: Study) -> None:
    """Start the steps whose turn has come."""
    standings = standings_of(study)
    if not _due(standings) and not all(standing.is_done for standing in standings):
        return
    with transaction.atomic():
        study.refresh_from_db(from_queryset=Study.objects.select_for_update())
        while due := _due(standings := standings_of(study)):
            _start(study, due[0], steps_of(study))
        if all(standing.is_done for standing in standings) and not study.finished_at:
            study.finished_at = timezone.now()
            study.save(update_fields=["finished_at"])
            study.held_sets.all().delete()


@transaction.atomic
def resume(study: Study) -> None:
    """Try the stopped steps again. Those whose work has been deleted are redone."""
    study.refresh_from_db(from_queryset=Study.objects.select_for_update())
    standings = standings_of(study)
    if any(standing.is_stopped for standing in standings) and (obstacle := obstacle_to(study)):
        raise Refusal(obstacle)
    lost = {standing.stage.name for standing in standings if standing.lost}
    for standing in standings:
        if standing.step is None or standing.is_done:
            continue
        job = standing.step.job
        if standing.lost or lost.intersection(standing.stage.needs):
            _stop(standing.step)
            standing.step.delete()
        elif standing.is_stopped and job and not job.retry_obstacle:
            jobs.retry(job)
        elif standing.is_stopped:
            standing.step.delete()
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


def _due(standings: Sequence[StageStatus]) -> list[Stage]:
    done = {standing.stage.name for standing in standings if standing.is_done}
    return [each.stage for each in standings if each.step is None and done.issuperset(each.stage.needs)]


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
