"""The only way to a project. An outsider gets 404, so that ids reveal nothing; a lead who needs more, 403."""

from typing import TypeVar

from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from accounts.models import Invitation, Membership, Project, Role, User

Visitor = User | AnonymousUser
M = TypeVar("M", bound=Model)


def signed_in(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise PermissionDenied("Sign in first.")
    return request.user


def projects_of(user: Visitor, *, viewers: bool = False) -> QuerySet[Project]:
    """A viewer is an outsider, except where a caller says `viewers`. So a new route shows them nothing."""
    if not isinstance(user, User):
        return Project.objects.none()
    if user.is_superuser:
        return Project.objects.all()
    roles = Role.values if viewers else [Role.LEAD, Role.ADMIN]
    projects = Project.objects.filter(memberships__user=user, memberships__role__in=roles)
    return projects.exclude(lost_tokens=user.token) if user.token else projects


def still_leads(user: User | None, project_id: int) -> bool:
    """For what is done in someone's name while they are away, such as mail and shared links."""
    return user is not None and user.is_active and projects_of(user).filter(pk=project_id).exists()


def is_admin(user: Visitor, project: Project) -> bool:
    return user.is_superuser or project.memberships.filter(user=user.pk, role=Role.ADMIN).exists()


def is_viewer(user: Visitor, project: Project) -> bool:
    return not user.is_superuser and project.memberships.filter(user=user.pk, role=Role.VIEWER).exists()


def require_admin(user: Visitor, project: Project) -> None:
    if not is_admin(user, project):
        raise PermissionDenied(f"Only an admin of {project} can do this.")


def require_site_admin(user: Visitor) -> None:
    if not user.is_superuser:
        raise PermissionDenied("Only the site's admin can do this.")


def access_project(user: Visitor, project_id: int, *, admin: bool = False, viewers: bool = False) -> Project:
    project = get_object_or_404(projects_of(user, viewers=viewers), pk=project_id)
    if admin:
        require_admin(user, project)
    return project


def access_owned(
    user: Visitor,
    objects: QuerySet[M],
    pk: int,
    *,
    via: str = "project",
    admin: bool = False,
    viewers: bool = False,
) -> M:
    """One of `objects`, if the project that the path `via` leads to is one of the user's."""
    own = objects.filter(**{f"{via}__in": projects_of(user, viewers=viewers)})
    found = get_object_or_404(own.select_related(via), pk=pk)
    if admin:
        require_admin(user, Project.objects.get(pk__in=objects.filter(pk=pk).values(via)))
    return found


def access_membership(user: Visitor, membership_id: int) -> Membership:
    return access_owned(user, Membership.objects.select_related("user"), membership_id, admin=True)


def access_invitation(user: Visitor, invitation_id: int) -> Invitation:
    return access_owned(user, Invitation.objects.all(), invitation_id, admin=True)
