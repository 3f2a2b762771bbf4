import re
from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.test import Client
from django.urls import reverse
from django.utils import timezone
from rest_framework.test import APIClient

from accounts.audit import record
from accounts.invitations import invite, invite_first_admin
from accounts.models import Invitation, User
from accounts.projects import change_role, remove_member
from tests import make


def join(path, name):
    browser = Client()
    return browser, browser.post(
        path, {"username": name, "password1": make.PASSWORD, "password2": make.PASSWORD}
    )


def link_in(response):
    return re.search(r'readonly value="(?:http://testserver)?([^"]+)"', response.text)[1]


def sign_in(name, password):
    return Client().post(reverse("accounts:sign_in"), {"username": name, "password": password}).status_code


def test_the_first_link_makes_the_sites_admin_once_and_leads_to_the_demo_offer(db):
    stale, path = invite_first_admin(), invite_first_admin()
    assert join(stale, "early")[1].status_code == 404
    browser, response = join(path, "first")
    assert "Open the demo" in browser.get(response["Location"]).text
    assert User.objects.get().is_superuser
    assert join(path, "second")[1].status_code == 404
    assert invite_first_admin() is None


def test_an_invitation_gives_its_role_once_and_expires(project, admin, as_admin):
    path = link_in(
        as_admin.post(reverse("accounts:members", args=[project.pk]), {"role": "lead"}, follow=True)
    )
    assert Client().get(path).status_code == 200
    assert join(path, "admin")[1].status_code == 200, "a name that is taken must not spend the link"
    join(path, "newcomer")
    newcomer = User.objects.get(username="newcomer")
    assert (newcomer.memberships.get().role, newcomer.is_superuser) == ("lead", False)
    assert join(path, "another")[1].status_code == 404
    late = invite(admin, project, "lead")
    Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    refused = join(late, "late")[1]
    assert refused.status_code == 404 and "This invitation expired on" in refused.text
    page = as_admin.get(reverse("accounts:members", args=[project.pk])).text
    assert "Expired link for a lead, made by admin" in page and "works until" not in page


def test_the_api_names_an_invitations_maker_and_its_withdrawal_is_logged(project, admin, api):
    path = invite(admin, project, "lead")
    (listed,) = api.get(reverse("api:invitations", args=[project.pk])).json()["results"]
    assert (listed["created_by"], listed["expired"]) == ("admin", False)
    api.delete(reverse("api:invitation", args=[listed["id"]]))
    assert "used or withdrawn" in Client().get(path).text
    assert str(project.log.first()) == "admin withdrew an invitation for a new lead"


@pytest.mark.parametrize("role", ["lead", "admin"])
@pytest.mark.parametrize("loss", ["removed", "made a lead"])
def test_invitations_end_with_their_makers_role_and_do_not_come_back_with_it(project, admin, role, loss):
    former, elsewhere = make.member(project, "admin", "former"), make.project("Elsewhere")
    membership = former.memberships.get()
    elsewhere.memberships.create(user=former, role="admin")
    path, others = (
        invite(former, project, role),
        [invite(admin, project, role), invite(former, elsewhere, role)],
    )
    if loss == "removed":
        remove_member(admin, membership)
    else:
        change_role(admin, membership, "lead")
    assert make.browser_of(former).post(path).status_code == 404
    assert not project.memberships.filter(user=former, role="admin").exists()
    make.browser_of(former).post(invite(admin, project, "admin"))
    assert project.memberships.get(user=former).role == "admin"
    assert [Client().get(link).status_code for link in (path, *others)] == [404, 200, 200]


@pytest.mark.parametrize("change", [{"is_active": False}, {"is_superuser": False}])
def test_invitations_end_when_their_makers_account_is_changed_by_hand(project, change):
    path = invite(User.objects.create_superuser("root"), project, "admin")
    assert Client().get(path).status_code == 200
    User.objects.update(**change)
    assert Client().get(path).status_code == 404


def test_the_first_link_ends_when_an_account_is_made_some_other_way(db):
    path = invite_first_admin()
    User.objects.create_superuser("root")
    assert join(path, "second")[1].status_code == 404


@pytest.mark.parametrize(
    ("visitor", "role"), [("admin", "admin"), ("admin", "lead"), ("lead", "lead"), ("root", "admin")]
)
def test_a_member_does_not_spend_a_link(project, admin, lead, visitor, role):
    User.objects.create_superuser("root")
    path, browser = invite(admin, project, role), make.browser_of(User.objects.get(username=visitor))
    assert "This link is still unused" in browser.get(path).text
    assert browser.post(path)["Location"] == project.get_absolute_url()
    join(path, "newcomer")
    roles = dict(project.memberships.values_list("user__username", "role"))
    assert roles == {"admin": "admin", "lead": "lead", "newcomer": role}


def test_a_lead_who_is_invited_as_an_admin_becomes_one(project, admin, lead, as_lead):
    as_lead.post(invite(admin, project, "admin"))
    assert (lead.memberships.get().role, project.invitations.count()) == ("admin", 0)
    assert str(project.log.first()) == "lead joined as admin, invited by admin"


def test_a_removed_members_token_stays_out_when_they_are_invited_back(project, admin, lead, as_lead):
    elsewhere = make.project("Elsewhere")
    elsewhere.memberships.create(user=lead, role="lead")
    old, listing_set = make.api_of(lead), make.listing_set(project)
    remove_member(admin, project.memberships.get(user=lead))
    as_lead.post(invite(admin, project, "lead"))
    assert [found["name"] for found in old.get(reverse("api:projects")).json()["results"]] == ["Elsewhere"]
    url = reverse("api:set", args=[listing_set.pk])
    assert (old.get(url).status_code, make.api_of(lead).get(url).status_code) == (404, 200)
    assert as_lead.get(listing_set.get_absolute_url()).status_code == 200
    assert as_lead.get(reverse("accounts:account")).text.count("You were removed from Shop") == 1


def test_tokens_end_with_their_owners_last_project(project, admin, lead, as_lead):
    old = make.api_of(lead)
    remove_member(admin, lead.memberships.get())
    as_lead.post(invite(admin, project, "lead"))
    assert old.get(reverse("api:projects")).status_code == 401


def test_the_upgrade_ends_what_someone_made_before_they_were_removed_and_came_back(project, admin):
    back, demoted = (make.member(project, "admin", name) for name in ("back", "demoted"))
    ended, old_token = [invite(user, project, "admin") for user in (back, demoted)], make.api_of(back)
    # All that 1.0.0 kept of this.
    record(admin, project, "removed", "member back")
    record(admin, project, "changed", "the role of demoted to lead")
    later, new_token = invite(back, project, "admin"), make.api_of(back)
    Invitation.objects.update(created_by=None)
    for step in import_module("accounts.migrations.0003_access_that_has_ended").Migration.operations:
        step.code(apps, None)
    assert [Client().get(path).status_code for path in (*ended, later)] == [404, 404, 200]
    assert [api.get(reverse("api:projects")).json()["count"] for api in (old_token, new_token)] == [0, 1]


def test_reloading_makes_no_second_invitation_token_or_password_link(open_page, project, admin):
    User.objects.update(is_superuser=True)
    page = open_page(reverse("accounts:members", args=[project.pk]), user=admin)

    def shows_its_secret_once(button):
        page.get_by_role("button", name=button).click()
        assert len(page.locator(".copy input").input_value()) > 32
        page.reload()
        assert page.locator(".copy").count() == 0

    shows_its_secret_once("Invite a lead")
    shows_its_secret_once("Reset password")
    page.goto(reverse("accounts:account"))
    page.get_by_label("What the token is for").fill("script")
    shows_its_secret_once("Make a token")
    assert (project.invitations.count(), admin.tokens.count(), project.log.count()) == (1, 1, 2)


def test_a_project_keeps_its_last_admin(admin, api):
    url = reverse("api:member", args=[admin.memberships.get().pk])
    assert api.patch(url, {"role": "lead"}).status_code == api.delete(url).status_code == 400
    assert admin.memberships.get().role == "admin"


def test_a_token_works_until_it_is_deleted(lead, as_lead):
    secret = link_in(as_lead.post(reverse("accounts:account"), {"name": "script"}, follow=True))
    script = APIClient(headers={"Authorization": f"Bearer {secret}"})
    assert script.get(reverse("api:projects")).json()["count"] == 1
    assert secret not in str(list(lead.tokens.values()))
    as_lead.post(reverse("accounts:delete_token", args=[lead.tokens.get().pk]))
    assert script.get(reverse("api:projects")).status_code == 401


def test_a_password_link_works_once(lead):
    root = make.browser_of(User.objects.create_superuser("root"))
    shown = root.post(reverse("accounts:reset_link", args=[lead.memberships.get().pk]), follow=True)
    assert "It works once, for 3 days" in shown.text
    path, browser = link_in(shown), Client()
    browser.post(
        browser.get(path)["Location"],
        {"new_password1": "another fine one", "new_password2": "another fine one"},
    )
    assert (sign_in("lead", make.PASSWORD), sign_in("lead", "another fine one")) == (200, 302)
    assert "has been used" in Client().get(path).text


def test_a_changed_password_is_confirmed_and_works(as_lead):
    form = {
        "old_password": make.PASSWORD,
        "new_password1": "a fine new one",
        "new_password2": "a fine new one",
    }
    assert (
        "Your password is changed"
        in as_lead.post(reverse("accounts:change_password"), form, follow=True).text
    )
    assert (sign_in("lead", make.PASSWORD), sign_in("lead", "a fine new one")) == (200, 302)


def test_guessing_one_password_locks_out_that_name_alone(admin, lead):
    assert [sign_in("lead", "guess") for _ in range(8)] == [200] * 7 + [429]
    assert (sign_in("lead", make.PASSWORD), sign_in("admin", make.PASSWORD)) == (429, 302)
