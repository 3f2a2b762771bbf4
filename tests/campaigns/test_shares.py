import random

import pytest

from campaigns.assignment.leasing import Outlook, work_for
from campaigns.design.workload import workload_of
from campaigns.lifecycle import open_campaign
from campaigns.models import Assignment
from campaigns.progress import is_finished
from campaigns.simulation import simulate_block
from campaigns.team.annotators import add_annotators
from tests import study
from tests.study import simulate


@pytest.mark.parametrize(("listings", "team", "quota"), [(60, 9, 3), (25, 4, 3), (31, 5, 2), (21, 10, 1)])
@pytest.mark.parametrize("seed", range(3))
def test_annotators_at_any_pace_fill_every_quota_without_being_asked_for_more(
    project, seed, listings, team, quota
):
    campaign = study.opened(project, listings, ["preference"], annotators=team, annotators_per_listing=quota)
    working, rng = list(campaign.annotators.all()), random.Random(seed)
    while working:
        annotator = rng.choice(working)
        if not simulate_block(annotator, study.careful()):
            working.remove(annotator)
    assert is_finished(campaign)
    assert {work_for(annotator).outlook for annotator in campaign.annotators.all()} == {Outlook.DONE}
    share = listings * quota / team
    loads = [Assignment.objects.filter(annotator=one).count() for one in campaign.annotators.all()]
    assert all(abs(load - share) < 1 for load in loads), loads


@pytest.mark.parametrize("turns", ["012012", "0120000", "0011", "2101"])
def test_everyone_gets_the_screens_that_the_draft_promised(project, turns):
    campaign = study.draft(project, 21, ["adequacy"], annotators_per_listing=2)
    team, (promised,) = add_annotators(campaign, 3), workload_of(campaign).screens_each(3)
    open_campaign(None, campaign)
    for turn in turns:
        simulate_block(team[int(turn)], study.careful())
    for annotator in reversed(team):
        simulate(annotator, study.careful())
    assert list(campaign.annotators.values_list("answer_count", flat=True)) == [promised] * 3 == [42] * 3


@pytest.mark.parametrize(("team", "design"), [(1, {"overlap": True}), (3, {"picture_arms": True})])
def test_the_promise_allows_for_a_lone_annotator_and_for_a_smaller_arm(project, team, design):
    campaign = study.judged(project, 8, ["ranking"], pictures=True, annotators=team, **design)
    done = sorted(set(campaign.annotators.values_list("answer_count", flat=True)))
    assert workload_of(campaign).screens_each(team) == done
