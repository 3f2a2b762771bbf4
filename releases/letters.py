"""What the lead who began a release hears of it."""

from django.db import transaction

from accounts.access import still_leads
from accounts.links import public_url
from people.mail.outbox import post
from people.mail.texts import Letter
from people.models import Mail
from releases.decisions import decision_of
from releases.models import Release
from releases.status import hitches_of
from worker.results import digest


@transaction.atomic
def tell_lead(release: Release, stuck_on: str | None = None) -> None:
    """That it is decided, or else that it is stuck. Each is told once."""
    if release.created_by:
        kind = Mail.Kind.FINISHED if stuck_on is None else Mail.Kind.STUCK
        key = digest(["release", release.pk, release.seed, stuck_on])
        post(release.programme.project, kind, key=key, user=release.created_by)
        release.mails.add(*Mail.objects.filter(key=key))


def letter_for(mail: Mail) -> Letter | None:
    if not (release := mail.releases.first()) or not still_leads(mail.user, mail.project_id):
        return None
    link = public_url(release.get_absolute_url())
    if mail.kind == Mail.Kind.FINISHED:
        return Letter(f"{release.title} is decided", [decision_of(release).headline, f"The reasons:\n{link}"])
    if not (hitches := hitches_of(release)):
        return None
    return Letter(f"{release.title} is stuck", [*(one.why for one in hitches), f"See what to do:\n{link}"])
