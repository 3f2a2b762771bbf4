"""API tokens, and links that set a new password or sign in."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth.tokens import PasswordResetTokenGenerator, default_token_generator
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from accounts.links import digest_of, new_secret
from accounts.models import ApiToken, Project, User
from core.wording import counted


class SignInTokens(PasswordResetTokenGenerator):
    """Each works until its user next signs in."""

    key_salt = "accounts.credentials.SignInTokens"


sign_in_tokens = SignInTokens()


def link_lifetime() -> str:
    """Of a link that signs in or sets a password."""
    return counted(timedelta(seconds=settings.PASSWORD_RESET_TIMEOUT).days, "day")


def sign_in_path(user: User) -> str:
    return reverse("accounts:by_link", args=[user.pk, sign_in_tokens.make_token(user)])


def create_token(user: User, name: str) -> str:
    """A new token's secret. Only its digest is kept."""
    secret = f"evalsite_{new_secret()}"
    ApiToken.objects.create(user=user, name=name, digest=digest_of(secret))
    return secret


def user_of_token(secret: str) -> User | None:
    tokens = ApiToken.objects.filter(digest=digest_of(secret), user__is_active=True)
    token = tokens.select_related("user").first()
    if token is None:
        return None
    token.user.token = token
    return token.user


def shut_tokens_out(user: User, project: Project) -> None:
    """For a user who has just left the project. Their scripts in other projects go on working."""
    if user.is_superuser:
        return
    if user.memberships.exists():
        project.lost_tokens.add(*user.tokens.all())
    else:
        user.tokens.all().delete()


def password_reset_path(user: User) -> str:
    encoded_id = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("accounts:reset_password", args=[encoded_id, default_token_generator.make_token(user)])
