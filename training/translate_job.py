"""Translating a set with a model, into a new run."""

from collections.abc import Iterator
from pathlib import Path

from django.db.models import QuerySet
from django.urls import reverse

from accounts.models import User
from core.errors import Refusal
from listings.models import Listing, ListingSet
from training.access import model_for_job, set_by_id
from training.archives import unpacked
from training.languages import require_fit
from training.lifecycle import require_usable
from training.models import Origin, SetUse, TrainedModel
from training.provenance import as_seen, seen_listings, seen_sentence
from translation import hidden
from translation.engines.models import Model, load
from translation.engines.overlap import read_seen
from translation.models import Run, System
from translation.runs import add_outputs, publish_run, require_room
from translation.systems import new_system
from worker.attempts import Attempt
from worker.jobs import enqueue
from worker.models import Job, Queue
from worker.scratch import scratch_folder
from worker.storage import picture_paths

CHUNK = 256


def start_translation(user: User | None, model: TrainedModel, listing_set: ListingSet) -> Job:
    require_usable(model)
    require_fit(listing_set, model.source_language, model.target_language)
    require_room(listing_set)
    return enqueue_on_set("translate_set", f"Translate {listing_set} with {model}", user, model, listing_set)


def enqueue_on_set(
    kind: str, label: str, user: User | None, model: TrainedModel, listing_set: ListingSet
) -> Job:
    if not listing_set.listing_count:
        raise Refusal(f"{listing_set} has no listings.")
    arguments, key = {"model_id": model.pk, "set_id": listing_set.pk}, f"{kind}:{model.pk}:{listing_set.pk}"
    return enqueue(kind, model.project, label, arguments, user=user, key=key, queue=model.description.queue)


def record_device(attempt: Attempt, model: TrainedModel) -> None:
    model.description.check_installed()
    if model.description.queue != Queue.GPU:
        attempt.update(device="CPU")
        return
    from translation.engines.neural.devices import find_gpu

    gpu = find_gpu()
    attempt.update(device=gpu.device_name[:100])
    if gpu.problem:
        attempt.log(gpu.notice)


def translation_job(attempt: Attempt, model_id: int, set_id: int) -> None:
    model, listing_set = model_for_job(model_id), set_by_id(attempt.job.project, set_id)
    record_device(attempt, model)
    with scratch_folder(attempt) as scratch:
        folder = unpacked(model, scratch)
        loaded, seen = load(folder), seen_listings(listing_set, read_seen(folder))
        run = _hidden_run(attempt, model, listing_set, seen)
        for chunk in translated_chunks(attempt, loaded, listing_set, run.outputs.count(), scratch):
            with attempt.writing():
                add_outputs(run, {listing.pk: text for listing, text in chunk.items()})
    result = {"url": reverse("translation:set", args=[set_id]), "run": run.pk, "seen_count": len(seen)}
    warning = seen_sentence([model.name], len(seen), listing_set.listing_count) if seen else ""
    with attempt.writing():
        publish_run(run)
        attempt.finish({**result, "warning": warning})


def translated_chunks(
    attempt: Attempt, loaded: Model, listing_set: ListingSet, first: int, scratch: Path
) -> Iterator[dict[Listing, str]]:
    """The listings from position `first` on, with their translations."""
    for start in range(first, listing_set.listing_count, CHUNK):
        attempt.progress(
            start, listing_set.listing_count, f"Translated {start:,} of {listing_set.listing_count:,}"
        )
        set_by_id(attempt.job.project, listing_set.pk)  # it may have been deleted meanwhile
        listings = list(listing_set.listings.filter(position__gte=start).select_related("picture")[:CHUNK])
        names = [
            each.picture.file.name if each.picture and loaded.engine.uses_pictures else None
            for each in listings
        ]
        paths = picture_paths(names, scratch)
        loaded.fetch(paths.values(), attempt.progress)
        texts = loaded.translate([each.source for each in listings], [paths.get(name) for name in names])
        # An uploaded model can write any character, and PostgreSQL cannot store this one.
        yield {each: text.replace("\0", "") for each, text in zip(listings, texts, strict=True)}


def is_unbroken(written: QuerySet, position: str) -> bool:
    """Whether rows run from position 0 without a gap. A clean-up that was cut short leaves gaps."""
    return not written.filter(**{f"{position}__gte": written.count()}).exists()


def _hidden_run(attempt: Attempt, model: TrainedModel, listing_set: ListingSet, seen: list[int]) -> Run:
    earlier = listing_set.runs.filter(pk=attempt.saved.get("run", 0)).first()
    if earlier and is_unbroken(earlier.outputs.all(), "listing__position"):
        return earlier
    hidden.discard(attempt.job)
    learned_from = model.sets(SetUse.Role.TRAINING, SetUse.Role.MONOLINGUAL)
    with attempt.writing():
        engine = model.description
        run = listing_set.runs.create(system=_system_of(model), note=f"written by {engine.label}")
        Origin.objects.create(
            run=run,
            model=model,
            training_set_ids=[each.pk for each in learned_from],
            **as_seen(listing_set, seen),
        )
        attempt.save(run=run.pk)
    return run


def _system_of(model: TrainedModel) -> System:
    """Call it in a transaction: two of the model's jobs may ask at once."""
    model = TrainedModel.objects.select_for_update().get(pk=model.pk)
    if model.system is None:
        model.system = new_system(model.project, model.name, model.description.system_type)
        model.save(update_fields=["system"])
    return model.system
