from collections import Counter

import pytest
from playwright.sync_api import expect

from tests.browsers import faults_of


@pytest.mark.django_db(transaction=True)
def test_the_reference_lists_the_api_within_the_content_security_policy_and_passes_axe(open_page):
    # A long list is drawn only as far as it is scrolled.
    page = open_page("/api/v1/")
    expect(page.locator('[data-path^="/api/v1/annotators/"]').first).to_be_visible()
    assert list(faults_of(page)) == []
    page.locator(".opblock-patch .opblock-summary-control").first.click()
    expect(page.get_by_role("button", name="Try it out")).to_be_visible()
    assert list(faults_of(page)) == []


@pytest.mark.django_db
def test_no_route_is_described_by_a_base_class(client):
    paths = client.get("/api/v1/schema/?format=json").json()["paths"].values()
    described = Counter(one["description"] for path in paths for one in path.values() if "description" in one)
    assert 0 < max(described.values()) <= 4, described.most_common(1)
