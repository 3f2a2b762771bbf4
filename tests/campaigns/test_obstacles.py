"""A campaign that cannot finish says why, and offers the cure."""

import pytest
from django.urls import reverse

from campaigns.assignment.leasing import work_for
from campaigns.lifecycle import pause_campaign
from campaigns.progress import is_finished
from campaigns.simulation import answer_screen
from campaigns.team import crowd
from campaigns.team.annotators import add_annotators, revoke, start
from tests import study
from tests.campaigns.test_leasing import expire
from tests.campaigns.test_sample import skip_two
from tests.study import simulate


def progress(api, campaign):
    return api.get(reverse("api:progress", args=[campaign.pk])).json()


def cure(api, campaign, kind, *words):
    """The only obstacle must be of this kind. Those whom its cure adds do their work."""
    (obstacle,) = progress(api, campaign)["obstacles"]
    assert obstacle["kind"] == kind
    assert all(one in f"{obstacle['why']} [{obstacle['cure']}]" for one in words), obstacle
    added = api.post(reverse("api:cure_campaign", args=[campaign.pk]), obstacle, format="json").json()
    campaign.refresh_from_db()
    for annotator in added["annotators"]:
        simulate(campaign.annotators.get(pk=annotator["id"]), study.careful())


def with_a_drop_out(project, seed=1):
    """One arm is finished. The other's annotator judged one listing of six, and left."""
    campaign = study.opened(project, 6, ["picture_study"], pictures=True, annotators=2, seed=seed)
    staying, gone = campaign.annotators.all()
    simulate(staying, study.careful())
    start(gone, {})
    answer_screen(gone, work_for(gone).screens[0], study.careful())
    expire(gone)
    return campaign, gone


def test_nothing_holds_up_a_campaign_that_has_just_opened_is_at_work_or_is_done(api, project):
    campaign = study.opened(project, 4, ["ranking"], annotators=2, overlap=True)
    for annotator in campaign.annotators.all():
        if annotator.name == "Annotator 1":
            assert progress(api, campaign)["obstacles"] == []
        work_for(annotator)
        assert progress(api, campaign)["obstacles"] == []
        simulate(annotator, study.careful())
    assert is_finished(campaign) and progress(api, campaign)["obstacles"] == []
    assert api.post(reverse("api:cure_campaign", args=[campaign.pk]), {"kind": "quota"}).status_code == 400


def test_the_cap_is_too_low_and_then_reached(api, project):
    campaign = study.opened(project, 9, ["ranking"])
    crowd.set_open_link(campaign, crowd_size=2, crowd_listings=2)
    assert "lets in only 2 more, and the rest of the work takes 5" in str(progress(api, campaign))
    for _ in range(2):
        worker = crowd.join(campaign, {}, {})
        simulate(worker, study.careful())
    cure(api, campaign, "cap", "The limit of 2 annotators is reached", "[Raise the limit to 5]")
    assert [one["kind"] for one in progress(api, campaign)["obstacles"]] == ["crowd"]
    for _ in range(3):
        simulate(crowd.join(campaign, {}, {}), study.careful())
    assert is_finished(campaign)


def test_the_quota_exceeds_the_annotators_left(api, lead, project):
    campaign = study.opened(project, 4, ["ranking"], annotators=3, annotators_per_listing=3)
    staying, *gone = campaign.annotators.all()
    simulate(staying, study.careful())
    for annotator in gone:
        revoke(lead, annotator)
    cure(api, campaign, "quota", "4 listings lack judgments", "each listing takes 3", "[Add 2 annotators]")
    assert is_finished(campaign)


@pytest.mark.parametrize(("team", "words"), [(1, "Too few are left"), (2, "Ask Annotator 1 to open")])
def test_a_skipped_listing_waits(api, project, team, words):
    campaign = study.opened(project, 6, ["ranking"], annotators=team)
    *others, skipper = campaign.annotators.all()
    for annotator in others:
        simulate(annotator, study.careful())
    skip_two(skipper)
    cure(api, campaign, "skipped", "2 skipped listings wait", words, "[Add 1 annotator]")
    assert is_finished(campaign)


def test_an_arm_is_short(api, lead, project):
    campaign, gone = with_a_drop_out(project)
    (task,) = progress(api, campaign)["tasks"]
    assert (task["finished"], task["listings"]) == (7, 12)
    assert {arm["arm"] == gone.arm: (arm["finished"], arm["listings"]) for arm in task["arms"]} == {
        True: (1, 6),
        False: (6, 6),
    }
    revoke(lead, gone)
    cure(api, campaign, "arm", f"5 listings in the “{gone.arm}” half", "[Add 1 annotator to this half]")
    assert is_finished(campaign)


def test_someone_who_has_gone_quiet_can_be_replaced(api, project):
    campaign, gone = with_a_drop_out(project)
    cure(api, campaign, "absent", "The rest waits for Annotator 2", "[Replace Annotator 2]")
    assert is_finished(campaign) and campaign.annotators.get(revoked=True) == gone


@pytest.mark.parametrize("seed", range(4))
def test_a_newcomer_goes_to_the_arm_that_has_work(project, seed):
    campaign, gone = with_a_drop_out(project, seed)
    (newcomer,) = add_annotators(campaign, 1)
    start(newcomer, {})
    assert newcomer.arm == gone.arm and work_for(newcomer).screens


def test_a_paused_campaign_offers_to_resume(api, project):
    campaign = study.opened(project, 2)
    pause_campaign(None, campaign)
    cure(api, campaign, "paused", "[Resume the work]")
    assert campaign.state == "open"
