"""Asking a translator for a set's translations, and saying beforehand what that would send."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction

from accounts.audit import record
from accounts.models import User
from core.errors import Refusal
from core.wording import counted, listed
from listings.models import ListingSet
from services.connections import opened
from services.counting import basis_of
from services.models import Translation, Translator
from services.questions import ServiceQuestion, questions_of
from translation.availability import require_available
from translation.runs import require_room
from translation.translators.prompts import MOST_CONTEXT_CHARACTERS
from worker.jobs import enqueue
from worker.models import LIVE, Queue
from worker.results import digest

TRANSLATE, TRY = "use_translator", "try_translator"
# The one option that can change without losing stored answers: it only decides whether one is cut off.
LIMIT = "max_tokens"


@dataclass
class SendingEstimate:
    """What would be sent. Texts that are the same, or have been answered, are not."""

    texts: int = 0
    characters: int = 0
    pictures: int = 0
    answered: int = 0

    def __str__(self) -> str:
        pictures = [counted(self.pictures, "picture")] if self.pictures else []
        return listed(
            [f"{counted(self.texts, 'text')} with {counted(self.characters, 'character')}", *pictures]
        )


def settings_of(translator: Translator, listing_set: ListingSet) -> dict[str, Any]:
    """Answers that were given under other settings do not go into one run."""
    kind, address = translator.description, translator.connection.address if translator.connection else ""
    options = kind.settings(translator.options)
    return {
        "address": kind.same_addresses.get(address, address),
        "model": translator.model,
        "source_language": listing_set.source_language,
        "target_language": listing_set.target_language,
        "options": {name: value for name, value in options.items() if name != LIMIT},
    }


def current_translation(translator: Translator, listing_set: ListingSet) -> Translation | None:
    wanted = settings_of(translator, listing_set)
    earlier = listing_set.translations.filter(translator=translator.pk or 0)
    return next((one for one in earlier if one.settings == wanted), None)


def settled(translation: Translation | None) -> set[str]:
    """The digests that need no request."""
    answers = translation.answers.filter(is_wanted_again=False) if translation else None
    return set() if answers is None else set(answers.values_list("digest", flat=True))


def unanswered(questions: Iterable[ServiceQuestion], known: set[str]) -> Iterator[ServiceQuestion]:
    asked = {"", *known}
    for question in questions:
        if question.digest not in asked:
            asked.add(question.digest)
            yield question


def estimate(
    translator: Translator, sets: Sequence[ListingSet], *, trial: bool = False, afresh: bool = False
) -> SendingEstimate:
    found, options = SendingEstimate(), translator.description.settings(translator.options)
    for listing_set in sets:
        known = set() if afresh else settled(current_translation(translator, listing_set))
        found.answered += len(known)
        for question in unanswered(questions_of(listing_set, options, trial=trial), known):
            context = sum(min(len(text), MOST_CONTEXT_CHARACTERS) for _, text in question.source.other_parts)
            found.texts += 1
            found.characters += len(question.source.text) + context
            found.pictures += bool(question.picture)
    return found


def estimate_digest(translator: Translator, sets: Sequence[ListingSet]) -> str:
    """Stands for an estimate. Take it first, so that a change while the texts are counted makes it stale."""
    each = [(one, settings_of(translator, one)) for one in sets]
    return digest([[one.pk, settings, basis_of(one, settings)] for one, settings in each])


def require_offer(translator: Translator, sets: Sequence[ListingSet], *shown: str) -> None:
    """It must be among those that a page showed. A script need not name any."""
    if any(shown) and estimate_digest(translator, sets) not in shown:
        raise Refusal("The set, the translator or the glossary changed just now. Look again at what is sent.")


def require_ready(translator: Translator, sets: Sequence[ListingSet]) -> None:
    require_available(translator.description)
    if translator.connection:
        opened(translator.connection)
    for listing_set in sets:
        if not listing_set.listing_count:
            raise Refusal(f"{listing_set} has no listings.")
        if not (listing_set.source_language and listing_set.target_language):
            raise Refusal(f"{listing_set} does not name both its languages. Choose them in its settings.")
        translator.description.check_script(listing_set.target_language)


@transaction.atomic
def start_translations(
    user: User | None,
    translator: Translator,
    sets: Sequence[ListingSet],
    *,
    trial: bool = False,
    afresh: bool = False,
) -> list[Translation]:
    """Each goes on from the answers that it has, unless it is to start `afresh`."""
    # Locked, so that two requests at once do not make two translations.
    translator = Translator.objects.select_for_update().get(pk=translator.pk)
    require_ready(translator, sets)
    started = []
    for listing_set in sets:
        translation = current_translation(translator, listing_set)
        is_at_work = translation and translation.job and translation.job.is_live
        if not translation or (afresh and not is_at_work):
            settings = settings_of(translator, listing_set)
            translation = translator.translations.create(listing_set=listing_set, settings=settings)
        if not (trial or translation.shown_run):
            require_room(listing_set)
        _queue(user, translation, trial=trial)
        started.append(translation)
    return started


@transaction.atomic
def retry_failures(user: User, translation: Translation) -> None:
    require_ready(translation.translator, [translation.listing_set])
    if translation.job and translation.job.state in LIVE:
        raise Refusal("This translation is still at work. Wait until it has ended.")
    asked = set(translation.answers.values_list("digest", flat=True))
    options, trial = translation.settings["options"], translation.is_trial
    if any(unanswered(questions_of(translation.listing_set, options, trial=trial), asked)):
        raise Refusal(
            "Other texts have not been asked for yet, and would be sent too. First translate the set from "
            "the translator's page, which says how many."
        )
    if not translation.failures.update(is_wanted_again=True):
        raise Refusal("No answer of this translation has failed.")
    _queue(user, translation, trial=trial)


def _queue(user: User | None, translation: Translation, *, trial: bool) -> None:
    translator, listing_set = translation.translator, translation.listing_set
    kind, name = translator.description, TRY if trial else TRANSLATE
    label = f"Try {translator} on {listing_set}" if trial else f"Translate {listing_set} with {translator}"
    translation.job = enqueue(
        name,
        translator.project,
        label,
        {"translation_id": translation.pk, "trial": trial},
        user=user,
        key=f"translation:{translation.pk}",
        # Waiting for a service takes no CPU, so it need not wait for a training.
        queue=Queue.SHORT if kind.is_service else kind.queue,
    )
    if translation.job.kind == TRY and not trial:
        raise Refusal(f"{translator} is still being tried on {listing_set}. Wait for that, or cancel it.")
    translation.basis = basis_of(listing_set, translation.settings)
    translation.save(update_fields=["job", "basis"])
    if translator.connection:
        record(
            user, translator.project, "sent", f"texts of set {listing_set} to {translator.connection.host}"
        )
