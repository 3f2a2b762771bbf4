"""A service's address and key, the one way in which requests go there, and what its errors mean."""

import json
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit

from core import http
from core.errors import Refusal
from core.text import storable
from translation.translators.errors import Denied, Rejected, ServiceError, Throttled, TooLong, Unavailable

SECONDS_TO_ANSWER = 300  # a local model on a CPU takes minutes for a description
MOST_REPLY_BYTES = 20_000_000
MOST_REASON_CHARACTERS = 400
_ASK_THE_SITES_ADMIN = "The site's admin can allow a private address, in the connection's settings."

# Services say these under the same statuses as other things, so only the words tell them apart.
_SPENT = re.compile(r"insufficient_quota|credit balance|daily ?limit|usage limits?\b|PerDay", re.I)
_THROTTLED = re.compile(r"rate ?limit ?exceeded", re.I)
_BAD_KEY = re.compile(r"api[ _]key[ _](not valid|invalid|expired)|valid api key", re.I)
_BAD_LANGUAGE = re.compile(r"_lang'|language is not valid|language pair|Invalid Value")
_TOO_LONG = re.compile(
    r"context[ _](length|size|window)|too (long|large)|size exceeds|size has been exceeded", re.I
)


@dataclass(frozen=True)
class OpenConnection:
    kind: str
    address: str = ""  # empty for the kind's usual one
    key: str = field(default="", repr=False)
    region: str = ""  # of an Azure resource
    allow_private: bool = False

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[!-~]*", self.key):
            raise Refusal("The key has a space or a character that no key has. Copy it again.")
        if not re.fullmatch(r"[A-Za-z0-9-]*", self.region):
            raise Refusal("Write the region as Azure's portal shows it beside the key, such as westeurope.")
        if self.address and not _is_plain(self.address):
            # The message does not quote the address, which may have a key in it.
            raise Refusal(
                "The address must begin with https:// or http://, and have no password, space, ? or # in it."
            )

    @property
    def host(self) -> str:
        return urlsplit(self.address).netloc

    def post(self, path: str, headers: Mapping[str, str], body: bytes) -> http.Response:
        """A successful reply, or else a `ServiceError`."""
        if self.key and self.address.lower().startswith("http:") and not self.allow_private:
            raise Denied(f"A key goes to a public address only over https. {_ASK_THE_SITES_ADMIN}")
        try:
            response = http.post(
                _joined(self.address, path),
                {"Content-Type": "application/json", "Accept": "application/json", **headers},
                body,
                allow_private=self.allow_private,
                seconds=SECONDS_TO_ANSWER,
                most_bytes=MOST_REPLY_BYTES,
            )
        except http.PrivateAddress:
            raise Denied(f"{self.host} is in a private network. {_ASK_THE_SITES_ADMIN}") from None
        except http.Temporary as failure:
            raise Unavailable(f"{self.host} did not answer: {failure}.") from None
        except Refusal as refusal:
            raise Denied(str(refusal)) from None
        if response.status != 200:
            raise self._error(response)
        return response

    @contextmanager
    def asking(
        self, path: str, headers: Mapping[str, str], body: object
    ) -> Iterator[tuple[Any, Mapping[str, str]]]:
        """Post JSON, and give the reply's JSON and headers to be read."""
        response = self.post(path, headers, json.dumps(body, ensure_ascii=False).encode())
        with self.reading():
            yield json.loads(response.body), response.headers

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Around the reading of a reply, which may have any shape."""
        try:
            yield
        except (AttributeError, LookupError, TypeError, ValueError):
            raise Denied(
                f"{self.host} answered, but not as this kind of service does. Check the address."
            ) from None

    def _error(self, response: http.Response) -> ServiceError:
        status, body = response.status, response.body.decode(errors="replace")
        if 300 <= status < 400:
            return Denied(
                f"{self.host} redirects to another address, to which the key is not sent. Enter the "
                "service's own address."
            )
        reason = " ".join(self._without_key(_reason(body)).split())[:MOST_REASON_CHARACTERS].rstrip(".")
        message = storable(f"{self.host} answered {status}{f': {reason}' if reason else ''}.")
        if status < 500 and _SPENT.search(body):
            return Denied(message)
        if status in (429, 529) or _THROTTLED.search(body):
            return Throttled(message, _seconds_to_wait(response.headers, body))
        if status in (408, 409) or status >= 500:
            return Unavailable(message, _seconds_to_wait(response.headers, body))
        if status in (404, 405):
            return Denied(f"{message} Check the address and the model's name.")
        if status not in (400, 413, 422) or _BAD_KEY.search(body) or _BAD_LANGUAGE.search(body):
            return Denied(message)
        return TooLong(message) if status == 413 or _TOO_LONG.search(body) else Rejected(message)

    def _without_key(self, text: str) -> str:
        """Services repeat a wrong key: whole, or its ends around a row of stars."""
        text = text.replace(self.key, "[the key]") if len(self.key) > 3 else text
        return re.sub(r"[\w-]*\*{4,}[\w-]*", "[the key]", text[: 2 * MOST_REASON_CHARACTERS])


def _joined(address: str, path: str) -> str:
    """People paste an address with the start of the path in it, or all of it."""
    address, steps = address.rstrip("/"), path.partition("?")[0].split("/")
    starts = ("/".join(steps[:count]) for count in range(len(steps), 0, -1))
    return address.removesuffix(next(filter(urlsplit(address).path.endswith, starts))) + path


def _is_plain(address: str) -> bool:
    try:
        parts = urlsplit(address)
        has_host = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return has_host and parts.scheme in ("http", "https") and not re.search(r"[\s\0-\x1f?#@\\]", address)


def _reason(body: str) -> str:
    """The message in any service's error. A page of HTML, as a proxy sends, has none."""
    try:
        found: Any = json.loads(body)
    except ValueError:
        return "" if "<" in body else body
    while not isinstance(found, str):
        match found:
            case [inner, *_] | {"error": inner} | {"message": inner} | {"detail": inner}:
                found = inner
            case _:
                return ""
    return found


def _seconds_to_wait(headers: Mapping[str, str], body: str) -> float | None:
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", milliseconds := headers.get("retry-after-ms", "")):
        return float(milliseconds) / 1000
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", after := headers.get("retry-after", "")):
        return float(after)
    with suppress(ValueError):
        return max(0, parsedate_to_datetime(after).timestamp() - time.time())
    in_body = re.search(r'"retryDelay":\s*"([0-9]+(\.[0-9]+)?)s"', body)  # Gemini's way
    return float(in_body[1]) if in_body else None
