import re
from html import unescape

from tests.jobs import run_queued


def settled(client, url, **query):
    """The response once the jobs that the first visit queued have run."""
    client.get(url, query)
    run_queued()
    return client.get(url, query)


def words_of(response):
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", response.text)).split())
