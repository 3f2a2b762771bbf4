from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.deprecation import MiddlewareMixin

from accounts.submissions import release
from core.errors import Refusal
from web.pages import came_from


class RefusalMiddleware(MiddlewareMixin):
    """Shows a refusal on the page whose button caused it, or else on a page of its own."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if not isinstance(exception, Refusal):
            return None
        release(request)
        if request.method == "POST" and (page := came_from(request)):
            messages.error(request, str(exception))
            return redirect(page)
        return render(request, "site/refused.html", {"message": str(exception)}, status=400)
