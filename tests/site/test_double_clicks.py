"""A form that is sent twice makes one thing."""

import re
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from accounts import submissions
from accounts.models import Submission
from campaigns.lifecycle import open_campaign
from campaigns.team import crowd
from exchange.models import Upload
from tests import make, study
from tests.campaigns.annotating.driving import Visit
from tests.paths import ROOT
from tests.routes.test_routes import TABLE, make_world, with_tokens
from tests.threads import in_threads

TEMPLATES = ROOT / "templates"


@pytest.fixture(autouse=True)
def long_memory(monkeypatch):
    """A slow machine may take longer between two requests than a hand does."""
    monkeypatch.setattr(submissions, "REMEMBERED", timedelta(minutes=5))


def hidden_fields(browser, path):
    return dict(re.findall(r'<input type="hidden" name="(\w+)" value="(\w+)"', browser.get(path).text))


def twice_at_once(browser, path, data):
    replies, twins = [], [Client(enforce_csrf_checks=True) for _ in range(2)]
    for twin in twins:
        twin.cookies.load({name: cookie.value for name, cookie in browser.cookies.items()})
    in_threads(*(lambda twin=twin: replies.append(twin.post(path, data)) for twin in twins))
    assert [reply.status_code for reply in replies] == [302, 302]
    assert replies[0]["Location"] == replies[1]["Location"]
    assert replies[0].cookies.output() == replies[1].cookies.output()
    return replies[0]


def test_every_form_that_posts_has_what_tells_its_showings_apart():
    forms = [
        (path.name, form)
        for path in TEMPLATES.rglob("*.html")
        for form in re.findall(r'<form[^>]*(?:method="post"|hx-post).*?</form>', path.read_text(), re.DOTALL)
    ]
    assert len(forms) > 40
    assert [name for name, form in forms if not re.search("{% (csrf_token|showing_field) %}", form)] == []


def test_no_route_of_the_site_is_carried_out_twice(db):
    world, repeated = with_tokens(make_world()), []
    for name, routes in TABLE.items():
        for route in routes:
            if name.startswith(("api:", "accounts:sign_out")) or "post" not in route.methods:
                continue
            with transaction.atomic():
                browser = make.browser_of(world.users["site admin"])
                path, cookies = reverse(name, args=route.arguments(world)), browser.cookies.output(header="")
                send = {
                    "data": {"showing": "1"},
                    "headers": {"Cookie": cookies.strip(), "HX-Request": "true"},
                }
                first = Client().post(path, **send)
                if Submission.objects.exists():
                    with CaptureQueriesContext(connection) as queries:
                        second = Client().post(path, **send)
                    tables = {re.search(r'FROM "(\w+)"', query["sql"])[1] for query in queries}
                    assert tables <= {"django_session", "accounts_user", "accounts_submission"}, name
                    assert (second.status_code, second.content) == (first.status_code, first.content), name
                    repeated.append(name)
                else:
                    # Refused, as the form is empty; or a script's, which has no form.
                    assert first.status_code >= 400 or first.streaming or name.startswith("annotate:"), name
                transaction.set_rollback(True)
    assert len(repeated) > 30


@pytest.mark.django_db(transaction=True)
def test_two_requests_at_once_make_one_thing_and_both_lead_to_it(project, as_admin):
    campaign = study.draft(project, 20)
    token = hidden_fields(as_admin, campaign.get_absolute_url())
    twice_at_once(as_admin, reverse("campaigns:add_annotators", args=[campaign.pk]), token | {"number": 1})
    assert campaign.annotators.count() == 1
    split = {"listing_set": campaign.listing_set_id, "seed": 1}
    twice_at_once(as_admin, reverse("training:split", args=[project.pk]), token | split)
    assert project.jobs.filter(kind__contains="split").count() == 1


@pytest.mark.django_db(transaction=True)
def test_both_replies_sign_in_and_both_know_the_one_new_participant(project, admin):
    browser, path = Client(), reverse("accounts:sign_in")
    form = hidden_fields(browser, path) | {"username": "admin", "password": make.PASSWORD}
    assert "sessionid" in twice_at_once(browser, path, form).cookies
    campaign = study.draft(project)
    open_campaign(None, campaign)
    crowd.set_open_link(campaign, crowd_parameter="")
    path = reverse("annotate:open_link", args=[campaign.crowd_secret])
    for count in (1, 2):
        assert twice_at_once(Client(), path, hidden_fields(Client(), path)).cookies
        assert campaign.annotators.count() == count


def test_a_form_works_again_from_a_new_page_with_other_values_or_later(project, as_admin):
    campaign = study.draft(project)
    path = reverse("campaigns:add_annotators", args=[campaign.pk])
    first, second = (hidden_fields(as_admin, campaign.get_absolute_url()) for _ in range(2))
    for token, number, total in [(first, 1, 1), (first, 1, 1), (second, 1, 2), (first, 2, 4)]:
        as_admin.post(path, token | {"number": number})
        assert campaign.annotators.count() == total
    Submission.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    as_admin.post(path, first | {"number": 1})
    assert (campaign.annotators.count(), Submission.objects.count()) == (5, 1)


def test_a_refused_form_works_at_once_when_the_cause_is_gone(project, as_admin):
    campaign = study.draft(project)
    path, page = reverse("campaigns:pause", args=[campaign.pk]), campaign.get_absolute_url()
    send = {"data": hidden_fields(as_admin, page), "headers": {"Referer": f"http://testserver{page}"}}
    as_admin.post(path, **send)
    open_campaign(None, campaign)
    as_admin.post(path, **send)
    campaign.refresh_from_db()
    assert campaign.state == "paused"


def test_a_repeat_gives_up_on_a_first_that_never_replies(project, as_admin, monkeypatch):
    monkeypatch.setattr(submissions, "PATIENCE_SECONDS", 0.2)
    campaign = study.draft(project)
    send = (reverse("campaigns:add_annotators", args=[campaign.pk]), {"showing": "1", "number": 1})
    as_admin.post(*send)
    Submission.objects.update(status=None)
    assert "sent already" in as_admin.post(*send).text
    assert campaign.annotators.count() == 1


@pytest.mark.django_db(transaction=True)
def test_of_many_repeats_only_the_newest_waits(project, as_admin):
    campaign = study.draft(project)
    send = (reverse("campaigns:add_annotators", args=[campaign.pk]), {"showing": "1", "number": 1})
    as_admin.post(*send)
    Submission.objects.update(status=None, expires_at=timezone.now() + submissions.GIVEN_UP)
    statuses = []

    def repeat():
        twin = Client()
        twin.cookies["sessionid"] = as_admin.cookies["sessionid"].value
        statuses.append(twin.post(*send).status_code)
        # The first replies only when the two older repeats have let their threads go.
        if len(statuses) >= 2:
            Submission.objects.update(status=302)

    in_threads(repeat, repeat, repeat)
    assert (statuses, campaign.annotators.count()) == ([409, 409, 302], 1)


def test_a_kept_reply_holds_no_token_and_goes_to_no_other_session(admin, as_admin):
    send = (reverse("accounts:account"), {"showing": "1", "name": "script"})
    as_admin.post(*send)
    assert as_admin.session[f"once {send[0]}"]["secret"] not in str(Submission.objects.values().get())
    make.browser_of(admin).post(*send)
    assert admin.tokens.count() == 2


def test_the_file_drop_takes_the_same_files_once(project, as_admin):
    path = reverse("exchange:upload", args=[project.pk])
    token, replies = hidden_fields(as_admin, path), []
    for content in (b"red chair", b"red chair", b"red table"):
        files = {"files": SimpleUploadedFile("a.txt", content)}
        replies.append(as_admin.post(path, token | files, headers={"Accept": "application/json"}).json())
    assert replies[0] == replies[1] != replies[2]
    assert [upload.files.get().size for upload in Upload.objects.all()] == [9, 9]


def test_an_annotators_answer_takes_no_part_in_this(project):
    visit = Visit(study.opened(project).annotators.get())
    screen = visit.work()["screens"][0]
    with CaptureQueriesContext(connection) as queries:
        assert visit.answer(screen, {"adequacy": 1}).json() == {"stored": True}
    assert "accounts_submission" not in str(queries.captured_queries)


@pytest.mark.django_db(transaction=True)
def test_in_a_browser_a_double_click_adds_one_annotator_and_back_lets_it_add_another(
    project, admin, open_page
):
    campaign = study.draft(project)
    page = open_page(campaign.get_absolute_url(), admin)
    add, number = page.get_by_role("button", name="Add annotators"), page.get_by_label("How many annotators")
    assert number.input_value() == "3"
    number.fill("1")
    with page.expect_navigation():
        add.dblclick()
    # The second click of a slower one falls on the next page.
    add.hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.wait_for_load_state("networkidle")
    assert campaign.annotators.count() == 1
    page.go_back()
    with page.expect_navigation():
        add.click()
    assert campaign.annotators.count() == 2
    # The page stays, as it does for Back when the browser has kept it.
    page.route("**/add-annotators/", lambda route: (route.fetch(max_redirects=0), route.fulfill(status=204)))
    for shown_again, total in [(True, 3), (False, 3), (True, 4)]:
        if shown_again:
            page.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', {persisted: true}))")
        with page.expect_response("**/add-annotators/"):
            add.evaluate("(button) => button.form.submit()")
        assert campaign.annotators.count() == total
