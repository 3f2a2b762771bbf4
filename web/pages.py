"""What all pages share: how forms look, how they show refusals, and paging."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.paginator import Page, Paginator
from django.forms import BaseForm
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest
from django.utils.http import url_has_allowed_host_and_scheme

from core.errors import Refusal


class FormRenderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


def came_from(request: HttpRequest) -> str:
    """The page whose button sent this request. Empty if the browser names none of this site."""
    return own_page(request, request.headers.get("Referer", ""))


def own_page(request: HttpRequest, page: str) -> str:
    """Empty unless it is of this site."""
    return page if url_has_allowed_host_and_scheme(page, {request.get_host()}) else ""


@contextmanager
def refusals_into(form: BaseForm) -> Iterator[None]:
    """Turn a refusal into an error of the form, so that what the user typed is not lost."""
    try:
        yield
    except Refusal as refusal:
        form.add_error(None, str(refusal))


def posted(request: HttpRequest) -> Any:
    """A form's data: None unless the request is a POST, even an empty one."""
    return request.POST if request.method == "POST" else None


def cleaned(form: BaseForm) -> dict[str, Any]:
    """The values of a form that has no page of its own to show its errors on."""
    if form.is_valid():
        return form.cleaned_data
    labels = {field.name: f"{field.label}: " for field in form}
    raise Refusal(" ".join(f"{labels.get(name, '')}{errors[0]}" for name, errors in form.errors.items()))


def page_of(request: HttpRequest, objects: Any, size: int = 50) -> Page:
    return Paginator(objects, size).get_page(request.GET.get("page"))
