"""Every page, in Chromium: by day on a laptop, and by night on a phone."""

import pytest
from django.test import Client
from django.urls import reverse

from tests import make
from tests.browsers import faults_of
from tests.routes.test_routes import TABLE, make_world


def pages_of(world, third):
    """Each page's route and address, with the least of those who may see it."""
    for name, routes in sorted(TABLE.items())[third::3]:
        for route in routes:
            if route.who and "get" in route.methods and not name.startswith("api:"):
                user, address = world.users.get(route.who[0]), reverse(name, args=route.arguments(world))
                response = (make.browser_of(user) if user else Client()).get(address)
                is_page = response["Content-Type"].startswith("text/html") and response.status_code == 200
                if is_page and "<html" in response.text and "Content-Disposition" not in response:
                    yield name, address, user


@pytest.mark.parametrize("third", range(3))
def test_every_page_passes_axe_and_fits_a_phone(open_page, third):
    browsers, seen, faults = {}, set(), []
    for name, address, user in pages_of(make_world(), third):
        page = browsers[user] = browsers.get(user) or open_page("/healthz", user)
        page.goto(address)
        seen.add(name)
        faults += [f"{name}: {fault}" for fault in faults_of(page)]
        # Or it would go on polling while the next page's objects are made.
        page.goto("about:blank")
    assert not faults, "\n".join(faults)
    assert len(seen) > 20
