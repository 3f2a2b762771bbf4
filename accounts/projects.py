"""Projects and who is in them."""

from django.db import transaction

from accounts.access import require_site_admin
from accounts.audit import record
from accounts.credentials import shut_tokens_out
from accounts.models import Membership, Project, Role, User
from core.errors import Refusal

FIRST_PROJECT = "My project"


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


@transaction.atomic
def change_role(user: User, membership: Membership, role: str) -> None:
    if role != Role.ADMIN:
        _require_another_admin(membership)
        _end_invitations(membership)
    membership.role = role
    membership.save(update_fields=["role"])
    record(user, membership.project, "changed", f"the role of {membership.user} to {role}")


@transaction.atomic
def remove_member(user: User, membership: Membership) -> None:
    _require_another_admin(membership)
    _end_invitations(membership)
    membership.delete()
    shut_tokens_out(membership.user, membership.project)
    record(user, membership.project, "removed", f"member {membership.user}")


def _end_invitations(membership: Membership) -> None:
    # The site's admin is an admin of every project, with or without a role in it.
    if not membership.user.is_superuser:
        membership.project.invitations.filter(created_by=membership.user).delete()


def _require_another_admin(membership: Membership) -> None:
    admins = membership.project.memberships.select_for_update().filter(role=Role.ADMIN)
    if list(admins) == [membership]:
        raise Refusal("A project needs an admin. Make someone else an admin first.")
