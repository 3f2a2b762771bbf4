from typing import Any

from django import forms

from accounts.models import User
from services.connections import MOST_CONCURRENCY
from services.models import Connection, Translator
from training.forms import option_field
from translation.engines.description import Option

PROMINENT_OPTIONS = ("prompt", "other_parts", "glossary", "picture")


class ConnectionForm(forms.Form):
    key = forms.CharField(
        required=False,
        max_length=2_000,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="It is stored encrypted, and never shown again.",
    )
    address = forms.CharField(required=False, max_length=500)
    allow_private = forms.BooleanField(
        required=False,
        label="Allow a private address",
        help_text="Such as a local Ollama's. It holds for this address only.",
    )
    region = forms.CharField(
        required=False, max_length=50, help_text="The Azure resource's, such as westeurope."
    )
    name = forms.CharField(required=False, max_length=200, help_text="Left empty, the service's name.")
    concurrency = forms.IntegerField(min_value=1, max_value=MOST_CONCURRENCY, label="Requests at a time")

    def __init__(self, user: User, connection: Connection, data: Any) -> None:
        shown = ("address", "allow_private", "region", "name", "concurrency")
        super().__init__(data, initial={name: getattr(connection, name) for name in shown})
        kind = connection.description
        usual = kind.usual_address("") if kind.usual_address else ""
        self.fields["address"].help_text = "Left empty, the service's usual one."
        if not kind.needs_key:
            self.fields["address"].help_text = (
                f"Left empty, the key goes to {usual}. Ollama's is like http://localhost:11434/v1, and "
                "Gemini's is https://generativelanguage.googleapis.com/v1beta/openai."
            )
        if connection.has_key:
            self.fields["key"].help_text = "Left empty, the stored key stays. A new address needs it again."
        if not user.is_superuser:
            del self.fields["allow_private"]
        if kind.name != "azure":
            del self.fields["region"]


class TranslatorForm(forms.Form):
    model = forms.CharField(max_length=200)
    name = forms.CharField(
        required=False,
        max_length=200,
        help_text="Its name in results. Left empty, the model's.",
    )

    def __init__(self, translator: Translator, data: Any) -> None:
        self.kind = kind = translator.description
        initial = {"name": translator.name, "model": translator.model or kind.default_model}
        super().__init__(data, initial={**initial, **kind.settings(translator.options)})
        if kind.models:
            self.fields["model"] = forms.ChoiceField(choices=[(model, model) for model in kind.models])
        self.fields["model"].help_text = kind.model_help
        self.fields |= {option.name: _field_for(option) for option in kind.options}

    def prominent(self) -> list[forms.BoundField]:
        return [field for field in self if field.name in PROMINENT_OPTIONS]

    def rare(self) -> list[forms.BoundField]:
        return [self[option.name] for option in self.kind.options if option.name not in PROMINENT_OPTIONS]

    def values(self) -> dict[str, Any]:
        given = self.cleaned_data
        options = {option.name: given[option.name] for option in self.kind.options}
        return {"name": given["name"], "model": given["model"], "options": options}


def _field_for(option: Option) -> forms.Field:
    field = option_field(option)
    if option.name == "prompt":
        field.widget = forms.Textarea({"rows": 5})
    if isinstance(field, forms.ChoiceField) and option.default is None:
        field.choices = [("", ""), *((choice, choice) for choice in option.choices)]
    return field
