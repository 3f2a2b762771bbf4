"""Assigning campaigns to people."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from types import EllipsisType

from django.db import transaction
from django.db.models import Max, QuerySet
from django.urls import reverse
from django.utils import timezone

from accounts.audit import record
from accounts.models import User
from campaigns.access import campaigns_of
from campaigns.catalogues.languages import are_large
from campaigns.lifecycle import open_campaign
from campaigns.models import Annotator, Campaign
from campaigns.team import annotators
from core.errors import Refusal
from core.wording import counted
from listings.models import Catalogue
from people.mail.notices import tell_of_work
from people.models import Engagement, Person
from people.roster import judges
from worker.attempts import Attempt
from worker.jobs import enqueue
from worker.models import Job

Teams = Mapping[Campaign, Sequence[Person]]


def latest_campaigns(catalogue: Catalogue) -> list[Campaign]:
    """In each language, the newest that can still take annotators."""
    found = campaigns_of(catalogue.project).filter(listing_set__catalogue=catalogue, confirms_findings=False)
    latest = {one.listing_set_id: one for one in found.exclude(state=Campaign.State.CLOSED).order_by("id")}
    return [latest[pk] for pk in sorted(latest)]


def language_of(campaign: Campaign) -> str:
    return campaign.listing_set.target_language or campaign.listing_set.source_language


def team_of(campaign: Campaign) -> QuerySet[Person]:
    return Person.objects.filter(
        engagements__annotator__campaign=campaign, engagements__annotator__revoked=False
    )


def by_language(campaign: Campaign) -> list[Person]:
    return [
        one for one in campaign.project.people.filter(revoked=False) if judges(one, language_of(campaign))
    ]


def latest_deadline(campaigns: Iterable[Campaign]) -> date | None:
    coming = Engagement.objects.filter(annotator__campaign__in=campaigns, deadline__gte=timezone.localdate())
    return coming.aggregate(last=Max("deadline"))["last"]


def unused_links(campaign: Campaign) -> QuerySet[Annotator]:
    """Each would keep a share of the work that nobody comes for."""
    return campaign.annotators.filter(started_at=None, engagement=None, revoked=False)


def require_ahead(deadline: date | EllipsisType | None) -> None:
    if isinstance(deadline, date) and deadline < timezone.localdate():
        raise Refusal("The deadline has passed. Choose today or a later day.")


def assign(
    user: User | None,
    teams: Teams,
    deadline: date | EllipsisType | None = ...,
    *,
    drop_unused: bool = True,
    opening: bool = True,
    telling: bool = True,
) -> Job | None:
    """Make these the people of each campaign. Those who were on it, and are not now, keep what they did.

    Unless a `deadline` is given, each campaign keeps its own. One that had nobody gets the others'.
    Several large drafts are opened by a job, which is returned.
    """
    if not any(teams.values()) and not any(team_of(campaign).exists() for campaign in teams):
        raise Refusal("Choose at least one person.")
    require_ahead(deadline)
    with transaction.atomic():
        usual = latest_deadline(teams)
        for campaign, people in teams.items():
            kept = Engagement.objects.filter(annotator__campaign=campaign).values_list("deadline", flat=True)
            _assign(user, campaign, people, next(iter(kept), usual) if deadline is ... else deadline)
            if drop_unused and people:
                # Revoked rather than deleted, in case one was sent to somebody after all.
                for annotator in unused_links(campaign):
                    annotators.revoke(user, annotator)
    drafts = [
        one for one, people in teams.items() if opening and people and one.state == Campaign.State.DRAFT
    ]
    if len(drafts) > 1 and are_large(drafts):
        arguments = {
            "campaign_ids": [campaign.pk for campaign in teams],
            "draft_ids": [one.pk for one in drafts],
        }
        label = f"Open {counted(len(drafts), 'campaign')}"
        return enqueue("open_assigned", drafts[0].project, label, arguments, user=user)
    _open(user, drafts)
    if telling:
        tell_of_work(Engagement.objects.filter(annotator__campaign__in=teams))
    return None


def opening_job(attempt: Attempt, campaign_ids: list[int], draft_ids: list[int]) -> dict[str, str]:
    """People hear of their work when all of it is open, so that each gets one message."""
    project = attempt.job.project
    attempt.progress(0, 1, "Drawing the samples")
    _open(attempt.job.created_by, campaigns_of(project).filter(pk__in=draft_ids).order_by("id"))
    tell_of_work(Engagement.objects.filter(annotator__campaign__in=campaign_ids))
    return {"url": reverse("people:people", args=[project.pk])}


def _open(user: User | None, drafts: Iterable[Campaign]) -> None:
    """One that refuses does not hold up the others."""
    faults = []
    for campaign in drafts:
        # Someone may open or delete it meanwhile, which is no fault.
        waiting = Campaign.objects.filter(pk=campaign.pk, published=True, state=Campaign.State.DRAFT)
        try:
            if waiting.exists():
                campaign.refresh_from_db()
                open_campaign(user, campaign, wait=False)
        except Refusal as refusal:
            if waiting.exists():
                faults.append(f"{campaign} could not open. {refusal}")
    if faults:
        raise Refusal(f"The people are assigned, but {' '.join(faults)}")


def _assign(user: User | None, campaign: Campaign, people: Sequence[Person], deadline: date | None) -> None:
    annotators.lock_campaign(campaign)
    if campaign.state == Campaign.State.CLOSED:
        raise Refusal(f"{campaign} has closed, so it takes no more annotators.")
    if gone := [one for one in people if one.revoked]:
        raise Refusal(f"The link of {gone[0]} is revoked. Make a new one first.")
    engagements = Engagement.objects.filter(annotator__campaign=campaign)
    known = {one.person_id: one for one in engagements.select_related("annotator")}
    for person_id, engagement in known.items():
        is_wanted = person_id in [one.pk for one in people]
        if is_wanted and engagement.annotator.revoked:
            annotators.renew_link(user, engagement.annotator)
            engagements.filter(pk=engagement.pk).update(told_at=None)
        elif not is_wanted and not engagement.annotator.revoked:
            annotators.revoke(user, engagement.annotator)
    if new := [one for one in people if one.pk not in known]:
        Engagement.objects.bulk_create(
            Engagement(person=person, annotator=annotator)
            for person, annotator in zip(new, annotators.add_annotators(campaign, len(new)), strict=True)
        )
        record(user, campaign.project, "assigned", f"campaign {campaign} to {counted(len(new), 'annotator')}")
    engagements.exclude(deadline=deadline).update(deadline=deadline, told_at=None)
