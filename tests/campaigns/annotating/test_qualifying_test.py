import pytest
from django.urls import reverse

from campaigns.examples import add_example, answer_example
from campaigns.lifecycle import close_campaign, open_campaign
from campaigns.models import Example, Judgment, Quota
from campaigns.team import crowd
from tests import study
from tests.campaigns.annotating.driving import Visit

RIGHT = [{"adequacy": 1}, {"adequacy": 4}, {"ranks": [1, 2]}]
WRONG = [{"adequacy": 2}, {"adequacy": 2}, {"ranks": [2, 1]}]


@pytest.fixture
def campaign(project):
    campaign = study.draft(project, 6, ["adequacy", "ranking"], pass_mark=60)
    adequacy, ranking = campaign.tasks.all()
    for task, texts, answer in zip(
        [adequacy, adequacy, ranking], [["a"], ["b"], ["c", "d"]], RIGHT, strict=True
    ):
        add_example(task, texts=texts, answer=answer)
    open_campaign(None, campaign)
    crowd.set_open_link(campaign, crowd_listings=1, completion_code="C0DE", screened_out_code="0UT")
    return campaign


def sit(campaign, *right):
    visit = Visit(crowd.join(campaign, {}, {}))
    screens = visit.work()["screens"]
    assert [screen["practice"] for screen in screens] == [True] * 3
    for number, screen in enumerate(screens):
        visit.answer(screen, (RIGHT if number in right else WRONG)[number])
    return visit


def finish(visit):
    while (work := visit.work())["screens"]:
        for screen in work["screens"]:
            assert not screen["practice"]
            visit.answer(screen, {"adequacy": 1} if len(screen["texts"]) == 1 else {"ranks": [1, 2, 3]})
    return work["done"], work["completion"]["code"]


@pytest.mark.parametrize(
    ("right", "ending"),
    [((0, 1), (7, "C0DE")), ((0, 2), (7, "C0DE")), ((2,), (3, "0UT")), ((0,), (3, "0UT"))],
)
def test_all_tasks_make_one_test_at_the_start(campaign, right, ending):
    assert finish(sit(campaign, *right)) == ending


def test_a_finished_worker_is_not_tested_again_and_keeps_their_code(campaign):
    visit = sit(campaign, 0, 1)
    finish(visit)
    add_example(campaign.tasks.first(), texts=["e"], answer={"adequacy": 3})
    crowd.set_open_link(campaign, crowd_listings=5)
    assert finish(visit) == (7, "C0DE")


def test_an_example_that_is_added_does_not_reach_those_at_work(campaign):
    visit = sit(campaign, 0, 1)
    add_example(campaign.tasks.last(), texts=["e", "f"], answer={"ranks": [1, 2]})
    assert finish(visit) == (7, "C0DE")


def test_correcting_an_example_grades_everyone_again_and_withdraws_no_code(campaign, as_lead):
    wronged, done, halfway, beginning = [sit(campaign, 1), *(sit(campaign, 0, 1) for _ in range(3))]
    finish(done)
    halfway.answer(halfway.work()["screens"][0], {"adequacy": 1})
    beginning.work()
    body = {"screen": "s", "key": "k", "sequence": 1, "answer": WRONG[0]}
    url = reverse("annotate:example_answers", args=[Example.objects.first().pk])
    as_lead.post(url, body, content_type="application/json")

    page = as_lead.get(reverse("campaigns:examples", args=[campaign.pk])).text
    assert "the grade of 4 answers. Now passing the test: Annotator 1." in page
    assert "Now failing the test: Annotator 2, Annotator 3, Annotator 4." in page
    assert list(campaign.annotators.values_list("failed_test", flat=True)) == [False, True, True, True]
    assert Quota.objects.filter(taken=1).count() == 2
    assert [finish(visit) for visit in (wronged, done, halfway, beginning)] == [
        (7, "C0DE"),
        (7, "C0DE"),
        (4, "C0DE"),
        (3, "0UT"),
    ]


def test_a_mistaken_correction_can_be_taken_back(campaign):
    visit = sit(campaign, 0, 1)
    visit.answer(visit.work()["screens"][0], {"adequacy": 1})
    for answer in (WRONG[0], RIGHT[0]):
        answer_example(Example.objects.first(), answer)
    assert finish(visit) == (7, "C0DE")


def test_deleting_an_example_forgives_wrong_answers_and_fails_nobody(campaign, as_lead):
    wronged, passed, hopeless = sit(campaign, 1), sit(campaign, 0, 1), sit(campaign)
    url = reverse("campaigns:delete_example", args=[Example.objects.first().pk])
    assert "Now passing" not in as_lead.post(url, follow=True).text
    url = reverse("campaigns:delete_example", args=[Example.objects.last().pk])
    assert "Now passing the test: Annotator 1." in as_lead.post(url, follow=True).text
    assert [finish(visit) for visit in (wronged, passed, hopeless)] == [(7, "C0DE"), (7, "C0DE"), (3, "0UT")]


def test_the_code_for_failing_outlasts_a_new_code_and_a_late_pass(campaign):
    first = sit(campaign)
    crowd.set_open_link(campaign, screened_out_code="NEW")
    wronged = sit(campaign, 1)
    answer_example(Example.objects.first(), WRONG[0])
    close_campaign(None, campaign)
    assert [finish(visit) for visit in (first, wronged)] == [(3, "0UT"), (3, "NEW")]


def test_correcting_a_hidden_check_marks_it_again(project, api):
    campaign = study.draft(project, 4, check_rate=50)
    example = add_example(campaign.tasks.get(), "check", texts=["Unsinn"], answer={"adequacy": 1})
    open_campaign(None, campaign)
    visit = Visit(campaign.annotators.create(name="A"))
    for screen in visit.work()["screens"]:
        visit.answer(screen, {"adequacy": 4})

    def known_answers():
        report = api.get(reverse("api:quality", args=[campaign.pk])).json()["report"]
        return report["annotators"][0]["known_answers"]

    assert known_answers() == {"passed": 0, "total": 1}
    api.patch(reverse("api:example", args=[example.pk]), {"answer": {"adequacy": 4}}, format="json")
    assert Judgment.objects.get(screen__kind="known").passed
    assert known_answers() == {"passed": 1, "total": 1}
    api.patch(reverse("api:example", args=[example.pk]), {"answer": {"adequacy": 2}}, format="json")
    api.delete(reverse("api:example", args=[example.pk]))
    assert known_answers() == {"passed": 0, "total": 0}
