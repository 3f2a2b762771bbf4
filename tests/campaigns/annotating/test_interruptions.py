"""The annotator's page when something happens behind it."""

import pytest
from playwright.sync_api import expect

from campaigns.examples import add_example
from campaigns.lifecycle import close_campaign, open_campaign, pause_campaign
from campaigns.team import crowd
from tests import study
from tests.campaigns.annotating.driving import Visit, answers, begin, finished, press

pytestmark = pytest.mark.django_db(transaction=True)


def participant(project, listings):
    campaign = study.draft(project, listings)
    open_campaign(None, campaign)
    crowd.set_open_link(campaign, completion_code="C0DE")
    return crowd.join(campaign, {}, {})


def test_a_participant_gets_their_code_when_the_campaign_closes_under_them(project, open_page):
    annotator = participant(project, 3)
    page = open_page(annotator.path)
    expect(page.locator(".screen")).to_be_visible()
    with page.expect_response("**/answers/"):
        press(page, "1")
    close_campaign(None, annotator.campaign)
    press(page, "1")
    expect(page.locator(".code")).to_have_text("C0DE")


def test_a_participant_is_sent_back_to_the_platform_and_not_told_to_close_the_page(project, open_page):
    page = open_page(participant(project, 1).path)
    expect(page.locator(".screen")).to_be_visible()
    press(page, "1 1 1")
    expect(page.locator(".code")).to_have_text("C0DE")
    expect(page.locator("#stage")).to_contain_text("go back to the platform")


def test_a_screen_whose_answer_is_refused_comes_again(project, open_page):
    page = begin(open_page, study.opened(project, 1, ["preference"]).annotators.get())
    press(page, "s")
    page.evaluate("document.getElementById('comment').value = 'a\\0b'")
    press(page, "4")
    expect(page.get_by_role("alert")).to_contain_text("comment")
    expect(page.locator(".screen")).to_be_visible()
    expect(page.locator("#count")).to_have_text("0 of 1")
    press(page, "1")
    finished(page)
    assert answers() == [{"ranks": [1, 2]}]


def test_a_tab_that_comes_back_drops_what_was_answered_on_another_device(project, open_page):
    annotator = study.opened(project, 2).annotators.get()
    page = begin(open_page, annotator)
    phone = Visit(annotator, start=False)
    for screen in phone.work()["screens"][1:5]:
        phone.answer(screen, {"adequacy": 4})
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.locator("#count")).to_have_text("4 of 6")
    press(page, "1 1")
    finished(page)
    assert [answer["adequacy"] for answer in answers()] == [4, 4, 4, 4, 1, 1]


def test_a_lost_connection_does_not_move_the_answers(project, open_page):
    page = begin(open_page, study.opened(project, 2).annotators.get(), phone=True)
    top = page.locator(".screen").bounding_box()["y"]
    page.context.set_offline(True)
    press(page, "1")
    expect(page.get_by_role("alert")).to_contain_text("No connection")
    assert page.locator(".screen").bounding_box()["y"] == top


def test_a_busy_database_is_no_lost_connection_until_it_stays_busy(project, open_page):
    page = open_page(study.opened(project, 1).annotators.get().path)
    page.clock.install()
    page.get_by_role("button", name="Start").click()
    expect(page.locator(".screen")).to_be_visible()
    page.route("**/answers/", lambda route: route.fulfill(status=503, headers={"Retry-After": "1"}, json={}))
    with page.expect_response("**/answers/"):
        press(page, "1")
    with page.expect_response("**/answers/"):
        pass  # the next try
    expect(page.get_by_text("No connection")).to_have_count(0, timeout=1)
    page.clock.fast_forward(15_000)
    expect(page.get_by_role("alert")).to_contain_text("No connection")
    page.unroute("**/answers/")
    press(page, "1 1")
    finished(page)
    assert len(answers()) == 3


def test_work_goes_on_by_itself_after_a_pause(project, open_page):
    campaign = study.opened(project, 1)
    page = open_page(campaign.annotators.get().path)
    page.clock.install()
    page.get_by_role("button", name="Start").click()
    expect(page.locator(".screen")).to_be_visible()
    pause_campaign(None, campaign)
    press(page, "1")
    expect(page.get_by_role("heading", name="paused")).to_be_visible()
    open_campaign(None, campaign)
    page.clock.fast_forward(15_000)
    expect(page.locator(".screen")).to_be_visible()
    press(page, "1 1")
    finished(page)
    assert len(answers()) == 3


def test_a_test_says_so_and_shows_the_expected_answer_beside_its_verdict_on_a_phone(project, open_page):
    campaign = study.draft(project, 2, pictures=True, pass_mark=100)
    add_example(campaign.tasks.get(), answer={"adequacy": 4}, explanation="Nothing is left of it.")
    open_campaign(None, campaign)
    annotator = campaign.annotators.create(name="A")
    page = open_page(annotator.path, phone=True)
    page.set_viewport_size({"width": 390, "height": 560})
    expect(page.get_by_text("You begin with a short test.")).to_be_visible()
    page.get_by_role("button", name="Start").tap()
    expect(page.get_by_text("Qualifying test")).to_be_visible()
    page.get_by_role("button", name="All of it").tap()
    expect(page.get_by_role("button", name="Continue")).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("button", name="None of it", pressed=True)).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Continue").tap()
    expect(page.get_by_role("heading", name="Thank you for trying.")).to_be_visible()
