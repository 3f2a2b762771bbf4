"""Ways to sign in: by password, through the sign-on service, or by the operator's link."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from accounts import credentials, invitations, sign_on
from accounts.models import User
from core.errors import Refusal

SignInView = Callable[..., Any]


def sign_in_as(request: HttpRequest, user: User) -> None:
    login(request, user, backend="django.contrib.auth.backends.ModelBackend")


def require_passwords() -> None:
    if not settings.PASSWORDS:
        raise Refusal(f"This site has no passwords. Sign in with {settings.OIDC_NAME}.")


def with_passwords(view: SignInView) -> SignInView:
    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> Any:
        require_passwords()
        return view(request, **arguments)

    return guarded


class SignIn(LoginView):
    template_name = "accounts/sign_in.html"

    def post(self, request: HttpRequest, *arguments: Any, **options: Any) -> HttpResponse:
        require_passwords()
        return super().post(request, *arguments, **options)


def connect_key(request: HttpRequest) -> str:
    """Shows that a link came from this session's own page. Browsers let no form lead to another site."""
    return salted_hmac("connect", request.session.session_key or "").hexdigest()


def _require_provider() -> None:
    if not settings.OIDC_ISSUER:
        raise Refusal("This site has no single sign-on.")


@login_not_required
@never_cache
@require_GET
def begin(request: HttpRequest) -> HttpResponse:
    _require_provider()
    onward = request.GET.get("next", "")
    is_own = request.user.is_authenticated and constant_time_compare(
        request.GET.get("connect", ""), connect_key(request)
    )
    request.session["sign_on"] = {
        "next": onward if url_has_allowed_host_and_scheme(onward, {request.get_host()}) else "",
        "invitation": request.GET.get("invitation", ""),
        "connect": request.user.pk if is_own else None,
    }
    try:
        return sign_on.to_provider(request)
    except Refusal as refusal:
        return _failed(request, refusal)


@login_not_required
@never_cache
@require_GET
def finish(request: HttpRequest) -> HttpResponse:
    _require_provider()
    wishes = request.session.get("sign_on", {})
    try:
        claims = sign_on.claims_of(request)
        if isinstance(request.user, User) and wishes.get("connect") == request.user.pk:
            sign_on.connect(request.user, claims)
            messages.success(request, f"You can now sign in with {settings.OIDC_NAME}.")
            return redirect("accounts:account")
        with transaction.atomic():
            # The site's first account needs its link, or a stranger could take its place.
            first = (
                None if User.objects.exists() else invitations.open_invitation(wishes.get("invitation", ""))
            )
            user = sign_on.account_of(claims)
            if first:
                invitations.accept_invitation(first, user)
    except Refusal as refusal:
        return _failed(request, refusal)
    sign_in_as(request, user)
    return redirect(reverse("home") if first else _onward(wishes))


def _onward(wishes: dict[str, Any]) -> str:
    """An invitation's page asks before it joins."""
    if (secret := wishes.get("invitation", "")).isascii() and secret.isalnum():
        return reverse("accounts:join", args=[secret])
    return wishes["next"] if wishes.get("next", "").startswith(("/", "http")) else reverse("home")


def _failed(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    messages.error(request, str(refusal))
    wishes = request.session.get("sign_on", {})
    if wishes.get("invitation"):
        return redirect(_onward(wishes))
    return redirect("accounts:account" if request.user.is_authenticated else "accounts:sign_in")


@login_not_required
@never_cache
def by_link(request: HttpRequest, user_id: int, secret: str) -> HttpResponse:
    """Nothing happens on a GET, since mail and chat programs fetch links to preview them."""
    user = User.objects.filter(pk=user_id, is_active=True).first()
    if user is None or not credentials.sign_in_tokens.check_token(user, secret):
        raise Http404
    if request.method != "POST":
        return render(request, "accounts/by_link.html", {"account": user})
    sign_in_as(request, user)
    return redirect("accounts:account")
