from datetime import timedelta

import pytest
from django.db.models import F
from django.test import Client
from django.utils import timezone
from playwright.sync_api import expect

from campaigns.examples import add_example
from campaigns.lifecycle import open_campaign
from campaigns.models import Annotator, Judgment
from campaigns.records import marks_of
from tests import study
from tests.campaigns.annotating.driving import Visit, finished, press


def wait(seconds):
    """Time passes on the server's clock."""
    Annotator.objects.update(started_at=F("started_at") - timedelta(seconds=seconds))


def worked():
    return Annotator.objects.get().seconds


def since_the_start():
    return (timezone.now() - Annotator.objects.get().started_at).total_seconds()


@pytest.fixture
def visit(project):
    return Visit(study.opened(project, 4).annotators.get())


def test_claims_never_pass_the_servers_clock(visit):
    screens = visit.work()["screens"]
    wait(87)
    for screen in screens:
        visit.answer(screen, {"adequacy": 1}, seconds=600)
    visit.post("time", {"seconds": 600})
    assert 87 <= worked() <= since_the_start()


def test_corrections_of_one_screen_give_ten_minutes_at_most_even_after_a_day(visit):
    screen = visit.work()["screens"][0]
    wait(86_400)
    for sequence in range(1, 11):
        visit.answer(screen, {"adequacy": 1}, sequence, seconds=600)
    assert worked() == 600


def test_a_break_cannot_be_claimed_afterwards(visit):
    wait(86_400)
    for screen in visit.work()["screens"]:
        visit.answer(screen, {"adequacy": 1}, seconds=600)
    assert 600 <= worked() <= 600 + since_the_start() - 86_400


def test_answers_made_without_a_connection_all_count(visit):
    screens = visit.work()["screens"]
    wait(86_400)
    for screen in screens:
        visit.answer(screen, {"adequacy": 1}, seconds=200)
    assert worked() == 12 * 200


def test_a_correction_keeps_its_screens_time(visit):
    screen = visit.work()["screens"][0]
    wait(60)
    visit.answer(screen, {"adequacy": 1}, seconds=20)
    for _ in range(2):
        visit.answer(screen, {"adequacy": 2}, 2, key="sent twice", seconds=0.5)
    marks = marks_of(Annotator.objects.get().campaign)
    assert marks[marks.status == "counted"].seconds.tolist() == [20.5]
    assert worked() == 20.5


@pytest.mark.parametrize("body", [{}, [], {"seconds": "5"}, {"seconds": -1}, {"seconds": True}])
def test_a_faulty_time_is_refused(visit, body):
    assert visit.post("time", body).status_code == 400


@pytest.mark.parametrize(("claimed", "expected"), [("40", 40), ("900", 90), ("nan", 0), ("-3", 0)])
def test_reading_the_welcome_page_counts_within_the_servers_clock(project, monkeypatch, claimed, expected):
    path = study.opened(project).annotators.get().path
    form = Client().get(path).context["form"]
    with monkeypatch.context() as patch:
        patch.setattr("campaigns.annotating.forms.time.time", lambda: form.shown_at + 90)
        Client().post(path, {"ticket": form.ticket, "seconds": claimed})
    assert worked() == pytest.approx(expected)


@pytest.mark.django_db(transaction=True)
def test_feedback_going_back_and_a_reload_count_and_a_hidden_page_does_not(project, open_page):
    campaign = study.draft(project, 1)
    add_example(campaign.tasks.get(), answer={"adequacy": 1})
    open_campaign(None, campaign)
    annotator = campaign.annotators.create(name="A")
    Visit(annotator)
    page = open_page("/static/site/icon.svg")
    # The page's stopwatch moves only when told to.
    page.add_init_script("window.elapsed = 0; performance.now = () => window.elapsed")
    page.goto(annotator.path)

    def spend(seconds, on, then=""):
        expect(page.locator(on)).to_be_visible()
        wait(seconds)
        page.evaluate("seconds => { window.elapsed += 1000 * seconds }", seconds)
        press(page, then)

    def show(visible):
        page.evaluate(
            """hidden => {
                Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
                document.dispatchEvent(new Event("visibilitychange"));
            }""",
            not visible,
        )

    spend(10, ".screen", "1")
    spend(30, ".verdict", "Enter")
    spend(20, "#skip", "1")
    spend(4, "#skip", "Backspace")
    spend(15, "#forward", "Enter")
    spend(6, "#skip")
    show(False)
    spend(300, "#skip")
    show(True)
    spend(2, "#skip", "1")
    expect(page.locator("#count")).to_have_text("3 of 4")
    spend(33, "#skip")
    page.wait_for_function("() => !Object.keys(localStorage).some((name) => name.includes('/answers/'))")
    page.reload()
    spend(20, "#skip", "Backspace")
    spend(2, "#forward", "2")
    spend(5, "#skip", "1")
    finished(page)
    spend(100, ".end")
    page.goto("/static/site/icon.svg")
    for _ in range(400):
        if worked() >= 147:
            break
        page.wait_for_timeout(50)
    assert worked() == pytest.approx(147)
    assert list(Judgment.objects.order_by("id").values_list("seconds", flat=True)) == [10, 20, 12, 14, 25]
