import math
import random

import pytest
from django.urls import reverse
from statsmodels.stats.power import TTestPower

from analytics.planning.looks import finished_listings, queue_due_looks
from analytics.planning.summary import sequential_summary
from campaigns.assignment.leasing import work_for
from campaigns.models import Screen
from campaigns.records import marks_of
from campaigns.simulation import answer_screen, simulate_block
from campaigns.team.annotators import exclude
from core.errors import Refusal
from tests import study
from tests.jobs import run_queued
from tests.study import simulate
from tests.threads import in_threads
from worker.execution import run_job
from worker.jobs import enqueue
from worker.models import Job

QUALITY = {"best": 0.7, "good": 0.62, "bad": 0.2}
SEQUENTIAL = {"systems": {name.title(): name for name in QUALITY}, "stopping": "sequential", "difference": 3}


def opinion(seed):
    rng = random.Random(seed)
    return lambda screen: [QUALITY[text.split()[-1]] + rng.gauss(0, 0.1) for text in screen.texts]


def states(campaign):
    return {
        frozenset((pair.a, pair.b)): (pair.better, pair.look) for pair in sequential_summary(campaign).pairs
    }


@pytest.mark.django_db(transaction=True)
def test_a_bad_system_retires_while_leases_are_out_and_the_campaign_closes_itself(project, as_lead):
    campaign = study.opened(project, 150, ["direct_assessment"], annotators=10, **SEQUENTIAL)
    slow, *team = campaign.annotators.all()
    held = work_for(slow).screens
    judge = opinion(1)
    for annotator in team[:3]:
        simulate_block(annotator, judge)
        assert "no verdict before the first interim look" in sequential_summary(campaign).sentences[0]

    # The same look, queued twice and run by two workers at once.
    jobs = [enqueue("take_looks", project, "Look", {"campaign_id": campaign.pk}) for _ in range(2)]
    in_threads(*(lambda job=job: run_job(job.pk) for job in jobs))
    assert list(Job.objects.values_list("state", flat=True)) == ["done", "done"]
    first_look = campaign.looks.get().result
    assert states(campaign) == {
        frozenset(("Best", "Bad")): ("Best", 1),
        frozenset(("Good", "Bad")): ("Good", 1),
        frozenset(("Best", "Good")): (None, 1),
    }
    assert "No longer shown: Bad." in as_lead.get(reverse("planning:plan", args=[campaign.pk])).text

    for screen in held:
        answer_screen(slow, screen, judge)
    newest = Screen.objects.latest("id").pk
    for annotator in team[3:] + team:
        simulate_block(annotator, judge)
        queue_due_looks()
        run_queued()
    campaign.refresh_from_db()
    marks = marks_of(campaign).query("status == 'counted'")
    assert set(marks[marks.annotator == slow.pk].system) == {"Best", "Good", "Bad"}
    assert set(marks[marks.screen > newest].system) == {"Best", "Good"}
    assert campaign.state == "closed"
    assert marks.listing.nunique() < 150
    assert states(campaign)[frozenset(("Best", "Good"))][0] == "Best"
    assert campaign.looks.first().result == first_look
    assert project.log.filter(actor="Evalsite", action="closed").count() == 1
    assert "fewer than" in sequential_summary(campaign).status[-1]


def run_to_the_end(campaign, judge):
    for annotator in campaign.annotators.all():
        while simulate_block(annotator, judge):
            queue_due_looks()
            run_queued()
    campaign.refresh_from_db()


def test_seeking_only_the_winner_of_a_ranking_stops_at_the_winner(project):
    systems = {"Best": "gut", "Twin": "a schlecht", "Other": "b schlecht"}
    plan = {"stopping": "winner", "difference": 0.05, "these_annotators": True}
    campaign = study.opened(project, 200, ["ranking"], systems=systems, **plan)
    run_to_the_end(campaign, study.careful())
    summary = sequential_summary(campaign)
    assert (campaign.state, summary.sentences[0]) == ("closed", "Best is the best of the 3 systems.")
    assert sorted(pair.state for pair in summary.pairs) == ["different", "different", "dropped"]


def test_a_later_exclusion_stands_beside_the_looks_and_renaming_changes_nothing(project, lead, api):
    campaign = study.opened(
        project,
        50,
        ["direct_assessment"],
        **SEQUENTIAL | {"systems": {"A": "best", "B": "bad"}, "these_annotators": True},
    )
    run_to_the_end(campaign, opinion(2))
    stored = list(campaign.looks.values())
    project.systems.filter(name="A").update(name="Z")
    exclude(lead, campaign.annotators.get(), "a test")
    looks = api.get(reverse("api:looks", args=[campaign.pk])).json()
    (pair,) = looks["pairs"]
    assert looks["sentences"] == ["No judgment counts."]
    assert looks["departures"] == [
        "This verdict differs from the stored looks: look 1 found Z better than B.",
        "Annotators have been excluded or restored since.",
    ]
    assert (pair["state"], pair["better"], pair["state_with_exclusions"]) == ("different", "Z", "open")
    assert list(campaign.looks.values()) == stored


@pytest.mark.parametrize(
    ("listings", "tasks", "plan", "message"),
    [
        (20, ["adequacy"], {"deciding_task": "ranking"}, "task that decides must be one of"),
        (20, ["adequacy", "ranking"], {"deciding_task": "ranking"}, "lead over an even split"),
        (20, ["adequacy"], {"difference": None}, "what difference would matter"),
        (20, ["ranking"], {}, "lead over an even split"),
        (20, ["direct_assessment"], {"difference": 101}, "no two systems can differ by 101"),
        (5, ["adequacy"], {}, "must be at least 10"),
    ],
)
def test_a_sequential_plan_that_cannot_work_is_refused(project, listings, tasks, plan, message):
    with pytest.raises(Refusal, match=message):
        study.draft(project, listings, tasks, **SEQUENTIAL | plan)


def test_the_plan_takes_its_spread_and_pace_from_a_pilot(project, api):
    pilot = study.judged(project, 20, ["direct_assessment"])
    scores = marks_of(pilot).pivot(index="listing", columns="system", values="value")
    gaps = [scores.Alpha - scores.Beta, scores.Alpha - scores.Gamma, scores.Beta - scores.Gamma]
    sd = math.sqrt(sum(gap.var() for gap in gaps) / 3)
    campaign = study.draft(
        project, 300, ["direct_assessment"], spread_from=pilot, difference=4, these_annotators=True
    )
    plan = api.get(reverse("api:plan", args=[campaign.pk])).json()
    assert plan["sd"] == pytest.approx(sd)
    assert plan["listings"] == math.ceil(TTestPower().solve_power(4 / sd, alpha=0.05 / 3, power=0.8))
    assert plan["hours"] == pytest.approx(plan["judgments"] * 5 / 3600)


def test_the_plan_counts_the_judgments_of_both_picture_arms(project, api):
    campaigns = [study.draft(project, 4, pictures=True, picture_arms=arms) for arms in (False, True)]
    plans = [api.get(reverse("api:plan", args=[campaign.pk])).json() for campaign in campaigns]
    assert [plan["judgments"] for plan in plans] == [12, 24]


def test_a_listing_is_finished_only_when_both_arms_have_judged_it(project):
    campaign = study.opened(project, 10, annotators=2, pictures=True, picture_arms=True, overlap=True)
    campaign.annotators.update(arm="listing only", started_at=campaign.opened_at, beyond_share=True)
    for annotator in campaign.annotators.all():
        simulate(annotator, study.careful())
    assert finished_listings(campaign) == []
    campaign.annotators.create(name="Other arm", beyond_share=True)
    simulate(campaign.annotators.last(), study.careful())
    assert len(finished_listings(campaign)) == 10


def test_the_form_says_when_a_sequential_plan_would_look_too_late_or_has_two_tasks(project, as_lead):
    campaign = study.draft(project, 200)
    url = reverse("planning:form_answer", args=[campaign.listing_set_id])
    form = {"runs": [entry.run_id for entry in campaign.campaign_runs.all()], "annotators_per_listing": 1}
    form |= {"tasks": ["adequacy"], "stopping": "sequential", "difference": 1}
    assert "40, 80, 120, 160, 200 listings. That is later than needed" in as_lead.post(url, form).text
    assert "2, 4, 6, 8, 10 listings, and" in as_lead.post(url, form | {"sample_size": 10}).text
    form |= {"tasks": ["adequacy", "preference"], "deciding_task": "preference", "difference": 0.2}
    answer = as_lead.post(url, form).text
    assert "<p>Preference: " in answer and "stop when this one is decided" in answer


def test_a_sample_larger_than_the_plan_does_not_swell_the_saving(project, api):
    campaign = study.opened(
        project, 100, ["direct_assessment"], **SEQUENTIAL | {"difference": 20, "these_annotators": True}
    )
    run_to_the_end(campaign, opinion(3))
    planned = api.get(reverse("api:plan", args=[campaign.pk])).json()["listings"]
    assert planned < 40
    assert f"a fixed plan of the same design ({3 * planned})" in sequential_summary(campaign).status[-1]
