"""Listings for which all systems wrote the same cost nothing, and a campaign is complete only when it is."""

import pytest
from django.urls import reverse

from campaigns.answers import SentAnswer, save_answer
from campaigns.assignment.leasing import work_for
from campaigns.design.drafts import create_campaign
from campaigns.lifecycle import close_campaign, open_campaign
from campaigns.models import Quota, Screen
from campaigns.simulation import answer_screen
from campaigns.team.annotators import add_annotators
from core.errors import Refusal
from tests import make, study
from tests.analytics.opinions import drafted, judge
from tests.analytics.reading import details_url, figures, words_of
from tests.study import simulate

SYSTEMS = {"A": 0.8, "B": 0.4}


def positions(rows):
    return set(rows.values_list("listing__position", flat=True))


def test_the_sample_is_drawn_from_the_listings_whose_outputs_differ(api, as_lead, project):
    campaign = drafted(project, 20, ["direct_assessment", "ranking"], SYSTEMS, identical=8, sample_size=10)
    assert "wrote the same for 8 of the set's listings" in words_of(as_lead.get(campaign.get_absolute_url()))
    assert api.get(reverse("api:plan", args=[campaign.pk])).json()["listings"] == 12
    judge(campaign)
    shown = positions(Screen.objects.all())
    assert len(shown) == 10 and min(shown) >= 8
    scored = next(iter(figures(api, campaign).values()))
    first, second = (system["adjusted"] for system in scored["systems"])
    assert scored["pairs"][0]["difference"] == pytest.approx((first - second) * 12 / 20)
    page = words_of(as_lead.get(details_url(campaign)))
    assert "8 of the set's 20 listings, and those were not judged. Means cover only the others" in page
    assert "a random sample (seed 1) of 10 from the 12 of the 20 listings" in page


def test_leaving_identical_listings_out_gives_the_difference_of_judging_them(api, project):
    def difference(judge_identical):
        campaign = drafted(
            project,
            9,
            ["direct_assessment"],
            SYSTEMS,
            identical=3,
            judge_identical=judge_identical,
            overlap=False,
        )
        (result,) = figures(api, judge(campaign, 1, noise=0, taste=0)).values()
        return result["pairs"][0]["difference"], result["counts"]["judgments"]

    assert difference(True) == (pytest.approx(40 * 6 / 9), 15)
    assert difference(False) == (pytest.approx(40 * 6 / 9), 12)


def test_a_question_about_the_listing_and_a_single_system_still_cover_the_whole_set(project):
    titles = make.listing_set(project, 4, pictures=True)
    runs = [make.run(titles, name, ["gleich", " gleich", "auch", name]) for name in "AB"]
    runs[0].outputs.filter(listing__position=2).delete()
    for chosen, expected in ((runs, {2, 3}), (runs[1:], {0, 1, 2, 3})):
        campaign = create_campaign(titles, chosen, {"picture_study": {}, "adequacy": {}})
        open_campaign(None, campaign)
        covered = [positions(Quota.objects.filter(task=task)) for task in campaign.tasks.all()]
        assert covered == [{0, 1, 2, 3}, expected]


def test_systems_that_always_agree_are_refused(project):
    with pytest.raises(Refusal, match="wrote the same for every listing"):
        open_campaign(None, drafted(project, 3, ["adequacy"], SYSTEMS, identical=3))


def skip_two(annotator):
    screens = work_for(annotator).screens
    for screen in screens[:2]:
        save_answer(annotator, SentAnswer(screen.token, "k", 1, skip="source"))
    for screen in screens[2:]:
        answer_screen(annotator, screen, study.careful())


@pytest.mark.parametrize(
    ("then", "words", "completed"),
    [
        (None, "2 skipped listings wait for another annotator", False),
        (lambda annotator: simulate(annotator, study.careful()), "Every listing has been judged", True),
        (skip_two, "2 listings were skipped again and again and lack judgments", True),
    ],
)
def test_a_campaign_with_skipped_listings_is_complete_only_when_it_is(
    as_lead, project, then, words, completed
):
    campaign = study.opened(project, 10, ["ranking"])
    skip_two(campaign.annotators.get())
    if then:
        then(*add_annotators(campaign, 1))
    for url in (campaign.get_absolute_url(), details_url(campaign)):
        page = words_of(as_lead.get(url))
        assert words in page and ("Every listing has been judged" in page) == words.startswith("Every")
    close_campaign(None, campaign)
    assert campaign.completed == completed
