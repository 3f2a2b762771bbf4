"""Projects and who is in them."""

from datetime import timedelta

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from accounts.access import require_site_admin
from accounts.links import digest_of, new_secret
from accounts.log import record
from accounts.models import Invitation, Membership, Project, Role, User
from core.errors import Refusal

FIRST_PROJECT = "My project"
INVITATION_LIFE = timedelta(days=7)
SPENT = "This invitation has been used or has expired. Ask for a new one."


@transaction.atomic
def create_project(user: User, name: str) -> Project:
    require_site_admin(user)
    project = Project.objects.create(name=name)
    Membership.objects.create(project=project, user=user, role=Role.ADMIN)
    return project


def rename_project(user: User, project: Project, name: str) -> None:
    record(user, project, "renamed", f"project {project} to {name}")
    project.name = name
    project.save(update_fields=["name"])


def project_for_command(name: str | None) -> Project:
    """The project that `--project` names or, without the flag, the only one. A missing one is made."""
    found = list(Project.objects.filter(name=name) if name else Project.objects.all())
    if len(found) > 1:
        names = ", ".join(project.name for project in found)
        raise Refusal(
            f"There are several projects ({names}). Choose one, with a name of its own, by --project."
        )
    return found[0] if found else Project.objects.create(name=name or FIRST_PROJECT)


def invite(user: User, project: Project, role: str) -> str:
    """The path of a new one-use link. Only its digest is kept, so it can be shown just once."""
    record(user, project, "invited", f"a new {role}")
    return _new_invitation(project, role)


def invite_first_admin() -> str | None:
    """The path of the link that makes the first account, unless the site has one."""
    if User.objects.exists():
        return None
    Invitation.objects.filter(project=None).delete()
    return _new_invitation(None, Role.ADMIN)


def _new_invitation(project: Project | None, role: str) -> str:
    secret = new_secret()
    expires_at = timezone.now() + INVITATION_LIFE
    Invitation.objects.create(project=project, role=role, digest=digest_of(secret), expires_at=expires_at)
    return reverse("accounts:join", args=[secret])


def find_invitation(secret: str) -> Invitation | None:
    return Invitation.objects.filter(digest=digest_of(secret), expires_at__gt=timezone.now()).first()


@transaction.atomic
def accept_invitation(invitation: Invitation, user: User) -> Project:
    """Spend the invitation on a user, who is saved here if new."""
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise Refusal(SPENT)
    user.is_superuser |= invitation.project is None
    user.save()
    project = invitation.project or Project.objects.first() or Project.objects.create(name=FIRST_PROJECT)
    membership, _ = Membership.objects.get_or_create(
        project=project, user=user, defaults={"role": invitation.role}
    )
    if invitation.role == Role.ADMIN:
        Membership.objects.filter(pk=membership.pk).update(role=Role.ADMIN)
    record(user, project, "joined", f"as {invitation.role}")
    return project


@transaction.atomic
def change_role(user: User, membership: Membership, role: str) -> None:
    if role != Role.ADMIN:
        _require_another_admin(membership)
    membership.role = role
    membership.save(update_fields=["role"])
    record(user, membership.project, "changed", f"the role of {membership.user} to {role}")


@transaction.atomic
def remove_member(user: User, membership: Membership) -> None:
    _require_another_admin(membership)
    membership.delete()
    record(user, membership.project, "removed", f"member {membership.user}")


def _require_another_admin(membership: Membership) -> None:
    admins = membership.project.memberships.select_for_update().filter(role=Role.ADMIN)
    if list(admins) == [membership]:
        raise Refusal("A project needs an admin. Make someone else an admin first.")
