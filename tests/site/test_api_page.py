import pytest
from playwright.sync_api import expect


@pytest.mark.django_db(transaction=True)
def test_the_reference_lists_the_api_within_the_content_security_policy(open_page):
    # A long list is drawn only as far as it is scrolled.
    expect(open_page("/api/v1/").locator('[data-path^="/api/v1/annotators/"]').first).to_be_visible()
