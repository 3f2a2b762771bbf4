"""Cached results about a set's runs."""

from itertools import chain
from typing import Any

from django.db.models import Model
from django.urls import reverse

from accounts.models import User
from core.errors import Refusal
from listings.models import ListingSet
from scoring.models import RunScores
from translation.access import runs_of
from translation.models import Run
from worker.attempts import Attempt
from worker.models import Job, Result
from worker.results import Computation, Version, digest, is_due, is_fresh

# Raise it when a stored result changes its shape.
FORMAT = 1


class SetReport:
    """The cached answer to `question`, which a job of this `kind` computes.

    A job must create its report before it reads any text, so that the answer counts as stale if the set is
    corrected while the job runs.
    """

    def __init__(self, kind: str, listing_set: ListingSet, question: dict[str, Any]) -> None:
        self.listing_set = listing_set
        # A score table's question names its runs (row by row), any uploaded scores and any corpus.
        self.run_ids = list(chain(*question.get("rows", [])))
        corpus_id = question.get("recipe", {}).get("corpus_id")
        set_ids = [corpus_id] if corpus_id else []
        used: dict[type[Model], list[int]] = {
            ListingSet: set_ids,
            Run: self.run_ids,
            RunScores: question.get("uploads", []),
        }
        arguments = {"set_id": listing_set.pk, "question": question}
        self.computation = Computation(kind, arguments, listing_set, used, shape=FORMAT)
        revisions = list(ListingSet.objects.filter(pk__in=set_ids).values_list("revision", flat=True))
        own = listing_set.revision, listing_set.target_language, listing_set.reference_count
        self.version = Version(digest([own, revisions]))

    def ask(self, label: str, user: User | None, *, queueing: bool = True) -> Result:
        """The result has a value, or else the job that computes it. A failed job is not queued again."""
        result = self.computation.find()
        if queueing and is_due(result, self.version):
            project = self.listing_set.project
            result = self.computation.queue(self.version, project, label, user)
        return result if is_fresh(result, self.version) else Result(job=result.job)

    def runs(self) -> list[Run]:
        runs = runs_of(self.listing_set).in_bulk(self.run_ids)
        if len(runs) < len(set(self.run_ids)):
            raise Refusal("One of the runs has been deleted meanwhile.")
        return [runs[run_id] for run_id in self.run_ids]

    def answer(self, attempt: Attempt, value: dict[str, Any], page: str) -> None:
        with attempt.writing():
            self.computation.store(value, self.version)
            attempt.finish({"url": reverse(page, args=[self.listing_set.pk])})


def set_named(set_id: int) -> ListingSet:
    listing_set = ListingSet.objects.filter(pk=set_id, published=True).first()
    if listing_set is None:
        raise Refusal("These scores are no longer wanted, or their set has been deleted.")
    return listing_set


def report_inputs(job: Job) -> None:
    """For `worker.retries`."""
    SetReport(job.kind, set_named(job.arguments["set_id"]), job.arguments.get("question", {})).runs()
