"""Mail that is owed. Without `EMAIL_URL` none is, and links are copied by hand."""

from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from accounts import invitations
from accounts.models import Project, User
from core.errors import Refusal
from people.models import Mail
from worker.jobs import enqueue

RESET_EVERY_SECONDS = 600


def post(project: Project, kind: str, **values: Any) -> None:
    """`values` are fields of Mail. If one with this `key` was ever posted, nothing happens."""
    if not settings.SENDS_MAIL:
        return
    # A mail is written when it is sent, so one of the same kind that still waits makes this one needless.
    same = (
        {"key": values.pop("key")}
        if "key" in values
        else {"state": Mail.State.WAITING, "kind": kind, **values}
    )
    if not Mail.objects.filter(**same).exists():
        mail = Mail(**{"project": project, "kind": kind, **values, **same})
        if mail.address:
            Mail.objects.bulk_create([mail], ignore_conflicts=True)
            _queue(project)


def _queue(project: Project) -> None:
    enqueue("send_mail", project, "Send e-mail", {}, key=f"mail {project.pk}")


def queue_due_mail() -> None:
    """What was put off, came just as a job ended, or was left by a job that was stopped."""
    due = Mail.objects.filter(
        Q(state=Mail.State.WAITING, due_at__lte=timezone.now()) | Q(state=Mail.State.SENDING)
    )
    for project in Project.objects.filter(pk__in=due.values("project")) if settings.SENDS_MAIL else ():
        _queue(project)


def send_again(mail: Mail) -> None:
    require_mail()
    unsent = Mail.objects.filter(pk=mail.pk, state__in=[Mail.State.FAILED, Mail.State.WAITING])
    if not unsent.update(state=Mail.State.WAITING, tries=0, error="", due_at=timezone.now()):
        raise Refusal("This message has been sent, or is being sent.")
    _queue(mail.project)


def require_mail() -> None:
    if not settings.SENDS_MAIL:
        raise Refusal("This site sends no e-mail. Its admin can set EMAIL_URL.")


@transaction.atomic
def invite_by_mail(user: User, project: Project, role: str, address: str) -> None:
    require_mail()
    post(project, Mail.Kind.INVITATION, invitation=invitations.invite_address(user, project, role, address))


def ask_for_password(name_or_address: str) -> None:
    """The caller says the same whatever happens here, so that nobody learns who has an account."""
    require_mail()
    named = Q(username=name_or_address) | Q(email__iexact=name_or_address)
    period = int(timezone.now().timestamp() // RESET_EVERY_SECONDS)
    for user in User.objects.filter(named, is_active=True):
        # A job belongs to a project.
        project = Project.objects.filter(memberships__user=user).first() or Project.objects.first()
        if project and user.has_usable_password():
            post(project, Mail.Kind.PASSWORD, user=user, key=f"password {user.pk} {period}")
