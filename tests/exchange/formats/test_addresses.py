from concurrent.futures import ThreadPoolExecutor

import pytest

from core.errors import Refusal
from exchange.formats import addresses, limits
from exchange.formats.addresses import Fetcher
from tests import make
from tests.exchange.formats.shop_server import running_shop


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
        Fetcher().fetch(f"http://{host}:{shop.server_port}/picture")
    assert not shop.asked


@pytest.mark.parametrize("path", ["picture", "moved", "flaky"])
def test_a_picture_arrives_through_redirects_and_passing_failures(shop, fetcher, path):
    assert fetcher.fetch(f"{shop.url}/{path}") == make.png()


@pytest.mark.parametrize(
    ("path", "message", "requests"),
    [
        ("gone", "the server answered 404", 1),
        ("down", "in 3 tries: the server answered 503", 3),
        ("loop", "redirected more than 5 times", 6),
        ("endless", "larger than 1 MB", 1),
    ],
)
def test_a_failure_is_named_and_retried_only_if_that_can_help(
    shop, fetcher, monkeypatch, path, message, requests
):
    monkeypatch.setattr(limits, "PICTURE_BYTES", limits.MEGABYTE)
    with pytest.raises(Refusal, match=message):
        fetcher.fetch(f"{shop.url}/{path}")
    assert shop.asked[path] == requests


def test_a_server_that_trickles_is_given_up(shop):
    with pytest.raises(Refusal, match="took too long"):
        Fetcher(allow_private=True, seconds=0.1, pause=0).fetch(f"{shop.url}/trickle")


def test_a_host_gets_a_few_requests_at_a_time(shop, fetcher):
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(fetcher.fetch, [f"{shop.url}/slow/{n}" for n in range(12)]))
    assert 1 < shop.busiest <= addresses.PER_HOST


def test_a_host_that_keeps_failing_is_left_alone(shop, fetcher):
    for n in range(addresses.GIVE_UP_AFTER + 5):
        with pytest.raises(Refusal, match="Fetch again later"):
            fetcher.fetch(f"{shop.url}/down/{n}")
    assert shop.asked["down"] == addresses.GIVE_UP_AFTER * addresses.ATTEMPTS


@pytest.mark.parametrize("address", ["http://", "http://[oops/a.jpg"])
def test_a_mistyped_address_is_named(fetcher, address):
    with pytest.raises(Refusal, match="not a valid"):
        fetcher.fetch(address)
