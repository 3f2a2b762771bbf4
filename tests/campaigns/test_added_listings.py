"""A campaign takes up the listings that its set has gained only when it is extended."""

import pytest
from playwright.sync_api import expect

from campaigns.annotating.payload import describe_screens
from campaigns.assignment.leasing import work_for
from campaigns.copies import copy_campaign
from campaigns.growth import grow, plan_growth
from campaigns.lifecycle import close_campaign, open_campaign
from campaigns.models import Campaign, Quota
from campaigns.progress import is_finished
from core.errors import Refusal
from scoring.models import Setup
from tests import make
from tests.analytics.reading import details_url, exported, figures, imported, words_of
from tests.campaigns.test_growth import begun, everyone_works, pairs_of, scoring, shown
from tests.exchange.formats.samples import as_csv, save
from tests.exchange.helpers import confirm, send
from tests.jobs import run_queued
from worker.results import forget


def further(count, identical=0, systems="AB"):
    """A scores 0.3 more than B, unless both wrote the same."""
    rows = [["title", "reference", "reference 2", *(f"output: {name}" for name in systems)]]
    for n in range(count):
        outputs = [f"Lampe {n} 0.5"] * 2 if n < identical else [f"Lampe {n} A 0.8", f"Lampe {n} B 0.5"]
        rows.append([f"green lamp {n}", f"grüne Lampe {n}", f"Lampe {n}", *outputs[: len(systems)]])
    return as_csv(rows)


def add(as_admin, campaign, text):
    upload = send(as_admin, f"/sets/{campaign.listing_set_id}/listing-uploads/", {"more.csv": text})
    confirm(as_admin, upload)
    assert upload.imported
    return Campaign.objects.get(pk=campaign.pk)


def positions(campaign):
    quotas = Quota.objects.filter(task__campaign=campaign).order_by("order")
    return list(quotas.values_list("listing__position", flat=True))


def results(client, campaign):
    client.get(details_url(campaign)), run_queued()
    return words_of(client.get(details_url(campaign)))


def difference(api, campaign):
    return pairs_of(figures(api, campaign)["direct_assessment"])["A", "B"]["difference"]


@pytest.mark.parametrize("sample_size", [None, 4])
def test_nothing_in_a_closed_campaign_changes(api, as_lead, as_admin, project, sample_size):
    campaign = begun(project, 6, {"A": 0.6, "B": 0.4}, sample_size=sample_size)
    everyone_works(campaign, scoring(noise=0.05))
    close_campaign(None, campaign)
    before = results(as_lead, campaign), figures(api, campaign), exported(as_lead, campaign)
    assert "nrefs:1" in before[0]
    campaign = add(as_admin, campaign, further(5, identical=2))
    assert (results(as_lead, campaign), figures(api, campaign), exported(as_lead, campaign)) == before


@pytest.mark.parametrize("sample_size", [None, 1000])
def test_only_a_larger_sample_takes_them_up(as_admin, project, sample_size):
    campaign = begun(project, 6, {"A": 0.6, "B": 0.4}, sample_size=sample_size)
    first = positions(campaign)
    campaign = add(as_admin, campaign, further(20, identical=4))
    grow(None, plan_growth(campaign, sample_size=6, annotators_per_listing=2))
    assert (positions(campaign), campaign.identical_listings, campaign.set_size) == (first, 0, 6)
    grow(None, plan_growth(campaign, sample_size=11))
    old, new = positions(campaign)[:6], positions(campaign)[6:]
    assert old == first and len(set(new)) == 5 and min(new) >= 10 and sorted(new) != list(range(10, 15))
    assert (campaign.identical_listings, campaign.differing_listings, campaign.listing_count) == (4, 22, 11)


def test_the_difference_is_for_the_whole_set_only_once_its_parts_are_judged_alike(
    api, as_lead, as_admin, admin, project
):
    campaign = begun(project, 6, {"A": 0.6, "B": 0.4})
    everyone_works(campaign, scoring())
    unit, (screens, candidates) = difference(api, campaign) / 0.2, shown()
    campaign = add(as_admin, campaign, further(14, identical=5))
    grow(None, plan_growth(campaign, sample_size=9))
    everyone_works(campaign, scoring())
    assert screens < shown()[0] and shown()[1][: len(candidates)] == candidates and is_finished(campaign)
    assert difference(api, campaign) == pytest.approx(unit * (6 * 0.2 + 3 * 0.3) / 9)
    page = results(as_lead, campaign)
    assert (
        "a sample of 9 from the 15 of the 20 listings" in page and "need not hold for the whole set" in page
    )
    assert "6 listings at opening and grew to 20" in page and "ifferences hold for the whole set" not in page
    copy = imported(make.api_of(admin), project, exported(as_lead, campaign))
    assert copy.uneven and difference(api, copy) == pytest.approx(difference(api, campaign))

    grow(None, plan_growth(campaign, sample_size=20))
    everyone_works(campaign, scoring())
    assert difference(api, campaign) == pytest.approx(unit * (6 * 0.2 + 9 * 0.3) / 20)
    assert "need not hold for the whole set" not in results(as_lead, campaign)


def test_listings_that_lack_an_output_are_not_taken_up(as_admin, project):
    campaign = add(as_admin, begun(project, 3, {"A": 0.6, "B": 0.4}), further(4, systems="A"))
    with pytest.raises(Refusal, match="every listing that it can judge"):
        plan_growth(campaign, sample_size=7)


def test_a_growth_that_was_planned_before_the_upload_is_refused(as_admin, project):
    campaign = begun(project, 3, {"A": 0.6, "B": 0.4})
    planned = plan_growth(campaign, annotators_per_listing=2)
    add(as_admin, campaign, further(2))
    with pytest.raises(Refusal, match="changed just now"):
        grow(None, planned)


def test_the_plan_and_the_metrics_tab_stay_and_a_draft_draws_on_the_whole_set(as_lead, as_admin, project):
    campaign = begun(project, 8, {"A": 0.6, "B": 0.4})
    everyone_works(campaign, scoring(noise=0.05))
    Setup.objects.create(listing_set=campaign.listing_set, metrics=["nist"])
    draft = copy_campaign(campaign)

    def pages():
        urls = [f"/campaigns/{campaign.pk}/{tab}/" for tab in ("plan", "metrics")]
        as_lead.get(urls[1]), run_queued()
        return [words_of(as_lead.get(url)) for url in urls]

    before = pages()
    assert "NIST" in before[1]
    add(as_admin, campaign, further(5, identical=2))
    forget(campaign)
    assert pages() == before
    draft = Campaign.objects.get(pk=draft.pk)
    open_campaign(None, draft)
    assert sorted(positions(draft)) == [*range(8), 10, 11, 12]


def test_an_added_listing_is_no_neighbour_of_an_earlier_one(as_admin, project):
    campaign = begun(project, 2, {"A": 0.6, "B": 0.4}, show_context=True)
    campaign.listing_set.listings.update(document="d")
    screens = work_for(campaign.annotators.first()).screens
    before = describe_screens(campaign, screens, None)
    campaign = add(as_admin, campaign, "title,document\nGreen lamp,d\n")
    assert campaign.listing_set.listings.last().document == "d"
    assert before["screens"][0]["context"] and describe_screens(campaign, screens, None) == before


def test_another_system_is_judged_on_the_set_as_it_was(as_admin, project):
    campaign = add(as_admin, begun(project, 3, {"A": 0.6, "B": 0.4}), further(4))
    grow(None, plan_growth(campaign, runs=[make.run(campaign.listing_set, "C", lambda n: f"Sofa {n} 0.1")]))
    assert sorted(positions(campaign)) == [0, 0, 1, 1, 2, 2] and not campaign.uneven


def test_from_the_page_that_extends_to_the_upload_and_back(open_page, admin, project, tmp_path):
    campaign = begun(project, 3, {"A": 0.6, "B": 0.4})
    page = open_page(f"/campaigns/{campaign.pk}/extend/", admin)
    extending = page.url
    page.get_by_role("link", name="add listings to the set").click()
    page.set_input_files(
        "input[name=files]", save(tmp_path, "more.csv", further(4).replace("output: B", "output: b2")).path
    )
    expect(page.get_by_role("status")).to_contain_text("missing from B")
    page.get_by_label("Name of the system in output: b2").fill("B")
    page.get_by_label("Name of the system in output: b2").blur()
    expect(page.locator("#preview")).to_contain_text("These extend the outputs of B.")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("heading", name="Importing more")).to_be_visible()
    run_queued()
    page.wait_for_url("**/sets/*/")
    page.goto(extending)
    expect(page.get_by_text("The set has 7, with 4 added")).to_be_visible()
    page.get_by_label("Listings to judge").fill("7")
    page.get_by_role("button", name="Continue").click()
    page.get_by_role("button", name="Extend the campaign").click()
    expect(page.get_by_text("The campaign has 7 listings")).to_be_visible()
