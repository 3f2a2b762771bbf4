import re
from typing import Any

from django import forms

LANGUAGE_HELP = "Only if the file does not say. A tag such as de or pt-BR."


class AlternativesField(forms.CharField):
    def __init__(self, label: str) -> None:
        super().__init__(label=label, required=False, help_text="Separate several with |.")

    def prepare_value(self, value: Any) -> Any:
        return " | ".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return re.split("[|;]", super().clean(value))


class EntryForm(forms.Form):
    term = forms.CharField(required=False)
    translations = AlternativesField("Translation")
    target_language = forms.CharField(
        label="The translation's language", required=False, help_text="Such as de. Empty: every language."
    )
    forbidden = AlternativesField("Forbidden words")
    note = forms.CharField(required=False, help_text="Annotators see it.")
    source_language = forms.CharField(label="The term's language", required=False)
    do_not_translate = forms.BooleanField(required=False)


class GlossaryUploadForm(forms.Form):
    file = forms.FileField(label="CSV, XLSX or TBX file")
    source_language = forms.CharField(label="The terms' language", required=False)
    target_language = forms.CharField(
        label="The translations' language", required=False, help_text=LANGUAGE_HELP
    )
