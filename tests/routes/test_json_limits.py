"""Too deep or too large JSON, sent to every route that takes JSON."""

import pytest
from django.db import transaction
from django.urls import reverse

from tests import make
from tests.routes.test_routes import TABLE, shared_world, world  # noqa: F401

BODIES = {
    "nested more than": ["[" * 100_000, '{"options":' * 900 + "1" + "}" * 900],
    "larger than 2.5 MB": ['{"name": "' + "x" * 3_000_000 + '"}'],
}
ANNOTATORS_ROUTES = ["screens", "answers", "time", "feedback", "example_answers"]


def replies_of(client, method, url):
    for cause, bodies in BODIES.items():
        for body in bodies:
            with transaction.atomic():
                yield cause, client.generic(method.upper(), url, body, "application/json")
                transaction.set_rollback(True)


def test_the_api_refuses_in_json(world):  # noqa: F811
    client, refusing = world.tokens["site admin"], set()
    for name in (name for name in TABLE if name.startswith("api:")):
        for route in TABLE[name]:
            for method in {"post", "put", "patch"} & set(route.methods.split()):
                with transaction.atomic():
                    url = reverse(name, args=route.arguments(world))
                    unread = client.generic(method.upper(), url, "{", "application/json")
                    reads_json = b"JSON parse error" in unread.content
                    for cause, reply in replies_of(client, method, url):
                        assert reply["Content-Type"] == "application/json", name
                        if reads_json:
                            assert reply.status_code in (400, 413) and cause in reply.json()["detail"], name
                            refusing.add(name)
                    transaction.set_rollback(True)
    assert len(refusing) > 20


@pytest.mark.parametrize("name", ANNOTATORS_ROUTES)
def test_the_annotators_routes_refuse_in_json(world, name):  # noqa: F811
    url = reverse(f"annotate:{name}", args=TABLE[f"annotate:{name}"][0].arguments(world))
    for cause, reply in replies_of(make.browser_of(world.admin), "post", url):
        assert reply.status_code in (400, 413) and cause in reply.json()["detail"]
