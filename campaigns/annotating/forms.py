import time
from typing import Any

from django import forms
from django.core import signing
from django.core.validators import RegexValidator
from django.utils.translation import gettext as _

from accounts.links import new_secret
from campaigns.design.questionnaire import parse_questionnaire
from campaigns.models import Campaign
from campaigns.team import crowd
from campaigns.team.completion import PROLIFIC_PARAMETER, TURK_PARAMETER
from campaigns.team.timesheet import LONGEST_SCREEN_SECONDS
from core.text import UNSTORABLE

TICKET_SALT = "welcome page"


class WelcomeForm(forms.Form):
    """The questionnaire and the consent, if the campaign has them. With `asks_id`, the platform's id too."""

    def __init__(self, campaign: Campaign, data: Any = None, asks_id: bool = False) -> None:
        super().__init__(data, label_suffix="")
        # The ticket names this showing of the page, and says when it began by the server's clock.
        try:
            self.nonce, self.shown_at = signing.loads(self.data.get("ticket", ""), salt=TICKET_SALT)
        except signing.BadSignature:
            self.nonce, self.shown_at = new_secret(), time.time()
        self.ticket = signing.dumps([self.nonce, self.shown_at], salt=TICKET_SALT)
        if asks_id:
            labels = {PROLIFIC_PARAMETER: _("Your Prolific ID"), TURK_PARAMETER: _("Your Worker ID")}
            self.fields["platform_id"] = forms.CharField(
                label=labels.get(campaign.crowd_parameter, _("Your id on the platform that sent you here")),
                help_text=_("Copy it exactly: your payment depends on it."),
                max_length=crowd.LONGEST_VALUE,
                widget=forms.TextInput({"autocapitalize": "off", "spellcheck": "false"}),
            )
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

    def clean_platform_id(self) -> str:
        if not crowd.is_usable(self.cleaned_data["platform_id"]):
            raise forms.ValidationError(_("That is not an id. Copy yours from the platform."))
        return self.cleaned_data["platform_id"]

    def reading_seconds(self) -> float:
        """How long the page was visible, as far as the server's clock allows."""
        try:
            claimed = forms.FloatField(min_value=0).clean(self.data.get("seconds"))
        except forms.ValidationError:
            return 0
        return max(0, min(claimed, time.time() - self.shown_at, LONGEST_SCREEN_SECONDS))

    def answers(self) -> dict[str, str]:
        return {
            question: self.cleaned_data[f"question_{number}"]
            for number, question in enumerate(self.questions)
        }


class FeedbackForm(forms.Form):
    # JSON can carry half an emoji, which no database stores.
    text = forms.CharField(max_length=5000, validators=[RegexValidator(UNSTORABLE, inverse_match=True)])
