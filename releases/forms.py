import re
from collections.abc import Iterator
from typing import Any

from django import forms
from django.forms import BoundField

from analytics.stats.release.tango import MOST_LISTINGS
from campaigns.catalogues.languages import language_of
from campaigns.protocols import PROTOCOLS
from listings.models import ListingSet
from releases.models import Programme, Ruling
from releases.naming import named_runs
from releases.offers import Offer
from releases.programmes import ASKED, USUAL_MARGIN, TeamsBySet, usual_team
from releases.rulings import LONGEST_REASON
from translation.access import latest_runs

RULES = ("protocol", "margin", "critical_margin", "together", "these_annotators", "instructions")
BASELINE = "The baseline: the system in production today"
# A system with such a word in its name is offered first, the surest word before the others.
IN_PRODUCTION = [
    re.compile(rf"(?<![a-z])(?<!pre.)(?<!non.)(?<!not.){word}(?![a-z])", re.IGNORECASE)
    for word in ("prod(uction)?", "live", "current", "baseline", "existing", "old")
]


class ProgrammeForm(forms.Form):
    name = forms.CharField(max_length=200, required=False)
    baseline = forms.ChoiceField(label=BASELINE, required=False)
    protocol = forms.ChoiceField(
        label="What people are asked",
        choices=[(name, PROTOCOLS[name].label) for name in ASKED],
        help_text="They can always flag a critical error too.",
    )
    margin = forms.FloatField(
        label="How many points worse may a candidate be?",
        required=False,
    )
    critical_margin = forms.FloatField(label="How many more critical errors may it make?")
    together = forms.BooleanField(
        label="All languages ship together, or none",
        required=False,
        help_text="Either way, critical errors count over all languages, so one can hold back another.",
    )
    these_annotators = forms.BooleanField(
        label="The decision need only hold for these people, so one can be enough", required=False
    )
    instructions = forms.CharField(
        label="Instructions for annotators",
        max_length=20_000,
        required=False,
        widget=forms.Textarea({"rows": 3}),
    )

    def __init__(self, data: Any, programme: Programme, sets: list[ListingSet]) -> None:
        initial = {name: getattr(programme, name) for name in ("name", *RULES)}
        super().__init__(data, initial=initial | {"margin": programme.margin or None})
        self.sets, self.kept_baseline = sets, programme.first_baseline
        self.fields["margin"].help_text = (
            f"This margin is an average over the {sets[0].whole_word}s that it changes. "
            f"Leave it empty for {100 * USUAL_MARGIN:g} points on a scale of 0 to 100."
        )
        self.fields["critical_margin"].help_text = (
            f"Per 100 {sets[0].whole_word}s that it changes, less those that it fixes. "
            "A wrong size or brand is one."
        )
        own = {one.tag: one for one in programme.languages.all()} if programme.pk else {}
        names = dict.fromkeys(run.system.name for one in sets for run in latest_runs(one))
        self.systems = sorted(names, key=lambda name: [not word.search(name) for word in IN_PRODUCTION])
        kept = [("", named_runs({tag: one.baseline for tag, one in own.items()}))] if own else []
        offered = [(name, f"{name}, its latest outputs" if own else name) for name in self.systems]
        self.fields["baseline"].choices = [*kept, *offered]  # type: ignore[attr-defined]
        everyone = programme.project.people.filter(revoked=False)
        for one in sets:
            language, usual = own.get(one.target_language), usual_team(one)
            team = language.team if language else usual
            is_chosen = bool(language) if own else one.runs.filter(published=True).exists()
            self.fields[f"in-{one.pk}"] = forms.BooleanField(
                label=language_of(one), required=False, initial=is_chosen
            )
            self.fields[f"people-{one.pk}"] = forms.ModelMultipleChoiceField(
                everyone.filter(pk__in=[person.pk for person in (*team, *usual)]),
                widget=forms.CheckboxSelectMultiple,
                required=False,
                initial=team,
            )

    def baseline_name(self) -> str:
        """As it is chosen, or as the form first shows it."""
        return self["baseline"].value() or self.kept_baseline or next(iter(self.systems), "")

    def languages(self) -> Iterator[tuple[BoundField, BoundField]]:
        return ((self[f"in-{one.pk}"], self[f"people-{one.pk}"]) for one in self.sets)

    def entered(self) -> dict[str, Any]:
        """Its valid values, to be stored. Of people it names the unticked, so that new ones start ticked."""
        self.is_valid()
        values = dict(self.cleaned_data)
        for name, field in self.fields.items():
            if isinstance(field, forms.ModelMultipleChoiceField):
                ticked = list(values.get(name, ()))
                values[name] = [one.pk for one in field.queryset or () if one not in ticked]
        return values

    def restore(self, entered: dict[str, Any]) -> None:
        for name, field in self.fields.items():
            if name in entered and isinstance(field, forms.ModelMultipleChoiceField):
                field.initial = [one for one in field.queryset or () if one.pk not in entered[name]]
            elif name in entered:
                self.initial = {**self.initial, name: entered[name]}

    def chosen(self) -> tuple[TeamsBySet, dict[str, Any]]:
        """The teams and the rules: as they were sent, or else as the form first shows them."""
        values = self.cleaned_data if self.is_bound else {field.name: field.initial for field in self}
        teams = {one: list(values[f"people-{one.pk}"]) for one in self.sets if values[f"in-{one.pk}"]}
        return teams, {name: values[name] for name in RULES}


class StartForm(forms.Form):
    baseline = forms.ChoiceField(label=BASELINE, required=False)
    candidates = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple, required=False)
    listings = forms.IntegerField(
        min_value=2,
        max_value=MOST_LISTINGS,
        required=False,
        widget=forms.NumberInput({"placeholder": "As planned"}),
    )
    deadline = forms.DateField(
        label="Deadline, if any", required=False, widget=forms.DateInput({"type": "date"})
    )

    def __init__(self, data: Any, offer: Offer, candidates: list[str]) -> None:
        super().__init__(data, initial={"candidates": candidates})
        noun = next(iter(offer.sets.values())).whole_word
        self.fields["listings"].label = f"{noun.capitalize()}s for each language"
        usual = named_runs(offer.usual_baseline)
        others = [
            (name, named_runs(runs)) for name, runs in offer.systems.items() if runs != offer.usual_baseline
        ]
        self.fields["baseline"].choices = [("", usual or "Choose"), *others]  # type: ignore[attr-defined]
        self.fields["candidates"].choices = others  # type: ignore[attr-defined]


class AllowanceForm(forms.Form):
    allow = forms.FloatField()


class RulingForm(forms.Form):
    action = forms.ChoiceField(choices=Ruling.Action)
    candidate = forms.CharField(strip=False)
    reason = forms.CharField(max_length=LONGEST_REASON, required=False)
