import re

import numpy as np
import pytest
from scipy import stats

from analytics.stats.release.sizes import QualityTest
from analytics.stats.release.tango import chance_to_pass, listings_to_pass, tango_p
from releases.models import Programme
from releases.planning import Workforce, plan_for
from tests.releases.shop import TAGS


@pytest.mark.parametrize(("annotators", "margin"), [(2, 0.4), (3, 0.4), (3, 0.3), (6, 0.3)])
def test_the_planned_listings_give_each_of_six_languages_its_power(annotators, margin):
    power, df = 0.9 ** (1 / 6), annotators + 9
    listings = QualityTest(margin, 1, 0.1, 0.05, power).listings(annotators)
    fewer, planned = (
        stats.t.cdf(margin / (1 / n + 0.01 / annotators) ** 0.5 - stats.t.ppf(0.95, df), df)
        for n in (listings - 1, listings)
    )
    assert fewer < power <= planned


def test_the_lead_that_makes_up_for_a_small_sample_gives_the_planned_power():
    lead = QualityTest(0.3, 1, 0.1, 0.05, 0.9).room_lacking(2, 25)
    power = stats.t.cdf((0.3 + lead) / (1 / 25 + 0.01 / 2) ** 0.5 - stats.t.ppf(0.95, 11), 11)
    assert lead > 0 and power == pytest.approx(0.9)


def test_an_equal_candidate_passes_tangos_test_nine_times_in_ten_at_the_planned_size():
    listings = listings_to_pass(0.005, 0.005, 0.01, 0.05, 0.9)
    drawn = np.random.default_rng(0).multinomial(listings, [0.005, 0.005, 0.99], 4000)
    passed = np.mean([tango_p(listings, new, mended, 0.01) < 0.05 for new, mended, _ in drawn])
    assert passed == pytest.approx(0.9, abs=0.02)
    assert chance_to_pass(listings, 0.015, 0.005, 0.01, 0.05) < 0.05


@pytest.mark.django_db
def test_the_plan_says_who_is_too_few_and_grows_with_candidates():
    programme, teams = Programme(margin=10), dict.fromkeys(TAGS, Workforce(6, 30)) | {"fr": Workforce(2, 30)}
    plan = plan_for(programme, teams)
    assert plan.cautions == [
        "Too few people in French: a good candidate would seldom ship. "
        "It takes 3 annotators, or a wider margin."
    ]
    assert [plan.languages[tag].listings for tag in ("de", "fr")] == [267, 537]
    assert plan.hours == pytest.approx((5 * 267 + 537) * 30 / 3600)
    assert plan_for(programme, teams, 3).languages["de"].listings > 267


@pytest.mark.django_db
def test_a_small_sample_names_the_lead_that_makes_up_for_it():
    plan = plan_for(Programme(margin=10, critical_margin=20), {"de": Workforce(3, 30, 25)})
    test = plan.tests["de"]
    lead = (stats.t.ppf(0.95, 12) + stats.t.ppf(0.9, 12)) * test.sd * (1 / 25 + 0.01 / 3) ** 0.5 - 10
    (caution,) = plan.cautions
    assert f"must score about {lead:.0f} points above the baseline." in caution
    assert plan.basis.startswith("Scores set the sample size")
    plan = plan_for(Programme(margin=30), {"de": Workforce(3, 30, 400)})
    assert "a candidate must add hardly any critical errors." in plan.cautions[0]
    assert plan.basis.startswith("Critical errors set the sample size") and "on 1% of listings" in plan.basis
    loose = plan_for(Programme(margin=40, critical_margin=50), {"de": Workforce(3, 30)})
    assert f"scores still take {loose.languages['de'].wanted} in each" in plan.basis
    (caution,) = plan_for(Programme(margin=10, critical_margin=20), {"de": Workforce(0, 30, 25)}).cautions
    assert caution.startswith("Too few people")


def test_a_wider_margin_is_not_advised_for_the_smallest_sample(db):
    teams = dict.fromkeys(TAGS, Workforce(3, 30, 400))
    narrow, wide = (plan_for(Programme(margin=margin, critical_margin=4), teams) for margin in (10, 60))
    assert "a wider margin or more people lower it" in narrow.basis
    assert wide.basis == "No sample is planned with fewer than 30 listings."


@pytest.mark.parametrize("size", [60, 150, 200])
def test_the_margin_or_team_that_a_small_set_is_told_would_do(db, size):
    def cautions(margin, people):
        rules = Programme(margin=margin, critical_margin=20)
        return plan_for(rules, {"de": Workforce(people, 30, size)}).cautions

    (caution,) = cautions(10, 2)
    margin, people = re.search(r"a margin of ([\d.]+)(?: or (\d+) people each)? would do", caution).groups()
    assert not cautions(float(margin), 2) and cautions(float(margin) - 0.2, 2)
    assert (not people) == ("More people alone would not be enough." in caution) == (size == 60)
    if people:
        assert not cautions(10, int(people)) and cautions(10, int(people) - 1)
