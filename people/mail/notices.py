"""When people hear of work and deadlines, and a lead that a campaign has finished or is stuck."""

from datetime import timedelta

from django.conf import settings
from django.core.cache import cache
from django.db import transaction
from django.db.models import F, Max, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from campaigns.assignment.leasing import screens_left
from campaigns.models import Annotator, Campaign
from campaigns.obstacles import Obstacle, ObstacleKind, obstacles_of
from campaigns.progress import is_finished
from people.mail.outbox import post
from people.models import Engagement, Mail

EVERY_SECONDS = 60
# Campaigns that open together make one message.
SETTLING = timedelta(seconds=20)
REMINDER_DAYS = 1
# Nobody is reminded of what they have only just heard, and no campaign is stuck just after it opens.
GRACE = timedelta(hours=6)
ABSENCE = timedelta(days=3)


def queue_due_notices() -> None:
    if settings.SENDS_MAIL and cache.add("notices", True, EVERY_SECONDS):
        changed = Coalesce("annotator__campaign__extended_at", "annotator__campaign__opened_at")
        tell_of_work(Engagement.objects.alias(changed=changed).filter(changed__lt=timezone.now() - SETTLING))
        _tell_of_returned_work()
        _remind()
        _tell_leads()


def _at_work(engagements: QuerySet[Engagement]) -> QuerySet[Engagement]:
    return engagements.filter(
        annotator__campaign__state=Campaign.State.OPEN, annotator__revoked=False, person__revoked=False
    ).exclude(person__address="")


def tell_of_work(engagements: QuerySet[Engagement]) -> None:
    """One message to each person who has not heard of these, or of their campaign's growth."""
    if settings.SENDS_MAIL:
        untold = Q(told_at=None) | Q(told_at__lt=F("annotator__campaign__extended_at"))
        _post_once(_at_work(engagements).filter(untold), Mail.Kind.NEW_WORK, told_at=timezone.now())


def _tell_of_returned_work() -> None:
    """Someone who had finished gets more when a colleague leaves or is excluded."""
    done = _at_work(Engagement.objects.all()).filter(
        annotator__stop=Annotator.Stop.FINISHED, annotator__last_seen_at__gt=F("told_at")
    )
    ids = [one.pk for one in done.select_related("annotator__campaign") if screens_left(one.annotator)]
    _post_once(done.filter(pk__in=ids), Mail.Kind.NEW_WORK, told_at=timezone.now())


def _remind() -> None:
    today = timezone.localdate()
    due = _at_work(Engagement.objects.all()).filter(
        Q(reminded_of=None) | ~Q(reminded_of=F("deadline")),
        deadline__range=(today, today + timedelta(days=REMINDER_DAYS)),
        told_at__lt=timezone.now() - GRACE,
    )
    _post_once(due, Mail.Kind.REMINDER, reminded_of=F("deadline"))


def _post_once(engagements: QuerySet[Engagement], kind: str, **noted: object) -> None:
    if found := list(engagements.select_related("person__project")):
        with transaction.atomic():
            for person in {one.person for one in found}:
                if engagements.filter(person=person).update(**noted):
                    post(person.project, kind, person=person)


def _tell_leads() -> None:
    lately = Q(state=Campaign.State.OPEN) | Q(closed_by_plan=True, closed_at__gt=timezone.now() - ABSENCE)
    for campaign in Campaign.objects.filter(lately, published=True, opened_by__email__gt=""):
        told = Mail.objects.filter(campaign=campaign, user__isnull=False)
        to = {"user": campaign.opened_by, "campaign": campaign}
        # Work can come back after it was done, as when an annotator is excluded.
        stage = f"{campaign.pk} {campaign.extended_at}"
        if not campaign.is_running or is_finished(campaign):
            after = told.filter(kind=Mail.Kind.STUCK).count()
            post(campaign.project, Mail.Kind.FINISHED, key=f"finished {stage} {after}", **to)
        elif obstacles := lasting_obstacles(campaign):
            after = told.filter(kind=Mail.Kind.FINISHED).count()
            post(campaign.project, Mail.Kind.STUCK, key=f"stuck {stage} {after} {obstacles[0].kind}", **to)


def lasting_obstacles(campaign: Campaign) -> list[Obstacle]:
    """Those that will not pass by themselves. That nobody is at work is no news before a deadline."""
    now = timezone.now()
    if campaign.state != Campaign.State.OPEN or not campaign.opened_at or campaign.opened_at > now - GRACE:
        return []
    last = campaign.annotators.aggregate(seen=Max("last_seen_at"), deadline=Max("engagement__deadline"))
    if last["deadline"]:
        is_late = last["deadline"] < timezone.localdate()
    else:
        is_late = (last["seen"] or campaign.opened_at) < now - ABSENCE
    passing = () if is_late else (ObstacleKind.ABSENT, ObstacleKind.CROWD)
    return [obstacle for obstacle in obstacles_of(campaign) if obstacle.kind not in passing]
