"""Where an annotator stands: at work, finished, gone or turned away. Pay, codes and the cap go by this."""

from datetime import timedelta
from enum import StrEnum

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from campaigns.models import Annotator, Campaign, Screen

Stop = Annotator.Stop


class Status(StrEnum):
    NOT_STARTED = "not started"
    WORKING = "working"
    FINISHED = "finished"
    DROPPED_OUT = "dropped out"
    NO_WORK = "no work"
    FAILED = "failed the test"
    REVOKED = "revoked"
    EXCLUDED = "excluded"


def status_of(annotator: Annotator) -> Status:
    if annotator.excluded_at:
        return Status.EXCLUDED
    if has_finished(annotator):
        return Status.FINISHED
    if annotator.failed_test:
        return Status.FAILED
    if annotator.revoked:
        return Status.REVOKED
    if not annotator.started_at:
        return Status.NOT_STARTED
    if annotator.stop == Stop.NO_WORK:
        return Status.NO_WORK
    if annotator.campaign.state == Campaign.State.CLOSED:
        return Status.NO_WORK if _there_at_the_close(annotator) else Status.DROPPED_OUT
    held_up = annotator.campaign.state == Campaign.State.PAUSED or waits_for_listings(annotator)
    waits = annotator.stop == Stop.PAUSED and held_up
    leased = annotator.lease_expires_at and annotator.lease_expires_at > timezone.now()
    return Status.WORKING if waits or leased else Status.DROPPED_OUT


def has_finished(annotator: Annotator) -> bool:
    """Whether they judged something, and went on until there was no more or the lead stopped the work."""
    if annotator.stop == Stop.FINISHED:
        return True
    if annotator.excluded_at or annotator.revoked:
        return False
    # Someone who has judged had passed the test. If they fail now, the lead has changed its answers.
    return (annotator.failed_test or _there_at_the_close(annotator)) and _has_judged(annotator)


def waits_for_listings(annotator: Annotator) -> bool:
    """Whether more of their share may yet be prepared. A crowd worker gets their code, and does not wait."""
    return annotator.campaign.preparing and not annotator.from_crowd


def _there_at_the_close(annotator: Annotator) -> bool:
    closed_at = annotator.campaign.closed_at
    if not closed_at or not annotator.last_seen_at:
        return False
    lately = annotator.last_seen_at > closed_at - timedelta(minutes=settings.LEASE_MINUTES)
    return lately or annotator.stop == Stop.PAUSED or not annotator.screens.filter(answer_key="").exists()


def judged(screens: QuerySet[Screen]) -> QuerySet[Screen]:
    """Those that a person has answered as work: no practice, check, tie or skip."""
    return screens.filter(kind=Screen.Kind.WORK, skipped=False).exclude(answer_key="")


def _has_judged(annotator: Annotator) -> bool:
    return judged(annotator.screens.all()).exists()


def note_stop(annotator: Annotator, *, has_screens: bool) -> None:
    """Record why the annotator has no screens. A crowd worker stays finished, and so keeps their code."""
    state = annotator.campaign.state
    if has_screens:
        stop = ""
    elif has_finished(annotator):
        stop = Stop.FINISHED
    elif not annotator.may_work or state not in (Campaign.State.OPEN, Campaign.State.PAUSED):
        return
    elif state == Campaign.State.PAUSED or waits_for_listings(annotator):
        stop = annotator.stop or Stop.PAUSED
    else:
        stop = Stop.FINISHED if _has_judged(annotator) else Stop.NO_WORK
    if stop != annotator.stop:
        annotator.stop = stop
        row = Annotator.objects.filter(pk=annotator.pk).exclude(from_crowd=True, stop=Stop.FINISHED)
        row.update(stop=stop)


def counted_towards_cap(campaign: Campaign) -> QuerySet[Annotator]:
    """The crowd workers who count towards the cap: those who are at work or have finished."""
    at_work = Q(failed_test=False, lease_expires_at__gt=timezone.now()) & ~Q(stop=Stop.NO_WORK)
    crowd = campaign.annotators.filter(from_crowd=True, excluded_at=None, revoked=False)
    return crowd.filter(at_work | Q(stop=Stop.FINISHED))
