"""Marking errors and giving scores, with the slips that hands make."""

import pytest
from playwright.sync_api import expect

from tests import study
from tests.campaigns.annotating.driving import answers, begin, finished, press, with_texts

pytestmark = pytest.mark.django_db(transaction=True)

TEXT = "eins zwei, drei vier"


def spans_page(open_page, project, texts=(TEXT,), target="de", **options):
    return begin(open_page, with_texts(project, {"error_spans": options}, "Title", texts, target))


def edges(page, word):
    box = page.get_by_role("option", name=word, exact=True).bounding_box()
    return box["x"], box["x"] + box["width"], box["y"] + box["height"] / 2


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=2)
    page.mouse.up()
    return "".join(page.locator(".selected").all_text_contents())


def marks(page):
    return page.locator(".errors li > :nth-child(2)").all_inner_texts()


@pytest.mark.parametrize(("target", "text"), [("de", TEXT), ("ar", "سماعة لاسلكية، سوداء جديدة")])
def test_a_drag_means_the_words_that_it_covers_wherever_it_starts_and_ends(project, open_page, target, text):
    page = spans_page(open_page, project, [text], target)
    words = [word.strip(",،") for word in text.split()]
    for word in words:
        left, right, y = edges(page, word)
        for before, after, below in [(2, 2, 0), (2, -2, 0), (-2, -2, 0), (7, 1, 0), (0, 0, 90)]:
            # A comma that is covered belongs to the drag.
            found = drag(page, (left - before, y), (right + after, y + below))
            assert found == word or (before == 7 and found == word + "،")
        assert drag(page, (right + 2, y), (left - 2, y)) == word
    (first, _, y), (_, last, _) = sorted(edges(page, word) for word in words[2:])
    assert drag(page, (first - 2, y), (last + 2, y + 90)) == " ".join(words[2:])
    page.get_by_role("button", name="Major").click()
    press(page, "5 Enter")
    finished(page)
    assert [text[error["start"] : error["end"]] for error in answers()[0]["errors"]] == [" ".join(words[2:])]


def test_marks_and_the_score_outlast_back_forward_and_a_reload(project, open_page):
    page = spans_page(open_page, project, [TEXT, TEXT + " fünf"])
    press(page, "9 Enter ArrowRight m o n 4 2")
    page.get_by_role("button", name="Back").click()
    assert marks(page) == []
    press(page, "Enter")
    assert marks(page) == ["eins", "Something is missing"]
    page.reload()
    expect(page.get_by_label("Score")).to_have_value("42")
    press(page, "Backspace Enter Enter")
    finished(page)
    assert [(len(answer["errors"]), answer["score"]) for answer in answers()] == [(0, 9), (2, 42)]
    assert page.evaluate("localStorage.length") == 0


def test_enter_goes_forward_without_sending_unless_the_answer_was_changed(project, open_page):
    page = spans_page(open_page, project)
    press(page, "ArrowRight n 7 Enter")
    finished(page)
    page.reload()
    finished(page)
    press(page, "Backspace Enter")
    finished(page)
    assert len(answers()) == 1
    press(page, "Backspace ArrowRight m")
    page.get_by_role("button", name="Forward").click()
    press(page, "Backspace")
    expect(page.get_by_text("until you confirm this change")).to_be_visible()
    press(page, "Enter")
    finished(page)
    assert [answer["errors"][0]["severity"] for answer in answers()] == ["minor", "major"]


def test_backspace_in_the_score_only_edits_it_and_elsewhere_undoes_a_change(project, open_page):
    page = spans_page(open_page, project, [TEXT, TEXT + " fünf"])
    press(page, "9 Enter ArrowRight n ArrowRight m 7 Backspace Backspace Backspace")
    assert marks(page) == ["eins", "zwei"]
    page.get_by_role("button", name="Remove").first.click()
    press(page, "Backspace")
    assert marks(page) == ["eins", "zwei"]
    press(page, "7 Escape Backspace")
    assert marks(page) == ["eins"]


def test_marking_a_word_again_changes_its_category_and_counts_once(project, open_page):
    page = spans_page(open_page, project, mqm=True)
    for category in ("Style", "Terminology"):
        page.get_by_role("option", name="drei").click()
        page.get_by_label("Category").select_option(category)
        page.get_by_role("button", name="Major").click()
    press(page, "5 Enter")
    finished(page)
    assert answers()[0]["errors"] == [
        {"start": 11, "end": 15, "severity": "major", "category": "Terminology"}
    ]


def test_an_omission_is_a_button_outside_the_translation_which_may_be_empty(project, open_page):
    page = spans_page(open_page, project, [""])
    expect(page.locator(".markable")).to_have_text("")
    page.locator(".markable").click()
    press(page, "ArrowRight")
    page.get_by_role("button", name="Mark an omission").click()
    page.get_by_role("button", name="Major").click()
    press(page, "0 Enter")
    finished(page)
    assert answers()[0]["errors"] == [{"start": None, "end": None, "severity": "major", "category": ""}]


def test_the_slider_takes_its_value_from_where_it_is_tapped(project, open_page):
    page = begin(open_page, with_texts(project, {"direct_assessment": {}}, "Title", [TEXT]), phone=True)
    slider = page.get_by_role("slider")
    # As on iOS, where a tap on the track moves nothing.
    slider.evaluate("(range) => { range.ontouchstart = range.onmousedown = () => false }")
    width = slider.bounding_box()["width"]
    for score in (50, 0, 80, 100):
        slider.tap(position={"x": 12 + (width - 24) * score / 100, "y": 20})
        expect(page.get_by_label("Score")).to_have_value(str(score))


@pytest.mark.parametrize(
    ("protocol", "before", "after", "answer"),
    [
        ("ranking", "3 = 1", "2", {"ranks": [1, 2, 1]}),
        ("adequacy_fluency", "5", "3", {"adequacy_5": 5, "fluency": 3}),
    ],
)
def test_half_an_answer_outlasts_a_reload(project, open_page, protocol, before, after, answer):
    page = begin(open_page, study.opened(project, 1, [protocol]).annotators.get())
    press(page, before)
    page.reload()
    expect(page.locator(".screen")).to_be_visible()
    with page.expect_response("**/answers/"):
        press(page, after)
    assert answers() == [answer]


def test_only_the_arm_with_pictures_hears_of_them(project, open_page):
    campaign = study.opened(project, 1, ["picture_study"], pictures=True, annotators=2)
    for annotator in campaign.annotators.all():
        page = begin(open_page, annotator)
        annotator.refresh_from_db()
        told = page.locator("#stage, #help, #skipping").all_text_contents()
        assert ["picture" in text for text in told] == [annotator.sees_pictures] * 3
    assert {annotator.sees_pictures for annotator in campaign.annotators.all()} == {True, False}
