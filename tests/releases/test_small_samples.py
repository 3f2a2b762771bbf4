"""What a lead hears where even a flawless candidate could not ship."""

from math import sqrt

import pytest
from scipy import stats

from releases import drafts
from releases.decisions import decision_of
from releases.models import Programme
from releases.shortfalls import shortfall
from tests import make
from tests.analytics.reading import words_of
from tests.releases import shop
from tests.releases.shop import text


def passes(listings, in_100, candidates):
    """Without any error, Tango's test is the score test of one proportion."""
    share = in_100 / 100
    z = (0.5 - listings * share) / sqrt(listings * share * (1 - share))
    return stats.norm.cdf(z) < 0.05 / candidates


@pytest.mark.parametrize("candidates", [1, 3])
@pytest.mark.parametrize("size", [1, 10, 120, 180, 181, 400])
def test_the_tolerance_that_is_offered_is_the_least_that_passes(size, candidates):
    found = shortfall("You have", [(size, size)] * 2, Programme(), "listing", candidates)
    assert (found is None) == passes(2 * size, 1, candidates)
    if found:
        assert ("Several candidates need firmer proof" in found.sentence) == (candidates > 1)
    if found and (least := found.critical_margin):
        assert passes(2 * size, least, candidates) and not passes(2 * size, least - 0.1, candidates)
    elif found:
        assert not passes(2 * size, 50, candidates)


def test_where_enough_has_changed_a_larger_sample_is_offered_instead():
    found = shortfall("New changed", [(100, 1000), (20, 20)], Programme(), "listing")
    assert (found.listings, found.critical_margin) == (350, None)
    assert found.sentence.endswith("takes about 370 together.")


def test_the_draft_and_the_decision_say_that_it_is_too_small_and_one_click_cures_it(admin, project, as_lead):
    programme = shop.programme(admin, shop.catalogue(project), critical_margin=1)
    shop.add(programme, "New", text("gut", changes=lambda n: n < 8))
    warning = "New changed only 8 listings in each of 2 languages, so a candidate can ship only if it fixes"
    release = shop.started(admin, programme)
    assert warning in words_of(as_lead.get(release.get_absolute_url()))
    decision = decision_of(shop.judge(release))
    assert decision.headline == "New does not ship: it is not proven safe in German and French."
    assert decision.verdicts[0].result.why == (
        "The sample is too small to rule out a rise in critical errors: 0 new and 0 fixed in 16 listings, "
        "over all languages. At this rate, ruling out a rise of 1 in 100 takes about 185 listings in each "
        "language, and only 16 changed in all. Try again with more, or after allowing more critical errors "
        "in the programme's settings."
    )
    assert "not shown" not in words_of(as_lead.get(release.get_absolute_url()))

    draft = drafts.new_draft(admin, programme)
    page = words_of(as_lead.get(draft.get_absolute_url(), {"again": "New"}))
    assert warning in page and "Allow 19.4 in 100" in page
    allowed = as_lead.post(draft.get_absolute_url(), {"allow": 19.4, "candidates": "New"})
    assert "only if it fixes" not in allowed.text
    draft.refresh_from_db()
    assert (draft.state, draft.critical_margin) == ("draft", 19.4)
    as_lead.post(draft.get_absolute_url(), {"candidates": "New"})
    shop.settle()
    assert set(shop.outcomes(shop.judge(draft)).values()) == {"ship"}


def test_a_new_programme_advises_the_figure_that_its_first_release_needs(admin, project, as_lead):
    sets = shop.catalogue(project, size=40)
    for one in sets:
        make.run(one, "New", shop.text("gut", changes=lambda n: n % 4))
    advised = as_lead.get(f"/projects/{project.pk}/programmes/new/").context["plan"].shortfall
    assert advised.sentence.startswith("The candidate changes only 30 listings in each of 2 languages")
    programme = shop.programme(admin, sets, critical_margin=advised.critical_margin)
    plan = as_lead.get(programme.get_absolute_url()).context["plan"]
    proposal = as_lead.get(drafts.new_draft(admin, programme).get_absolute_url()).context["proposal"]
    assert proposal.shortfalls == [] and proposal.cautions == plan.cautions != []
    assert proposal.hours == pytest.approx(plan.hours)
