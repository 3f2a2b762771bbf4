"""The job that gets a translation's answers. It undoes none of them, however it ends."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.db import transaction
from django.utils import timezone

from core.errors import Refusal
from core.progress import Progress, silent
from services.access import shown_translations
from services.connections import opened
from services.counting import require_counted, require_same_set
from services.models import StoredAnswer, Translation
from services.patience import JobPatience, footprint_of
from services.questions import ServiceQuestion, questions_of
from services.runs import write_run
from services.translations import LIMIT, current_translation, settings_of, settled, unanswered
from translation import hidden
from translation.job_device import record_gpu
from translation.translators.base import Answers, Source, TranslatorSetup
from translation.translators.connection import OpenConnection
from translation.translators.dispatch import MOST_USELESS, Dispatch
from translation.translators.signatures import signature
from worker.attempts import Attempt
from worker.lanes import Footprint
from worker.models import Job
from worker.scratch import scratch_folder
from worker.storage import readable

GONE = "The set or the translator has been deleted."


def translation_job(attempt: Attempt, translation_id: int, trial: bool) -> dict[str, Any] | None:
    translation = _up_to_date(translation_id, attempt)
    hidden.discard(attempt.job)
    with scratch_folder(attempt) as scratch:
        # More than once if the set or the glossary has changed meanwhile.
        while (asking := _Asking(attempt, _found(translation_id), scratch, trial)).done < asking.total:
            asking.ask()
    if trial:
        return {"url": translation.get_absolute_url()}
    translation = _found(translation_id)
    if (failure := translation.failures.first()) and not translation.has_texts:
        translation.failures.update(is_wanted_again=True)
        raise Refusal(f"No text was translated. {failure.problem}")
    stored = translation.translator.connection
    connection = OpenConnection(translation.translator.kind, stored.address if stored else "")
    write_run(
        attempt,
        translation,
        signature(_setup(translation, connection), translation.answered_by, translation.days),
    )
    return None


def footprint(job: Job) -> Footprint:
    own = Translation.objects.filter(pk=job.arguments["translation_id"])
    found = footprint_of(own.values_list("translator__connection", flat=True).first())
    # A trial is a few texts, and does not wait for a whole catalogue.
    return found._replace(changes="") if job.arguments["trial"] else found


def clean_up(job: Job) -> None:
    """When it fails or is cancelled."""
    hidden.discard(job)
    Job.objects.filter(pk=job.pk).update(saved=job.saved | {"was_stopped": True})


def job_inputs(job: Job) -> None:
    """For `worker.retries`."""
    _found(job.arguments["translation_id"])


def _found(translation_id: int) -> Translation:
    if translation := shown_translations().filter(pk=translation_id).first():
        return translation
    raise Refusal(GONE)


def _up_to_date(translation_id: int, attempt: Attempt) -> Translation:
    """Until there is an answer to keep, a retry takes the settings as they have been corrected.

    A job that only waited keeps those for which the page said what it would send.
    """
    translation = _found(translation_id)
    current = settings_of(translation.translator, translation.listing_set)
    if attempt.saved.get("was_stopped") and current != translation.settings and not translation.has_texts:
        if current_translation(translation.translator, translation.listing_set):
            raise Refusal(
                "It has been started with the new settings since. Go on from the translator's page."
            )
        translation.answers.all().delete()
        translation.settings = current
    if current["address"] != translation.settings["address"]:
        raise Refusal("The translator's address has changed since this began. Start the translation again.")
    translation.job = attempt.job
    translation.save(update_fields=["settings", "job"])
    attempt.save(was_stopped=False)
    return translation


def _setup(
    translation: Translation, connection: OpenConnection, progress: Progress = silent
) -> TranslatorSetup:
    own, translator = translation.settings, translation.translator
    limit = {name: value for name, value in translator.options.items() if name == LIMIT}
    options = translator.description.settings(own["options"] | limit)
    return TranslatorSetup(
        own["model"], own["source_language"], own["target_language"], options, connection, progress
    )


class _Asking:
    def __init__(self, attempt: Attempt, translation: Translation, scratch: Path, trial: bool) -> None:
        self.attempt, self.translation, self.scratch, self.trial = attempt, translation, scratch, trial
        self.known = settled(translation)
        self.done = 0 if trial else len(self.known)
        self.total = self.done + sum(1 for _ in self._questions())
        self.has_texts = translation.has_texts
        self.useless = 0

    def ask(self) -> None:
        attempt, translator = self.attempt, self.translation.translator
        kind, stored = translator.description, translator.connection
        if kind.is_service:
            require_counted(self.translation, self._questions())
        setup = _setup(
            self.translation, opened(stored) if stored else OpenConnection(kind.name), attempt.progress
        )
        dispatch = Dispatch(
            kind,
            kind.start(setup),
            self._keep,
            self._check,
            concurrency=stored.concurrency if stored else 1,
        )
        if not kind.is_service:
            record_gpu(attempt)
        JobPatience(attempt).send(dispatch, lambda: map(self._with_picture, self._questions(self._check_set)))

    def _check_set(self) -> None:
        if self.translation.translator.description.is_service:
            # The admin may have counted and started it again since.
            require_same_set(_found(self.translation.pk))

    def _check(self) -> None:
        self.attempt.progress(self.done, self.total, f"Translated {self.done:,} of {self.total:,}")
        if not self.has_texts and self.useless >= MOST_USELESS and self.done < self.total:
            problem = self.translation.failures.values_list("problem", flat=True).last()
            raise Refusal(f"{MOST_USELESS} answers in a row held no translation. {problem}")

    def _questions(self, check: Callable[[], None] = lambda: None) -> Iterator[ServiceQuestion]:
        listing_set, options = self.translation.listing_set, self.translation.settings["options"]
        return unanswered(questions_of(listing_set, options, trial=self.trial, check=check), self.known)

    def _with_picture(self, question: ServiceQuestion) -> tuple[ServiceQuestion, Source]:
        picture = readable(question.picture, self.scratch) if question.picture else None
        return question, replace(question.source, picture=picture)

    @transaction.atomic
    def _keep(self, questions: list[ServiceQuestion], answers: Answers) -> None:
        """Unlike a job's other writes, it holds even if the job was cancelled or retaken: it was paid for."""
        own = Translation.objects.filter(pk=self.translation.pk, listing_set__published=True)
        if not (translation := own.select_for_update(of=["self"]).first()):
            raise Refusal(GONE)
        translation.failures.filter(digest__in=[question.digest for question in questions]).delete()
        rows = [
            StoredAnswer(
                translation=translation,
                digest=asked.digest,
                key=asked.key,
                text=one.text,
                problem=one.problem,
            )
            for asked, one in zip(questions, answers.each, strict=True)
        ]
        StoredAnswer.objects.bulk_create(rows, ignore_conflicts=True)
        own.update(
            usage=Counter(translation.usage) + Counter(answers.usage),
            answered_by=sorted({*translation.answered_by, answers.model[:200]} - {""}),
            days=sorted({*translation.days, timezone.localdate().isoformat()}),
        )
        self.done += len(rows)
        self.has_texts |= not all(row.problem for row in rows)
        self.useless += sum(bool(row.problem) for row in rows)
