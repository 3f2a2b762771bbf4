from typing import Any

from django import forms

from core.text import lines_of
from exchange.formats.judgments import FORMATS
from exchange.forms import ENCODINGS

AS_RECOGNISED = {"": "As it is recognised"}


class FilesForm(forms.Form):
    file = forms.FileField(label="Judgments")
    texts = forms.FileField(
        label="Texts (optional)",
        required=False,
        help_text="A table of sources, references and translations, if the judgments lack them.",
    )


class Names(forms.MultipleChoiceField):
    """Any names: which there are depends on how the file is read."""

    def valid_value(self, value: str) -> bool:
        return "\0" not in value


class ChoicesForm(forms.Form):
    name = forms.CharField(label="Name of the campaign", max_length=200)
    lower_is_better = Names(required=False)
    source_language = forms.CharField(max_length=35, required=False, help_text="A code, such as en.")
    target_language = forms.CharField(max_length=35, required=False, help_text="A code, such as de.")
    format = forms.ChoiceField(
        choices=AS_RECOGNISED | {name: format.label for name, format in FORMATS.items()}, required=False
    )
    encoding = forms.ChoiceField(choices=AS_RECOGNISED | ENCODINGS, required=False)
    sheet = forms.CharField(max_length=100, required=False, help_text="Of a workbook.")
    score_columns = forms.CharField(
        label="Columns of judgments",
        widget=forms.Textarea({"rows": 2}),
        required=False,
        help_text="Of a long table, one on each line. Other columns of numbers are then metric scores.",
    )

    def clean_score_columns(self) -> list[str]:
        return lines_of(self.cleaned_data["score_columns"])

    def choices(self) -> dict[str, Any]:
        """A page that could not read the file offered no directions, so it changes none."""
        chosen = dict(self.cleaned_data)
        if "directions" not in self.data:
            del chosen["lower_is_better"]
        return chosen
