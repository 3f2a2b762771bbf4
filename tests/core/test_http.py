from concurrent.futures import ThreadPoolExecutor

import pytest

from core import http
from core.errors import Refusal
from core.http import Fetcher
from tests import make
from tests.exchange.formats.shop_server import running_shop

MOST_BYTES = 1_000_000


@pytest.fixture
def shop():
    with running_shop() as server:
        yield server


@pytest.fixture
def fetcher():
    return Fetcher(allow_private=True, pause=0)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_private_address_is_not_even_asked_unless_that_is_allowed(shop, host):
    with pytest.raises(Refusal, match="leads into a private network"):
        Fetcher().fetch(f"http://{host}:{shop.server_port}/picture", MOST_BYTES)
    assert not shop.asked


@pytest.mark.parametrize("path", ["picture", "moved", "flaky"])
def test_a_picture_arrives_through_redirects_and_passing_failures(shop, fetcher, path):
    assert fetcher.fetch(f"{shop.url}/{path}", MOST_BYTES) == make.png()


@pytest.mark.parametrize(
    ("path", "message", "requests"),
    [
        ("gone", "the server answered 404", 1),
        ("down", "in 3 tries: the server answered 503", 3),
        ("loop", "redirected more than 5 times", 6),
        ("endless", "larger than 1 MB", 1),
    ],
)
def test_a_failure_is_named_and_retried_only_if_that_can_help(shop, fetcher, path, message, requests):
    with pytest.raises(Refusal, match=message):
        fetcher.fetch(f"{shop.url}/{path}", MOST_BYTES)
    assert shop.asked[path] == requests


def test_a_server_that_trickles_is_given_up(shop):
    with pytest.raises(Refusal, match="took too long"):
        Fetcher(allow_private=True, seconds=0.1, pause=0).fetch(f"{shop.url}/trickle", MOST_BYTES)


def test_a_host_gets_a_few_requests_at_a_time(shop, fetcher):
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(fetcher.fetch, [f"{shop.url}/slow/{n}" for n in range(12)], [MOST_BYTES] * 12))
    assert 1 < shop.busiest <= http.PER_HOST


def test_a_host_that_keeps_failing_is_left_alone(shop, fetcher):
    for n in range(http.GIVE_UP_AFTER + 5):
        with pytest.raises(Refusal, match="Fetch again later"):
            fetcher.fetch(f"{shop.url}/down/{n}", MOST_BYTES)
    assert shop.asked["down"] == http.GIVE_UP_AFTER * http.ATTEMPTS


@pytest.mark.parametrize("address", ["http://", "http://[oops/a.jpg"])
def test_a_mistyped_address_is_named(fetcher, address):
    with pytest.raises(Refusal, match="not a valid"):
        fetcher.fetch(address, MOST_BYTES)
