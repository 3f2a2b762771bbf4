"""Asking for a result that a job works out, once."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

from django.db import transaction

from accounts.models import User
from core.errors import Refusal
from listings.models import ListingSet
from translation.models import Run
from translation.scoring.models import Report
from worker.attempts import Attempt
from worker.jobs import enqueue
from worker.models import Queue

# Raise it when a stored result changes its shape.
FORMAT = 1
KEPT_PER_SET = 50
# With more texts than this, a job would hold up imports on the short queue.
MOST_SHORT_TEXTS = 50_000


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def queue_for(texts: int) -> str:
    return Queue.LONG if texts > MOST_SHORT_TEXTS else Queue.SHORT


def ask(
    kind: str, listing_set: ListingSet, label: str, question: dict[str, Any], texts: int, user: User | None
) -> Report:
    """The report on this question. Only the first asking queues its job; one that failed awaits a retry."""
    key = digest([FORMAT, kind, listing_set.pk, question])
    report = Report.objects.select_related("job").defer("question").filter(key=key).first()
    if report and (report.job or report.result is not None):
        return report
    with transaction.atomic():
        report, _ = Report.objects.get_or_create(
            key=key, listing_set=listing_set, defaults={"question": question}
        )
        arguments = {"report_id": report.pk}
        report.job = enqueue(
            kind, listing_set.project, label, arguments, user=user, key=key, queue=queue_for(texts)
        )
        report.save(update_fields=["job"])
    return report


def open_report(report_id: int) -> Report:
    report = Report.objects.filter(pk=report_id, listing_set__published=True).first()
    if report is None:
        raise Refusal("These scores are no longer wanted, or their set has been deleted.")
    return report


def runs_named(listing_set: ListingSet, run_ids: Sequence[int]) -> list[Run]:
    runs = listing_set.runs.filter(published=True).select_related("system").in_bulk(run_ids)
    if len(runs) < len(set(run_ids)):
        raise Refusal("One of the runs has been deleted meanwhile.")
    return [runs[run_id] for run_id in run_ids]


def answer(attempt: Attempt, report: Report, result: dict[str, Any], url: str) -> None:
    reports = Report.objects.filter(listing_set=report.listing_set_id)
    older = reports.filter(result__isnull=False).order_by("-id").values_list("id", flat=True)
    with attempt.writing():
        reports.filter(pk__in=list(older[KEPT_PER_SET:])).delete()
        reports.filter(pk=report.pk).update(result=result)
        attempt.finish({"url": url})
