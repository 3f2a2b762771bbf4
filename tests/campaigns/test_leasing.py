import random
from collections import Counter
from datetime import timedelta
from itertools import combinations

import pytest
from django.utils import timezone

from campaigns.access import annotator_of_link
from campaigns.answers import SentAnswer, save_answer
from campaigns.assignment.leasing import Outlook, work_for
from campaigns.assignment.subsets import subset_plan
from campaigns.design.drafts import create_campaign
from campaigns.lifecycle import close_campaign, open_campaign, pause_campaign, show_only
from campaigns.models import Annotator, Quota, Screen
from campaigns.progress import is_finished, progress_of
from campaigns.records import judgments_of, marks_of
from campaigns.simulation import answer_screen, simulate_block
from campaigns.team import annotators
from core.errors import Refusal
from tests import make, study
from tests.analytics.reading import figures
from tests.study import simulate
from tests.threads import in_threads


def counted(campaign):
    marks = marks_of(campaign)
    return marks[marks.status == "counted"]


def statuses(campaign):
    return Counter(judgments_of(campaign).values_list("status", flat=True))


def expire(annotator):
    Annotator.objects.filter(pk=annotator.pk).update(lease_expires_at=timezone.now() - timedelta(seconds=1))


def judges_per_output(campaign):
    return counted(campaign).groupby(["criterion", "listing", "system"], observed=True).annotator.nunique()


@pytest.mark.parametrize(("listings", "team", "quota"), [(1, 1, 1), (7, 3, 3), (23, 4, 3), (11, 5, 2)])
def test_even_shares_fill_every_quota_even_when_annotators_come_one_after_another(
    project, listings, team, quota
):
    campaign = study.judged(
        project, listings, ["adequacy", "ranking"], annotators=team, annotators_per_listing=quota
    )
    assert judges_per_output(campaign).tolist() == [quota] * (2 * listings * 3)
    assert counted(campaign).groupby("annotator").listing.nunique().max() == -(-listings * quota // team)
    assert is_finished(campaign)


def test_the_default_design_gives_every_seventh_listing_a_second_annotator(project):
    campaign = study.judged(project, 70, ["ranking"], annotators=3, overlap=True)
    assert Counter(counted(campaign).groupby("listing").annotator.nunique()) == {1: 60, 2: 10}


def test_translations_of_one_listing_lie_a_block_apart(project):
    screens = work_for(study.opened(project, 30).annotators.get()).screens
    assert len(screens) == 30
    for listing in {screen.listing_id for screen in screens}:
        first, second, third = (n for n, screen in enumerate(screens) if screen.listing_id == listing)
        assert second - first == third - second == 10


def test_the_order_shown_is_random_but_follows_from_the_seed(project):
    def orders(seed):
        campaign = study.judged(project, 60, ["ranking"], seed=seed)
        return [
            tuple(text.split()[-1] for text in screen.texts)
            for screen in Screen.objects.filter(task__campaign=campaign).order_by("id")
        ]

    first = orders(5)
    assert len(set(first)) == 6
    assert first == orders(5) != orders(6)


def test_identical_outputs_are_judged_once_and_count_for_each_system(project):
    systems = {"Alpha": "gut", "Twin": " gut ", "Gamma": "schlecht"}
    campaign = study.judged(project, 4, {"adequacy": {}, "ranking": {"ties": False}}, systems=systems)
    assert campaign.annotators.get().answer_count == 4 * 2 + 4
    values = counted(campaign).pivot(index=["criterion", "listing"], columns="system", values="value")
    assert len(values) == 8
    assert (values.Alpha == values.Twin).all()
    assert (values.Alpha < values.Gamma).all()


def test_a_listing_on_which_all_systems_agree_is_a_tie_without_a_screen(project, api):
    listing_set = make.listing_set(project, 25)
    runs = [
        make.run(listing_set, "A", lambda n: "same"),
        make.run(listing_set, "B", lambda n: "same" if n else "gut"),
    ]
    campaign = create_campaign(listing_set, runs, {"ranking": {}}, overlap=False, judge_identical=True)

    def progress():
        (task,) = api.get(f"/api/v1/campaigns/{campaign.pk}/progress/").json()["tasks"]
        return task["finished"], task["listings"]

    assert progress() == (0, 25)
    open_campaign(None, campaign)
    assert [(one.finished, one.places) for one in progress_of(campaign)] == [(0, 1)]
    (annotator,) = annotators.add_annotators(campaign, 1)
    work_for(annotator)
    ties, (shown,) = Screen.objects.filter(kind=Screen.Kind.TIE).count(), progress_of(campaign)
    assert ties and progress() == (ties, 25)
    assert (shown.finished, shown.places, shown.percent) == (0, 1, 0)
    assert figures(api, campaign)["ranking"]["overall"]["n"] == 0
    simulate(annotator, study.careful(noise=0))
    assert progress() == (25, 25) and figures(api, campaign)["ranking"]["overall"]["n"] == 24 + 2
    assert [(one.finished, one.places, one.percent) for one in progress_of(campaign)] == [(1, 1, 100)]
    assert campaign.annotators.get().answer_count == 1
    ranks = counted(campaign).pivot(index="listing", columns="system", values="value")
    assert Counter(ranks.A - ranks.B) == {0: 24, 1: 1}


def test_a_campaign_that_would_hand_out_nothing_says_why(project):
    campaign = study.draft(project, 3, ["ranking"], systems={"A": "gut", "B": "gut"})
    with pytest.raises(Refusal, match="nothing to judge: the systems wrote the same"):
        open_campaign(None, campaign)
    campaign.refresh_from_db()
    assert campaign.state == "draft"
    assert not campaign.listing_set.frozen


@pytest.mark.parametrize(("systems", "size"), [(3, 2), (5, 3), (7, 3), (14, 5)])
def test_subsets_are_balanced_over_pairs_from_early_on(systems, size):
    for length in (60, 420):
        met = Counter(
            pair
            for row in subset_plan(systems, size, 1)[:length]
            for pair in combinations(sorted(row[:size]), 2)
        )
        assert len(met) == systems * (systems - 1) // 2
        assert max(met.values()) - min(met.values()) <= 3


def test_five_systems_on_screens_of_three_meet_equally_often(project):
    campaign = study.judged(project, 40, ["ranking"], systems={name: name for name in "ABCDE"})
    screens = counted(campaign).astype({"system": str}).groupby("screen").system.apply(sorted)
    met = Counter(pair for systems in screens for pair in combinations(systems, 2))
    assert len(met) == 10
    assert set(met.values()) <= {11, 12, 13}


def test_expired_work_goes_to_another_and_a_late_answer_is_surplus(project):
    campaign = study.opened(project, 2, annotators=2)
    slow, other = campaign.annotators.all()
    screens = work_for(slow).screens
    answer_screen(slow, screens[0], study.careful())
    expire(slow)
    Annotator.objects.filter(pk=other.pk).update(beyond_share=True)
    simulate(other, study.careful())
    assert statuses(campaign) == {"counted": 6, "unfinished": 1}
    for screen in screens[1:]:
        answer_screen(slow, screen, study.careful())
    assert statuses(campaign) == {"counted": 6, "surplus": 3}


def test_someone_who_comes_back_keeps_their_screens_if_nobody_took_them(project):
    campaign = study.opened(project, 40, annotators=2)
    slow, other = campaign.annotators.all()
    before = work_for(slow).screens
    work_for(other)
    expire(slow)
    work_for(other)
    assert slow.assignments.filter(state="released").count() == 10
    assert work_for(annotator_of_link(slow.secret)).screens == before


def test_surplus_work_takes_the_place_of_an_excluded_annotator(project, lead):
    campaign = study.opened(project, 1, annotators=2)
    slow, other = campaign.annotators.all()
    screens = work_for(slow).screens
    expire(slow)
    simulate(other, study.careful())
    for screen in screens:
        answer_screen(slow, screen, study.careful())
    annotators.exclude(lead, other, "random answers")
    assert statuses(campaign) == {"counted": 3, "excluded": 3}
    assert set(counted(campaign).annotator) == {slow.pk}
    annotators.restore(lead, other)
    assert statuses(campaign) == {"counted": 3, "surplus": 3}


def test_an_excluded_annotators_work_returns_to_the_pool_and_comes_back_on_restoring(project, lead):
    campaign = study.judged(project, 6, annotators=2)
    bad, good = campaign.annotators.all()
    before = counted(campaign)
    annotators.exclude(lead, bad, "too fast")
    assert Quota.objects.filter(taken=0).count() == 3
    assert work_for(bad).outlook == Outlook.DONE
    annotators.restore(lead, bad)
    assert counted(campaign).equals(before)
    annotators.exclude(lead, bad, "too fast")
    simulate(good, study.careful())
    assert statuses(campaign) == {"counted": 18, "excluded": 9}


def test_with_a_third_dropping_out_every_listing_still_reaches_its_quota(project):
    campaign = study.opened(project, 30, annotators=9, annotators_per_listing=3)
    team, rng = list(campaign.annotators.all()), random.Random(0)
    for quitter in team[:3]:
        screens = work_for(quitter).screens
        for screen in screens[: rng.randrange(len(screens))]:
            answer_screen(quitter, screen, study.careful())
    for annotator in team[3:]:
        simulate(annotator, study.careful())
    for quitter in team[:3]:
        expire(quitter)
    for annotator in team[3:]:
        if work_for(annotator).outlook == Outlook.SHARE_DONE:
            Annotator.objects.filter(pk=annotator.pk).update(beyond_share=True)
        simulate(annotator, study.careful())
    assert judges_per_output(campaign).tolist() == [3] * 90


def test_a_skipped_listing_is_offered_to_someone_else_but_not_for_ever(project):
    campaign = study.opened(project, 1, ["ranking"], annotators=3)
    offered = []
    for annotator in campaign.annotators.all():
        screens = work_for(annotator).screens
        offered.append(len(screens))
        for screen in screens:
            save_answer(annotator, SentAnswer(screen.token, "k", 1, skip="source"))
    assert offered == [1, 1, 0]
    assert is_finished(campaign)


def test_closing_early_counts_partly_judged_listings_and_says_that_the_plan_was_not_met(project):
    campaign = study.opened(project, 4)
    annotator = campaign.annotators.get()
    for screen in work_for(annotator).screens[:5]:
        answer_screen(annotator, screen, study.careful())
    close_campaign(None, campaign)
    assert statuses(campaign) == {"counted": 5}
    assert not campaign.completed


def test_a_finished_campaign_closes_as_completed(project):
    campaign = study.judged(project, 8, overlap=True)
    close_campaign(None, campaign)
    assert campaign.completed
    with pytest.raises(Refusal, match="is closed"):
        open_campaign(None, campaign)


def test_a_paused_campaign_hands_out_nothing_but_keeps_answers(project):
    campaign = study.opened(project, 20)
    annotator = campaign.annotators.get()
    screen = work_for(annotator).screens[0]
    pause_campaign(None, campaign)
    answer_screen(annotator, screen, study.careful())
    assert work_for(annotator_of_link(annotator.secret)).outlook == Outlook.PAUSED
    assert statuses(campaign) == {"counted": 1}


def test_a_retired_system_is_left_out_of_new_blocks(project):
    campaign = study.opened(project, 20)
    annotator = campaign.annotators.get()
    simulate_block(annotator, study.careful())
    show_only(campaign, [entry.run_id for entry in campaign.campaign_runs.exclude(run__system__name="Gamma")])
    simulate(annotator, study.careful())
    assert counted(campaign).system.value_counts().to_dict() == {"Alpha": 20, "Beta": 20, "Gamma": 10}


@pytest.mark.django_db(transaction=True)
def test_twenty_annotators_at_once_never_exceed_a_quota_while_leases_expire(project, settings):
    settings.LEASE_MINUTES = 0.002
    campaign = study.opened(project, 20, annotators=20, annotators_per_listing=3)
    campaign.annotators.update(beyond_share=True)
    team = [annotator_of_link(secret) for secret in campaign.annotators.values_list("secret", flat=True)]
    in_threads(*(lambda annotator=annotator: simulate(annotator, study.careful()) for annotator in team))
    assert judges_per_output(campaign).tolist() == [3] * 60
    for quota in Quota.objects.all():
        assert quota.taken == quota.assignments.filter(state="held").count() == 3


@pytest.mark.django_db(transaction=True)
def test_the_same_answer_sent_many_times_at_once_is_stored_once(project):
    campaign = study.opened(project, 2)
    campaign.annotators.update(started_at=timezone.now() - timedelta(minutes=1))
    secret = campaign.annotators.get().secret
    answer = SentAnswer(
        work_for(annotator_of_link(secret)).screens[0].token, "key", 1, {"adequacy": 2}, seconds=3
    )
    in_threads(*[lambda: save_answer(annotator_of_link(secret), answer)] * 6)
    assert statuses(campaign) == {"counted": 1}
    assert campaign.annotators.values_list("answer_count", "seconds").get() == (1, 3)
