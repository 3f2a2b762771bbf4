from playwright.sync_api import expect

from campaigns.answers import SentAnswer, save_answer
from campaigns.assignment.leasing import work_for
from campaigns.lifecycle import close_campaign
from campaigns.models import Judgment
from campaigns.team.annotators import start
from checking.glossary import store_upload, use_upload
from checking.status import kept_checked
from tests import study
from tests.browsers import accessibility_faults, fits_its_width
from tests.checking.shop import boots
from tests.jobs import run_queued
from translation.checks import Entry

WRONG = (1, 9, 17, 28, 36, 44)


def judge(campaign, *, flagging):
    """They prefer the good style. Only with `flagging` do they notice the sizes."""
    for annotator in campaign.annotators.all():
        start(annotator, {})
        while screens := work_for(annotator).screens:
            for screen in screens:
                is_stylish = "Lederstiefel" in screen.texts[0]
                flags = [0] if flagging and is_stylish and screen.listing.position in WRONG else []
                points = {"adequacy": 1 if is_stylish else 2 + screen.listing.position % 2}
                save_answer(annotator, SentAnswer(screen.token, "key", 1, points, critical=flags))
    close_campaign(None, campaign)
    return campaign


def test_six_wrong_sizes_show_before_anyone_annotates_and_in_the_verdict_afterwards(open_page, project, lead):
    titles, *runs = boots(project, 52, WRONG)
    page = open_page(titles.get_absolute_url(), lead)
    assert "Stylish: 6 number findings. For example: “31” became “33”." in page.inner_text(".headlines")
    assert page.locator(".finding").all_inner_texts() == ["33", "41", "49"]
    look = "one => [getComputedStyle(one).backgroundColor, getComputedStyle(one).textDecorationStyle]"
    assert page.locator(".finding").first.evaluate(look) == ["rgba(0, 0, 0, 0)", "wavy"]
    page.click(".headlines li a")
    assert page.locator("article.found").count() == 6

    def first_lines(flagging):
        campaign = judge(study.opened_on(titles, runs, ["adequacy"], annotators=3), flagging=flagging)
        page.goto(f"/campaigns/{campaign.pk}/results/")
        expect(page.locator(".summary .notice.error")).to_contain_text(
            "has more critical errors" if flagging else "wrong number in 6 of Stylish's outputs"
        )
        page.goto(f"/campaigns/{campaign.pk}/results/details/")
        return " ".join(page.locator(".verdict .beside > div > p").all_inner_texts()[:3])

    unnoticed, flagged = first_lines(False), first_lines(True)
    assert "Stylish is better" in unnoticed
    assert "wrong number in 6 of Stylish's outputs and in 0 of Production's, and no annotator" in unnoticed
    assert "no annotator" not in flagged
    assert "has more critical errors: in 6 of 52" in flagged


def test_findings_are_confirmed_with_one_key_on_pages_that_fit_a_phone(open_page, project, lead):
    titles, *_ = boots(project, pictures=True)
    entries = [
        Entry("Acme", do_not_translate=True),
        Entry("boots", ("Stiefel",), False, ("Boots",), "", "en", "de"),
    ]
    use_upload(lead, upload := store_upload(project, "terms.csv", entries, []), True)
    kept_checked(titles), run_queued()
    page = open_page(f"/sets/{titles.pk}/checks/", lead, phone=True)
    page.click("text=Have annotators confirm these")
    campaign = titles.campaigns.get()
    work = open_page(campaign.annotators.get().path)
    work.click("button.primary")
    for key, done in (("1", "1 of 2"), ("2", "All done")):
        work.wait_for_selector(".said")
        assert work.locator(".found mark").count() == 2 and "boots → Stiefel (not: Boots)" in work.inner_text(
            ".terms"
        )
        assert accessibility_faults(work) == []
        work.keyboard.press(key)
        work.wait_for_selector(f"text={done}")
    assert sorted(one["finding"] for one in Judgment.objects.values_list("answer", flat=True)) == [1, 2]
    for path in (
        *(f"/sets/{titles.pk}/{tab}" for tab in ("", "checks/")),
        *(f"/projects/{project.pk}/glossary/{rest}" for rest in ("", "new/", "uploads/")),
        f"/glossary-uploads/{upload.pk}/",
        f"/campaigns/{campaign.pk}/results/",
    ):
        assert page.goto(path).status == 200
        assert fits_its_width(page) and accessibility_faults(page) == [], path
