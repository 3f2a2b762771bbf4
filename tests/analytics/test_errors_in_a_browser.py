import pytest
from django.urls import reverse
from playwright.sync_api import expect

from tests import make
from tests.analytics import marking
from tests.analytics.reading import results_url
from tests.browsers import accessibility_faults, fits_its_width


def is_sound(page):
    return fits_its_width(page) and accessibility_faults(page) == []


@pytest.mark.parametrize("phone", [False, True])
def test_a_lead_goes_from_the_verdict_to_the_marked_words_and_approves_an_edit(
    project, lead, open_page, phone
):
    page = open_page(results_url(marking.marked(project, pictures=True)), lead, phone)
    expect(page.locator(".verdict").first).to_contain_text("ritical errors")
    page.get_by_role("link", name="Errors", exact=True).click()
    assert is_sound(page)
    page.locator("#table-errors td a").first.click()
    expect(page.locator("dd.text [data-severity=critical]")).to_have_text("Größe 43")
    expect(page.locator(".thumbnail img")).to_be_visible()
    assert is_sound(page)

    page.goto(reverse("edits:edits", args=[marking.post_edited(project, count=2).pk]))
    page.get_by_role("button", name="Approve", exact=True).last.click()
    expect(page.get_by_role("heading", name="1 of 4 approved")).to_be_visible()
    assert is_sound(page)


def test_the_reports_warning_can_be_read_on_a_dark_screen(project, open_page):
    viewer = make.member(project, "viewer")
    page = open_page(results_url(marking.wrong_sizes(project)), viewer, color_scheme="dark")
    expect(page.locator(".notice.error")).to_contain_text("more critical errors")
    assert is_sound(page)
