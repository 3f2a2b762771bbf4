"""Turning a monolingual set into a synthetic training set, with a model that translates backwards."""

from accounts.models import User
from core.errors import Refusal
from listings.models import Listing, ListingSet
from listings.sets import count_listings, publish_set, purge_set
from training.access import model_for_job, set_by_id
from training.languages import require_fit
from training.lifecycle import require_usable
from training.models import TrainedModel
from training.new_sets import copy_of, derived_name
from training.storage import unpacked
from training.translate_job import enqueue_on_set, is_unbroken, record_device, translated_chunks
from translation.engines.models import load
from worker.attempts import Attempt
from worker.models import Job
from worker.scratch import scratch_folder


def check_monolingual(listing_set: ListingSet, language: str) -> None:
    if listing_set.reference_count:
        raise Refusal(f"{listing_set} has translations already. Back-translation is for monolingual sets.")
    require_fit(listing_set, language, "")


def start_back_translation(user: User | None, model: TrainedModel, listing_set: ListingSet) -> Job:
    require_usable(model)
    check_monolingual(listing_set, model.source_language)
    return enqueue_on_set(
        "back_translate", f"Back-translate {listing_set} with {model}", user, model, listing_set
    )


def back_translation_job(attempt: Attempt, model_id: int, set_id: int) -> None:
    model, original = model_for_job(model_id), set_by_id(attempt.job.project, set_id)
    record_device(attempt, model)
    with scratch_folder(attempt) as scratch:
        loaded = load(unpacked(model, scratch))
        made = _hidden_set(attempt, model, original)
        for chunk in translated_chunks(attempt, loaded, original, made.listings.count(), scratch):
            copies = [
                copy_of(each, made, source=text, references=[each.source]) for each, text in chunk.items()
            ]
            with attempt.writing():
                Listing.objects.bulk_create(copies)
    counts = count_listings(made)
    with attempt.writing():
        publish_set(made, counts)
        attempt.finish({"url": made.get_absolute_url(), "listing_set": made.pk})


def _hidden_set(attempt: Attempt, model: TrainedModel, original: ListingSet) -> ListingSet:
    for earlier in ListingSet.objects.filter(pk__in=attempt.saved.get("sets", [])):
        if is_unbroken(earlier.listings.all(), "position"):
            return earlier
        purge_set(earlier.pk)
    with attempt.writing():
        made = model.project.sets.create(
            name=derived_name(original, "back-translated"),
            source_language=model.target_language,
            target_language=original.source_language or model.source_language,
            synthetic=True,
            field_names=original.field_names,
            note=f"Its sources were written by {model}.",
        )
        attempt.save(sets=[made.pk])
    return made
