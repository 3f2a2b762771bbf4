"""Translating and explaining one title while somebody waits. These jobs go to the short queue."""

from pathlib import Path
from typing import Any

from django.core.files import File
from django.db import transaction

from accounts.models import User
from core.errors import Refusal
from listings.models import Listing
from listings.picture_files import prepare_picture
from listings.pictures import store_picture
from training.access import model_for_job
from training.archives import unpacked
from training.lifecycle import require_usable
from training.models import TrainedModel, Trial
from translation.engines.base import Attention, Explanation
from translation.engines.models import Model, load
from translation.models import Run
from worker.attempts import Attempt
from worker.jobs import enqueue
from worker.scratch import scratch_folder
from worker.storage import readable

MAX_CHARACTERS = 2000
MAX_PICTURE_BYTES = 50 * 2**20

# The last model stays loaded, since people try one title after another.
_loaded: dict[str, Model] = {}


def try_title(
    user: User, model: TrainedModel, source: str, upload: File | None = None, *, after: int | None = None
) -> Trial:
    """Without an upload, the picture is that of the earlier trial whose id is `after`."""
    require_usable(model)
    _check_length(source)
    earlier = model.trials.filter(pk=after).first() if after else None
    picture = earlier and earlier.picture
    if upload and model.description.uses_pictures:
        if upload.size > MAX_PICTURE_BYTES:
            raise Refusal(f"{upload.name} is larger than {MAX_PICTURE_BYTES // 2**20} MB. Scale it down.")
        picture = store_picture(model.project, prepare_picture(upload.read(), upload.name or "The picture"))
    return _start(user, model, source=source, picture=picture)


def explain_output(user: User, run: Run, listing_id: int) -> Trial:
    model = TrainedModel.objects.filter(origins__run=run).first()
    if model is None:
        raise Refusal(f"{run} cannot be explained: its outputs were uploaded, or its model has been deleted.")
    listing = Listing.objects.filter(pk=listing_id, outputs__run=run).first()
    if listing is None:
        raise Refusal(f"{run} has no output for this listing.")
    if known := model.trials.filter(run=run, listing=listing, explanation__isnull=False).first():
        return known
    require_usable(model)
    _check_length(listing.source)
    return _start(user, model, source=listing.source, picture=listing.picture, run=run, listing=listing)


def trial_job(attempt: Attempt, model_id: int, trial_id: int) -> None:
    model = model_for_job(model_id)
    trial = model.trials.filter(pk=trial_id).first()
    if trial is None:
        raise Refusal("The output has been deleted.")
    attempt.update(device="CPU", message=f"Loading {model}")
    with scratch_folder(attempt) as scratch:
        picture = readable(str(trial.picture.file), scratch) if trial.picture else None
        loaded = _load(model, scratch)
        loaded.fetch([picture], attempt.progress)
        explanation = loaded.explain(trial.source, picture)
    with attempt.writing():
        model.trials.filter(pk=trial_id).update(explanation=as_json(explanation))
        attempt.finish({"url": trial.get_absolute_url(), "trial": trial.pk})


def as_json(explanation: Explanation) -> dict[str, Any]:
    def attention(seen: Attention | None) -> dict[str, Any] | None:
        if seen is None:
            return None
        return {"gate": round(seen.gate, 3), "weights": [[round(w, 5) for w in row] for row in seen.weights]}

    return {
        "output": explanation.output,
        "source_words": explanation.source_words,
        "words": [{"text": word.text, "gaze": attention(word.attention)} for word in explanation.words],
        "phrases": [
            {
                "source": pair.source,
                "target": pair.target,
                "source_span": [pair.link.source.start, pair.link.source.stop],
                "target_span": [pair.link.target.start, pair.link.target.stop],
            }
            for pair in explanation.phrases
        ],
    }


def _check_length(source: str) -> None:
    if not 0 < len(source.strip()) <= MAX_CHARACTERS:
        raise Refusal(f"A title to explain has 1 to {MAX_CHARACTERS:,} characters.")


@transaction.atomic
def _start(user: User, model: TrainedModel, **values: Any) -> Trial:
    trial = model.trials.create(**values)
    arguments = {"model_id": model.pk, "trial_id": trial.pk}
    trial.job = enqueue("try_title", model.project, f"Try a title with {model}", arguments, user=user)
    trial.save(update_fields=["job"])
    return trial


def _load(model: TrainedModel, scratch: Path) -> Model:
    if model.folder not in _loaded:
        _loaded.clear()
        # The GPU's memory is left to training.
        on_cpu = {option.name: "cpu" for option in model.description.options if option.name == "device"}
        _loaded[model.folder] = load(unpacked(model, scratch), on_cpu)
    return _loaded[model.folder]
