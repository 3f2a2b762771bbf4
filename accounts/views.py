from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import PasswordChangeView, PasswordResetConfirmView
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts import credentials, invitations, projects
from accounts.access import (
    access_invitation,
    access_membership,
    access_project,
    require_site_admin,
    signed_in,
)
from accounts.audit import record
from accounts.forms import AddressForm, JoinForm, NameForm, RoleForm
from accounts.links import absolute_url
from accounts.models import Role, User
from accounts.sign_on_views import connect_key, sign_in_as
from core.errors import Refusal
from web.pages import cleaned, page_of, posted


@login_not_required
def join(request: HttpRequest, secret: str) -> HttpResponse:
    try:
        invitation = invitations.open_invitation(secret)
    except Refusal as refusal:
        return render(request, "site/refused.html", {"message": str(refusal)}, status=404)
    if isinstance(request.user, User) and request.method == "POST":
        return redirect(invitations.accept_invitation(invitation, request.user))
    form = JoinForm(posted(request))
    if settings.PASSWORDS and form.is_valid():
        user = form.save(commit=False)
        project = invitations.accept_invitation(invitation, user)
        sign_in_as(request, user)
        return redirect(project)
    needless = isinstance(request.user, User) and invitations.adds_nothing(invitation, request.user)
    return render(
        request,
        "accounts/join.html",
        {"invitation": invitation, "form": form, "needless": needless, "secret": secret},
    )


def _show_once(request: HttpRequest, page: str, **secrets: str) -> HttpResponse:
    """Redirect to a page that shows a new secret. Reloading the answer to a POST would make another."""
    request.session[f"once {page}"] = secrets
    return redirect(page)


def _shown_once(request: HttpRequest) -> dict[str, object]:
    return request.session.pop(f"once {request.path}", {})


@never_cache
def account(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    form = NameForm(posted(request))
    if form.is_valid():
        return _show_once(
            request, request.path, secret=credentials.create_token(user, form.cleaned_data["name"])
        )
    context = {
        "form": form,
        "tokens": user.tokens.prefetch_related("lost_projects"),
        "connect_key": connect_key(request),
    }
    return render(request, "accounts/account.html", context | _shown_once(request))


@require_POST
def change_address(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    user.email = cleaned(AddressForm(request.POST))["address"]
    user.save(update_fields=["email"])
    messages.success(request, "Saved.")
    return redirect("accounts:account")


@require_POST
def delete_token(request: HttpRequest, token_id: int) -> HttpResponse:
    get_object_or_404(signed_in(request).tokens, pk=token_id).delete()
    return redirect("accounts:account")


@require_POST
def create_project(request: HttpRequest) -> HttpResponse:
    require_site_admin(request.user)
    return redirect(projects.create_project(signed_in(request), cleaned(NameForm(request.POST))["name"]))


@require_POST
def rename_project(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access_project(request.user, project_id, admin=True)
    projects.rename_project(signed_in(request), project, cleaned(NameForm(request.POST))["name"])
    return redirect("accounts:members", project.pk)


@never_cache
def members(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access_project(request.user, project_id, admin=True)
    if request.method == "POST":
        role = cleaned(RoleForm(request.POST))["role"]
        link = absolute_url(request, invitations.invite(signed_in(request), project, role))
        return _show_once(request, request.path, role=role, link=link)
    context = {
        "project": project,
        "memberships": project.memberships.select_related("user"),
        "roles": Role.values,
        "link_lifetime": credentials.link_lifetime(),
        "invitation_days": invitations.INVITATION_LIFE.days,
        "admin_count": project.memberships.filter(role=Role.ADMIN).count(),
        "invitations": project.invitations.select_related("created_by"),
    }
    return render(request, "accounts/members.html", context | _shown_once(request))


@require_POST
def withdraw_invitation(request: HttpRequest, invitation_id: int) -> HttpResponse:
    invitation = access_invitation(request.user, invitation_id)
    invitations.withdraw_invitation(signed_in(request), invitation)
    return redirect("accounts:members", invitation.project_id)


@require_POST
def change_role(request: HttpRequest, membership_id: int) -> HttpResponse:
    membership = access_membership(request.user, membership_id)
    projects.change_role(signed_in(request), membership, cleaned(RoleForm(request.POST))["role"])
    if membership.user == request.user:
        return redirect(membership.project)
    return redirect("accounts:members", membership.project_id)


@require_POST
def remove_member(request: HttpRequest, membership_id: int) -> HttpResponse:
    membership = access_membership(request.user, membership_id)
    projects.remove_member(signed_in(request), membership)
    messages.success(request, f"{membership.user} is no longer in {membership.project}.")
    if membership.user == request.user:
        return redirect("home")
    return redirect("accounts:members", membership.project_id)


@require_POST
def reset_link(request: HttpRequest, membership_id: int) -> HttpResponse:
    membership = access_membership(request.user, membership_id)
    # A project's admin could otherwise take over an account that is in other projects too.
    require_site_admin(request.user)
    record(signed_in(request), membership.project, "made", f"a password link for {membership.user}")
    way_in = credentials.password_reset_path if settings.PASSWORDS else credentials.sign_in_path
    link = absolute_url(request, way_in(membership.user))
    page = reverse("accounts:members", args=[membership.project_id])
    return _show_once(request, page, password_link=link, member=membership.user.username)


class ChangePassword(SuccessMessageMixin, PasswordChangeView):
    success_message = "Your password is changed."


class ResetPassword(SuccessMessageMixin, PasswordResetConfirmView):
    success_message = "Your password is changed. Sign in with it."


def log(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access_project(request.user, project_id, admin=True)
    return render(
        request, "accounts/log.html", {"project": project, "page": page_of(request, project.log.all())}
    )
