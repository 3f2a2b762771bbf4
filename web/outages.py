"""Telling trouble that passes, such as an absent database or a full disk, from a fault in the code."""

import errno
import logging
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import InterfaceError, OperationalError, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

logger = logging.getLogger(__name__)

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
SQLITE_OUTAGES = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
# PostgreSQL's class of errors for a query that is too large, which waiting does not cure.
LIMIT_EXCEEDED = "54"
# PostgreSQL has ended a transaction that was idle for too long, as in a frozen process.
IDLE_TOO_LONG = "25P03"
MESSAGE = "The site cannot reach its database, or its disk is full. Please try again in a moment."
BUSY = "The site's database is busy with something else. Please try again in a moment."
NO_BUCKET = "The site cannot reach the storage that holds its files. Please try again in a moment."


class BucketOutage(Exception):
    """S3 is silent or away."""


def is_outage(error: BaseException) -> bool:
    if _is_bucket_outage(error):
        return True
    if isinstance(error, OSError):
        return error.errno in NO_ROOM
    # Libraries written in Rust, such as safetensors, give the number only in their message.
    if str(error).endswith(tuple(f"(os error {number})" for number in NO_ROOM)):
        return True
    cause = error.__cause__
    state = getattr(cause, "sqlstate", None) or ""
    if not isinstance(error, OperationalError | InterfaceError):
        return state == IDLE_TOO_LONG
    if isinstance(cause, sqlite3.Error):
        return sqlite_code(error) in SQLITE_OUTAGES
    return not state.startswith(LIMIT_EXCEEDED)


@contextmanager
def skipped_in_outage() -> Iterator[None]:
    """Around a write that a reading page can do without."""
    try:
        yield
    except OperationalError as error:
        if connection.in_atomic_block or not is_outage(error):
            raise
        logger.warning("Outage: %s", error)


def sqlite_code(error: BaseException) -> int:
    # The low byte of an extended code is its primary code.
    return getattr(error.__cause__, "sqlite_errorcode", 0) & 0xFF


def _is_bucket_outage(error: BaseException) -> bool:
    # boto3 is an extra, so its error for a download that keeps breaking off is known by name.
    return isinstance(error, BucketOutage) or type(error).__name__ == "RetriesExceededError"


def outage_response(request: HttpRequest, exception: Exception) -> HttpResponse:
    logger.warning("Outage: %s", exception)
    message, seconds = MESSAGE, 5
    if _is_bucket_outage(exception):
        message = NO_BUCKET
    elif sqlite_code(exception) == sqlite3.SQLITE_BUSY:
        # The annotator's page retries after so short a wait without showing a message.
        message, seconds = BUSY, 1
    response: HttpResponse
    is_json = "application/json" in (request.content_type, request.headers.get("Accept"))
    if is_json or request.path.startswith("/api/"):
        response = JsonResponse({"detail": message}, status=503)
    elif "HX-Request" in request.headers:
        # htmx leaves the page as it is, and static/site/site.js shows this above it.
        response = HttpResponse(message, content_type="text/plain; charset=utf-8", status=503)
    else:
        # Without the request, as its user and messages come from the database.
        response = render(None, "site/refused.html", {"message": message}, status=503)
    response["Retry-After"] = str(seconds)
    return response


class OutageMiddleware(MiddlewareMixin):
    """Answers 503 during an outage. The annotator's page then keeps the answer and sends it again."""

    def process_view(self, request: HttpRequest, *_: Any) -> HttpResponse | None:
        # The sign-in check that follows reads the session, and its errors never reach process_exception.
        try:
            request.user.is_authenticated  # noqa: B018
        except (OperationalError, InterfaceError) as error:
            return self.process_exception(request, error)
        return None

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        return outage_response(request, exception) if is_outage(exception) else None
