import pytest
from playwright.sync_api import expect

from campaigns.lifecycle import close_campaign, open_campaign
from campaigns.models import Judgment, Screen
from campaigns.protocols import PROTOCOLS
from campaigns.records import judgments_of, marks_of
from campaigns.team.annotators import add_annotators
from tests import study
from tests.browsers import accessibility_faults, fits_its_width
from tests.campaigns.annotating.driving import answers, begin, finished, press, with_texts

pytestmark = pytest.mark.django_db(transaction=True)

ODD = '<NEW> 13.3" & <b>'
# The keys that answer a screen, and the answer that they give.
KEYS = {
    "adequacy": ("2", {"adequacy": 2}),
    "ranking": ("3 = 1 2", {"ranks": [1, 2, 1]}),
    "preference": ("2", {"ranks": [2, 1]}),
    "direct_assessment": ("7 2 Enter", {"score": 72}),
    "error_spans": (
        "ArrowRight Shift+ArrowRight m 4 0 Enter",
        {"errors": [{"start": 0, "end": 11, "severity": "major", "category": ""}], "score": 40},
    ),
    "adequacy_fluency": ("5 3", {"adequacy_5": 5, "fluency": 3}),
    "custom_scale": ("4", {"appeal": 4}),
    "picture_study": ("1 2", {"difficulty": 1, "picture_fit": 2}),
    "post_editing": ("Enter", None),
}


def expected_answers(answer):
    """One for each screen. None stands for accepting the translation as it is."""
    return [answer or {"text": screen.texts[0]} for screen in Screen.objects.order_by("id")]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_every_protocol_works_by_keyboard_on_a_phone_and_passes_axe(project, open_page, protocol):
    campaign = study.opened(project, 1, [protocol], pictures=True)
    campaign.annotators.update(
        arm="listing and picture" * campaign.picture_arms, started_at=campaign.opened_at
    )
    page = open_page(campaign.annotators.get().path, phone=True)
    expect(page.locator(".screen")).to_be_visible()
    assert fits_its_width(page)
    assert accessibility_faults(page) == []
    keys, answer = KEYS[protocol]
    screens = Screen.objects.count()
    for _ in range(screens):
        press(page, keys)
    finished(page)
    assert answers() == expected_answers(answer)


@pytest.mark.parametrize("colours", ["light", "dark"])
def test_the_other_pages_and_dialogs_pass_axe(project, open_page, colours):
    campaign = study.opened(
        project, 1, ["preference"], pictures=True, consent="Yes.", questionnaire="Age?\nJob? | a | b"
    )
    page = open_page(campaign.annotators.get().path, color_scheme=colours)
    faults = accessibility_faults(page)
    page.get_by_label("agree to take part").check()
    page.get_by_role("button", name="Start").press("Enter")
    expect(page.locator(".screen")).to_be_visible()
    for key in ("z", "?", "s"):
        press(page, key)
        expect(page.locator("dialog[open]")).to_be_visible()
        faults += accessibility_faults(page)
        press(page, "Escape")
    press(page, "1")
    finished(page)
    assert faults + accessibility_faults(page) == []


def test_it_works_over_plain_http_and_shows_text_as_it_is(project, open_page, live_server, settings):
    settings.ALLOWED_HOSTS = ["*"]
    annotator = with_texts(project, {"adequacy": {}}, ODD, [ODD + " de"])
    page = open_page(live_server.url.replace("localhost", "lan.test") + annotator.path)
    page.get_by_role("button", name="Start").click()
    expect(page.locator(".source")).to_have_text(ODD)
    expect(page.locator(".translation")).to_have_text(ODD + " de")
    assert not page.evaluate("isSecureContext")
    press(page, "1")
    finished(page)
    assert answers() == [{"adequacy": 1}]


def test_back_corrects_and_skip_takes_a_reason(project, open_page):
    campaign = study.opened(project, 1)
    page = begin(open_page, campaign.annotators.get())
    first = page.locator(".translation").inner_text()
    press(page, "4 Backspace")
    expect(page.locator(".translation")).to_have_text(first)
    expect(page.get_by_role("button", name="None of it")).to_have_attribute("aria-pressed", "true")
    press(page, "1 s 3 2")
    finished(page)
    assert list(judgments_of(campaign).order_by("id").values_list("status", "answer", "skip_reason")) == [
        ("superseded", {"adequacy": 4}, ""),
        ("counted", {"adequacy": 1}, ""),
        ("skipped", None, "broken"),
        ("counted", {"adequacy": 2}, ""),
    ]
    page.reload()
    finished(page)
    press(page, "Backspace")
    expect(page.get_by_role("button", name="Most of it")).to_have_attribute("aria-pressed", "true")


def test_a_held_key_and_a_double_click_each_answer_one_screen(project, open_page):
    page = begin(open_page, study.opened(project, 2).annotators.get())
    for _ in range(5):
        page.keyboard.down("2")
    page.keyboard.up("2")
    page.get_by_role("button", name="All of it").dblclick()
    expect(page.locator("#count")).to_have_text("2 of 6")


def test_answers_wait_through_a_lost_connection_and_a_reload(project, open_page):
    page = begin(open_page, study.opened(project, 2).annotators.get())
    page.route("**/answers/", lambda route: route.abort())
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "1 2 3")
    expect(page.locator("#unsaved")).to_have_text("Not saved yet: 3")
    page.reload()
    expect(page.locator("#unsaved")).to_have_text("Not saved yet: 3")
    assert answers() == []
    page.unroute("**/answers/")
    expect(page.locator("#count")).to_have_text("3 of 6")
    press(page, "4 4 4")
    finished(page)
    assert [answer["adequacy"] for answer in answers()] == [1, 2, 3, 4, 4, 4]


def test_two_links_in_two_tabs_never_mix(project, open_page):
    campaign = study.opened(project, 2, annotators=2)
    first, second = campaign.annotators.all()
    one = begin(open_page, first)
    one.route("**/answers/", lambda route: route.abort())
    press(one, "1 1")
    two = one.context.new_page()
    two.goto(second.path)
    two.get_by_role("button", name="Start").click()
    expect(two.locator(".screen")).to_be_visible()
    press(two, "4 4 4")
    finished(two)
    one.unroute("**/answers/")
    press(one, "1")
    finished(one)
    assert marks_of(campaign).groupby("annotator").value.apply(list).to_dict() == {
        first.pk: [1] * 3,
        second.pk: [4] * 3,
    }


def test_the_next_block_and_its_pictures_are_there_before_they_are_needed(project, open_page):
    page = begin(open_page, study.opened(project, 12, ["preference"], pictures=True).annotators.get())
    with page.expect_response("**/screens/"):
        press(page, "1 1 1 1 1 1 1")
    page.wait_for_function(
        "() => performance.getEntriesByType('resource').filter(r => /pictures/.test(r.name)).length >= 12"
    )
    page.context.set_offline(True)
    press(page, "1 1 1 1")
    expect(page.locator("#count")).to_have_text("11 of 12")
    expect(page.get_by_role("alert")).to_contain_text("No connection")
    page.context.set_offline(False)
    press(page, "1")
    finished(page)


def test_an_annotator_is_told_when_the_campaign_has_closed(project, open_page):
    campaign = study.opened(project, 2)
    page = begin(open_page, campaign.annotators.get())
    close_campaign(None, campaign)
    press(page, "1")
    expect(page.get_by_role("heading", name="This campaign has closed.")).to_be_visible()
    expect(page.get_by_role("alert")).to_contain_text("the answer was not stored")


def test_a_strict_ranking_takes_three_keys_three_taps_or_a_drag(project, open_page):
    page = begin(
        open_page, study.opened(project, 3, {"ranking": {"ties": False}}).annotators.get(), phone=True
    )
    press(page, "= 0 2 3 1")
    for position in (2, 1, 0):
        page.locator(".candidate").nth(position).tap()
        page.wait_for_timeout(50)
    top, bottom = (page.locator(".candidate").nth(position).bounding_box() for position in (0, 2))
    page.mouse.move(top["x"] + 60, top["y"] + 20)
    page.mouse.down()
    page.mouse.move(bottom["x"] + 60, bottom["y"] + bottom["height"], steps=4)
    page.mouse.up()
    page.get_by_role("button", name="Confirm").click()
    finished(page)
    assert answers() == [{"ranks": [3, 1, 2]}, {"ranks": [3, 2, 1]}, {"ranks": [3, 1, 2]}]


@pytest.mark.parametrize(
    ("target", "text", "keys", "marked"),
    [
        ("de", "👩‍👩‍👧 Tasse 🇩🇪 rot", "ArrowRight ArrowRight Shift+ArrowRight n", "Tasse 🇩🇪"),
        (
            "ar",
            "Sony 😀 سماعة لاسلكية سوداء",
            "ArrowLeft ArrowLeft ArrowLeft Shift+ArrowLeft n",
            "سماعة لاسلكية",
        ),
    ],
)
def test_spans_are_right_for_emoji_and_right_to_left_text(project, open_page, target, text, keys, marked):
    page = begin(open_page, with_texts(project, {"error_spans": {"mqm": True}}, "Title", [text], target))
    expect(page.locator(".markable")).to_have_attribute("dir", "rtl" if target == "ar" else "ltr")
    press(page, keys)
    page.get_by_label("Category").select_option("Style")
    page.locator(".omission").click()
    page.get_by_label("Category").select_option("Accuracy/Omission")
    page.get_by_role("button", name="Major").click()
    assert accessibility_faults(page) == []
    press(page, "5 Enter")
    finished(page)
    span, omission = answers()[0]["errors"]
    assert text[span["start"] : span["end"]] == marked and span["category"] == "Style"
    assert omission == {"start": None, "end": None, "severity": "major", "category": "Accuracy/Omission"}
    assert Judgment.objects.get().marks.get(criterion="penalty").value == 6


def test_a_lead_tries_the_screens_and_sets_a_practice_screen_that_an_annotator_meets(
    project, lead, open_page
):
    campaign = study.draft(project, 1, ["adequacy", "preference"])
    page = open_page(campaign.get_absolute_url(), lead)
    page.get_by_role("link", name="Try the screens").click()
    expect(page.locator(".screen")).to_be_visible()
    press(page, "1 1 1 Enter 1")
    expect(page.get_by_text("Nothing was recorded.")).to_be_visible()
    assert not Screen.objects.exists()

    page.get_by_role("link", name="Back to the campaign").click()
    page.get_by_role("link", name="Practice and attention checks").click()
    page.get_by_label("Explanation").fill("The colour is right.")
    page.get_by_role("button", name="Add, and answer it").click()
    page.get_by_role("button", name="Most of it").click()
    expect(page.get_by_text("Adequacy: Most of it")).to_be_visible()

    open_campaign(None, campaign)
    page = begin(open_page, add_annotators(campaign, 1)[0])
    press(page, "4")
    expect(page.get_by_text("The colour is right.")).to_be_visible()
    expect(page.get_by_role("button", name="Most of it")).to_have_attribute("aria-pressed", "true")
    assert accessibility_faults(page) == []
    press(page, "Enter")
    expect(page.get_by_text("Practice", exact=True)).to_be_hidden()
    expect(page.locator(".screen")).to_be_visible()
