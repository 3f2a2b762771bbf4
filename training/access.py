from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet

from accounts.access import Visitor, access_owned
from accounts.models import Project
from core.errors import Refusal
from listings.access import sets_of
from listings.models import ListingSet
from training.models import TrainedModel, Trial
from worker.models import Job


def models_of(project: Project) -> QuerySet[TrainedModel]:
    return project.trained_models.select_related("job")


def access_model(user: Visitor, model_id: int, *, admin: bool = False) -> TrainedModel:
    return access_owned(user, TrainedModel.objects.select_related("job"), model_id, admin=admin)


def access_trial(user: Visitor, trial_id: int) -> Trial:
    return access_owned(user, Trial.objects.select_related("job", "picture"), trial_id, via="model__project")


def jobs_of(model: TrainedModel) -> QuerySet[Job]:
    return model.project.jobs.filter(arguments__model_id=model.pk)


def model_for_job(model_id: int) -> TrainedModel:
    if model := TrainedModel.objects.filter(pk=model_id).first():
        return model
    raise Refusal("The model has been deleted.")


def sets_by_id(project: Project, set_ids: Sequence[int]) -> list[ListingSet]:
    found = sets_of(project).in_bulk(set_ids)
    if missing := [set_id for set_id in set_ids if set_id not in found]:
        raise Refusal(f"{project} has no set with the id {missing[0]}. It may have been deleted.")
    return [found[set_id] for set_id in dict.fromkeys(set_ids)]


def set_by_id(project: Project, set_id: int) -> ListingSet:
    return sets_by_id(project, [set_id])[0]


def job_inputs(job: Job) -> list[list[object]]:
    """For `worker.retries`: the state of the sets that one of this app's jobs reads."""
    asked = job.arguments
    set_ids = [asked["set_id"]] if "set_id" in asked else []
    if "model_id" in asked:
        model = model_for_job(asked["model_id"])
        if "trial_id" in asked and not model.trials.filter(pk=asked["trial_id"]).exists():
            raise Refusal("The output has been deleted.")
        if job.kind == "train_model":
            set_ids += model.uses.values_list("listing_set", flat=True)
    if job.kind == "study_corpora":
        set_ids += [*asked["training"], *asked["test"]]
    sets = sets_of(job.project).filter(pk__in=set_ids)
    if len(sets) < len(set(set_ids)):
        raise Refusal("A set that this job needs has been deleted.")
    return [
        [each.revision, each.listing_count, each.picture_count, each.source_language, each.target_language]
        for each in sets
    ]


def with_sets(project: Project, values: dict[str, Any]) -> dict[str, Any]:
    """The values, with the project's sets for the ids in fields named *_set and *_sets."""
    one = {name: set_by_id(project, pk) for name, pk in values.items() if name.endswith("_set") and pk}
    several = {name: sets_by_id(project, ids) for name, ids in values.items() if name.endswith("_sets")}
    return values | one | several
