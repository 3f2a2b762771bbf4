from typing import Any

from django import forms
from django.utils.html import format_html

from core.languages import base_language
from listings.access import sets_of
from scoring.models import Setup
from scoring.settings import change_setup, corpora_for, metric_choices, metrics_of, scoring_fields, shown_runs
from services.access import chat_connections_of
from translation.access import runs_of
from translation.metrics.text.tokenisers import CHINESE, JAPANESE, KOREAN
from translation.translators.llm import MAX_TOKENS


def ticks(label: str, **options: Any) -> forms.TypedMultipleChoiceField:
    return forms.TypedMultipleChoiceField(label=label, widget=forms.CheckboxSelectMultiple, **options)


class SetupForm(forms.Form):
    metrics = ticks("Metrics", error_messages={"required": "Choose at least one metric."})
    variants = ticks("Variants", required=False)
    runs = ticks("Systems", coerce=int, error_messages={"required": "Choose at least one system."})
    pool_runs = forms.BooleanField(
        label="One row for each system, with the mean of its runs",
        help_text="Training varies from run to run. The tests then allow for that, as MultEval's do.",
        required=False,
    )
    paper = forms.BooleanField(
        label="Lower-case and tokenise for BLEU, chrF and TER too",
        help_text="As research papers often do. Without it, case and words are as in sacreBLEU's defaults.",
        required=False,
    )
    tokenized = forms.BooleanField(
        label="The texts are tokenised already", help_text="They are split at spaces only.", required=False
    )
    corpus_id = forms.TypedChoiceField(
        label="Corpus for NMG_WN",
        help_text="Any set with text in the target language, such as the training data.",
        coerce=int,
        empty_value=None,
        required=False,
    )
    function_words = forms.CharField(
        label="Meteor's function words",
        help_text="For English and German, with spaces or lines between them. Empty: the built-in list.",
        widget=forms.Textarea({"rows": 3}),
        required=False,
    )

    def __init__(self, data: Any, setup: Setup) -> None:
        self.setup = setup
        self.all_runs = list(runs_of(setup.listing_set))
        initial = scoring_fields(setup, metrics_of(setup)) | {
            "variants": metrics_of(setup),
            "function_words": " ".join(setup.function_words),
            "pool_runs": setup.pool_runs,
            "runs": [run.pk for run in shown_runs(setup)],
        }
        super().__init__(data, initial=initial)
        described = [
            (one.is_variant, one.name, format_html('{} <span class="help">{}</span>', one.label, one.summary))
            for one in metric_choices()
        ]
        choices = {
            "metrics": [(name, label) for is_variant, name, label in described if not is_variant],
            "variants": [(name, label) for is_variant, name, label in described if is_variant],
            "runs": [(run.pk, run.name) for run in self.all_runs],
            "corpus_id": [("", "None"), *((one.pk, one.name) for one in corpora_for(setup.listing_set))],
        }
        # For these languages the defaults may differ from sacreBLEU's, so the help does not say that.
        if base_language(setup.listing_set.target_language) in CHINESE | JAPANESE | KOREAN:
            self.fields["paper"].help_text = "As research papers often do."
        for name, options in choices.items():
            self.fields[name].choices = options  # type: ignore[attr-defined]
        self.fields["metrics"].required = not (data and data.get("variants"))

    @property
    def has_repeated_systems(self) -> bool:
        return len({run.system_id for run in self.all_runs}) < len(self.all_runs)

    def save(self) -> None:
        values = dict(self.cleaned_data)
        chosen, runs = values["metrics"] + values.pop("variants"), values.pop("runs")
        # Metrics that were chosen before keep their order, and new ones follow.
        values["metrics"] = [name for name in metrics_of(self.setup) if name in chosen] + chosen
        values["function_words"] = [values["function_words"]]
        hidden = [run.pk for run in self.all_runs if run.pk not in runs]
        change_setup(self.setup.listing_set, hidden_run_ids=hidden, **values)


class JudgeForm(forms.Form):
    connection = forms.TypedChoiceField(coerce=int)
    model = forms.CharField(max_length=200, help_text="As the service names it.")
    max_tokens = forms.IntegerField(label=MAX_TOKENS, min_value=1, max_value=10**9, required=False)
    pictures = forms.BooleanField(label="Send the pictures too (the model must accept them)", required=False)

    def __init__(self, data: Any, setup: Setup) -> None:
        project = setup.listing_set.project
        # A project usually has one judge for all its sets.
        others = Setup.objects.filter(listing_set__project=project, judge__isnull=False)
        super().__init__(data, initial=setup.judge or others.values_list("judge", flat=True).last())
        connections = {one.pk: one.name for one in chat_connections_of(project)}
        self.fields["connection"].choices, self.has_connections = connections, bool(connections)  # type: ignore[attr-defined]


class TrainingSetsForm(forms.Form):
    training_set_ids = ticks(
        "Sets that uploaded systems were trained on",
        help_text="A model that was trained here knows its own.",
        coerce=int,
        required=False,
    )

    def __init__(self, data: Any, setup: Setup) -> None:
        super().__init__(data, initial={"training_set_ids": setup.training_set_ids})
        self.others = sets_of(setup.listing_set.project).exclude(pk=setup.listing_set.pk)
        self.fields["training_set_ids"].choices = [(one.pk, one.name) for one in self.others]  # type: ignore[attr-defined]
