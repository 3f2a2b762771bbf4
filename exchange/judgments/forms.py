from collections.abc import Collection
from typing import Any

from django import forms
from django.http import QueryDict

from exchange.formats.judgments import FORMATS
from exchange.formats.judgments.choices import MissingRows
from exchange.formats.judgments.weights import HEAVIEST
from exchange.forms import ENCODINGS, keyed
from web.pages import cleaned

AS_RECOGNISED = {"": "Detect it"}


class FilesForm(forms.Form):
    file = forms.FileField(label="Judgments")
    texts = forms.FileField(
        label="Texts (optional)",
        required=False,
        help_text="A table of sources, references and translations, if the judgments lack them.",
    )


class ChoicesForm(forms.Form):
    """Roles, directions and weights depend on the file, so the template draws their fields itself."""

    name = forms.CharField(label="Name of the campaign", max_length=200)
    source_language = forms.CharField(max_length=35, required=False, help_text="A code, such as en.")
    target_language = forms.CharField(max_length=35, required=False, help_text="A code, such as de.")
    format = forms.ChoiceField(
        choices=AS_RECOGNISED | {name: format.label for name, format in FORMATS.items()}, required=False
    )
    encoding = forms.ChoiceField(choices=AS_RECOGNISED | ENCODINGS, required=False)
    sheet = forms.CharField(max_length=100, required=False, help_text="Of a workbook.")
    missing_rows = forms.ChoiceField(
        label="An output without a row",
        choices=AS_RECOGNISED
        | {MissingRows.FAULTLESS: "Has no errors", MissingRows.UNJUDGED: "Was not judged"},
        required=False,
        help_text="In a table of MQM errors.",
    )


def posted_directions(data: QueryDict, chosen: Collection[str] = ()) -> dict[str, str]:
    """The directions that the user changed, from the ticked boxes and what the page says it had shown.

    Criteria that were `chosen` before are always returned, as that choice may be newer than the page.
    """
    ticked, lower, higher = (
        {name for name in data.getlist(key) if "\0" not in name}
        for key in ("lower_is_better", "was_lower", "was_higher")
    )
    names = (ticked ^ lower) | (lower | higher).intersection(chosen)
    return {name: "lower" if name in ticked else "higher" for name in sorted(names)}


def posted_weights(data: QueryDict) -> dict[str, Any]:
    given = keyed(data, "weight:")
    form = forms.Form(given)
    for name in given:
        form.fields[name] = forms.FloatField(label=name, min_value=0, max_value=HEAVIEST)
    return cleaned(form)
