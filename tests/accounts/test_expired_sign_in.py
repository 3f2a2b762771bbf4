import pytest
from django.contrib.sessions.models import Session
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from campaigns.examples import add_example
from tests import make, study
from worker.jobs import enqueue

SIGN_IN = "/sign-in/?next="


def signs_in_and_is_back(page, address):
    page.wait_for_url(f"**{SIGN_IN}**")
    assert page.locator("h1").all_inner_texts() == ["Sign in"]
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill(make.PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_url(address)


def test_a_page_that_polls_a_fragment_leads_to_the_sign_in_page_and_back(open_page, project, admin):
    job = enqueue("purge_set", project, "Waiting", {"set_id": 0})
    page = open_page(f"{job.get_absolute_url()}?a=1&b=%C3%A4#log", user=admin)
    address = page.url
    Session.objects.update(expire_date=timezone.now())
    signs_in_and_is_back(page, address)


def test_a_form_that_asks_as_you_type_does_so_even_without_any_cookie(open_page, project, admin):
    page = open_page(reverse("campaigns:settings", args=[study.draft(project).pk]), user=admin)
    address = page.url
    page.wait_for_load_state("networkidle")
    page.context.clear_cookies()
    page.get_by_role("checkbox", name="Gamma").click()
    signs_in_and_is_back(page, address)


@pytest.mark.parametrize(
    ("method", "headers", "back_to"),
    [
        ("get", {"Referer": "http://testserver/earlier/"}, "/jobs/1/cancel/"),
        ("post", {"Referer": "http://testserver/jobs/1/"}, "/jobs/1/"),
        ("post", {"Referer": "https://elsewhere.example/"}, "/jobs/1/cancel/"),
        ("get", {"HX-Current-URL": "http://[broken"}, "/jobs/1/cancel/"),
    ],
)
def test_a_button_returns_to_its_page_if_that_is_one_of_ours(db, method, headers, back_to):
    response = getattr(Client(enforce_csrf_checks=True), method)("/jobs/1/cancel/", headers=headers)
    assert response["Location"] == SIGN_IN + back_to


def test_someone_who_is_signed_in_still_needs_the_forms_token(project, admin):
    browser = Client(enforce_csrf_checks=True)
    browser.cookies = make.browser_of(admin).cookies
    assert browser.post(reverse("accounts:members", args=[project.pk]), {"role": "admin"}).status_code == 403


def test_the_file_drop_leads_to_the_sign_in_page_and_back(open_page, project, admin):
    page = open_page(reverse("exchange:upload", args=[project.pk]), user=admin)
    address = page.url
    Session.objects.update(expire_date=timezone.now())
    page.set_input_files("[name=files]", {"name": "a.txt", "mimeType": "text/plain", "buffer": b"red chair"})
    signs_in_and_is_back(page, address)


def test_a_leads_answer_to_an_example_waits_through_the_sign_in(open_page, project, admin):
    campaign = study.draft(project)
    example = add_example(campaign.tasks.get())
    page = open_page(reverse("annotate:example", args=[example.pk]), user=admin)
    page.wait_for_selector(".screen")
    Session.objects.update(expire_date=timezone.now())
    page.get_by_role("button", name="Most of it").click()
    signs_in_and_is_back(page, "**" + reverse("campaigns:examples", args=[campaign.pk]))
    example.refresh_from_db()
    assert example.answer == {"adequacy": 2}
