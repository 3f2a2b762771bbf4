"""Turning a monolingual set into a synthetic training set, with a model that translates backwards."""

from accounts.models import User
from core.errors import Refusal
from listings.models import ListingSet
from training.languages import require_fit
from training.lifecycle import require_usable
from training.models import TrainedModel
from training.new_sets import copy_of, start_sets
from training.translate_job import ModelOnSet, enqueue_on_set, is_unbroken
from translation import hidden
from worker.attempts import Attempt
from worker.bulk import create_in_chunks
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
    with scratch_folder(attempt) as scratch:
        work = ModelOnSet(attempt, model_id, set_id, scratch)
        made = _hidden_set(attempt, work.model, work.listing_set)
        for chunk in work.translated_chunks(made.listings.count()):
            copies = [
                copy_of(each, made, source=text, references=[each.source]) for each, text in chunk.items()
            ]
            create_in_chunks(attempt, copies)
    with hidden.publishing(attempt, [made]):
        attempt.finish({"url": made.get_absolute_url(), "listing_set": made.pk})


def _hidden_set(attempt: Attempt, model: TrainedModel, original: ListingSet) -> ListingSet:
    earlier = ListingSet.objects.filter(pk__in=attempt.saved.get("sets", [])).first()
    if earlier and is_unbroken(earlier.listings.all(), "position"):
        return earlier
    hidden.discard(attempt.job)
    fields = {
        "source_language": model.target_language,
        "target_language": original.source_language or model.source_language,
        "synthetic": True,
        "field_names": original.field_names,
        "note": f"Its sources were written by {model}.",
    }
    return start_sets(attempt, original.name, {"back-translated": fields})["back-translated"]
