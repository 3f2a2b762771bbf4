"""Models in and out: the model folder as a zip file, and PBSMT's language model as ARPA."""

import gzip
import json
import shutil
from dataclasses import asdict
from pathlib import Path, PurePath
from uuid import uuid4

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.http import FileResponse
from django.urls import reverse
from django.utils.text import slugify

from accounts.audit import record
from accounts.models import Project, User
from core.errors import Refusal
from training.access import model_for_job
from training.lifecycle import create_model, free_name, require_ready
from training.models import TrainedModel
from translation.engines import get_engine
from translation.engines.folder import MAX_BYTES, RECORD, ModelRecord, damaged, pack, unpack
from translation.engines.models import load
from translation.metrics import Settings
from worker.attempts import Attempt
from worker.jobs import enqueue
from worker.models import Job
from worker.scratch import scratch_folder
from worker.storage import discarded_if_stopped, readable, store


def upload_model(user: User, project: Project, file: File, name: str = "") -> TrainedModel:
    if file.size > MAX_BYTES:
        raise Refusal(f"{file.name} is larger than the limit of {MAX_BYTES // 2**30} GB.")
    name = name or free_name(project, PurePath(file.name or "Model").stem[:190])
    unsaved = TrainedModel(project=project)
    stored = default_storage.save(f"{unsaved.folder}/{uuid4().hex}.upload", file)
    try:
        with transaction.atomic():
            model = create_model(project, name, key=unsaved.key, uploaded=True)
            arguments = {"model_id": model.pk, "stored": stored}
            model.job = enqueue("read_model", project, f"Read the model {model}", arguments, user=user)
            model.save(update_fields=["job"])
    except Refusal:
        default_storage.delete(stored)
        raise
    return model


def reading_job(attempt: Attempt, model_id: int, stored: str) -> None:
    model = model_for_job(model_id)
    with scratch_folder(attempt) as scratch:
        found = unpack(readable(stored, scratch), scratch / "model")
        _check_storable(found)
        if get_engine(found.engine).installed:
            load(scratch / "model")
        # Packed anew, so that nothing else in the upload is ever handed out.
        pack(scratch / "model", scratch / "model.zip")
        archive = store(model.folder, scratch / "model.zip")
    same = {
        name: getattr(found, name) for name in ("engine", "source_language", "target_language", "tokenized")
    }
    with discarded_if_stopped([archive]), attempt.writing():
        TrainedModel.objects.filter(pk=model_id).update(archive=archive, record=asdict(found), **same)
        attempt.finish({"url": model.get_absolute_url(), "model": model.pk})
    default_storage.delete(stored)


def unpacked(model: TrainedModel, scratch: Path) -> Path:
    unpack(readable(str(model.archive), scratch), scratch / "model")
    return scratch / "model"


def download_model(user: User, model: TrainedModel) -> FileResponse:
    require_ready(model)
    record(user, model.project, "exported", f"model {model}")
    return _attachment(model, str(model.archive), "zip")


def start_arpa_export(user: User, model: TrainedModel) -> Job:
    require_ready(model)
    if model.engine != "pbsmt":
        raise Refusal(f"{model} has no n-gram language model. Only PBSMT models have one.")
    label = f"Export the language model of {model}"
    return enqueue(
        "export_arpa", model.project, label, {"model_id": model.pk}, user=user, key=f"arpa:{model.pk}"
    )


def arpa_job(attempt: Attempt, model_id: int) -> None:
    from translation.engines.pbsmt.backend import export_arpa  # imports numba

    model = model_for_job(model_id)
    result = {"url": model.get_absolute_url(), "download": reverse("api:model_arpa", args=[model.pk])}
    if model.arpa:
        attempt.finish(result)
        return
    with scratch_folder(attempt) as scratch:
        export_arpa(unpacked(model, scratch), scratch / "arpa")
        with (scratch / "arpa").open("rb") as text, gzip.open(scratch / "arpa.gz", "wb", 3) as packed:
            shutil.copyfileobj(text, packed)
        stored = store(model.folder, scratch / "arpa.gz")
    with discarded_if_stopped([stored]), attempt.writing():
        TrainedModel.objects.filter(pk=model_id).update(arpa=stored)
        attempt.finish(result)


def download_arpa(user: User, model: TrainedModel) -> FileResponse:
    if not model.arpa:
        raise Refusal(f"The language model of {model} has not been exported yet. Export it first.")
    record(user, model.project, "exported", f"the language model of {model}")
    return _attachment(model, str(model.arpa), "arpa.gz")


def _attachment(model: TrainedModel, stored: str, extension: str) -> FileResponse:
    name = f"{slugify(model.name, allow_unicode=True) or 'model'}.{extension}"
    return FileResponse(default_storage.open(stored), as_attachment=True, filename=name)


def _check_storable(found: ModelRecord) -> None:
    """The engines accept some values that a database cannot hold."""
    for language in (found.source_language, found.target_language):
        if len(language) > 35:
            raise damaged(f"{RECORD} has no valid language")
        Settings(language=language)
    text = json.dumps(asdict(found), ensure_ascii=False)
    if not -1 <= found.dev_bleu <= 101 or "\\u0000" in text or text.encode(errors="replace").decode() != text:
        raise damaged(f"{RECORD} holds a value that cannot be stored")
