"""What each kind of mail says, in plain text."""

from typing import NamedTuple

from django.urls import reverse
from django.utils.formats import date_format
from django.utils.module_loading import import_string

from accounts import credentials, invitations
from accounts.access import still_leads
from accounts.links import public_url
from campaigns.models import Campaign
from core.wording import counted
from people.mail.notices import lasting_obstacles
from people.mail.registry import WRITERS
from people.models import Mail
from people.workload import open_work


class Letter(NamedTuple):
    subject: str
    paragraphs: list[str]


def letter_for(mail: Mail) -> Letter | None:
    """None if there is no longer anything to say, or anyone who may hear it."""
    letters = (import_string(writer)(mail) for writer in WRITERS[mail.kind])
    return next(filter(None, letters), None) if mail.address else None


def work_letter(mail: Mail) -> Letter | None:
    person = mail.person
    if not person or person.revoked or not (found := open_work(person)):
        return None
    lines = [
        f"- {work.campaign}: about {counted(work.minutes, 'minute')}"
        + (f", by {date_format(work.deadline, 'l, j F')}" if work.deadline else "")
        for work in found
    ]
    news = "Translations to judge" if mail.kind == Mail.Kind.NEW_WORK else "Reminder: translations to judge"
    return Letter(
        f"{news} for {mail.project}",
        [
            f"Hello {person},",
            "This work is waiting for you:",
            "\n".join(lines),
            f"Open your inbox to start. You can stop and come back at any time.\n{public_url(person.path)}",
            "The link is yours alone and stays the same. Please do not pass it on.",
        ],
    )


def invitation_letter(mail: Mail) -> Letter | None:
    if not (invitation := mail.invitation):
        return None
    link, days = public_url(invitations.renewed(invitation)), invitations.INVITATION_LIFE.days
    return Letter(
        f"Join {mail.project} on Evalsite",
        [
            f"{invitation.created_by} invites you to {mail.project}, with the role {invitation.role}.",
            f"This link works once, for {days} days:\n{link}",
        ],
    )


def password_letter(mail: Mail) -> Letter | None:
    if not mail.user:
        return None
    return Letter(
        "Set a new password for Evalsite",
        [
            f"Someone asked for a new password for your account {mail.user}. If it was not you, do nothing.",
            f"This link works once:\n{public_url(credentials.password_reset_path(mail.user))}",
        ],
    )


def _own_campaign(mail: Mail) -> Campaign | None:
    return mail.campaign if still_leads(mail.user, mail.project_id) else None


def finished_letter(mail: Mail) -> Letter | None:
    if not (campaign := _own_campaign(mail)):
        return None
    step = "Close it to get the final verdict" if campaign.is_running else "Its verdict is final"
    if campaign.confirms_findings:
        step = "See what was confirmed"
    link = public_url(reverse("analytics:results", args=[campaign.pk]))
    return Letter(f"{campaign} has finished", [f"The work on {campaign} is done. {step}:\n{link}"])


def stuck_letter(mail: Mail) -> Letter | None:
    if not (campaign := _own_campaign(mail)) or not (obstacles := lasting_obstacles(campaign)):
        return None
    cure = f"See what to do:\n{public_url(campaign.get_absolute_url())}"
    return Letter(f"{campaign} is stuck", [*(obstacle.why for obstacle in obstacles), cure])
