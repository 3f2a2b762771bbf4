"""Telling trouble that passes, such as an absent database or a full disk, from a fault in the code."""

import errno
import logging
import sqlite3
from typing import Any

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

logger = logging.getLogger(__name__)

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
SQLITE_OUTAGES = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
# PostgreSQL's class of errors for a query that is too large, which waiting does not cure.
LIMIT_EXCEEDED = "54"
# What a process learns when it wakes in a transaction that PostgreSQL has given up on.
IDLE_TOO_LONG = "25P03"
MESSAGE = "The site cannot reach its database, or its disk is full. Please try again in a moment."


def is_outage(error: BaseException) -> bool:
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
        # The low byte of an extended code is its primary code.
        return getattr(cause, "sqlite_errorcode", 0) & 0xFF in SQLITE_OUTAGES
    return not state.startswith(LIMIT_EXCEEDED)


def outage_response(request: HttpRequest, exception: Exception) -> HttpResponse:
    logger.warning("Outage: %s", exception)
    response: HttpResponse
    if request.content_type == "application/json" or request.path.startswith("/api/"):
        response = JsonResponse({"detail": MESSAGE}, status=503)
    else:
        # Without the request, as its user and messages come from the database.
        response = render(None, "site/refused.html", {"message": MESSAGE}, status=503)
    response["Retry-After"] = "5"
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
