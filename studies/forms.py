from django import forms

from studies.design import SYSTEMS, lacks_pictures
from training import pickers
from training.forms import DataForm, SetField


class StudyForm(DataForm):
    test_set = SetField(
        pickers.real, empty_label="Choose…", help_text="It is translated, scored and shown to annotators."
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

    def clean(self) -> None:
        self.cleaned_data["options"] = {engine: self.options_for(engine) for engine in SYSTEMS}
