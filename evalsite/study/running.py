"""Taking a study from step to step. All its state is in the database, so it goes on after a restart."""

from contextlib import suppress
from dataclasses import dataclass

from django.db import transaction
from django.utils import timezone

from accounts.log import record
from accounts.models import Project, User
from core.errors import Refusal
from evalsite.study.catalogue import OPTIONS
from evalsite.study.design import Design, require_engines
from evalsite.study.models import Step, Study
from evalsite.study.stages import Stage, Steps, stages_of
from translation.training.models import TrainedModel
from worker import jobs
from worker.models import Job
from worker.running import carrying_on

WAITING = "waiting"
STOPPED = (Job.State.FAILED, Job.State.CANCELLED)


@dataclass(frozen=True)
class Standing:
    """How far one stage has come."""

    stage: Stage
    step: Step | None

    @property
    def state(self) -> str:
        return self.step.state if self.step else WAITING

    @property
    def error(self) -> str:
        if self.step is None:
            return ""
        return self.step.refusal or (self.step.job.error if self.step.job else "")


@transaction.atomic
def start_study(user: User | None, project: Project, design: Design, name: str = "") -> Study:
    design.check()
    study = project.studies.create(
        created_by=user,
        name=name or f"Three systems on {design.test_set}"[:200],
        sets=design.set_ids,
        options=design.options,
        seed=design.seed,
        tokenized=design.tokenized,
    )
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


def steps_of(study: Study) -> dict[str, Step]:
    steps = study.steps.select_related("job", "model").defer("job__log", "job__saved", "model__curve")
    return {step.name: step for step in steps}


def standings_of(study: Study) -> list[Standing]:
    steps = steps_of(study)
    return [Standing(stage, steps.get(stage.name)) for stage in stages_of(study)]


def state_of(study: Study) -> str:
    """`done`, `running`, or `stopped` if a step waits to be tried again."""
    if study.finished_at:
        return "done"
    return "stopped" if any(step.state in STOPPED for step in steps_of(study).values()) else "running"


def advance_all() -> None:
    """The sweeper's chore."""
    for study in Study.objects.filter(finished_at=None):
        with carrying_on():
            advance(study)


def advance(study: Study) -> None:
    """Start the steps whose turn has come."""
    steps = steps_of(study)
    if not _due(study, steps) and not _all_done(study, steps):
        return
    with transaction.atomic():
        study.refresh_from_db(from_queryset=Study.objects.select_for_update())
        while due := _due(study, steps := steps_of(study)):
            _start(study, due[0], steps)
        if _all_done(study, steps) and not study.finished_at:
            study.finished_at = timezone.now()
            study.save(update_fields=["finished_at"])


def resume(study: Study) -> None:
    """Try the stopped steps again."""
    for step in steps_of(study).values():
        if step.state not in STOPPED:
            continue
        model_is_gone = step.job and step.job.kind == "train_model" and not step.model
        if step.job and not model_is_gone:
            jobs.retry(step.job)
        else:
            step.delete()
    advance(study)


@transaction.atomic
def delete_study(user: User, study: Study) -> None:
    """Its work stops. The sets, models, runs and campaign that it has made stay."""
    Study.objects.select_for_update().filter(pk=study.pk).first()
    for step in steps_of(study).values():
        if step.job and step.job.is_live:
            with suppress(Refusal):  # it has just ended
                jobs.cancel(step.job)
    record(user, study.project, "deleted", f"study {study}")
    study.delete()


def _done(steps: Steps) -> set[str]:
    return {name for name, step in steps.items() if step.state == Job.State.DONE}


def _due(study: Study, steps: Steps) -> list[Stage]:
    done = _done(steps)
    return [stage for stage in stages_of(study) if stage.name not in steps and done.issuperset(stage.needs)]


def _all_done(study: Study, steps: Steps) -> bool:
    return _done(steps).issuperset(stage.name for stage in stages_of(study))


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
