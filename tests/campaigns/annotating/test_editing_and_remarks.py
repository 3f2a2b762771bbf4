import pytest
from playwright.sync_api import expect

from campaigns.models import Judgment
from tests import study
from tests.browsers import accessibility_faults, fits_its_width
from tests.campaigns.annotating.driving import answers, begin, finished, press, with_texts
from tests.servers import wait_for

pytestmark = pytest.mark.django_db(transaction=True)
ONE = {"A": "gut"}


def remarks():
    return list(Judgment.objects.order_by("id").values_list("critical", "comment"))


def test_one_key_accepts_and_an_edit_outlasts_a_reload(project, open_page):
    campaign = study.of_products(project, 1, ["post_editing"], systems=ONE)
    page = begin(open_page, campaign.annotators.get())
    press(page, "Enter e Control+End Shift+Enter")
    page.keyboard.type("<b>neu")
    wait_for(answers)
    page.reload()
    expect(page.locator(".editor")).to_have_value("roter Stuhl Modell Eiche & Filz\nGröße 0 gut\n<b>neu")
    assert page.locator(".editor").evaluate("box => box.scrollHeight <= box.clientHeight")
    assert accessibility_faults(page) == []
    press(page, "e Enter")
    expect(page.locator(".state .given")).to_have_text(["Accepted", "Edited"])
    page.locator(".editor").fill("")
    press(page, "Enter")
    page.get_by_role("button", name="Start again").click()
    page.get_by_role("button", name="Accept").click()
    finished(page)
    assert [answer["text"].split()[-1] for answer in answers()] == ["gut", "<b>neu", "gut"]


def test_a_flag_and_a_comment_go_with_the_answer_or_follow_it(project, open_page):
    page = begin(open_page, study.opened(project, 2, systems=ONE).annotators.get(), phone=True)
    press(page, "c k")
    page.keyboard.type("size 41 is 43")
    assert accessibility_faults(page) == []
    press(page, "Enter")
    page.reload()
    flag = page.get_by_role("button", name="Critical error")
    expect(flag).to_have_attribute("aria-pressed", "true")
    press(page, "2")
    expect(flag).to_have_attribute("aria-pressed", "false")
    assert fits_its_width(page)
    press(page, "Backspace c Enter 1")
    finished(page)
    assert remarks() == [([0], "size 41 is 43"), (None, "size 41 is 43"), (None, "")]
    assert [answer["adequacy"] for answer in answers()] == [2, 2, 1]


def test_in_a_ranking_a_flag_says_which_translation(project, open_page):
    page = begin(open_page, study.opened(project, 1, ["ranking"]).annotators.get())
    press(page, "c 3 Enter 1 2 3")
    finished(page)
    assert remarks() == [([2], "")]


def test_errors_are_marked_as_critical_or_as_the_sources(project, open_page):
    tasks = {"error_spans": {"listing_categories": True}}
    page = begin(open_page, with_texts(project, tasks, "chiar size 41", ["Stuhk Größe 43"]))
    press(page, "ArrowRight e ArrowDown ArrowDown ArrowRight ArrowRight c")
    assert accessibility_faults(page) == []
    # No error gets a category that nobody chose.
    press(page, "9 Enter")
    page.get_by_label("Category").select_option("Number or unit")
    page.get_by_role("button", name="Confirm").click()
    finished(page)
    assert [(error["start"], error["severity"], error["category"]) for error in answers()[0]["errors"]] == [
        (0, "source", "Brand"), (12, "critical", "Number or unit"),
    ]  # fmt: skip
    assert remarks() == [(None, "")]


def test_a_comma_is_an_edit_and_a_skipped_screen_takes_a_comment(project, open_page):
    page = begin(open_page, with_texts(project, {"post_editing": {}}, "1,000 pieces", ["1,000 pièces"]))
    page.locator(".editor").fill("1 000 pièces")
    expect(page.get_by_role("button", name="Confirm")).to_be_visible()
    press(page, "Escape s 1")
    finished(page)
    press(page, "Backspace k")
    page.keyboard.type("unclear")
    press(page, "Enter")
    wait_for(lambda: remarks() == [(None, ""), (None, "unclear")], 20)
