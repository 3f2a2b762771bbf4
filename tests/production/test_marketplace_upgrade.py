"""A site that 1.1.0 left in the middle of a month opens and carries on. busy_marketplace.py made it."""

import pytest

from tests.production.kept_sites import WAYS, carried_on


@pytest.fixture(scope="module", params=WAYS)
def site(request, tmp_path_factory):
    with carried_on("1.1.0", request, tmp_path_factory.mktemp("marketplace")) as site:
        site.marketplace = site.facts["marketplace"]
        yield site


def test_it_opens_with_all_that_users_stored(site):
    assert site.lost_at_first == []


def test_the_jobs_that_were_queued_or_running_end_well(site):
    assert {"check_outputs", "set_of_edits"} < set(site.facts["live_jobs"].values())
    for pk, kind in site.facts["live_jobs"].items():
        job = site.api(f"jobs/{pk}/")
        assert (job["state"], job["error"]) == ("done", ""), kind


def test_every_page_answers(site):
    found = site.do("walk_pages", user="admin", start=f"/projects/{site.marketplace['project']}/")
    assert {address: status for address, (_, status) in found.items() if status >= 400} == {}
    assert {route for route, _ in found.values()} >= {
        "analytics:languages", "edits:edits", "findings:checks", "glossaries:glossary", "people:person",
        "releases:release", "services:translator",
    }  # fmt: skip


def test_a_linguist_finishes_the_products_and_the_release_is_decided(site):
    facts = site.marketplace
    assert "Spring" in site.do("visit", path=facts["inbox"])["text"]
    site.do("finish_judging", campaign=facts["products"])
    assert site.api(f"campaigns/{facts['products']}/close/", "post")["completed"]
    site.do("finish_release", release=facts["release"])
    releases = site.api(f"programmes/{facts['programme']}/releases/")["results"]
    assert [one["decision"] for one in releases] == ["blocked", "ship", "blocked"]
