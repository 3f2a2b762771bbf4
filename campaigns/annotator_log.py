"""What the project's log says about annotators."""

from django.db.models import QuerySet

from accounts.audit import record
from accounts.models import LogEntry, User
from campaigns.models import Annotator


def record_about(user: User | None, annotator: Annotator, deed: str, reason: str = "") -> None:
    subject = _subject(annotator) + (f": {reason}" if reason else "")
    record(user, annotator.campaign.project, deed, subject, annotator.pk)


def erase_reasons(annotators: QuerySet[Annotator]) -> None:
    """A lead may have named the person in the reason for excluding or restoring them."""
    entries = LogEntry.objects.filter(project__in=annotators.values("campaign__project"))
    for annotator in annotators.filter(pk__in=entries.values("annotator_number")).select_related("campaign"):
        entries.filter(annotator_number=annotator.pk).update(subject=_subject(annotator))


def _subject(annotator: Annotator) -> str:
    """By number, not by name: the log must not keep what erasure removes."""
    return f"annotator no. {annotator.pk} of campaign {annotator.campaign}"
