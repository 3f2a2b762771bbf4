"""The first screen of a catalogue campaign's results."""

import pytest
from django.urls import reverse

from analytics.quality.assessment import QualityQuestion
from campaigns.catalogues.languages import move_campaigns, start_campaigns
from campaigns.lifecycle import open_campaign
from campaigns.models import CatalogueCampaign
from tests import make, study
from tests.analytics.reading import figures, words_of
from tests.analytics.test_first_screen import with_every_warning
from tests.browsers import LAPTOP, PHONE, accessibility_faults, fits_its_width
from tests.campaigns.test_catalogues import FRENCH, shop
from tests.jobs import run_queued

ALIKE = {"Alpha": "gut", "Beta": "sehr gut"}


def url_of(group, rest=""):
    return reverse("analytics:languages", args=[group.pk]) + rest


def started(lead, project, by_tag, count=6, systems=("Alpha", "Beta"), tasks=("adequacy",), **settings):
    catalogue = shop(project, count, **by_tag)
    teams, tasks = dict.fromkeys(catalogue.published_sets, 3), {task: {} for task in tasks}
    settings |= {"judged_parts": ["title"], "annotators_per_listing": 3, "check_rate": 0, "seed": 1}
    return start_campaigns(lead, catalogue, teams, systems, tasks, **settings)


def judged(group):
    for campaign in group.members:
        # Noise could tell the two alike apart by chance.
        study.judge(campaign, noise=0 if campaign.listing_set.target_language == "it" else 0.05)
    return group


def closed(lead, group):
    move_campaigns(lead, judged(group), "close")
    return group


def test_languages_are_sorted_by_their_own_verdicts(project, lead, as_lead, api):
    group = judged(started(lead, project, {"de": study.SYSTEMS, "fr": FRENCH, "it": ALIKE}))
    assert "The work is done in every language." in words_of(as_lead.get(url_of(group)))
    move_campaigns(lead, group, "close")
    pairs = [figures(api, campaign)["adequacy"]["pairs"][0] for campaign in group.members]
    assert [pair["better"] for pair in pairs] == ["Alpha", "Beta", None]
    page = words_of(as_lead.get(url_of(group)))
    assert (
        "Alpha is the best in German; Beta in French. In Italian, no system is shown to be the best." in page
    )
    assert "Plan a larger campaign in Italian" in page and "cautious" not in page
    assert "widened" not in page
    chart = as_lead.get(url_of(group, "files/adequacy-verdict.svg")).text
    assert all(f"{abs(pair['difference']):.2f}<" in chart for pair in pairs) and "Beta vs Alpha" in chart


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        (
            {"baseline": "Beta"},
            "Alpha is better than the baseline in German. "
            "In French, every other system is worse than the baseline.",
        ),
        ({"systems": ["Alpha"]}, "The mean answer is between"),
    ],
)
def test_the_answer_fits_the_question(project, lead, as_lead, asked, said):
    group = closed(lead, started(lead, project, {"de": study.SYSTEMS, "fr": FRENCH}, **asked))
    assert said in words_of(as_lead.get(url_of(group)))
    assert as_lead.get(url_of(group, "files/adequacy-verdict.pdf")).content.startswith(b"%PDF")


def test_without_judgments_it_says_what_comes_next_and_viewers_see_no_drafts(project, lead, as_lead):
    group = started(lead, project, {"de": study.SYSTEMS, "fr": FRENCH}, 2, open=False)
    viewer = make.browser_of(make.member(project, "viewer"))
    assert "Choose Open all" in words_of(as_lead.get(url_of(group)))
    assert "has not opened yet" in viewer.get(url_of(group)).text
    assert url_of(group) not in viewer.get(project.get_absolute_url()).text
    open_campaign(lead, group.members[0])
    assert "Send each annotator their link." in words_of(as_lead.get(url_of(group)))
    listed = viewer.get(project.get_absolute_url()).text
    assert url_of(group) in listed and "in 1 language<" in listed
    assert "draft" not in listed and group.members[0].name not in listed
    assert "There are no judgments yet. The verdict appears" in words_of(viewer.get(url_of(group)))
    study.judge(group.members[0])
    assert "In French, there are no judgments yet." in words_of(as_lead.get(url_of(group)))
    seen = viewer.get(url_of(group)).text + viewer.get(url_of(group, "details/")).text
    assert "French" not in seen and "draft" not in seen and "In 1 language." in seen


def test_six_languages_with_warnings_fit_one_screen_and_150_words(project, lead, as_lead, open_page):
    group = CatalogueCampaign.objects.create(catalogue=project.catalogues.create(name="Shop"), name="Shop")
    tasks = ["direct_assessment", "ranking"]
    campaigns = [with_every_warning(project)]
    campaigns += [study.judged(project, 2, tasks, systems=FRENCH) for _ in range(5)]
    for campaign, tag in zip(campaigns, ("de", "fr", "it", "es", "pl", "nl"), strict=True):
        project.sets.filter(pk=campaign.listing_set_id).update(target_language=tag)
    group.campaigns.set(campaigns)
    as_lead.get(url_of(group)), run_queued()
    for reader, step in ((lead, "Read these errors"), (make.member(project, "viewer"), "report for German")):
        page = open_page(url_of(group), reader)
        page.set_viewport_size(LAPTOP)
        text = page.locator("body").inner_text()
        assert "German: Stylish has more critical errors" in text and "More warnings: German" in text
        assert len(text.split()) <= 150, text
        assert page.locator("main img").count() == 1 and step in page.locator("main .primary").inner_text()
        assert page.locator("main img").evaluate("chart => chart.naturalWidth") > 0
        card = page.locator(".summary").bounding_box()
        assert card["y"] + card["height"] <= LAPTOP["height"]
    assert accessibility_faults(page) == []
    links = page.locator("main a").evaluate_all("links => links.map(link => link.href)")
    assert all(page.request.get(link).ok for link in set(links)) and not page.locator("main button").count()
    page.set_viewport_size(PHONE)
    assert fits_its_width(page)


def test_the_page_waits_for_the_flags_of_large_languages(project, lead, as_lead, monkeypatch):
    group = started(lead, project, {"de": study.SYSTEMS, "fr": FRENCH}, count=30)
    for campaign in group.members:
        for seed, annotator in enumerate(campaign.annotators.all()):
            study.simulate(annotator, study.careful(seed, 0.05), lambda: 0.3)
    move_campaigns(lead, group, "close")
    monkeypatch.setattr(QualityQuestion, "work", lambda *_: 10**9)
    waiting = as_lead.get(url_of(group))
    assert "flagged" not in waiting.text and "every 10s" in waiting.text
    run_queued()
    page = as_lead.get(url_of(group), headers={"X-Seen": waiting.context["state"]}).text
    assert "This includes annotators flagged" in page and "every 10s" not in page
    details = as_lead.get(reverse("analytics:language_details", args=[group.pk])).text
    assert all(reverse("quality:annotators", args=[one.pk]) in details for one in group.members)
