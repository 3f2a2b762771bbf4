"""Translating a set into a new run, and what all jobs that run a model on a set share."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from django.db.models import QuerySet
from django.urls import reverse

from accounts.models import User
from core.errors import Refusal
from listings.models import Listing, ListingSet
from listings.texts import require_titles, titles_of
from training.access import model_for_job, set_by_id
from training.archives import unpacked
from training.languages import require_fit
from training.lifecycle import require_usable
from training.models import Origin, SetUse, TrainedModel
from training.provenance import as_seen, seen_listings, seen_sentence
from translation import hidden
from translation.engines.models import load
from translation.engines.overlap import read_seen
from translation.job_device import record_gpu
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
    require_titles(listing_set)
    arguments, key = {"model_id": model.pk, "set_id": listing_set.pk}, f"{kind}:{model.pk}:{listing_set.pk}"
    return enqueue(kind, model.project, label, arguments, user=user, key=key, queue=model.description.queue)


def record_device(attempt: Attempt, model: TrainedModel) -> None:
    model.description.check_installed()
    if model.description.queue == Queue.GPU:
        record_gpu(attempt)
    else:
        attempt.update(device="CPU")


class ModelOnSet:
    """A job's model, unpacked into the job's scratch folder, and the set that it is to work on."""

    def __init__(self, attempt: Attempt, model_id: int, set_id: int, scratch: Path) -> None:
        self.attempt, self.scratch = attempt, scratch
        self.model, self.listing_set = model_for_job(model_id), set_by_id(attempt.job.project, set_id)
        # Of the listings to translate.
        self.positions = list(titles_of(self.listing_set).values_list("position", flat=True))
        record_device(attempt, self.model)
        self.folder = unpacked(self.model, scratch)
        self.loaded = load(self.folder)

    def seen_in_training(self) -> list[int]:
        return seen_listings(self.listing_set, read_seen(self.folder))

    def translated_chunks(self, first: int) -> Iterator[dict[Listing, str]]:
        """The listings after the `first` so many, with their translations."""
        attempt, loaded, total = self.attempt, self.loaded, len(self.positions)
        for start in range(first, total, CHUNK):
            attempt.progress(start, total, f"Translated {start:,} of {total:,}")
            listing_set = set_by_id(attempt.job.project, self.listing_set.pk)  # refuses if it was deleted
            later = titles_of(listing_set).filter(position__gte=self.positions[start])
            chunk = list(later.select_related("picture")[:CHUNK])
            uses_pictures = loaded.engine.uses_pictures
            names = [each.picture.file.name if each.picture and uses_pictures else None for each in chunk]
            paths = picture_paths(names, self.scratch)
            loaded.fetch(paths.values(), attempt.progress)
            texts = loaded.translate([each.source for each in chunk], [paths.get(name) for name in names])
            # An uploaded model can write any character, and PostgreSQL cannot store this one.
            yield {each: text.replace("\0", "") for each, text in zip(chunk, texts, strict=True)}


def translation_job(attempt: Attempt, model_id: int, set_id: int) -> None:
    with scratch_folder(attempt) as scratch:
        work = ModelOnSet(attempt, model_id, set_id, scratch)
        seen = work.seen_in_training()
        run = _hidden_run(work, seen)
        for chunk in work.translated_chunks(run.outputs.count()):
            with attempt.writing():
                add_outputs(run, {listing.pk: text for listing, text in chunk.items()})
    result = {"url": reverse("translation:set", args=[set_id]), "run": run.pk, "seen_count": len(seen)}
    warning = (
        seen_sentence([work.model.name], len(seen), len(work.positions), work.listing_set.row_word)
        if seen
        else ""
    )
    with attempt.writing():
        publish_run(run)
        attempt.finish({**result, "warning": warning})


def is_unbroken(written: QuerySet, field: str, positions: Sequence[int]) -> bool:
    """Whether rows have the first of these positions. A clean-up that was cut short leaves gaps."""
    found = list(written.order_by(field).values_list(field, flat=True))
    return found == list(positions[: len(found)])


def _hidden_run(work: ModelOnSet, seen: list[int]) -> Run:
    attempt, model, listing_set = work.attempt, work.model, work.listing_set
    earlier = listing_set.runs.filter(pk=attempt.saved.get("run", 0)).first()
    if earlier and is_unbroken(earlier.outputs.all(), "listing__position", work.positions):
        return earlier
    hidden.discard(attempt.job)
    learned_from = model.sets(SetUse.Role.TRAINING, SetUse.Role.MONOLINGUAL)
    note = f"written by {model.description.label}{', for titles only' if listing_set.parts else ''}"
    with attempt.writing():
        run = listing_set.runs.create(system=_system_of(model), note=note)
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
