import pytest
from playwright.sync_api import expect

from campaigns.models import Judgment, Screen
from campaigns.records import observations_of
from tests import make, study
from tests.browsers import accessibility_faults, fits_its_width
from tests.campaigns.annotating.driving import answers, begin, finished, press
from tests.hostile import HOSTILE_HTML
from tests.servers import wait_for

pytestmark = pytest.mark.django_db(transaction=True)
ONE, TWO = {"A": "gut"}, {"A": "gut", "B": "mittel"}


def open_part(page):
    return page.locator(".part.open .name")


def test_each_part_is_saved_by_one_key_and_a_reload_comes_back_to_the_next(project, open_page):
    campaign = study.of_products(project, 1, pictures=3, systems=TWO)
    page = begin(open_page, campaign.annotators.get())
    expect(page.locator(".part .formatted.source li")).to_have_text(["Size 0", "Oak"])
    assert accessibility_faults(page) == []
    press(page, "2")
    expect(open_part(page)).to_have_text("Description")
    wait_for(lambda: answers() == [{"adequacy": 2}])
    page.reload()
    expect(open_part(page)).to_have_text("Description")
    expect(page.locator(".given")).to_have_text(["Most of it"])
    press(page, "Backspace 3 1 4")
    expect(open_part(page)).to_have_text("Title")
    expect(page.locator(".given")).to_have_count(0)
    press(page, "1 1 1")
    finished(page)
    assert [answer["adequacy"] for answer in answers()] == [2, 3, 1, 4, 1, 1, 1]


def test_parts_can_be_answered_in_any_order_and_none_is_left_behind(project, open_page):
    page = begin(open_page, study.of_products(project, 1, systems=ONE).annotators.get())
    page.get_by_role("button", name="Judge this").last.click()
    press(page, "4")
    expect(open_part(page)).to_have_text("Title")
    wait_for(answers)
    page.reload()
    expect(open_part(page)).to_have_text("Title")
    press(page, "1 2")
    finished(page)
    given = Judgment.objects.order_by("id").values_list("screen__listing__part", "answer__adequacy")
    assert list(given) == [("Colour", 4), ("title", 1), ("description", 2)]


def test_the_rest_of_a_page_is_skipped_at_once(project, open_page):
    page = begin(open_page, study.of_products(project, 1, systems=ONE).annotators.get())
    press(page, "1 s")
    page.get_by_label("Skip the rest of this page too").check()
    page.get_by_role("button", name="I do not understand the source").click()
    finished(page)
    assert list(Screen.objects.order_by("id").values_list("skipped", flat=True)) == [False, True, True]


def test_the_gallery_shows_every_photograph_by_key_or_click(project, open_page):
    page = begin(open_page, study.of_products(project, 1, pictures=3, systems=ONE).annotators.get())
    large, small = page.locator(".picture img"), page.locator(".others img")
    page.wait_for_function("() => [...document.images].every(i => !i.src || i.naturalWidth)")
    press(page, "p 1")
    expect(open_part(page)).to_have_text("Description")
    expect(large).to_have_attribute("src", small.nth(1).get_attribute("src"))
    small.nth(2).click()
    press(page, "z")
    expect(page.locator("#zoom img")).to_have_attribute("src", small.nth(2).get_attribute("src"))


def test_an_errors_offsets_count_the_visible_text_of_a_description(project, open_page):
    listing_set = make.products(project, 1, sources={"description": "<p>Oak chair</p>"})
    html = "<p>Stuhl 😀 &amp; <b>Tisch</b></p>\n<table><tr><td>Größe<td>43</table>"
    campaign = study.opened_on(listing_set, [make.run(listing_set, "A", [html])], ["error_spans"])
    page = begin(open_page, campaign.annotators.get())
    page.get_by_role("option", name="43").click()
    press(page, "m")
    page.get_by_role("option", name="Tisch").click()
    press(page, "n")
    assert accessibility_faults(page) == []
    page.get_by_text("Show the markup").click()
    expect(page.locator(".markup pre").last).to_have_text(html)
    press(page, "4 0 Enter")
    finished(page)
    text = Screen.objects.get().texts[0]
    assert text == "Stuhl 😀 & Tisch\nGröße 43"
    assert [text[error["start"] : error["end"]] for error in answers()[0]["errors"]] == ["43", "Tisch"]


def test_whole_products_are_ranked_with_one_answer(project, open_page):
    campaign = study.of_products(project, 1, ["ranking"], compare_wholes=True)
    page = begin(open_page, campaign.annotators.get())
    shown = [
        text.split()[-1] for text in page.locator(".part").first.locator(".translation").all_inner_texts()
    ]
    last = [text.split()[-1] for text in page.locator(".part").last.locator(".translation").all_inner_texts()]
    assert shown == last and accessibility_faults(page) == []
    press(page, " ".join(str(shown.index(word) + 1) for word in ("gut", "mittel", "schlecht")))
    finished(page)
    frame = observations_of(campaign)
    assert dict(zip(frame["system"], frame["value"], strict=True)) == {"Alpha": 1, "Beta": 2, "Gamma": 3}


@pytest.mark.parametrize(
    ("task", "wholes"), [("error_spans", False), ("ranking", False), ("preference", True)]
)
def test_hostile_markup_in_every_part_stays_inert_on_a_phone_right_to_left(project, open_page, task, wholes):
    hostile = "".join(HOSTILE_HTML) + "<table><tr>" + "<td>wide" * 40
    listing_set = make.products(
        project, 1, pictures=2, target="ar", sources=dict.fromkeys(["title", "description", "<b>x"], hostile)
    )
    runs = [make.run(listing_set, name, [f"كرسي {name} {hostile}"] * 3) for name in "AB"]
    campaign = study.opened_on(listing_set, runs, [task], compare_wholes=wholes)
    page = begin(open_page, campaign.annotators.get(), phone=True)
    page.get_by_text("Show the markup").first.click()
    expect(page.locator(".part .source").first).to_have_text(hostile)
    assert (
        page.locator("#stage :is(script, iframe, form, a, svg, link, [style]:not(button), [onerror])").count()
        == 0
    )
    assert page.locator("#stage img").count() == 3 and page.evaluate("window.pwned") is None
    assert page.locator(".translation").first.get_attribute("dir") == "rtl" and fits_its_width(page)
