import pytest

from campaigns.protocols import PROTOCOLS
from tests import study

LOADED = """performance.getEntries().filter((entry) => entry.transferSize)
  .map((entry) => [new URL(entry.name).pathname, entry.transferSize])"""


@pytest.mark.django_db(transaction=True)
def test_the_first_page_takes_under_60_kb_with_every_widget(project, open_page, client):
    tasks = {protocol.widget: name for name, protocol in PROTOCOLS.items() if not protocol.studies_pictures}
    campaign = study.opened(project, 10, list(tasks.values()))
    campaign.annotators.update(started_at=campaign.opened_at)
    page = open_page(campaign.annotators.get().path)
    page.wait_for_selector(".screen")
    loaded = dict(page.evaluate(LOADED))
    assert "/static/annotate/widgets/spans.js" in loaded
    # The tests' server sends static files by a way of its own.
    for path in filter(lambda path: path.startswith("/static/"), loaded):
        response = client.get(path, headers={"Accept-Encoding": "gzip"})
        loaded[path] = len(response.getvalue()) + len(response.serialize_headers())
    assert sum(loaded.values()) < 60_000


def test_a_compressed_script_is_not_sent_again_while_it_is_unchanged(db, client):
    first = client.get("/static/annotate/main.js", headers={"Accept-Encoding": "gzip"})
    assert first["Content-Encoding"] == "gzip" and "ETag" not in first
    again = client.get("/static/annotate/main.js", headers={"If-Modified-Since": first["Last-Modified"]})
    assert again.status_code == 304
