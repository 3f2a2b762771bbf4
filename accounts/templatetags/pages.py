"""Tags that every template has without loading them."""

from collections.abc import ItemsView, Mapping, Sequence
from typing import Any

from django import template
from django.conf import settings
from django.utils.html import format_html
from django.utils.safestring import mark_safe

from accounts import access, links
from accounts.models import Project
from core.differences import Piece
from core.languages import writing_direction
from core.markup import as_html, outline, with_marks
from core.wording import duration
from web import languages

register = template.Library()


@register.filter
def administers(user: access.Visitor, project: Project) -> bool:
    return access.is_admin(user, project)


@register.simple_tag(takes_context=True)
def links_are_local(context: template.RequestContext) -> bool:
    return links.links_are_local(context["request"])


@register.simple_tag
def site_offers() -> dict[str, object]:
    """`sign_on` is the service's name, if there is one."""
    sign_on = settings.OIDC_NAME if settings.OIDC_ISSUER else ""
    return {"sign_on": sign_on, "passwords": settings.PASSWORDS, "mail": settings.SENDS_MAIL}


@register.simple_tag
def lang(code: str) -> str:
    """The `lang` and `dir` attributes for a user's text."""
    return format_html('lang="{}" dir="{}"', code, writing_direction(code))


@register.simple_tag
def formatted(html: str, pieces: Sequence[Piece] = ()) -> str:
    """A description's cleaned HTML. `pieces` of its visible text say which words differ."""
    return mark_safe(as_html(with_marks(outline(html), pieces or ())))


@register.simple_tag
def showing_field() -> str:
    """Guards a form that has no CSRF token against a double click."""
    return format_html('<input type="hidden" name="showing" value="{}">', links.new_secret())


register.filter(languages.language_name)
register.filter(duration)


@register.filter
def items(mapping: Mapping[str, Any]) -> ItemsView[str, Any]:
    """For keys that users chose. In a template, `mapping.items` would find a key that is called "items"."""
    return mapping.items()
