import random

import pytest

from campaigns.leasing import Outlook, work_for
from campaigns.models import Assignment
from campaigns.progress import all_judged
from campaigns.simulation import simulate_block
from tests import study


@pytest.mark.parametrize(("listings", "team", "quota"), [(60, 9, 3), (25, 4, 3), (31, 5, 2)])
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
    assert all_judged(campaign)
    assert {work_for(annotator).outlook for annotator in campaign.annotators.all()} == {Outlook.DONE}
    share = listings * quota / team
    assert all(
        Assignment.objects.filter(annotator=one).count() <= 1.5 * share for one in campaign.annotators.all()
    )
