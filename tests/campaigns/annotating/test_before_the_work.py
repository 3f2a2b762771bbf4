import pytest
from django.test import Client
from django.urls import reverse

from campaigns.design.questionnaire import tally_questionnaire
from campaigns.examples import add_example
from campaigns.lifecycle import open_campaign
from campaigns.models import Judgment
from campaigns.records import marks_of
from campaigns.team import annotators, crowd
from campaigns.team.completion import Completion, completion_for
from tests import study
from tests.campaigns.annotating.driving import Visit

PROLIFIC = {"crowd_parameter": "PROLIFIC_PID", "completion_code": "C0DE", "screened_out_code": "0UT"}


def test_instructions_are_markdown_without_html(project):
    campaign = study.opened(project, instructions="# Hello\n**Read** <script>x</script> [a](javascript:b)")
    page = Client().get(campaign.annotators.get().path).text
    assert "<h2>Hello</h2>" in page
    assert "<strong>Read</strong> &lt;script&gt;x&lt;/script&gt; [a](javascript:b)" in page


def test_nobody_starts_without_consent_and_the_questionnaire_is_tallied(project):
    questions = "Native language?\nTranslator? | Yes | No"
    campaign = study.opened(project, annotators=2, consent="I agree.", questionnaire=questions)
    for annotator, language in zip(campaign.annotators.all(), ["German", "german"], strict=True):
        visit = Visit(annotator, start=False)
        assert visit.client.post(visit.path, {"question_0": language}).status_code == 200
        assert visit.post("screens", {}).status_code == 400
        visit.client.post(visit.path, {"question_0": language, "question_1": "No", "consent": "on"})
        visit.answer(visit.work()["screens"][0], {"adequacy": 1})
    assert [tally.counts for tally in tally_questionnaire(campaign)] == [[("German", 2)], [("No", 2)]]


def with_test(project, **settings):
    campaign = study.draft(project, 2, pass_mark=100, **settings)
    for point in (1, 4):
        add_example(
            campaign.tasks.get(), texts=[f"text {point}"], answer={"adequacy": point}, explanation="Because."
        )
    open_campaign(None, campaign)
    return campaign


def test_practice_comes_first_explains_itself_and_stays_out_of_the_results(project):
    campaign = with_test(project)
    visit = Visit(annotators.add_annotators(campaign, 1)[0])
    work = visit.work()
    assert [screen["practice"] for screen in work["screens"]] == [True, True]
    assert "Because" not in str(work)
    for screen, point in zip(work["screens"], (1, 4), strict=True):
        feedback = visit.answer(screen, {"adequacy": point}).json()["feedback"]
        assert feedback == {"passed": True, "expected": {"adequacy": point}, "explanation": "Because."}
    assert [screen["practice"] for screen in visit.work()["screens"]] == [False] * 6
    assert set(marks_of(campaign).status) == {"practice"}


def test_whoever_fails_the_test_gets_no_work_and_cannot_correct_it(project):
    campaign = with_test(project)
    crowd.set_open_link(campaign, **PROLIFIC)
    visit = Visit(crowd.join(campaign, {"PROLIFIC_PID": "p1"}, {}))
    first, second = visit.work()["screens"]
    assert not visit.answer(first, {"adequacy": 3}).json()["feedback"]["passed"]
    assert not visit.answer(first, {"adequacy": 1}, sequence=2).json()["feedback"]["passed"]
    visit.answer(second, {"adequacy": 4})
    work = visit.work()
    assert (work["outlook"], work["screens"], work["completion"]["code"]) == ("failed", [], "0UT")


def test_a_known_answer_is_checked_without_telling_the_annotator(project):
    campaign = study.draft(project, 4, check_rate=50)
    add_example(campaign.tasks.get(), "check", texts=["Unsinn"], answer={"adequacy": 4}, tolerance=1)
    open_campaign(None, campaign)
    for annotator, point in zip(annotators.add_annotators(campaign, 2), (3, 2), strict=True):
        visit = Visit(annotator)
        for screen in visit.work()["screens"]:
            assert visit.answer(screen, {"adequacy": point}).json() == {"stored": True}
    assert list(
        Judgment.objects.filter(screen__kind="known").order_by("id").values_list("passed", flat=True)
    ) == [True, False]


def open_path(project, **settings):
    campaign = study.draft(project, 10)
    open_campaign(None, campaign)
    crowd.set_open_link(campaign, **settings)
    return campaign, reverse("annotate:open_link", args=[campaign.crowd_secret])


def test_a_prolific_participant_joins_resumes_and_gets_the_code_after_their_listings(project):
    campaign, path = open_path(project, crowd_size=2, crowd_listings=2, **PROLIFIC)
    link = f"{path}?PROLIFIC_PID=p1&STUDY_ID=s&SESSION_ID=x"
    browser = Client()
    own = browser.post(link)["Location"]
    assert browser.get(link)["Location"] == browser.post(link)["Location"] == own
    annotator = campaign.annotators.get()
    assert (annotator.platform_id, annotator.platform_details) == ("p1", {"STUDY_ID": "s", "SESSION_ID": "x"})
    visit = Visit(annotator)
    work = visit.work()
    assert (len(work["screens"]), work["completion"]) == (6, None)
    for screen in work["screens"]:
        visit.answer(screen, {"adequacy": 1})
    work = visit.work(beyond_share=True)
    assert work["outlook"] == "done"
    assert work["completion"] == {
        "code": "C0DE",
        "url": "https://app.prolific.com/submissions/complete?cc=C0DE",
    }


def test_previews_use_no_place_and_the_cap_holds(project):
    campaign, path = open_path(project, crowd_size=1, crowd_parameter="workerId")
    assert Client().get(f"{path}?workerId=w0").status_code == 200
    assert "This is a preview" in Client().post(f"{path}?assignmentId=ASSIGNMENT_ID_NOT_AVAILABLE").text
    assert "Your Worker ID" in Client().post(path).text
    assert not campaign.annotators.exists()
    assert Client().post(f"{path}?workerId=w1").status_code == 302
    assert "has all the participants" in Client().post(f"{path}?workerId=w2").text
    assert campaign.annotators.count() == 1


def test_without_a_platform_a_returning_browser_resumes(project):
    campaign, path = open_path(project)
    browser = Client()
    assert browser.post(path)["Location"] == browser.get(path)["Location"] == campaign.annotators.get().path


@pytest.mark.parametrize("name", ["SECRET", "4711"])
def test_erasure_leaves_the_judgments_and_nothing_personal(project, lead, name):
    campaign, _ = open_path(project, **PROLIFIC)
    annotator = crowd.join(campaign, {"PROLIFIC_PID": "SECRET", "SESSION_ID": "SECRET"}, {"Town?": "SECRET"})
    annotators.edit_annotator(annotator, name, "")
    visit = Visit(annotator)
    visit.answer(visit.work()["screens"][0], {"adequacy": 2}, comment="SECRET")
    visit.post("feedback", {"text": "SECRET"})
    annotators.exclude(lead, campaign.annotators.get(), "SECRET guessed")
    annotators.restore(lead, campaign.annotators.get(), "SECRET did not")
    annotators.erase(lead, campaign.annotators.get())
    assert campaign.annotators.get().name == "Annotator 1"
    assert "SECRET" not in str(
        [*campaign.annotators.values(), *Judgment.objects.values(), *project.log.values()]
    )
    assert marks_of(campaign).value.tolist() == [2]


def test_a_newcomer_gets_the_work_that_those_who_gave_up_were_holding(project, settings):
    campaign, path = open_path(project)
    settings.LEASE_MINUTES = -1
    assert len(Visit(crowd.join(campaign, {}, {})).work()["screens"]) == 30
    assert Client().post(path).status_code == 302


@pytest.mark.parametrize(
    ("link", "failed", "expected"),
    [
        ({"completion_url": "https://a.example/end"}, False, ("", "https://a.example/end")),
        ({"completion_url": "https://a.example/?c={code}"}, False, None),
        ({"completion_url": "https://a.example/?c=C0DE", **PROLIFIC}, True, ("0UT", "")),
        (
            {"completion_url": "https://a.example/?c={code}", **PROLIFIC},
            True,
            ("0UT", "https://a.example/?c=0UT"),
        ),
    ],
)
def test_the_return_address_needs_no_code_and_never_passes_someone_who_failed(
    project, link, failed, expected
):
    campaign, _ = open_path(project, **link)
    stop = "" if failed else "finished"
    annotator = campaign.annotators.create(name="A", from_crowd=True, failed_test=failed, stop=stop)
    assert completion_for(annotator) == (expected and Completion(*expected))


def test_half_an_emoji_as_a_last_word_is_refused(project):
    visit = Visit(study.opened(project).annotators.get())
    assert visit.post("feedback", {"text": "Nice \ud83d"}).status_code == 400
