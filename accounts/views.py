from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import PasswordChangeView, PasswordResetConfirmView
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts import credentials, projects
from accounts.access import (
    access_invitation,
    access_membership,
    access_project,
    require_site_admin,
    signed_in,
)
from accounts.forms import JoinForm, NameForm, RoleForm
from accounts.links import absolute_url
from accounts.log import record
from accounts.models import Role, User
from accounts.pages import cleaned, page_of, posted


@login_not_required
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = projects.find_invitation(secret)
    if invitation is None:
        return render(request, "site/refused.html", {"message": projects.SPENT}, status=404)
    if isinstance(request.user, User) and request.method == "POST":
        return redirect(projects.accept_invitation(invitation, request.user))
    form = JoinForm(posted(request))
    if form.is_valid():
        user = form.save(commit=False)
        project = projects.accept_invitation(invitation, user)
        login(request, user, backend="django.contrib.auth.backends.ModelBackend")
        return redirect(project)
    return render(request, "accounts/join.html", {"invitation": invitation, "form": form})


def account(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    form = NameForm(posted(request))
    secret = credentials.create_token(user, form.cleaned_data["name"]) if form.is_valid() else None
    context = {"form": NameForm() if secret else form, "secret": secret, "tokens": user.tokens.all()}
    return render(request, "accounts/account.html", context)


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


def members(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access_project(request.user, project_id, admin=True)
    context: dict[str, object] = {
        "project": project,
        "memberships": project.memberships.select_related("user"),
        "admin_count": project.memberships.filter(role=Role.ADMIN).count(),
    }
    if request.method == "POST":
        role = cleaned(RoleForm(request.POST))["role"]
        context |= {
            "role": role,
            "link": absolute_url(request, projects.invite(signed_in(request), project, role)),
        }
    return render(request, "accounts/members.html", context)


@require_POST
def withdraw_invitation(request: HttpRequest, invitation_id: int) -> HttpResponse:
    invitation = access_invitation(request.user, invitation_id)
    invitation.delete()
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
    link = absolute_url(request, credentials.password_reset_path(membership.user))
    context = {"project": membership.project, "member": membership.user, "link": link}
    return render(request, "accounts/reset_link.html", context)


class ChangePassword(SuccessMessageMixin, PasswordChangeView):
    success_message = "Your password is changed."


class ResetPassword(SuccessMessageMixin, PasswordResetConfirmView):
    success_message = "Your password is changed. Sign in with it."


def log(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access_project(request.user, project_id, admin=True)
    return render(
        request, "accounts/log.html", {"project": project, "page": page_of(request, project.log.all())}
    )
