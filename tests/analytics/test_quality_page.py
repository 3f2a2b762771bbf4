import csv
import io
import random
from dataclasses import asdict

import pytest
from django.urls import reverse

from analytics import stored_results
from campaigns.examples import add_example
from campaigns.lifecycle import open_campaign
from campaigns.models import Screen
from campaigns.team import crowd
from campaigns.team.annotators import add_annotators, exclude, start
from tests import study
from tests.jobs import run_queued
from tests.study import simulate


def test_the_page_flags_the_careless_from_what_they_did_on_real_screens(project, as_lead):
    campaign = study.draft(project, 96, ["adequacy", "ranking"], check_rate=30)
    for word, point in (("gut", 1), ("schlecht", 4)) * 2:
        add_example(
            campaign.tasks.first(),
            "check",
            texts=[f"roter Stuhl Modell {word}"],
            answer={"adequacy": point},
            tolerance=1,
        )
    rng = random.Random(3)
    manners = {
        **{f"careful {n}": study.careful(n) for n in range(4)},
        "random": lambda screen: [rng.random() for _ in screen.texts],
        "constant": lambda screen: [0.6 for _ in screen.texts],
        "always first": lambda screen: [1, 0.5, 0][: len(screen.texts)],
        "too fast": study.careful(9),
    }
    team = add_annotators(campaign, names=list(manners))
    open_campaign(None, campaign)
    for annotator in team:
        simulate(
            annotator,
            manners[annotator.name],
            lambda fast=annotator.name == "too fast": rng.uniform(4, 12) / (10 if fast else 1),
        )

    response = as_lead.get(reverse("quality:annotators", args=[campaign.pk]))
    rows = {annotator.name: asdict(quality) for annotator, quality, _ in response.context["page"]}
    flags = {
        name: {flag["kind"] for flag in quality["flags"]}
        for name, quality in rows.items()
        if quality["flags"]
    }
    assert set(flags) == {"random", "constant", "always first", "too fast"}
    assert "straight_lining" in flags["constant"] and "position_bias" in flags["always first"]
    assert (flags["too fast"], flags["random"]) == ({"too_fast"}, {"unreliable"})
    shown = Screen.objects.filter(annotator=team[0])
    assert rows["careful 0"]["known_answers"]["passed"] == shown.filter(kind="known").count() > 0
    assert rows["careful 0"]["consistency"]["repeats"] == shown.filter(kind="repeat").count() > 0
    assert rows["constant"]["degraded"] == {
        "passed": 0,
        "total": Screen.objects.filter(annotator=team[5], kind="degraded").count(),
    }


def test_a_large_campaign_is_assessed_in_a_job(project, api, monkeypatch):
    monkeypatch.setattr(stored_results, "MOST_IN_A_REQUEST", 5)
    url = reverse("api:quality", args=[study.judged(project, 4).pk])
    assert api.get(url).status_code == 202
    assert api.get(url).json()["job"] == api.get(url).json()["job"] is not None
    run_queued()
    ready = api.get(url).json()
    assert ready["job"] is None
    assert [person["screens"] for person in ready["report"]["annotators"]] == [12]


def test_time_worked_has_the_platforms_ids_and_the_judgments_export_has_not(project, as_lead):
    campaign = study.draft(project, 4)
    open_campaign(None, campaign)
    crowd.set_open_link(campaign, crowd_parameter="workerId")
    simulate(crowd.join(campaign, {"workerId": "=W0RKER"}, {}), study.careful(), lambda: 30)
    text = as_lead.get(reverse("quality:time_worked", args=[campaign.pk])).content.decode("utf-8-sig")
    (row,) = csv.DictReader(io.StringIO(text))
    assert (row["platform_id"], row["screens"], row["minutes"]) == ("'=W0RKER", "12", "6.0")
    assert project.log.filter(action="exported").count() == 1


def test_excluding_needs_a_reason_and_can_be_undone(project, as_lead):
    annotator = study.judged(project, 2).annotators.get()
    assert "Say why" in as_lead.post(reverse("quality:exclude", args=[annotator.pk])).text
    page = as_lead.post(reverse("quality:exclude", args=[annotator.pk]), {"reason": "guessed"}, follow=True)
    assert '<span class="badge bad">excluded</span>' in page.text
    page = as_lead.post(reverse("quality:restore", args=[annotator.pk]), follow=True)
    assert "excluded</span>" not in page.text
    assert list(project.log.values_list("action", flat=True)[:2]) == ["restored", "excluded"]


def test_an_excluded_annotator_no_longer_needs_a_look(project, lead, as_lead):
    campaign = study.opened(project, 4)
    simulate(campaign.annotators.get(), study.careful(), lambda: 0.2)
    url = reverse("quality:annotators", args=[campaign.pk])
    assert "1 annotator is flagged" in as_lead.get(url).text
    exclude(lead, campaign.annotators.get(), "too fast")
    assert "No annotator is flagged" in as_lead.get(url).text


def test_questionnaire_answers_stand_in_the_order_asked(project, as_lead):
    annotator = study.opened(project, questionnaire="Native language?\nAge?").annotators.get()
    start(annotator, {"Age?": "30", "Native language?": "German"})
    page = as_lead.get(reverse("quality:annotator", args=[annotator.pk])).text
    assert page.index("Native language?") < page.index("Age?")


@pytest.mark.parametrize(("redone", "counted"), [(0, 12), (1, 9), (4, 0)])
def test_restoring_says_how_many_judgments_count_again(project, lead, as_lead, api, redone, counted):
    campaign = study.judged(project, 4)
    annotator = campaign.annotators.get()
    exclude(lead, annotator, "guessed")
    if redone:
        crowd.set_open_link(campaign, crowd_listings=redone)
        simulate(crowd.join(campaign, {}, {}), study.careful())
    page = as_lead.post(reverse("quality:restore", args=[annotator.pk]), follow=True)
    assert f"Counting again: {counted} of their 12 judgments." in page.text
    reply = api.post(reverse("api:restore", args=[annotator.pk])).json()
    assert (reply["counted"], reply["surplus"]) == (counted, 12 - counted)


def test_a_flag_does_not_hide_a_failed_test(project, as_lead):
    campaign = study.opened(project, 4)
    simulate(campaign.annotators.get(), study.careful(), lambda: 0.2)
    campaign.annotators.update(failed_test=True)
    page = as_lead.get(reverse("quality:annotators", args=[campaign.pk])).text
    assert ">flagged<" in page and ">failed the test<" in page
