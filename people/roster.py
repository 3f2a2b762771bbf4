"""A project's people: adding them, their lasting links, and erasing them."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from accounts.audit import record
from accounts.links import new_secret
from accounts.models import Project, User
from analytics.erasure import Consequences, erase_references
from campaigns.models import Campaign
from campaigns.team import annotators
from campaigns.team.timesheet import days_of
from core.errors import Refusal
from core.languages import base_language
from listings.models import EditedReference
from people.models import Engagement, Person
from web.uniqueness import refusing_duplicates

MOST_AT_ONCE = 500


@transaction.atomic
def add_people(user: User, project: Project, entries: Sequence[Mapping[str, Any]]) -> list[Person]:
    """Each entry has fields of Person. All are added, or none."""
    if not 1 <= len(entries) <= MOST_AT_ONCE:
        raise Refusal(f"Add from 1 to {MOST_AT_ONCE} people at a time.")
    added = [edit_person(Person(project=project), **entry) for entry in entries]
    for person in added:
        _note(user, person, "added")
    return added


def edit_person(person: Person, **values: Any) -> Person:
    if person.pk and values.get("address", person.address) != person.address:
        person.engagements.update(told_at=None)
    vars(person).update(values)
    with refusing_duplicates(f"Two people would be called {person}. Give each a name of their own."):
        person.save(update_fields=list(values) if person.pk else None)
    return person


def judges(person: Person, language: str) -> bool:
    """Someone with `pt` judges `pt-BR`, and the other way round. Someone with `pt-PT` does not."""
    return any(
        own.lower() in (language.lower(), base_language(language)) or base_language(own) == language.lower()
        for own in person.languages
    )


def revoke(user: User, person: Person) -> None:
    """Whoever has the link has seen those of its campaigns too, so they all stop working."""
    edit_person(person, revoked=True)
    _note(user, person, "revoked the link of")
    for engagement in person.engagements.filter(annotator__revoked=False):
        engagement.suspended = True
        engagement.save(update_fields=["suspended"])
        annotators.revoke(user, engagement.annotator)


def renew_link(user: User, person: Person) -> None:
    """They go on where they were, and hear of their work again."""
    running = person.engagements.exclude(annotator__campaign__state=Campaign.State.CLOSED)
    with transaction.atomic():
        edit_person(person, revoked=False, secret=new_secret())
        for engagement in running:
            if engagement.suspended or not engagement.annotator.revoked:
                annotators.renew_link(user, engagement.annotator)
        person.engagements.update(suspended=False, told_at=None)
        _note(user, person, "made a new link for")


def references_by_person(person: Person) -> QuerySet[EditedReference]:
    """Also in campaigns that have been deleted since."""
    engaged = Q(annotator_id__in=person.engagements.values("annotator"))
    return EditedReference.objects.filter(engaged | Q(person_id=person.pk))


@transaction.atomic
def erase(user: User, person: Person) -> Consequences:
    """Their judgments stay in each campaign, under its pseudonym."""
    for engagement in person.engagements.all():
        annotators.erase(user, engagement.annotator)
    consequences = erase_references(user, references_by_person(person))
    _note(user, person, "erased")
    person.delete()
    return consequences


def keep_time(instance: Engagement, origin: object, **_: object) -> None:
    """Django calls this before it deletes an engagement, as it does with the campaign."""
    campaign = instance.annotator.campaign
    if not isinstance(origin, Person | Project) and (days := days_of(instance.annotator)):
        language = campaign.listing_set.target_language
        instance.person.kept_times.create(campaign_name=campaign.name, language=language, days=days)


def _note(user: User, person: Person, deed: str) -> None:
    # By number, not by name: the log must not keep what erasure removes.
    record(user, person.project, deed, f"person no. {person.pk}")
