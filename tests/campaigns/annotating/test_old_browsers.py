"""Chromium, without what the oldest browsers lack."""

import pytest
from playwright.sync_api import expect

from campaigns.models import Screen
from tests import study
from tests.campaigns.annotating.driving import answers, finished, press, with_texts

pytestmark = pytest.mark.django_db(transaction=True)

CUT = """async (texts) => {
  const { cut } = await import("/static/annotate/widgets/pieces.js");
  return texts.map((text) => ["word", "grapheme"].map((granularity) => cut(text, granularity)));
}"""
TEXTS = ["👩‍👩‍👧 Cafe\u0301-Tasse 🇩🇪🇫🇷 👍🏽 13,5 cm, Kid's", "Sony سماعة لاسلكية\nЧёрный 1️⃣", ""]


def test_errors_are_marked_and_sent_without_a_segmenter_or_a_timeout_signal(project, open_page):
    page = open_page(with_texts(project, {"error_spans": {}}, "Title", ["👩‍👩‍👧 Tasse rot"]).path)
    by_the_segmenter = page.evaluate(CUT, TEXTS)
    page.add_init_script("delete Intl.Segmenter; delete AbortSignal.timeout")
    page.get_by_role("button", name="Start").click()
    expect(page.locator(".screen")).to_be_visible()
    assert page.evaluate("Intl.Segmenter") is None
    assert page.evaluate(CUT, TEXTS) == by_the_segmenter
    press(page, "ArrowRight ArrowRight n 5 Enter")
    finished(page)
    assert answers() == [
        {"errors": [{"start": 6, "end": 11, "severity": "minor", "category": ""}], "score": 5}
    ]


def test_an_older_browser_is_told_so_and_takes_no_work(project, open_page):
    campaign = study.opened(project, 1)
    page = open_page(campaign.annotators.get().path, locale="de")
    page.add_init_script("delete Array.prototype.findLast")
    for started_at in (None, campaign.opened_at):
        campaign.annotators.update(started_at=started_at)
        page.reload(wait_until="networkidle")
        assert page.locator("body").inner_text().startswith("Dieser Browser ist zu alt")
        expect(page.get_by_role("button")).to_have_count(0)
    assert not Screen.objects.exists()
