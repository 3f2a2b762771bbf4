"""The order of a campaign's tasks, which of them decides, and copies of a campaign."""

import pytest
from django.urls import reverse

from analytics.planning.summary import sequential_summary
from campaigns.assignment.leasing import work_for
from campaigns.examples import add_example
from campaigns.lifecycle import close_campaign
from campaigns.progress import progress_of
from campaigns.team import crowd
from tests import study
from tests.analytics.opinions import drafted, judge
from tests.analytics.reading import exported, figures, results_url, words_of
from tests.analytics.stats.observations import leaves
from tests.analytics.test_one_verdict import analysed


def reorder(api, campaign, *protocols):
    ids = [campaign.tasks.get(protocol=name).pk for name in protocols]
    return api.put(reverse("api:task_order", args=[campaign.pk]), {"tasks": ids}, format="json")


@pytest.mark.parametrize("tasks", [["ranking", "direct_assessment"], ["direct_assessment", "ranking"]])
def test_one_task_of_a_sequential_plan_decides_and_the_other_keeps_up(
    api, as_lead, project, tmp_path, capsys, tasks
):
    plan = {"stopping": "sequential", "difference": 5, "deciding_task": "direct_assessment", "overlap": False}
    campaign = judge(drafted(project, 150, tasks, {"Good": 0.8, "Bad": 0.3}, **plan), noise=0.05, taste=0)
    assert (campaign.state, campaign.looks_taken) == ("closed", 1)
    assert [one.finished for one in progress_of(campaign)] == [30, 30]
    results = figures(api, campaign)
    (decided,), (other,) = (results[name]["pairs"] for name in ("direct_assessment", "ranking"))
    assert (decided["better"], decided["look"], other["look"], other["p"]) == ("Good", 1, None, None)
    assert sequential_summary(campaign).pairs[0].better == "Good"
    assert "Good is better than Bad" in words_of(as_lead.get(results_url(campaign)))
    printed = analysed(tmp_path, capsys, exported(as_lead, campaign))["criteria"]
    for name, result in results.items():
        assert leaves(printed[name]["pairs"]) == pytest.approx(leaves(result["pairs"]))


def test_tasks_can_be_reordered_while_the_campaign_is_open(api, project):
    campaign = study.opened(project, 10, ["adequacy", "ranking"], stopping="sequential", difference=1)
    reply = reorder(api, campaign, "ranking", "adequacy").json()
    assert [task["protocol"] for task in reply["tasks"]] == ["ranking", "adequacy"]
    assert reply["deciding_task"] == "adequacy"
    assert work_for(campaign.annotators.get()).screens[0].task.protocol == "ranking"
    assert "each task once" in reorder(api, campaign, "ranking", "ranking").text
    close_campaign(None, campaign)
    assert "has closed" in reorder(api, campaign, "adequacy", "ranking").text


def test_translations_cannot_be_moved_before_a_question_about_the_listing(api, project):
    campaign = study.draft(project, 2, ["picture_study", "ranking"], pictures=True)
    assert "would give its answers away" in reorder(api, campaign, "ranking", "picture_study").text


def test_a_copy_is_a_draft_with_the_settings_and_examples_but_no_people(api, project):
    tasks = {"ranking": {"ties": False}, "adequacy": {}}
    campaign = study.judged(project, 6, tasks, sample_size=4, consent="I agree", check_rate=10)
    crowd.set_open_link(campaign, completion_code="DONE")
    add_example(campaign.tasks.last(), texts=["Stuhl"], answer={"adequacy": 2}, explanation="Why")
    close_campaign(None, campaign)
    original = api.get(reverse("api:campaign", args=[campaign.pk])).json()
    made = api.post(reverse("api:copy_campaign", args=[campaign.pk])).json()
    for one in (original, made):
        one["tasks"] = [task | {"id": None} for task in one["tasks"]]
    own = {"id", "name", "state", "completed", "planned_listings", "listing_count"}
    assert {key for key in made if made[key] != original[key] and not key.endswith("_at")} == own
    copy = project.campaigns.get(pk=made["id"])
    assert (copy.name, copy.state, copy.completion_code, copy.crowd_secret) == (
        "Titles 2",
        "draft",
        "DONE",
        "",
    )
    assert not copy.annotators.exists()
    for one in (campaign, copy):
        assert list(one.tasks.last().examples.values_list("answer", "explanation")) == [
            ({"adequacy": 2}, "Why")
        ]
