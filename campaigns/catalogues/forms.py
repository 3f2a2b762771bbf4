from typing import Any

from django import forms
from django.forms import BoundField
from django.utils.text import capfirst

from campaigns.catalogues import languages
from campaigns.design.goals import dated
from campaigns.forms import DraftForm
from campaigns.team.annotators import MOST_AT_ONCE
from core.wording import listed
from listings.models import Catalogue, ListingSet

# About what three annotators need to tell three systems apart by the planner's default difference.
USUAL_SAMPLE = 300


class CatalogueDraftForm(DraftForm):
    """Its `runs` and `baseline` are systems' names, and each language has its own number of annotators."""

    def __init__(self, data: Any, catalogue: Catalogue) -> None:
        self.systems = languages.systems_by_language(catalogue)
        fullest = max(self.systems, key=lambda one: (len(self.systems[one]), len(one.parts)))
        super().__init__(data, fullest)
        self.baseline_name = ""
        usual = languages.usual_languages(self.systems)
        names = list(dict.fromkeys(name for own in self.systems.values() for name in own))
        self.fields["runs"] = forms.MultipleChoiceField(
            label="Systems",
            choices=[(name, self._with_gaps(name)) for name in names],
            required=False,
            widget=forms.CheckboxSelectMultiple,
        )
        self.fields["baseline"] = forms.ChoiceField(
            choices=[("", "None: compare every pair"), *((name, name) for name in names)],
            required=False,
            help_text=self.fields["baseline"].help_text,
        )
        self.initial.update(name=languages.free_group_name(catalogue, dated()), runs=names)
        if "judged_parts" in self.fields:
            parts = list(dict.fromkeys(part for one in (fullest, *self.systems) for part in one.parts))
            self.fields["judged_parts"].choices = [(part, capfirst(part)) for part in parts]  # type: ignore[attr-defined]
            self.initial["judged_parts"] = parts
        if fullest.size > USUAL_SAMPLE:
            self.initial["sample_size"] = USUAL_SAMPLE
        self.fields["sample_size"].help_text = "In each language, at random. Leave it empty for all of them."
        del self.fields["annotators"]
        for one in self.systems:
            self.fields[f"language_{one.pk}"] = forms.BooleanField(
                label=languages.language_of(one), initial=one in usual, required=False
            )
            self.fields[f"annotators_{one.pk}"] = forms.IntegerField(
                initial=languages.USUAL_TEAM,
                min_value=0,
                max_value=MOST_AT_ONCE,
                required=False,
                widget=forms.NumberInput(
                    {"class": "short", "aria-label": f"Annotators for {languages.language_of(one)}"}
                ),
            )

    def choose(self, systems: list[str], sets: list[ListingSet], annotators: int) -> None:
        """Show these in the place of the defaults."""
        self.initial["runs"] = systems
        for one in self.systems:
            self.initial.update({f"language_{one.pk}": one in sets, f"annotators_{one.pk}": annotators})

    def _with_gaps(self, system: str) -> str:
        lacking = [
            languages.language_of(one) for one, own in self.systems.items() if own and system not in own
        ]
        return f"{system} (not in {listed(lacking)})" if lacking else system

    def clean_baseline(self) -> None:
        """The form's own instance would take it for a run."""
        self.baseline_name = self.cleaned_data["baseline"]

    def language_rows(self) -> list[tuple[BoundField, BoundField, int]]:
        """Whether to include it, its annotators, and how many systems it has."""
        return [
            (self[f"language_{one.pk}"], self[f"annotators_{one.pk}"], len(own))
            for one, own in self.systems.items()
        ]

    def teams(self) -> dict[ListingSet, int]:
        given = self.cleaned_data
        return {
            one: given.get(f"annotators_{one.pk}") or 0 for one in self.systems if given[f"language_{one.pk}"]
        }

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"baseline": self.baseline_name}
