import re
from datetime import timedelta

from django.test import Client
from django.urls import reverse
from django.utils import timezone
from rest_framework.test import APIClient

from accounts.models import Invitation, User
from accounts.projects import invite, invite_first_admin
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
    path = link_in(as_admin.post(reverse("accounts:members", args=[project.pk]), {"role": "lead"}))
    assert Client().get(path).status_code == 200
    assert join(path, "admin")[1].status_code == 200, "a name that is taken must not spend the link"
    join(path, "newcomer")
    newcomer = User.objects.get(username="newcomer")
    assert (newcomer.memberships.get().role, newcomer.is_superuser) == ("lead", False)
    assert join(path, "another")[1].status_code == 404
    late = invite(admin, project, "lead")
    Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert join(late, "late")[1].status_code == 404


def test_a_project_keeps_its_last_admin(admin, api):
    url = reverse("api:member", args=[admin.memberships.get().pk])
    assert api.patch(url, {"role": "lead"}).status_code == api.delete(url).status_code == 400
    assert admin.memberships.get().role == "admin"


def test_a_token_works_until_it_is_deleted(lead, as_lead):
    secret = link_in(as_lead.post(reverse("accounts:account"), {"name": "script"}))
    script = APIClient(headers={"Authorization": f"Bearer {secret}"})
    assert script.get(reverse("api:projects")).json()["count"] == 1
    assert secret not in str(list(lead.tokens.values()))
    as_lead.post(reverse("accounts:delete_token", args=[lead.tokens.get().pk]))
    assert script.get(reverse("api:projects")).status_code == 401


def test_a_password_link_works_once(lead):
    root = make.browser_of(User.objects.create_superuser("root"))
    path = link_in(root.post(reverse("accounts:reset_link", args=[lead.memberships.get().pk])))
    browser = Client()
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
