"""The HTTP client for the libraries of OpenAI and Anthropic. It sends through `OpenConnection.post`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx2

from translation.translators.connection import SECONDS_TO_ANSWER, OpenConnection
from translation.translators.errors import ServiceError

# The libraries add headers from the server's environment, which must not reach an address that a user typed.
_PASSED_ON = ("anthropic-version",)


class _Transport(httpx2.BaseTransport):
    def __init__(self, connection: OpenConnection) -> None:
        self.connection = connection

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        headers = {name: request.headers[name] for name in _PASSED_ON if name in request.headers}
        if self.connection.key:
            headers["Authorization"] = f"Bearer {self.connection.key}"
        response = self.connection.post(request.url.path, headers, request.read())
        return httpx2.Response(200, headers={"Content-Type": "application/json"}, content=response.body)


def client_arguments(connection: OpenConnection) -> dict[str, Any]:
    """The library is told neither the key nor the address, so it can neither log them nor choose others."""
    return {
        "api_key": "unused",
        "base_url": "http://service.invalid",
        "max_retries": 0,
        "timeout": SECONDS_TO_ANSWER,
        "http_client": httpx2.Client(transport=_Transport(connection), trust_env=False),
    }


@contextmanager
def service_errors(connection: OpenConnection) -> Iterator[None]:
    """Around a call and the reading of its reply, whose shape the libraries do not check."""
    try:
        with connection.reading():
            yield
    except Exception as error:
        # A library may wrap what its transport raised.
        if isinstance(error.__cause__, ServiceError):
            raise error.__cause__ from None
        raise
