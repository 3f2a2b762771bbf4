from evalsite.study.design import SYSTEMS, Design
from translation.training.forms import DataForm, SetField, given


class StudyForm(DataForm):
    offers = {**DataForm.offers, "monolingual_set": {"reference_count": 0}}

    test_set = SetField(empty_label="Choose…", help_text="It is translated, scored and shown to annotators.")
    monolingual_set = SetField(
        required=False,
        empty_label="None",
        help_text="Listings in the target language. All three systems learn from their back-translation.",
    )

    def clean(self) -> None:
        self.cleaned_data["options"] = {engine: self.options_for(engine) for engine in SYSTEMS}

    def design(self) -> Design:
        return Design(**{name: value for name, value in given(self.cleaned_data).items() if name != "name"})
