"""Creating a model with the job that trains it, and deleting it with its files."""

from contextlib import suppress
from typing import Any

from django.db import transaction

from accounts.audit import record
from accounts.models import Project, User
from core.errors import Refusal
from core.wording import numbered_if_taken
from listings.pictures import discard_unused
from training.access import jobs_of, sets_by_id
from training.models import SetUse, TrainedModel, Trial
from training.plans import TrainingPlan, check_plan
from translation.availability import require_available
from translation.engines import get_engine
from translation.systems import systems_in_use
from web.uniqueness import refusing_duplicates
from worker.attempts import Attempt
from worker.jobs import cancel, enqueue
from worker.models import LIVE
from worker.storage import remove_folder


@transaction.atomic
def start_training(user: User | None, project: Project, plan: TrainingPlan) -> TrainedModel:
    check_plan(plan)
    engine, (source, target) = get_engine(plan.engine), plan.languages
    model = create_model(
        project,
        plan.name or free_name(project, f"{engine.label} backwards" if plan.backwards else engine.label),
        engine=engine.name,
        options={name: value for name, value in plan.options.items() if value is not None},
        source_language=source,
        target_language=target,
        backwards=plan.backwards,
        tokenized=plan.tokenized,
        seed=plan.seed,
        allow_overlap=plan.allow_overlap,
    )
    roles = {
        SetUse.Role.TRAINING: plan.training_sets,
        SetUse.Role.DEV: [plan.dev_set],
        SetUse.Role.MONOLINGUAL: plan.monolingual_sets,
        SetUse.Role.TEST: [plan.test_set],
    }
    for role, sets in roles.items():
        for each in sets_by_id(project, [each.pk for each in sets if each]):
            model.uses.create(listing_set=each, role=role)
    arguments = {"model_id": model.pk}
    model.job = enqueue("train_model", project, f"Train {model}", arguments, user=user, queue=engine.queue)
    model.save(update_fields=["job"])
    return model


def create_model(project: Project, name: str, **values: Any) -> TrainedModel:
    with refusing_duplicates(f"The project already has a model called {name}. Choose another name."):
        return project.trained_models.create(name=name, **values)


def free_name(project: Project, stem: str) -> str:
    """A name that no model or system has, so that the model's system can take it too."""
    taken = {
        *project.trained_models.values_list("name", flat=True),
        *systems_in_use(project).values_list("name", flat=True),
    }
    return numbered_if_taken(stem, taken)


def require_ready(model: TrainedModel) -> None:
    if not model.ready:
        raise Refusal(f"{model} is not ready yet. Wait until its job has finished.")


def require_usable(model: TrainedModel) -> None:
    require_ready(model)
    require_available(model.description)


@transaction.atomic
def delete_model(user: User, model: TrainedModel) -> None:
    """Its runs, and the sets that it back-translated, stay."""
    for job in jobs_of(model).filter(state__in=LIVE):
        with suppress(Refusal):  # it has just ended
            cancel(job)
    record(user, model.project, "deleted", f"model {model}")
    tried = model.trials.filter(listing=None, picture__isnull=False).values_list("picture", flat=True)
    arguments = {"folder": model.folder, "picture_ids": list(tried)}
    enqueue("purge_model", model.project, f"Delete {model}", arguments, user=user)
    model.delete()


def purge_job(attempt: Attempt, folder: str, picture_ids: list[int]) -> None:
    remove_folder(folder)
    still_tried = Trial.objects.filter(picture__in=picture_ids).values_list("picture", flat=True)
    discard_unused(set(picture_ids) - set(still_tried))
