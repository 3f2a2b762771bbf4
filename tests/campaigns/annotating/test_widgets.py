import pytest
from playwright.sync_api import expect

from campaigns.team.annotators import add_annotators
from tests import study
from tests.browsers import fits_its_width
from tests.campaigns.annotating.driving import answers, begin, finished, press, with_texts

pytestmark = pytest.mark.django_db(transaction=True)

TEXT = "eins zwei drei"
NARROW = {"width": 320, "height": 568}
LINES = "(label) => { const r = new Range(); r.selectNodeContents(label); return r.getClientRects().length }"


def spans():
    return [(TEXT[e["start"] : e["end"]], e["severity"], e["category"]) for e in answers()[0]["errors"]]


def test_an_error_is_marked_once_and_marking_it_again_changes_its_severity(project, open_page):
    page = begin(open_page, with_texts(project, {"error_spans": {}}, "Title", [TEXT]))
    press(page, "ArrowRight Shift+ArrowRight")
    assert "".join(page.locator(".selected").all_text_contents()) == "eins zwei"
    press(page, "n n ArrowRight n")
    page.get_by_role("option", name="drei").dblclick()
    press(page, "m 5 Enter")
    finished(page)
    assert spans() == [("eins zwei", "minor", ""), ("drei", "major", "")]


def test_n_marks_a_minor_error_after_a_category_was_chosen(project, open_page):
    page = begin(open_page, with_texts(project, {"error_spans": {"mqm": True}}, "Title", [TEXT]))
    press(page, "ArrowRight")
    page.get_by_label("Category").focus()
    page.get_by_label("Category").select_option("Style")
    press(page, "n 5 Enter")
    finished(page)
    assert spans() == [("eins", "minor", "Style")]


def test_enter_goes_forward_again_and_a_half_typed_score_can_be_skipped(project, open_page):
    page = begin(open_page, with_texts(project, {"adequacy": {}, "direct_assessment": {}}, "Title", [TEXT]))
    press(page, "2")
    expect(page.get_by_text("A new task")).to_be_visible()
    press(page, "Enter Backspace Enter 7 s 1")
    finished(page)
    assert answers() == [{"adequacy": 2}, None]


def test_a_question_can_have_any_name(project, open_page):
    questions = (
        "Constructor: Named? | No | Yes\n2: Second? | No | Yes\n1: Third? | No | Yes\nLast: Last? | a | b"
    )
    page = begin(open_page, with_texts(project, {"custom_scale": {"questions": questions}}, "Title", [TEXT]))
    press(page, "2 1 1 Backspace 2 1")
    finished(page)
    assert answers() == [{"constructor": 2, "2": 1, "1": 2, "last": 1}]


@pytest.mark.parametrize("phone", [False, True])
def test_no_label_breaks_in_a_word_and_the_next_question_comes_into_view(project, open_page, phone):
    annotator = study.opened(project, 1, ["adequacy_fluency"], pictures=True).annotators.get()
    page = begin(open_page, annotator, phone=phone)
    page.set_viewport_size({"width": page.viewport_size["width"], "height": 500})
    assert page.get_by_text("Incomprehensible").evaluate(LINES) == 1
    assert fits_its_width(page)
    press(page, "4")
    expect(page.get_by_role("button", name="Flawless")).to_be_in_viewport(ratio=0.9)


def test_german_labels_stay_whole_and_fill_their_rows_on_a_narrow_phone(project, open_page):
    page = begin(open_page, study.opened(project, 1, ["adequacy_fluency"]).annotators.get(), phone=True)
    page.set_extra_http_headers({"Accept-Language": "de"})
    page.set_viewport_size(NARROW)
    page.reload()
    assert page.get_by_text("Unverständlich").evaluate(LINES) == 1
    boxes = [point.bounding_box() for point in page.locator(".points button").all()]
    row_ends = {round(box["y"]): round(box["x"] + box["width"]) for box in boxes}
    assert len(set(row_ends.values())) == 1


def test_a_ranking_has_room_for_a_long_word_on_a_narrow_phone(project, open_page):
    annotator = with_texts(project, {"ranking": {}}, "Title", ["Esszimmerstühle", "Stühle"])
    page = begin(open_page, annotator, phone=True)
    page.set_viewport_size(NARROW)
    text = page.locator(".translation", has_text="Esszimmerstühle")
    before = text.bounding_box()
    text.tap()
    assert text.bounding_box() == before and before["width"] > NARROW["width"] / 2


def test_someone_who_comes_too_late_is_not_told_that_their_answers_are_saved(project, open_page):
    campaign = study.judged(project, 2)
    page = open_page(add_annotators(campaign, 1)[0].path)
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("heading", name="There is nothing left to judge.")).to_be_visible()
