"""What the annotator's views share: their language, their headers, and refusals as JSON."""

import json
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import RequestDataTooBig
from django.http import Http404, HttpRequest, HttpResponseBase, JsonResponse, RawPostDataException
from django.shortcuts import render
from django.utils import translation
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt

from campaigns.answers import Closed, NotYours
from campaigns.models import Campaign
from campaigns.team.crowd import Revoked, TurnedAway
from core.errors import Refusal
from web.json_bodies import TOO_DEEP, TooLarge, require_shallow

LinkView = Callable[..., HttpResponseBase]
STATUSES: dict[type[Refusal], int] = {NotYours: 403, Revoked: 404, Closed: 409, TooLarge: 413}


def speak(request: HttpRequest, campaign: Campaign | None) -> None:
    """Switch to the campaign's language, or else the browser's."""
    translation.activate((campaign and campaign.language) or translation.get_language_from_request(request))


def json_body(request: HttpRequest) -> Any:
    try:
        return require_shallow(json.loads(request.body or "{}"))
    except RequestDataTooBig:
        raise TooLarge from None
    except RecursionError:
        raise Refusal(TOO_DEEP) from None
    except (ValueError, RawPostDataException):
        raise Refusal("The request's body is not JSON.") from None


def annotator_view(view: LinkView) -> LinkView:
    """Answers in the annotator's language, and refuses as a page or, to the script, as JSON."""

    @wraps(view)
    def wrapped(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        try:
            response = view(request, **arguments)
        except Refusal as refusal:
            status = STATUSES.get(type(refusal), 400)
            advice = refusal.advice if isinstance(refusal, TurnedAway) else ""
            response = _refuse(request, str(refusal), status, advice)
        except Http404:
            speak(request, None)
            response = _refuse(
                request,
                _("This link does not work.") + " " + _("Ask the person who sent it for a new one."),
                404,
            )
        finally:
            translation.deactivate()
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return wrapped


def by_link(view: LinkView) -> LinkView:
    """For routes whose secret is the credential. No cookie gives access, so there is no request to forge."""

    @wraps(view)
    def wrapped(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        response = guarded(request, **arguments)
        response["Referrer-Policy"] = "no-referrer"
        return response

    guarded = annotator_view(view)
    return login_not_required(csrf_exempt(wrapped))


def _refuse(request: HttpRequest, message: str, status: int, advice: str = "") -> HttpResponseBase:
    if request.content_type == "application/json":
        return JsonResponse({"detail": message}, status=status)
    return render(request, "annotate/notice.html", {"message": message, "more": advice}, status=status)
