"""A form that is sent twice, as by a double click, is carried out once. The repeat gets the same reply.

Two requests are the same if they come from the same showing of a page, with the same values. Every form has a
CSRF token, which differs each time that its page is drawn. static/site/forms.js adds `showing`, which also
differs after Back. A form without a CSRF token has the tag `showing_field`.
"""

import hashlib
import logging
import time
from datetime import timedelta
from typing import Any
from weakref import WeakValueDictionary

from django.conf import settings
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.deprecation import MiddlewareMixin

from accounts.models import Submission
from web.outages import is_outage, outage_response

logger = logging.getLogger(__name__)

REMEMBERED = timedelta(seconds=10)
# A claim expires after this, in case its process died before it replied.
GIVEN_UP = timedelta(minutes=10)
PATIENCE_SECONDS = 60
BUSY = "This form was sent already, and is still being carried out. Go back and reload in a moment."
# Where a request holds the fingerprint that it has claimed.
CLAIM = "evalsite.submission"
# A browser listens only for its last request. If all waited, a few clicks would take every thread.
_newest_repeat: WeakValueDictionary[str, HttpRequest] = WeakValueDictionary()


class SubmissionMiddleware(MiddlewareMixin):
    """Lets the first request through. It stands after the checks of sign-in and CSRF."""

    def process_view(self, request: HttpRequest, *_: Any) -> HttpResponseBase | None:
        if request.method != "POST" or request.path.startswith("/api/"):
            return None
        if not {"csrfmiddlewaretoken", "showing"} & request.POST.keys():
            return None
        try:
            return _claim_or_repeat(request)
        except DatabaseError as error:
            if not is_outage(error):
                raise
            return outage_response(request, error)


class ReplyMiddleware(MiddlewareMixin):
    """Stores the first reply. It stands outside sessions and messages, so that their cookies are in it."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        try:
            if CLAIM in request.META and _is_done(request, response):
                Submission.objects.filter(pk=request.META[CLAIM]).update(
                    status=response.status_code,
                    headers=dict(response.headers),
                    cookies={name: [one.value, dict(one)] for name, one in response.cookies.items()},
                    body=response.content,
                    expires_at=timezone.now() + REMEMBERED,
                )
            else:
                release(request)
        except DatabaseError as error:
            # The form's work stands, so its reply must go out.
            logger.warning("Could not keep a form's reply: %s", error)
        return response


def release(request: HttpRequest) -> None:
    """Nothing came of this request, so the same one may be tried again at once."""
    if fingerprint := request.META.pop(CLAIM, None):
        Submission.objects.filter(pk=fingerprint).delete()


def _is_done(request: HttpRequest, response: HttpResponse) -> bool:
    """Whether the form was carried out. If the reply is a whole page, it is the form with its errors."""
    is_page = response.get("Content-Type", "").startswith("text/html") and "HX-Request" not in request.headers
    if response.streaming or response.status_code >= 400:
        return False
    return response.status_code >= 300 or not is_page


def _claim_or_repeat(request: HttpRequest) -> HttpResponseBase | None:
    fingerprint, deadline = _fingerprint(request), time.monotonic() + PATIENCE_SECONDS
    Submission.objects.filter(expires_at__lt=timezone.now()).delete()
    waiting = False
    while not waiting or (time.monotonic() < deadline and _newest_repeat.get(fingerprint) is request):
        first, claimed = Submission.objects.get_or_create(
            pk=fingerprint, defaults={"expires_at": timezone.now() + GIVEN_UP}
        )
        if claimed:
            request.META[CLAIM] = fingerprint
            return None
        if first.status:
            response = HttpResponse(bytes(first.body), status=first.status, headers=first.headers)
            for name, (value, attributes) in first.cookies.items():
                response.cookies[name] = value
                response.cookies[name].update(attributes)
            return response
        if not waiting:
            _newest_repeat[fingerprint], waiting = request, True
        time.sleep(0.05)
    return render(request, "site/refused.html", {"message": BUSY}, status=409)


def _fingerprint(request: HttpRequest) -> str:
    """Keyed, since the values may be passwords."""
    files = []
    for name in sorted(request.FILES):
        for file in request.FILES.getlist(name):
            files.append((name, file.name, file.size, hashlib.sha256(file.read(2**20)).hexdigest()))
            file.seek(0)
    session = request.COOKIES.get(settings.SESSION_COOKIE_NAME)
    parts = (session, request.get_full_path(), sorted(request.POST.lists()), files)
    return salted_hmac(__name__, ascii(parts), algorithm="sha256").hexdigest()
