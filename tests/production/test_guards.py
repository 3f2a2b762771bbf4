"""Wrong links, proxies, logs and outages."""

import logging
from datetime import timedelta

import pytest
from django.db import connection
from django.test import Client, RequestFactory
from django.urls import reverse

from accounts.credentials import create_token, password_reset_path
from accounts.invitations import invite
from accounts.links import new_secret
from accounts.throttling import WRONG_LINKS, client_address
from campaigns.team import crowd
from evalsite.logs import WithoutSecrets
from tests import make, study
from tests.web.test_outages import FULL, sqlite_error


@pytest.fixture
def links(project, admin):
    campaign = study.opened(project, 3)
    crowd.set_open_link(campaign)
    return [campaign.annotators.get().path, f"/c/{campaign.crowd_secret}/", invite(admin, project, "lead")]


@pytest.mark.parametrize(
    ("proxies", "forwarded", "address"),
    [
        (0, "192.0.2.1", "127.0.0.1"),
        (1, "192.0.2.66, 192.0.2.1", "192.0.2.1"),
        (2, "192.0.2.66, 2001:db8::1,192.0.2.2", "2001:db8::1"),
        (2, "192.0.2.66", "127.0.0.1"),
        (1, "unknown", "127.0.0.1"),
        (1, "", "127.0.0.1"),
    ],
)
def test_only_what_the_sites_own_proxies_wrote_is_believed(settings, proxies, forwarded, address):
    settings.PROXIES = proxies
    assert client_address(RequestFactory().get("/", headers={"X-Forwarded-For": forwarded})) == address


def test_behind_a_proxy_wrong_passwords_lock_out_only_their_own_address(settings, admin):
    settings.PROXIES = 1

    def sign_in(address, password):
        form = {"username": "admin", "password": password}
        return (
            Client(headers={"X-Forwarded-For": address}).post(reverse("accounts:sign_in"), form).status_code
        )

    for _ in range(settings.AXES_FAILURE_LIMIT):
        sign_in("192.0.2.1", "wrong")
    assert (sign_in("192.0.2.1", make.PASSWORD), sign_in("192.0.2.2", make.PASSWORD)) == (429, 302)


def test_the_lockout_page_says_how_long_the_settings_lock_for(settings, admin, client):
    settings.AXES_COOLOFF_TIME = timedelta(minutes=90)
    for _ in range(settings.AXES_FAILURE_LIMIT):
        reply = client.post(reverse("accounts:sign_in"), {"username": "admin", "password": "wrong"})
    assert "paused for 90 minutes" in reply.text


@pytest.mark.parametrize("kind", ["a", "c", "join"])
def test_guessing_is_throttled_but_good_links_from_the_same_address_work(client, links, kind):
    statuses = [client.get(f"/{kind}/{new_secret()}/").status_code for _ in range(WRONG_LINKS + 2)]
    assert statuses == [404] * WRONG_LINKS + [429] * 2
    assert [client.get(link).status_code for link in links] == [200] * 3
    assert client.get(f"/{kind}/{new_secret()}/", REMOTE_ADDR="192.0.2.1").status_code == 404


def test_a_dead_link_that_is_tried_again_and_again_is_no_guess(client, db):
    link = f"/a/{new_secret()}/"
    assert {client.get(link).status_code for _ in range(WRONG_LINKS + 2)} == {404}


def test_no_page_with_a_secret_gives_its_path_away_as_a_referrer(client, links):
    assert [client.get(link)["Referrer-Policy"] for link in links] == ["no-referrer"] * 2 + ["strict-origin"]


def test_the_log_hides_every_kind_of_secret_even_in_a_traceback(links, admin):
    for text in [*links, password_reset_path(admin), create_token(admin, "t")]:
        error = ValueError(text)
        record = logging.makeLogRecord(
            {"msg": "At %s", "args": [text], "exc_info": (ValueError, error, None)}
        )
        written = WithoutSecrets().format(record)
        assert written.count("SECRET") == 2
        assert text.rstrip("/")[-12:] not in written


def test_without_its_database_the_site_asks_everyone_to_try_again(links, as_lead, api, project):
    def fail(*_):
        raise sqlite_error(*FULL)

    with connection.execute_wrapper(fail):
        answer = Client().post(f"{links[0]}answers/", {}, content_type="application/json")
        token = api.get(reverse("api:jobs", args=[project.pk]))
        pages = [Client().get(links[0]), as_lead.get(project.get_absolute_url()), as_lead.get("/")]
    assert {(reply.status_code, reply["Retry-After"]) for reply in [answer, token, *pages]} == {(503, "5")}
    assert "try again" in answer.json()["detail"]
    assert all(b"try again" in page.content for page in pages)
