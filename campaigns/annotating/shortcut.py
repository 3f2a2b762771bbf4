"""A shorter way to the views that the annotator's script calls."""

import re
from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase
from django.urls import resolve

from web.outages import is_outage, outage_response

SCRIPT_PATH = re.compile(r"/a/[^/]+/(answers|screens|pictures/\d+)/")


class ShortcutMiddleware:
    """These requests have no session, form or message, so they skip the middleware below this one."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if not SCRIPT_PATH.fullmatch(request.path_info):
            return self.get_response(request)
        match = request.resolver_match = resolve(request.path_info)
        try:
            return match.func(request, **match.kwargs)
        except Exception as error:
            if not is_outage(error):
                raise
            return outage_response(request, error)
