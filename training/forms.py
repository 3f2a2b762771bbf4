from typing import Any

from django import forms
from django.http import QueryDict

from accounts.models import Project
from core.languages import base_language
from core.wording import counted
from listings.access import sets_of
from listings.models import ListingSet
from training import pickers
from training.experiments.trials import MAX_CHARACTERS
from training.pickers import Picker, Rule, pick
from training.plans import site_options
from translation.availability import is_available
from translation.engines import all_engines
from translation.engines.base import MAX_SEED
from translation.engines.description import Engine, Option
from translation.engines.held_out import HELD_OUT_SHARE, MOST_HELD_OUT
from translation.engines.pbsmt import MAX_ORDER, MIN_ORDER, SMALL_DEV_ADVICE, USUAL_ORDER
from web.languages import language_name

COMMON_OPTIONS = ("preset",)
MOST_LISTINGS = 10**9
REAL_PAIRS = (pickers.with_references, pickers.real)


class SetField(forms.ModelChoiceField):
    """A choice of one set. Below the choices it lists the sets that it does not offer, and why."""

    picker: Picker

    def __init__(self, *rules: Rule, **options: Any) -> None:
        super().__init__(None, template_name="training/set_field.html", **options)
        self.rules = rules

    def label_from_instance(self, obj: Any) -> str:
        facts = [counted(obj.size, obj.unit)]
        if obj.picture_count:
            facts.append("pictures")
        if obj.synthetic:
            facts.append("synthetic")
        return f"{obj} · {', '.join(facts)}"


class SetsField(SetField, forms.ModelMultipleChoiceField):
    widget = forms.CheckboxSelectMultiple


def seed_field() -> forms.IntegerField:
    help_text = "The same seed and data give the same result."
    return forms.IntegerField(initial=1, min_value=0, max_value=MAX_SEED, required=False, help_text=help_text)


def tokenized_field() -> forms.BooleanField:
    return forms.BooleanField(
        required=False,
        label="The text is tokenised already",
        help_text="It is split at spaces and left as it is.",
    )


def given(values: dict[str, Any]) -> dict[str, Any]:
    """Without the fields that were left empty, so that those take their defaults."""
    return {name: value for name, value in values.items() if value not in (None, "")}


def chosen_in(query: QueryDict) -> dict[str, Any]:
    """A form's initial values, from the query of a link to it."""
    return {**query.dict(), "training_sets": query.getlist("training_sets")}


class ProjectForm(forms.Form):
    """A form whose set fields offer those of the project's sets that meet their rules."""

    def __init__(self, project: Project, data: Any, **options: Any) -> None:
        super().__init__(data, **options)
        sets = list(sets_of(project))
        self.offered: dict[str, list[ListingSet]] = {}
        for name, field in self.fields.items():
            if isinstance(field, SetField):
                field.picker = pick(sets, *field.rules)
                self.offered[name] = field.picker.offered
                field.queryset = sets_of(project).filter(pk__in=[each.pk for each in field.picker.offered])


class OptionsForm(forms.Form):
    """An engine's options, from its description. One that is left empty takes its default."""

    def __init__(self, engine: Engine, data: Any) -> None:
        super().__init__(data, prefix=engine.name)
        self.engine, self.available = engine, is_available(engine)
        self.fields = {option.name: option_field(option) for option in site_options(engine)}

    def common(self) -> list[forms.BoundField]:
        return [field for field in self if field.name in COMMON_OPTIONS]

    def rare(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in COMMON_OPTIONS]


def option_field(option: Option) -> forms.Field:
    shared: dict[str, Any] = {
        "label": option.label,
        "help_text": option.help,
        "initial": option.default,
        "required": False,
    }
    if option.choices:
        return forms.ChoiceField(choices=[(choice, choice) for choice in option.choices], **shared)
    if option.type in (int, float):
        shared |= {"min_value": option.minimum, "max_value": option.maximum}
    kinds = {int: forms.IntegerField, float: forms.FloatField, bool: forms.BooleanField, str: forms.CharField}
    return kinds[option.type](**shared)


class DataForm(ProjectForm):
    """The fields that the form for one model and the form for a study share."""

    training_sets = SetsField(
        pickers.with_references, error_messages={"required": "Choose at least one training set."}
    )
    dev_set = SetField(
        *REAL_PAIRS,
        required=False,
        empty_label=f"Hold out {HELD_OUT_SHARE:.0%} of the training listings, up to {MOST_HELD_OUT:,}",
        help_text=f"For tuning, and for knowing when to stop. {SMALL_DEV_ADVICE}",
    )
    name = forms.CharField(max_length=200, required=False)
    seed = seed_field()
    tokenized = tokenized_field()

    def __init__(self, project: Project, data: Any, **options: Any) -> None:
        super().__init__(project, data, **options)
        self.engines = {engine.name: OptionsForm(engine, data) for engine in all_engines()}

    def options_for(self, engine: str) -> dict[str, Any]:
        form = self.engines[engine]
        if not form.is_valid():
            self.add_error(None, f"Check the options of {form.engine.label}.")
        return given(form.cleaned_data)


class TrainingForm(DataForm):
    engine = forms.ChoiceField(
        choices=lambda: [(each.name, each.label) for each in all_engines()], initial="pbsmt"
    )
    test_set = SetField(
        pickers.real,
        required=False,
        empty_label="None for now",
        help_text="Its lines are left out of all training text, and it is translated at the end.",
    )
    monolingual_sets = SetsField(
        pickers.monolingual,
        required=False,
        label="More text in the target language",
        help_text="For PBSMT's language model. The neural engines need it back-translated first.",
    )
    backwards = forms.BooleanField(
        required=False,
        label="Translate backwards",
        help_text="From the references to the sources. Such a model can back-translate a monolingual set.",
    )
    allow_overlap = forms.BooleanField(
        required=False,
        label="Keep lines that the project's other sets have too",
        help_text="Usually they are left out, since you may test on those sets later. "
        "The lines of the dev and test sets are always left out.",
    )

    def clean(self) -> None:
        if engine := self.cleaned_data.get("engine"):
            self.cleaned_data["options"] = self.options_for(engine)


class SplitForm(ProjectForm):
    listing_set = SetField(*REAL_PAIRS, label="Set", empty_label=None)
    field = forms.ChoiceField(
        label="Split",
        required=False,
        help_text="A field such as set_name gives one new set for each of its values.",
    )
    dev_size = forms.IntegerField(label="Dev listings", min_value=0, max_value=MOST_LISTINGS, required=False)
    test_size = forms.IntegerField(
        label="Test listings", min_value=0, max_value=MOST_LISTINGS, required=False
    )
    seed = seed_field()

    def __init__(self, project: Project, data: Any, **options: Any) -> None:
        super().__init__(project, data, **options)
        names = sorted({name for each in self.offered["listing_set"] for name in each.field_names})
        choices = [("", "At random"), *((name, f"By {name}") for name in names)]
        self.fields["field"].choices = choices  # type: ignore[attr-defined]


class CorpusStudyForm(ProjectForm):
    training_sets = SetsField(
        pickers.with_language,
        label="Learn from",
        help_text="Each gets a language model, and all together another.",
    )
    test_sets = SetsField(pickers.with_language, label="Measure on")
    language = forms.ChoiceField()
    order = forms.IntegerField(
        label="Longest n-gram", initial=USUAL_ORDER, min_value=MIN_ORDER, max_value=MAX_ORDER, required=False
    )
    tokenized = tokenized_field()

    def __init__(self, project: Project, data: Any) -> None:
        super().__init__(project, data)
        sets = self.offered["training_sets"]
        # A set without references has no text in its target language.
        stated = [each.target_language for each in sets if each.reference_count]
        stated += [each.source_language for each in sets]
        codes = dict.fromkeys(base_language(code) for code in stated if code)
        self.fields["language"].choices = [(code, language_name(code)) for code in codes]  # type: ignore[attr-defined]


class TrialForm(forms.Form):
    source = forms.CharField(label="Title", max_length=MAX_CHARACTERS)
    picture = forms.FileField(required=False, widget=forms.FileInput(attrs={"accept": "image/*"}))
    after = forms.IntegerField(required=False, widget=forms.HiddenInput)


class ModelUploadForm(forms.Form):
    file = forms.FileField(
        label="The model's folder, as a zip file",
        help_text="Downloaded from Evalsite, or written by evalsite train and zipped.",
        widget=forms.FileInput(attrs={"accept": ".zip"}),
    )
    name = forms.CharField(max_length=200, required=False, help_text="By default, the file's name.")


class IdForm(forms.Form):
    """The set, model or listing that a button is about."""

    id = forms.IntegerField(label="Choice", min_value=1, max_value=2**63 - 1)
