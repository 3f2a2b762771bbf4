import re
from datetime import timedelta
from typing import Any

from django import forms
from django.conf import settings
from django.utils import timezone

from campaigns.models import Campaign
from core.text import lines_of
from exchange.formats.listings.languages import stated_language
from people import engagements
from people.models import Person

MOST_LANGUAGES = 50


def language_tags(written: list[str]) -> list[str]:
    """From tags or names, such as `de`, `pt-BR` and `French`."""
    if unknown := [text for text in written if not stated_language(text)]:
        raise forms.ValidationError(f"“{unknown[0][:40]}” is not a language. Write one such as de or pt-BR.")
    return list(dict.fromkeys(map(stated_language, written)))[:MOST_LANGUAGES]


def _day(**options: Any) -> forms.DateField:
    return forms.DateField(widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"), **options)


class PersonForm(forms.Form):
    name = forms.CharField(max_length=200)
    languages = forms.CharField(help_text="Those that they judge, such as: de fr pt-BR")
    address = forms.EmailField(
        label="E-mail address",
        max_length=254,
        required=False,
        help_text="If their link went to a wrong address, make a new link.",
    )

    def clean_name(self) -> str:
        return " ".join(self.cleaned_data["name"].split())

    def clean_languages(self) -> list[str]:
        return language_tags(re.findall(r"[^\s,;]+", self.cleaned_data["languages"]))


class PeopleForm(forms.Form):
    people = forms.CharField(
        label="Add people",
        max_length=100_000,
        widget=forms.Textarea({"rows": 3, "placeholder": "Name, de fr, name@example.org"}),
        help_text="One per line: a name, the languages that they judge and, if you like, an e-mail address. "
        "You can paste columns from a spreadsheet.",
    )

    def clean_people(self) -> list[dict[str, Any]]:
        entries = []
        for line in lines_of(self.cleaned_data["people"]):
            name, *rest = re.split("\t" if "\t" in line else "[,;]", line)
            rest = " ".join(rest).split()
            addresses, languages = (
                [cell for cell in rest if ("@" in cell) == is_one] for is_one in (True, False)
            )
            if not languages:
                raise forms.ValidationError(
                    f"“{line[:80]}” names no language. Put a comma after the name, and then one such as de."
                )
            form = PersonForm(
                {"name": name, "languages": " ".join(languages), "address": " ".join(addresses)}
            )
            if not form.is_valid():
                field, errors = next(iter(form.errors.items()))
                raise forms.ValidationError(f"In “{line[:80]}”, {form[field].label.lower()}: {errors[0]}")
            entries.append(form.cleaned_data)
        return entries


class AssignForm(forms.Form):
    deadline = _day(required=False, help_text="Shown in their inbox.")
    drop_unused = forms.BooleanField(initial=True, required=False)
    opening = forms.BooleanField(label="Open the drafts now", initial=True, required=False)

    def __init__(self, data: Any, campaigns: list[Campaign]) -> None:
        super().__init__(data)
        self.campaigns = campaigns
        if settings.SENDS_MAIL:
            self.fields["deadline"].help_text += " They are reminded the day before."
        for campaign in campaigns:
            fitting, team = engagements.by_language(campaign), list(engagements.team_of(campaign))
            # One campaign can go to anyone. A catalogue's languages offer those who judge them.
            offered = campaign.project.people.filter(revoked=False)
            self.fields[f"people_{campaign.pk}"] = forms.ModelMultipleChoiceField(
                offered.filter(pk__in=[one.pk for one in fitting + team]) if len(campaigns) > 1 else offered,
                label=campaign.name,
                initial=team or fitting,
                required=False,
                widget=forms.CheckboxSelectMultiple,
            )
        self.initial["deadline"] = engagements.latest_deadline(campaigns)
        unused = sum(engagements.unused_links(campaign).count() for campaign in campaigns)
        self.fields["drop_unused"].label = f"Revoke the other links that nobody has used ({unused:,})"
        self.fields["drop_unused"].help_text = "Otherwise each keeps its share of the work."
        if not unused:
            del self.fields["drop_unused"]
        if all(campaign.state != Campaign.State.DRAFT for campaign in campaigns):
            del self.fields["opening"]

    def rows(self) -> list[tuple[str, forms.BoundField]]:
        return [(engagements.language_of(one), self[f"people_{one.pk}"]) for one in self.campaigns]

    def teams(self) -> dict[Campaign, list[Person]]:
        return {campaign: list(self.cleaned_data[f"people_{campaign.pk}"]) for campaign in self.campaigns}


class PeriodForm(forms.Form):
    first = _day(
        label="From", initial=lambda: (timezone.localdate().replace(day=1) - timedelta(1)).replace(day=1)
    )
    last = _day(label="To", initial=lambda: timezone.localdate().replace(day=1) - timedelta(1))

    def clean(self) -> None:
        if not self.errors and self.cleaned_data["first"] > self.cleaned_data["last"]:
            raise forms.ValidationError("The period ends before it begins.")
