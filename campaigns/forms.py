from typing import Any

from django import forms
from django.utils.text import capfirst

from campaigns.access import pinned_run_ids
from campaigns.copies import free_name, tasks_of
from campaigns.design.assistance import offered_metrics
from campaigns.design.drafts import DRAFT_SETTINGS, OPEN_SETTINGS, Tasks
from campaigns.design.goals import PAPERS_TASKS, dated, translated_parts
from campaigns.examples import SLIDER_TOLERANCE
from campaigns.models import Campaign, Example, Task
from campaigns.protocols import PROTOCOLS
from campaigns.team.annotators import MOST_AT_ONCE
from core.plans import OVERLAP_EVERY
from core.text import lines_of
from listings.models import ListingSet
from translation.access import latest_runs, runs_of
from translation.models import Run

# A draft's form fills in {unit}: listing, product or segment.
LABELS = {
    "sample_size": "{Unit}s to judge",
    "annotators_per_listing": "Annotators per {unit}",
    "overlap": f"Give one {{unit}} in {OVERLAP_EVERY} a second annotator",
    "picture_arms": "Hide the pictures from half the annotators",
    "show_context": "Show the text before and after, from the same document",
    "whole_documents": "Judge whole documents, each on one page",
    "stopping": "When to stop",
    "difference": "Smallest difference that matters",
    "spread_from": "Expect scores to vary as in",
    "these_annotators": "The verdict need only hold for these annotators",
    "judge_identical": "Also judge {unit}s for which all systems wrote the same",
    "judge_seen": "Also judge {unit}s that a system had seen in training",
    "language": "Language of the annotator's page",
    "consent": "Consent",
    "check_rate": "Attention checks per 100 screens",
    "pass_mark": "Pass mark of the practice, in percent",
}
HELP = {
    "sample_size": "A random sample. Leave it empty for all of them.",
    "annotators_per_listing": "More {unit}s tell you more than more annotators on each.",
    "overlap": "This shows how far annotators agree, for little extra work.",
    "whole_documents": "The sample is rounded up to whole documents. Otherwise each segment is judged alone.",
    "seed": "The same seed gives the same sample and order.",
    "picture_arms": "To measure whether pictures change the verdict. Each half judges every {unit}.",
    "difference": "In points of that task's scale. For a comparison, 0.1 means winning 60%.",
    "baseline": "Usually production. Only its pairs are tested, and the verdict is about it.",
    "these_annotators": "That takes fewer {unit}s, but says nothing of other people. The report says so.",
    "judge_identical": "They cannot tell systems apart, but means then cover the whole set.",
    "judge_seen": "They flatter that system. The results then say so.",
    "language": "All but English are model-translated. Your own texts are shown as you wrote them.",
    "instructions": "Shown before the first screen, and under Help. You can use Markdown.",
    "consent": "Annotators must agree to this text before they start. You can use Markdown.",
    "questionnaire": "One question per line, with any choices after | signs: Native speaker? | Yes | No",
    "check_rate": "Degraded translations, repeats and your own examples. 10 is usual for a crowd.",
    "pass_mark": "Above 0, the practice screens of all tasks become one qualifying test at the start.",
}


class RunningCampaignForm(forms.ModelForm):
    class Meta:
        model = Campaign
        fields = OPEN_SETTINGS
        labels = LABELS
        help_texts = HELP
        widgets = {name: forms.Textarea({"rows": 3}) for name in ("instructions", "consent", "questionnaire")}

    def __init__(self, data: Any, campaign: Campaign) -> None:
        super().__init__(data, instance=campaign)
        choices = [
            ("", "That of each annotator's browser"),
            *Campaign._meta.get_field("language").flatchoices,
        ]
        self.fields["language"].widget.choices = choices
        baseline: Any = self.fields["baseline"]
        baseline.empty_label = "None: compare every pair"
        if campaign.state != Campaign.State.DRAFT:
            baseline.queryset = runs_of(campaign.listing_set).filter(
                pk__in=campaign.campaign_runs.values("run")
            )
            if campaign.stopping != Campaign.Stopping.FIXED or campaign.campaign_runs.count() < 2:
                del self.fields["baseline"]
        if campaign.confirms_findings:
            self.fields.pop("baseline", None)
            del self.fields["check_rate"]

    def settings(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in self.Meta.fields if name in self.fields}


class DraftForm(RunningCampaignForm):
    runs = forms.ModelMultipleChoiceField(
        Run.objects.none(), label="Systems", required=False, widget=forms.CheckboxSelectMultiple
    )
    tasks = forms.MultipleChoiceField(
        choices=lambda: [(name, kind.label) for name, kind in PROTOCOLS.items()],
        error_messages={"required": "Choose at least one task."},
    )
    deciding_task = forms.ChoiceField(
        label="Task to plan for",
        choices=lambda: [
            ("", "The first that shows translations"),
            *((name, kind.label) for name, kind in PROTOCOLS.items() if kind.screen_size),
        ],
        required=False,
        help_text="If the campaign stops early, this task decides when.",
    )
    judged_parts = forms.MultipleChoiceField(
        label="Parts to judge",
        widget=forms.CheckboxSelectMultiple,
        help_text="The source of the others is shown as context.",
        error_messages={"required": "Choose at least one part."},
    )
    assisted_by = forms.MultipleChoiceField(
        label="Metrics that assist",
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text="They score the whole set, and people judge a random sample. The verdict uses both. Good "
        "metrics save about a tenth of the judgments, and poor ones cannot mislead.",
    )
    annotators = forms.IntegerField(
        initial=3,
        min_value=0,
        max_value=MOST_AT_ONCE,
        required=False,
        help_text="Each gets a link. You can add more later.",
    )

    class Meta(RunningCampaignForm.Meta):
        fields = OPEN_SETTINGS + DRAFT_SETTINGS  # type: ignore[assignment]

    def __init__(self, data: Any, listing_set: ListingSet, campaign: Campaign | None = None) -> None:
        super().__init__(data, campaign or Campaign(name=free_name(listing_set.project, dated())))
        runs = runs_of(listing_set)
        earlier = listing_set.project.campaigns.filter(published=True, confirms_findings=False)
        earlier = earlier.exclude(state=Campaign.State.DRAFT)
        self.fields["runs"].queryset = runs  # type: ignore[attr-defined]
        self.fields["baseline"].queryset = runs  # type: ignore[attr-defined]
        self.fields["spread_from"].queryset = earlier  # type: ignore[attr-defined]
        self.fields["spread_from"].empty_label = "A typical campaign"  # type: ignore[attr-defined]
        self.fields["sample_size"].widget.attrs["placeholder"] = f"all {listing_set.size:,}"
        self._name_units(listing_set.unit)
        self._offer_documents(listing_set, campaign)
        self.fields["assisted_by"].choices = offered_metrics(listing_set, self.instance.assisted_by)  # type: ignore[attr-defined]
        if campaign:
            del self.fields["annotators"]
            options = {**tasks_of(campaign)}
            self.initial["runs"] = pinned_run_ids(campaign)
            if any(PROTOCOLS[name].studies_pictures for name in options):
                # The task switched the arms on, so they go when it goes.
                self.initial["picture_arms"] = False
        else:
            # Each system's latest run, and the first paper's tasks as far as the systems allow.
            self.initial["runs"] = [run.pk for run in latest_runs(listing_set)]
            names = [
                ["picture_study"] if listing_set.picture_count else [],
                ["adequacy"],
                list(PAPERS_TASKS),
            ]
            options = {name: {} for name in names[min(2, len(self.initial["runs"]))]}
        self._tick(options)

    def _tick(self, tasks: Tasks) -> None:
        data = self.data if self.is_bound else None
        self.initial["tasks"] = list(tasks)
        self.option_forms = {
            name: kind.Options(
                data, prefix=name, initial={**tasks.get(name, {})}, use_required_attribute=False
            )
            for name, kind in PROTOCOLS.items()
        }

    def start_from(self, tasks: Tasks, judged_parts: list[str], **values: Any) -> None:
        """Show these in the place of the defaults."""
        self._tick(tasks)
        self.initial.update({"sample_size": None, **values})
        if judged_parts:
            self.initial["judged_parts"] = judged_parts

    def _name_units(self, unit: str) -> None:
        words = {"unit": unit, "Unit": unit.capitalize()}
        for field in self.fields.values():
            field.label = field.label and str(field.label).format(**words)
            field.help_text = str(field.help_text).format(**words)
        stopping: Any = self.fields["stopping"]
        fixed = {Campaign.Stopping.FIXED.value: f"When all the {unit}s are judged"}
        stopping.choices = [(value, fixed.get(value, label)) for value, label in stopping.choices]

    def _offer_documents(self, listing_set: ListingSet, campaign: Campaign | None) -> None:
        parts, word = listing_set.parts, listing_set.document_word
        has_documents = listing_set.document_count or listing_set.listings.exclude(document="").exists()
        self.fields["judged_parts"].choices = [(part, capfirst(part)) for part in parts]  # type: ignore[attr-defined]
        self.fields["compare_wholes"].label = f"In a ranking or preference, compare whole {word}s"
        self.fields[
            "compare_wholes"
        ].help_text = f"Otherwise each {'part' if parts else 'segment'} is compared."
        self.initial["judged_parts"] = (campaign and campaign.judged_parts) or translated_parts(listing_set)
        if not campaign:
            self.initial["whole_documents"] = listing_set.document_count > 0
        offered = {
            "judged_parts": len(parts) > 1,
            "whole_documents": has_documents and not parts,
            "compare_wholes": len(parts) > 1 or (has_documents and not parts),
            "show_context": not parts,
        }
        for name, is_offered in offered.items():
            if not is_offered:
                del self.fields[name]

    def clean(self) -> None:
        super().clean()
        for name in self.cleaned_data.get("tasks", []):
            if not self.option_forms[name].is_valid():
                self.add_error("tasks", f"Check the options of {PROTOCOLS[name].label}.")

    def task_rows(self) -> list[dict[str, Any]]:
        chosen = self["tasks"].value() or []
        return [
            {
                "name": name,
                "label": kind.label,
                "action": kind.action,
                "summary": kind.summary,
                "chosen": name in chosen,
                "options": self.option_forms[name],
            }
            for name, kind in PROTOCOLS.items()
        ]

    def chosen_tasks(self) -> dict[str, dict[str, Any]]:
        # A draft keeps its order, which the API may have set.
        order = [*self.initial["tasks"], *PROTOCOLS] if self.instance.pk else list(PROTOCOLS)
        # Questions about the listing come first: its translations would explain it.
        names = sorted(
            self.cleaned_data["tasks"], key=lambda name: (PROTOCOLS[name].screen_size > 0, order.index(name))
        )
        return {name: self.option_forms[name].cleaned_data for name in names}


class ExampleForm(forms.Form):
    task = forms.ModelChoiceField(Task.objects.none(), empty_label=None)
    use = forms.ChoiceField(
        choices=Example.Use.choices, initial=Example.Use.PRACTICE, widget=forms.RadioSelect
    )
    explanation = forms.CharField(
        max_length=5000,
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text="Shown after a practice screen is answered. You can write it later.",
    )
    listing_key = forms.CharField(required=False, help_text="Leave it empty for a random one.")
    texts = forms.CharField(
        label="Translations",
        max_length=20_000,
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="One per line. Leave it empty to take the systems' own.",
    )
    tolerance = forms.FloatField(
        min_value=0,
        required=False,
        help_text=f"How far a score may lie from yours. By default 0, or {SLIDER_TOLERANCE} on a slider.",
    )

    def __init__(self, data: Any, campaign: Campaign) -> None:
        super().__init__(data)
        self.fields["task"].queryset = campaign.tasks.all()  # type: ignore[attr-defined]
        self.fields["listing_key"].label = f"Id of the {campaign.listing_set.row_word}"

    def clean_texts(self) -> list[str]:
        return lines_of(self.cleaned_data["texts"])


class ExplanationForm(forms.Form):
    explanation = forms.CharField(max_length=5000, required=False)
