from typing import Any

from django import forms

from accounts.models import Project
from core.wording import counted
from studies.design import SYSTEMS, lacks_pictures
from training import pickers
from training.forms import DataForm, SetField

# A rule of thumb. The demo learns its few patterns from somewhat more.
FEWEST_TO_TRAIN_ON = 1_000


class StudyForm(DataForm):
    test_set = SetField(
        pickers.real,
        empty_label="Choose…",
        help_text="It is translated, scored and shown to annotators. Close systems take hundreds of titles "
        "to tell apart.",
    )
    monolingual_set = SetField(
        pickers.monolingual,
        required=False,
        empty_label="None",
        help_text="Listings in the target language. All three systems learn from their back-translation.",
    )

    without_pictures = forms.BooleanField(
        required=False,
        label="Judge NMT_m without pictures",
        help_text="For a test set in which most listings have none. It cannot show whether pictures help.",
    )
    first_try = forms.BooleanField(
        required=False,
        label="Quick first try",
        help_text="The neural systems get the preset “tiny”. A thousand titles then take minutes.",
    )

    def __init__(self, project: Project, data: Any, **options: Any) -> None:
        super().__init__(project, data, **options)
        # A preset starts unchosen, so that a chosen one can win over `first_try`.
        for engine in self._with_presets():
            preset: Any = self.engines[engine].fields["preset"]
            preset.choices = [("", f"{preset.initial}, or tiny in a quick first try"), *preset.choices]
            preset.initial = ""

    def _with_presets(self) -> list[str]:
        return [engine for engine in SYSTEMS if "preset" in self.engines[engine].fields]

    def may_lack_pictures(self) -> bool:
        return any(map(lacks_pictures, self.offered["test_set"]))

    def too_little(self) -> str:
        """A warning about the chosen training sets or, before a choice, about all that are offered."""
        offered, ids = self.offered["training_sets"], set(map(str, self["training_sets"].value() or ()))
        chosen = [one for one in offered if str(one.pk) in ids]
        if (size := sum(one.size for one in chosen or offered)) >= FEWEST_TO_TRAIN_ON:
            return ""
        return (
            f"With {counted(size, 'title')}, you can start, but the results will say little. The systems "
            f"start from nothing, and need at least {FEWEST_TO_TRAIN_ON:,}, better tens of thousands."
        )

    def clean(self) -> None:
        options = {engine: self.options_for(engine) for engine in SYSTEMS}
        if self.cleaned_data.pop("first_try"):
            for engine in self._with_presets():
                options[engine].setdefault("preset", "tiny")
        self.cleaned_data["options"] = options
