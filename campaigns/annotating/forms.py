from typing import Any

from django import forms
from django.core.validators import RegexValidator
from django.utils.translation import gettext as _

from campaigns.models import Campaign
from campaigns.questionnaire import parse_questionnaire
from core.text import UNSTORABLE


class WelcomeForm(forms.Form):
    """The questionnaire and the consent, if the campaign has them."""

    def __init__(self, campaign: Campaign, data: Any = None) -> None:
        super().__init__(data, label_suffix="")
        self.questions = parse_questionnaire(campaign.questionnaire)
        for number, (question, choices) in enumerate(self.questions.items()):
            self.fields[f"question_{number}"] = (
                forms.ChoiceField(
                    label=question,
                    choices=[(c, c) for c in choices],
                    widget=forms.RadioSelect,
                    required=False,
                )
                if choices
                else forms.CharField(label=question, max_length=200, required=False)
            )
        if campaign.consent:
            self.fields["consent"] = forms.BooleanField(label=_("I have read this and agree to take part."))

    def answers(self) -> dict[str, str]:
        return {
            question: self.cleaned_data[f"question_{number}"]
            for number, question in enumerate(self.questions)
        }


class FeedbackForm(forms.Form):
    # JSON can carry half an emoji, which no database stores.
    text = forms.CharField(max_length=5000, validators=[RegexValidator(UNSTORABLE, inverse_match=True)])
