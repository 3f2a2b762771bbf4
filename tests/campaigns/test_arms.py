"""How the annotators of a picture study are drawn, and share its work."""

from collections import Counter, defaultdict

import pytest

from campaigns.progress import is_finished
from campaigns.team.annotators import add_annotators, revoke, start
from tests import study
from tests.study import simulate


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize("team", [2, 3, 5])
def test_each_arm_shares_its_work_evenly_though_its_annotators_come_one_by_one(project, team, seed):
    campaign = study.judged(project, 12, ["picture_study"], pictures=True, annotators=team, seed=seed)
    assert is_finished(campaign)
    loads = defaultdict(list)
    for annotator in campaign.annotators.all():
        loads[annotator.arm].append(annotator.assignments.count())
    assert sorted(loads.values()) == {2: [[12], [12]], 3: [[6, 6], [12]], 5: [[4, 4, 4], [6, 6]]}[team]


@pytest.mark.parametrize("seed", range(6))
def test_a_new_annotator_takes_the_arm_of_one_whose_link_was_revoked(project, lead, seed):
    campaign = study.opened(project, 4, ["picture_study"], pictures=True, annotators=2, seed=seed)
    gone, staying = campaign.annotators.all()
    start(gone, {})
    start(staying, {})
    revoke(lead, gone)
    add_annotators(campaign, 1)
    for annotator in campaign.annotators.filter(revoked=False):
        simulate(annotator, study.careful())
    assert Counter(campaign.annotators.values_list("arm", flat=True)) == {gone.arm: 2, staying.arm: 1}
    assert is_finished(campaign)
