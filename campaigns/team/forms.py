from typing import Any

from django import forms

from campaigns.models import Campaign
from campaigns.team import crowd
from campaigns.team.annotators import MOST_AT_ONCE


class AnnotatorsForm(forms.Form):
    number = forms.IntegerField(
        label="How many", initial=1, min_value=1, max_value=MOST_AT_ONCE, required=False
    )
    names = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="One per line, instead of a number. Pseudonyms are enough.",
    )
    group = forms.CharField(
        max_length=200, required=False, help_text="Such as “translators”. Results can be sliced by group."
    )


class AnnotatorForm(forms.Form):
    name = forms.CharField(max_length=200)
    group = forms.CharField(max_length=200, required=False)


class OpenLinkForm(forms.ModelForm):
    class Meta:
        model = Campaign
        fields = crowd.SETTINGS
        labels = {
            "crowd_size": "Annotators, at most",
            "crowd_parameter": "URL parameter with the annotator's id on the platform",
            "screened_out_code": "Code for those who fail the qualifying test",
            "completion_url": "Return address",
        }
        help_texts = {
            "crowd_size": "Counts those who are working or have finished, but not those who drop out.",
            "crowd_parameter": "PROLIFIC_PID for Prolific, workerId for Mechanical Turk, or else empty. "
            "If the link comes without it, the annotator is asked.",
            "completion_code": "Shown to an annotator who has finished.",
            "completion_url": "Where annotators go at the end. {code} is their code, and {NAME} any "
            "parameter of their link. Prolific needs none.",
        }
        widgets = {"crowd_parameter": forms.TextInput({"list": "parameters"})}

    def __init__(self, data: Any, instance: Campaign) -> None:
        super().__init__(data, instance=instance)
        self.fields["crowd_listings"].label = f"{instance.unit.capitalize()}s per annotator, in each task"
