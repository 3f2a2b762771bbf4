"""The job that trains a model."""

import time
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from core.wording import listed
from listings.access import sets_of
from training.access import model_for_job
from training.checkpoints import Checkpoints
from training.corpora import training_data
from training.languages import fits
from training.models import SetUse, TrainedModel
from training.other_test_sets import OtherTestSets
from training.translate_job import record_device, start_translation
from translation.engines.base import CurvePoint, Monitor, TrainingData
from translation.engines.folder import pack
from translation.engines.training import data_for, train
from worker.attempts import Attempt
from worker.scratch import scratch_folder
from worker.storage import discarded_if_stopped, remove_folder, store


def training_job(attempt: Attempt, model_id: int) -> None:
    model = model_for_job(model_id)
    record_device(attempt, model)
    with scratch_folder(attempt) as scratch:
        data = _data_with_warnings(attempt, model, scratch)
        checkpoints, curve = Checkpoints(attempt, model.folder, scratch / "work"), Curve(attempt, model)
        checkpoints.restore()
        monitor = Monitor(curve.progress, curve.add, checkpoints.save, checkpoints.resumed)
        record = train(
            model.engine, data, scratch / "model", model.options, work=checkpoints.work, monitor=monitor
        )
        pack(scratch / "model", scratch / "model.zip")
        archive = store(model.folder, scratch / "model.zip")
    with discarded_if_stopped([archive]), attempt.writing():
        _write(attempt, model, archive=archive, record=asdict(record))
        model.refresh_from_db()
        result = {"url": model.get_absolute_url(), "model": model.pk}
        for test_set in model.sets(SetUse.Role.TEST):
            # A backward model cannot translate the forward test set. It has it only to avoid learning it.
            if not (model.backwards and fits(test_set, model.target_language, model.source_language)):
                result["translation_job"] = start_translation(attempt.job.created_by, model, test_set).pk
        attempt.save(checkpoint={})
        attempt.finish(result)
    # This removes the checkpoints. A .gz file is an ARPA export, which may have finished by now.
    remove_folder(model.folder, keeping=(archive, ".gz"))


class Curve:
    """Keeps the model's curve up to date while it trains."""

    def __init__(self, attempt: Attempt, model: TrainedModel) -> None:
        self.attempt, self.model = attempt, model
        self.points: list[dict[str, Any]] = model.curve
        self.fraction = 0.0
        self.first: tuple[float, float] | None = None  # the time and fraction of this attempt's first point

    def progress(self, done: float, total: float, message: str = "") -> None:
        self.fraction = done / total if total else 0
        self.attempt.progress(done, total, message)

    def add(self, point: CurvePoint) -> None:
        if point.seconds_left is None:
            point = replace(point, seconds_left=self._seconds_left())
        # A resumed attempt goes over the steps after its checkpoint again.
        self.points = [*(old for old in self.points if old["step"] < point.step), asdict(point)]
        _write(self.attempt, self.model, curve=self.points)

    def _seconds_left(self) -> float | None:
        started, fraction = self.first = self.first or (time.monotonic(), self.fraction)
        if self.fraction <= fraction:
            return None
        return (time.monotonic() - started) / (self.fraction - fraction) * (1 - self.fraction)


def _data_with_warnings(attempt: Attempt, model: TrainedModel, scratch: Path) -> TrainingData:
    """The warnings are stored at once, so that the model's page shows them while it trains."""
    engine, others = model.description, OtherTestSets(model)
    # A checkpoint fits only the data that it was made from, so a resumed job ignores sets added since.
    if not attempt.saved.get("checkpoint"):
        attempt.save(other_test_sets=[each.pk for each in others.likely(attempt.progress)])
    sets = list(sets_of(model.project).filter(pk__in=attempt.saved.get("other_test_sets", [])))
    data = training_data(model, others.lines(sets), scratch, attempt.progress)
    used, left_out = data_for(engine, data)
    warnings = left_out.sentences
    if sets and (left_out.pairs or left_out.monolingual_lines):
        names = listed([each.name for each in sets])
        reason = f"That includes the lines of {names}, which you may test on later."
        remedy = "To learn from them, train again with “Keep lines that the project's other sets have too”."
        warnings[-1] = " ".join([warnings[-1], reason, *others.losses(sets), remedy])
    if about_dev := engine.dev_warning(engine.settings(model.options), len(used.dev)):
        warnings.append(about_dev)
    _write(attempt, model, warnings=warnings)
    return data


def _write(attempt: Attempt, model: TrainedModel, **values: Any) -> None:
    with attempt.writing():
        TrainedModel.objects.filter(pk=model.pk).update(**values)
