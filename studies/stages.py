"""The stages of a study: what each waits for, and how it starts. A `Step` records one that has started."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from campaigns.design.drafts import create_campaign
from campaigns.design.goals import GOALS, PAPERS_TASKS
from core.errors import Refusal
from core.parts import TITLE
from listings.models import ListingSet
from scoring.tables import metric_table
from studies.design import SYSTEMS, Design
from studies.models import Step, Study
from training.access import set_by_id
from training.experiments.back_translation import start_back_translation
from training.lifecycle import start_training
from training.models import TrainedModel
from training.translate_job import start_translation
from translation.engines import get_engine
from translation.models import Run
from worker.jobs import enqueue
from worker.models import Job

Steps = Mapping[str, Step]


@dataclass(frozen=True)
class Stage:
    name: str
    label: str
    needs: tuple[str, ...]
    # It returns the model or job that it has asked for, or nothing if the work is done already.
    start: Callable[[Study, Steps], TrainedModel | Job | None]
    # Whether what the step has made, or is making, for later steps has since been deleted.
    is_lost: Callable[[Step], bool] = lambda step: False


def stages_of(study: Study) -> list[Stage]:
    stages: list[Stage] = []

    def last() -> tuple[str, ...]:
        return tuple(stage.name for stage in stages[-1:])

    if study.demo:
        stages.append(Stage("catalogue", "Write the catalogue and draw its pictures", (), _catalogue))
    if study.demo or "monolingual_set" in study.sets:
        stages.append(
            Stage("train_backwards", "Train NMT_t backwards", last(), _train_backwards, _lost_model)
        )
        text = "Back-translate the monolingual set"
        stages.append(Stage("back_translate", text, last(), _back_translate, _lost_result))
    data = last()
    labels = {engine: get_engine(engine).label for engine in SYSTEMS}
    for engine, label in labels.items():
        stages.append(Stage(f"train_{engine}", f"Train {label}", data, partial(_train, engine), _lost_model))
    for engine, label in labels.items():
        text = f"Translate the test set with {label}"
        start = partial(_translate, engine)
        stages.append(Stage(f"translate_{engine}", text, (f"train_{engine}",), start, _lost_result))
    translated = tuple(f"translate_{engine}" for engine in SYSTEMS)
    return [
        *stages,
        Stage("score", "Score the translations", translated, _score),
        Stage("campaign", "Draft the adequacy and ranking campaign", translated, _draft),
    ]


def runs_of(steps: Steps) -> list[Run]:
    """The three systems' runs, once all have translated."""
    ids = [_result(steps[f"translate_{engine}"], "run") for engine in SYSTEMS]
    found = Run.objects.filter(published=True).select_related("system", "listing_set").in_bulk(ids)
    if len(found) < len(ids):
        raise Refusal("Some of the study's translations have been deleted.")
    return [found[run_id] for run_id in ids]


def _result(step: Step, key: str) -> int:
    if step.job is None:
        raise Refusal("The job of an earlier step has been deleted.")
    return step.job.result[key]


def _lost_model(step: Step) -> bool:
    return step.model is None or (step.job is None and not step.model.ready)


def _lost_result(step: Step) -> bool:
    return step.job is None or _result_is_gone(step.job)


def _result_is_gone(job: Job) -> bool:
    """A back-translation makes a set, and a translation a run."""
    if job.state != Job.State.DONE:
        return False
    kind, key = (Run, "run") if "run" in job.result else (ListingSet, "listing_set")
    return not kind.objects.filter(pk=job.result[key], published=True).exists()


def _model_of(step: Step) -> TrainedModel:
    if step.model is None:
        raise Refusal("The model of an earlier step has been deleted.")
    return step.model


def _catalogue(study: Study, steps: Steps) -> Job:
    label = "Write the demo's catalogue"
    return enqueue("write_catalogue", study.project, label, {"study_id": study.pk}, user=study.created_by)


def _train_backwards(study: Study, steps: Steps) -> TrainedModel:
    return start_training(study.created_by, study.project, Design.of(study).plan("nmt_t", backwards=True))


def _back_translate(study: Study, steps: Steps) -> Job:
    monolingual = set_by_id(study.project, study.sets["monolingual_set"])
    return start_back_translation(study.created_by, _model_of(steps["train_backwards"]), monolingual)


def _train(engine: str, study: Study, steps: Steps) -> TrainedModel:
    made = steps.get("back_translate")
    synthetic = [set_by_id(study.project, _result(made, "listing_set"))] if made else []
    return start_training(study.created_by, study.project, Design.of(study).plan(engine, synthetic))


def _translate(engine: str, study: Study, steps: Steps) -> Job:
    """Use the job that training queued, unless its run has been deleted or it cannot be retried."""
    training = steps[f"train_{engine}"]
    job = training.job and study.project.jobs.filter(pk=training.job.result["translation_job"]).first()
    if job and not _result_is_gone(job) and not (job.can_retry and job.retry_obstacle):
        return job
    test_set = set_by_id(study.project, study.sets["test_set"])
    return start_translation(study.created_by, _model_of(training), test_set)


def _score(study: Study, steps: Steps) -> Job | None:
    return metric_table(runs_of(steps)).job


def _draft(study: Study, steps: Steps) -> None:
    runs = runs_of(steps)
    study.campaign = create_campaign(
        runs[0].listing_set,
        runs,
        PAPERS_TASKS,
        **GOALS["listing_study"].settings,
        name=study.name,
        seed=study.seed % 10**9,
        judged_parts=[TITLE] if runs[0].listing_set.parts else [],
    )
    study.save(update_fields=["campaign"])
