"""A lead extends a campaign, cures it, orders its tasks and copies it, in Chromium."""

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from campaigns.assignment import preparation
from campaigns.design import workload
from campaigns.progress import is_finished
from campaigns.team.annotators import revoke
from tests import make, study
from tests.browsers import accessibility_faults, fits_its_width
from tests.campaigns.test_obstacles import with_a_drop_out
from tests.jobs import run_queued
from tests.study import simulate

pytestmark = pytest.mark.django_db(transaction=True)


def press(page, name):
    page.get_by_role("button", name=name).click()


def test_the_lead_is_told_how_the_verdict_changes_before_extending(open_page, project, lead):
    campaign = study.judged(project, 6, ["ranking"], sample_size=3)
    make.run(campaign.listing_set, "Delta", lambda n: f"Sessel {n} gut")
    page = open_page(campaign.get_absolute_url(), lead)
    page.get_by_role("link", name="Extend the campaign").click()
    page.get_by_label("Listings to judge").fill("2")
    page.get_by_label("Delta").check()
    press(page, "Continue")
    expect(page.get_by_role("alert")).to_contain_text("can only grow, and it has 3 listings")
    page.get_by_label("Listings to judge").fill("5")
    press(page, "Continue")
    press(page, "Change")
    expect(page.get_by_label("Delta")).to_be_checked()
    press(page, "Continue")
    for words in ("adds Delta in round 2 and judges 5 listings", "tuned to the 3 listings", "side by side"):
        expect(page.get_by_role("main")).to_contain_text(words)
    assert accessibility_faults(page) == [] and not project.campaigns.get().extended_at
    press(page, "Extend the campaign")
    expect(page.locator("#progress")).to_contain_text("Progress of round 2")
    expect(page.locator("#progress")).to_contain_text("0 of 5")


def test_each_arm_shows_its_progress_and_a_button_cures_the_short_one(open_page, project, lead):
    campaign, gone = with_a_drop_out(project)
    revoke(lead, gone)
    page = open_page(campaign.get_absolute_url(), lead, phone=True)
    expect(page.locator(".meter", has_text=gone.arm)).to_contain_text("1 of 6")
    assert accessibility_faults(page) == [] and fits_its_width(page)
    press(page, "Add 1 annotator to this half")
    expect(page.get_by_text("Added Annotator 3. Send them their link")).to_be_visible()
    simulate(campaign.annotators.last(), study.careful())
    assert is_finished(campaign)


def test_tasks_are_reordered_and_a_large_copy_opens_with_progress(open_page, project, lead, monkeypatch):
    monkeypatch.setattr(preparation, "IN_A_REQUEST", 4)
    for module in (preparation, workload):
        monkeypatch.setattr(module, "CHUNK", 4)
    campaign = study.opened(project, 6, ["adequacy", "ranking"])
    page = open_page(reverse("campaigns:settings", args=[campaign.pk]), lead)
    press(page, "Move up")
    expect(page.locator("#order li").first).to_contain_text("1. Ranking")
    assert accessibility_faults(page) == []
    press(page, "Copy the campaign")
    expect(page.get_by_role("heading", level=1)).to_have_text("Titles 2 draft")
    press(page, "Open the campaign")
    expect(page.get_by_role("link", name="Preparing the listings")).to_be_visible()
    expect(page.locator(".meter").nth(1)).to_contain_text("Ranking")
    run_queued()
    page.reload()
    expect(page.get_by_role("link", name="Extend the campaign")).to_be_visible()
    expect(page.get_by_text("Preparing the listings")).to_have_count(0)


def test_closing_warns_only_if_work_is_left(project, as_lead):
    campaign = study.opened(project, 3)
    assert "The work is not finished." in as_lead.get(campaign.get_absolute_url()).text
    page = as_lead.get(study.judge(campaign).get_absolute_url()).text
    assert "Close the campaign?" in page and "The work is not finished." not in page
    type(campaign).objects.update(extended_at=campaign.opened_at)
    assert "Since it was extended" in as_lead.get(campaign.get_absolute_url()).text
