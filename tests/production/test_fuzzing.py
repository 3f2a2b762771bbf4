"""Schemathesis makes up requests from the OpenAPI schema, for objects that exist. None may break the server.

A longer search: pytest tests/production/test_fuzzing.py with EVALSITE_TEST_EXAMPLES=100.
"""

import os
import re

import pytest
import schemathesis
from django.core import signals
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from django.urls import resolve, reverse
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from accounts.credentials import create_token
from tests.production.schema import current_schema
from tests.routes.test_routes import TABLE, shared_world, world  # noqa: F401

EXAMPLES = int(os.environ.get("EVALSITE_TEST_EXAMPLES", 6))
ROUTES = sorted(name for name in TABLE if name.startswith("api:") and name not in ("api:docs", "api:schema"))


@pytest.fixture(scope="module")
def schema():
    loaded = schemathesis.openapi.from_dict(current_schema())
    loaded.app = get_wsgi_application()
    # As in Django's test client: the end of a request must not end the test's transaction.
    for signal in (signals.request_started, signals.request_finished):
        signal.disconnect(close_old_connections)
    yield loaded
    for signal in (signals.request_started, signals.request_finished):
        signal.connect(close_old_connections)


def fuzz(operation, ids, token):
    """The statuses of the replies."""
    statuses = []
    cases = st.one_of(
        [operation.as_strategy(mode, path_parameters=ids) for mode in schemathesis.GenerationMode]
    )

    @settings(max_examples=EXAMPLES, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
    @given(cases)
    def send(case):
        with transaction.atomic():
            response = case.call(headers={"Authorization": f"Bearer {token}"})
            transaction.set_rollback(True)
        statuses.append(response.status_code)
        assert response.status_code < 500, (case.method, case.query, case.body)

    send()
    return statuses


@pytest.mark.parametrize("name", ROUTES)
def test_no_request_causes_a_server_error(schema, world, name):  # noqa: F811
    token = create_token(world.users["site admin"], "fuzzing")
    for route in TABLE[name]:
        match = resolve(reverse(name, args=route.arguments(world)))
        path = "/" + re.sub(r"<\w+:(\w+)>", r"{\1}", match.route)
        for method in route.methods.split():
            # Anything but 401 and 404 shows that the requests got to the view's own code.
            assert set(fuzz(schema[path][method], match.kwargs, token)) - {401, 404}, method
