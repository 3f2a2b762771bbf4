"""An open campaign grows, what was shown stays, and the verdict stays valid."""

import io
import random
from itertools import combinations

import pandas as pd
import pytest
from django.urls import reverse

from analytics.stats.decisions import sequence_level
from analytics.stats.sample_size.spread import measure_spread
from campaigns.assignment.leasing import work_for
from campaigns.growth import grow, plan_growth
from campaigns.lifecycle import close_campaign, open_campaign
from campaigns.models import Candidate, Quota, Screen
from campaigns.progress import is_finished
from campaigns.simulation import answer_screen
from campaigns.team.annotators import add_annotators
from core.errors import Refusal
from tests import make, study
from tests.analytics.opinions import drafted
from tests.analytics.reading import details_url, exported, figures, imported, words_of
from tests.analytics.stats.observations import leaves
from tests.analytics.test_one_verdict import analysed
from tests.campaigns.test_leasing import counted, expire, judges_per_output, statuses
from tests.study import simulate


def everyone_works(campaign, opinion=None):
    for annotator in campaign.annotators.all():
        simulate(annotator, opinion or study.careful())


def scoring(drift=0.0, noise=0.0, seed=0):
    rng = random.Random(seed)
    return lambda screen: [float(text.split()[-1]) + drift + rng.gauss(0, noise) for text in screen.texts]


def begun(project, listings, systems, tasks=("direct_assessment",), **settings):
    campaign = drafted(project, listings, tasks, systems, overlap=False, **settings)
    add_annotators(campaign, 3)
    open_campaign(None, campaign)
    return campaign


def add_system(campaign, name, quality):
    run = make.run(campaign.listing_set, name, lambda n: f"Sessel {n} {name} {quality}")
    grow(None, plan_growth(campaign, runs=[run]))


def pairs_of(result):
    pairs = {(pair["a"], pair["b"]): pair for pair in result["pairs"]}
    return pairs | {(b, a): pair | {"difference": -pair["difference"]} for (a, b), pair in pairs.items()}


def shown():
    return set(Screen.objects.values_list("pk", "listing")), list(Candidate.objects.order_by("pk").values())


def test_a_larger_sample_and_a_higher_quota_add_to_what_was_judged(api, project):
    campaign = study.judged(project, 12, annotators=3, sample_size=5)
    (screens, candidates), url = shown(), reverse("api:extend_campaign", args=[campaign.pk])
    wish = {"sample_size": 9, "annotators_per_listing": 2}
    said = api.post(url, wish | {"dry_run": True}, format="json").json()
    assert (said["added_screens"], project.campaigns.get().listing_count) == ((18 - 5) * 3, 5)
    assert api.post(url, wish, format="json").json()["job"] is None
    grown = api.get(reverse("api:campaign", args=[campaign.pk])).json()
    assert (grown["planned_listings"], grown["listing_count"], grown["preparing"]) == (5, 9, False)
    campaign.refresh_from_db()
    assert not is_finished(campaign)
    everyone_works(campaign)
    assert judges_per_output(campaign).tolist() == [2] * 27
    assert screens < shown()[0] and shown()[1][: len(candidates)] == candidates
    (task,) = api.get(reverse("api:progress", args=[campaign.pk])).json()["tasks"]
    assert (task["listings"], task["finished"], task["screens"]) == (18, 18, 54)
    at_once = study.opened(project, 12, sample_size=9)
    grown_sample, drawn_sample = (
        list(Quota.objects.filter(task__campaign=one).order_by("order").values_list("listing__position"))
        for one in (campaign, at_once)
    )
    assert grown_sample == drawn_sample


def test_an_extended_campaign_keeps_the_sequence_of_its_first_plan_after_closing(api, as_lead, project):
    from scipy.stats import t

    campaign = begun(project, 18, {"A": 0.6, "B": 0.4}, sample_size=6)
    grow(None, plan_growth(campaign, sample_size=1000))
    everyone_works(campaign, scoring(noise=0.1))
    close_campaign(None, campaign)
    assert campaign.completed and campaign.listing_count == 18
    (pair,) = figures(api, campaign)["direct_assessment"]["pairs"]
    reach = t.isf(sequence_level(18, 6, 1) / 2, pair["df"]) * pair["standard_error"]
    assert pair["p"] is None and pair["high"] - pair["difference"] == pytest.approx(reach)
    assert set(pd.read_csv(io.BytesIO(exported(as_lead, campaign)))["planned_listings"]) == {6}
    page = words_of(as_lead.get(details_url(campaign)))
    assert "extended after opening on 6 listings" in page and "completed as extended" in page


def test_a_higher_quota_counts_work_that_had_come_too_late(project):
    campaign = study.opened(project, 1, annotators=2)
    slow, other = campaign.annotators.all()
    screens = work_for(slow).screens
    expire(slow)
    simulate(other, study.careful())
    for screen in screens:
        answer_screen(slow, screen, study.careful())
    grow(None, plan_growth(campaign, annotators_per_listing=2))
    assert statuses(campaign) == {"counted": 6} and is_finished(campaign)


def test_a_drift_in_scores_does_not_pass_for_a_better_system(api, as_lead, project):
    campaign = begun(project, 24, {"Old": 0.5, "Weak": 0.3})
    everyone_works(campaign, scoring(noise=0.03))
    add_system(campaign, "New", 0.5)
    everyone_works(campaign, scoring(drift=0.25, noise=0.03, seed=1))
    marks, result = counted(campaign), figures(api, campaign)["direct_assessment"]
    pooled = marks.groupby("system", observed=True).value.mean()
    assert pooled["New"] - pooled["Old"] > 10
    side_by_side = marks.pivot(index=["judged_in_round", "annotator", "listing"], columns="system").value
    pairs = pairs_of(result)
    for a, b, judgments in (("New", "Old", 24), ("New", "Weak", 24), ("Old", "Weak", 48)):
        gaps = (side_by_side[a] - side_by_side[b]).dropna()
        assert len(gaps) == judgments and pairs[a, b]["difference"] == pytest.approx(gaps.mean())
    assert pairs["New", "Old"]["better"] is None and pairs["New", "Weak"]["better"] == "New"
    means = {system["name"]: system["summary"]["mean"] for system in result["systems"]}
    assert means == pytest.approx(side_by_side.loc[2].mean().to_dict())
    assert set(marks[marks.judged_in_round == 2].annotator.value_counts()) == {8 * 3}
    wins = {"system": "New", "against": "Old", "outcome": "wins"}
    behind = api.get(reverse("api:judged_listings", args=[campaign.pk]), wins).json()
    assert behind["count"] == (side_by_side["New"] > side_by_side["Old"]).sum()
    assert "compared only on the rounds that showed both" in words_of(as_lead.get(details_url(campaign)))


def test_a_drift_reaches_neither_a_later_plan_nor_another_tool(as_lead, project):
    campaign = begun(project, 12, {"Old": 0.5, "Weak": 0.3}, annotators_per_listing=3)
    everyone_works(campaign, scoring(noise=0.02))
    add_system(campaign, "New", 0.5)
    everyone_works(campaign, scoring(drift=0.25, noise=0.02, seed=1))
    marks = counted(campaign)
    scores = marks.pivot(index=["judged_in_round", "annotator", "listing"], columns="system").value
    variances = [(scores[a] - scores[b]).var() for a, b in combinations(scores, 2)]
    spread = measure_spread(marks, campaign.tasks.get().criteria[0])
    assert spread.sd == pytest.approx((sum(variances) / 3) ** 0.5)
    reply = as_lead.get(reverse("judgments:export", args=[campaign.pk]), {"as": "appraise-scores"})
    file = pd.read_csv(io.BytesIO(b"".join(reply.streaming_content)), header=None)
    assert file.groupby(1)[6].mean().to_dict() == pytest.approx(scores.loc[2].mean().to_dict())
    assert "appraise-scores-round-2.csv" in reply["Content-Disposition"]


def test_a_new_system_makes_identical_listings_differ_and_differences_still_cover_the_set(api, project):
    campaign = begun(project, 12, {"A": 0.8, "B": 0.4}, identical=8)
    everyone_works(campaign, scoring())
    add_system(campaign, "New", 0.9)
    assert (campaign.listing_count, campaign.identical_listings) == (12, 0)
    (a_b, *_) = figures(api, campaign)["direct_assessment"]["pairs"]
    assert a_b["difference"] == pytest.approx(40 * 4 / 12)
    behind = api.get(reverse("api:judged_listings", args=[campaign.pk]), {"system": "A", "against": "New"})
    assert behind.json()["count"] == 0
    everyone_works(campaign, scoring(drift=0.05))
    pairs = pairs_of(figures(api, campaign)["direct_assessment"])
    assert pairs["A", "B"]["difference"] == pytest.approx(40 * 4 / 12)
    assert pairs["New", "A"]["difference"] == pytest.approx((10 * 4 + 40 * 8) / 12)


def test_a_new_round_replaces_what_was_left_but_screens_that_are_out_still_count(as_lead, project):
    campaign = begun(project, 15, {"A": 0.8, "B": 0.4}, ["direct_assessment", "ranking"])
    first = campaign.annotators.first()
    out = work_for(first).screens
    add_system(campaign, "New", 0.9)
    for screen in out:
        answer_screen(first, screen, scoring())
    answer_screen(first, work_for(campaign.annotators.first()).screens[0], scoring())
    assert as_lead.get(details_url(campaign)).status_code == 200
    everyone_works(campaign, scoring())
    marks = counted(campaign)
    assert marks.groupby("judged_in_round").screen.nunique().to_dict() == {1: len(out), 2: 15 * 4}
    assert set(marks[marks.judged_in_round == 1].system) == {"A", "B"} and is_finished(campaign)


@pytest.mark.parametrize(("task", "format"), [("direct_assessment", "csv"), ("ranking", "jsonl")])
def test_the_export_of_three_rounds_gives_the_dashboards_verdict(
    api, as_lead, project, tmp_path, capsys, task, format
):
    campaign = begun(project, 15, {"A": 0.6, "B": 0.4}, [task], identical=6, sample_size=6)
    everyone_works(campaign, scoring(noise=0.1))
    twin = make.run(campaign.listing_set, "Twin", lambda n: f"Stuhl {n} " + ("0 0.5" if n < 3 else "7 0.3"))
    grow(None, plan_growth(campaign, runs=[twin]))
    everyone_works(campaign, scoring(0.1, 0.1, 1))
    add_system(campaign, "New", 0.7)
    everyone_works(campaign, scoring(-0.1, 0.1, 2))
    close_campaign(None, campaign)
    assert campaign.earlier_shares == [9 / 15, 12 / 15]
    content, result = exported(as_lead, campaign, format), figures(api, campaign)[task]
    printed = analysed(tmp_path, capsys, content, suffix=format)["criteria"][task]
    copy = imported(api, project, tmp_path / f"export.{format}")
    again = analysed(tmp_path, capsys, exported(as_lead, copy))["criteria"][task]
    for other in (printed, figures(api, copy)[task], again):
        for key in ("pairs", "counts", "caveats"):
            assert leaves(other[key]) == pytest.approx(leaves(result[key]))


def test_what_cannot_grow_says_why(api, project):
    def refusal(campaign, **wish):
        reply = api.post(reverse("api:extend_campaign", args=[campaign.pk]), wish, format="json")
        assert reply.status_code == 400
        return reply.text

    campaign = study.opened(project, 4, annotators_per_listing=2)
    other = study.opened(project, 10, stopping="sequential", difference=1)
    assert "can only grow" in refusal(campaign, sample_size=3)
    assert "can only rise" in refusal(campaign, annotators_per_listing=1)
    assert "already has every listing" in refusal(campaign, sample_size=5)
    assert "Nothing would be added" in refusal(campaign, runs=[campaign.campaign_runs.first().run_id])
    assert "has no run" in refusal(campaign, runs=[other.campaign_runs.first().run_id])
    assert "may stop early" in refusal(other, annotators_per_listing=2)
    assert "is a draft" in refusal(study.draft(project), annotators_per_listing=2)
    twice = [plan_growth(project.campaigns.get(pk=campaign.pk), annotators_per_listing=3) for _ in "12"]
    grow(None, twice[0])
    with pytest.raises(Refusal, match="changed just now"):
        grow(None, twice[1])
    close_campaign(None, campaign)
    assert "closed campaign cannot be extended" in refusal(campaign, annotators_per_listing=4)
