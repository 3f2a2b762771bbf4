from django import forms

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

    def may_lack_pictures(self) -> bool:
        return any(map(lacks_pictures, self.offered["test_set"]))

    def too_little(self) -> str:
        """A warning about the chosen training sets or, before a choice, about all that are offered."""
        offered, ids = self.offered["training_sets"], set(map(str, self["training_sets"].value() or ()))
        chosen = [one for one in offered if str(one.pk) in ids]
        if (size := sum(one.size for one in chosen or offered)) >= FEWEST_TO_TRAIN_ON:
            return ""
        return (
            f"With {counted(size, 'title')}, there is too little to train on. The systems start from "
            f"nothing, and need at least {FEWEST_TO_TRAIN_ON:,}, better tens of thousands."
        )

    def clean(self) -> None:
        self.cleaned_data["options"] = {engine: self.options_for(engine) for engine in SYSTEMS}
