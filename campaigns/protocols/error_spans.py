import math
from collections.abc import Mapping, Sequence
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from campaigns.protocols.base import Protocol, Reading, Shown, require_keys, whole_number
from campaigns.protocols.direct_assessment import slider_prompt
from core.criteria import Criterion
from core.errors import Refusal

SEVERITIES = ("minor", "major")
MOST_ERRORS = 100
# The weights of Freitag et al. (2021).
MQM = """\
Accuracy/Mistranslation | 1 | 5
Accuracy/Omission | 1 | 5
Accuracy/Addition | 1 | 5
Accuracy/Untranslated | 1 | 5
Fluency/Grammar | 1 | 5
Fluency/Spelling | 1 | 5
Fluency/Punctuation | 0.1 | 5
Terminology | 1 | 5
Style | 1 | 5
Locale convention | 1 | 5
Non-translation | 25 | 25
Other | 1 | 5"""


def parse_weights(text: str) -> dict[str, dict[str, float]]:
    """Category to severity to weight."""
    weights = {}
    for line in filter(str.strip, text.splitlines()):
        category, *numbers = (part.strip() for part in line.split("|"))
        try:
            row = dict(zip(SEVERITIES, (float(number.replace(",", ".")) for number in numbers), strict=True))
        except ValueError:
            row = {}
        if not (category and row and all(0 <= weight <= 1000 for weight in row.values())):
            raise forms.ValidationError(
                f"Write “{line}” as a category and two weights, such as: Style | 1 | 5"
            )
        weights[category] = row
    return weights


class ErrorSpans(Protocol):
    """Error span annotation (Kocmi et al. 2024), answered as `{"errors": [...], "score": 72}`.

    An error has `start` and `end` (in code points, the end exclusive; both null for an omission),
    `severity`, and `category` (empty without MQM).
    """

    label = "Error spans"
    summary = "Mark minor and major errors and omissions, then score from 0 to 100. MQM categories optional."
    widget = "spans"

    class Options(Protocol.Options):
        mqm = forms.BooleanField(label="Ask for each error's MQM category", initial=False, required=False)
        categories = forms.CharField(
            label="MQM categories",
            initial=MQM,
            max_length=5000,
            validators=[parse_weights],  # type: ignore[list-item]
            widget=forms.Textarea({"rows": 4}),
            help_text="One a line, with the weights of a minor and a major error.",
        )

    def _weights(self) -> dict[str, dict[str, float]]:
        return (
            parse_weights(self.options["categories"])
            if self.options["mqm"]
            else {"": {"minor": 1, "major": 5}}
        )

    def criteria(self) -> list[Criterion]:
        return [
            Criterion(
                "error_span_score", "Score after marking errors", minimum=0, maximum=100, standardise=True
            ),
            Criterion(
                "penalty",
                "MQM penalty" if self.options["mqm"] else "Error penalty",
                lower_is_better=True,
                minimum=0,
            ),
        ]

    def prompt(self, picture: bool) -> dict[str, Any]:
        return {
            **slider_prompt(),
            "guide": _(
                "Select the words of an error, by tapping the first and the last or with the arrow keys and "
                "Shift, and mark it as minor or major. A major error changes the meaning. Then give a score."
            ),
            "instruction": _("Mark the errors, if there are any."),
            "categories": [category for category in self._weights() if category],
            "category": _("Category"),
            "minor": _("Minor"),
            "major": _("Major"),
            "addOmission": _("Mark an omission"),
            "howBad": _("Is the omission minor or major?"),
            "omission": _("Something is missing"),
            "byCharacter": _("Select single characters"),
            "remove": _("Remove"),
        }

    def reduce(self, answer: Mapping[str, Any], shown: Shown) -> list[Reading]:
        require_keys(answer, "errors", "score")
        errors, weights = answer["errors"], self._weights()
        if not isinstance(errors, list) or len(errors) > MOST_ERRORS:
            raise Refusal(f"The errors must be a list of {MOST_ERRORS} at most.")
        for error in errors:
            require_keys(error, "start", "end", "severity", "category")
            if (error["start"], error["end"]) != (None, None):
                start = whole_number(error["start"], 0, len(shown.texts[0]) - 1, "An error's start")
                whole_number(error["end"], start + 1, len(shown.texts[0]), "An error's end")
            if error["severity"] not in SEVERITIES:
                raise Refusal("An error is minor or major.")
            if error["category"] not in list(weights):
                raise Refusal("An error's category must be one of the task's.")
        return [
            Reading("error_span_score", 0, whole_number(answer["score"], 0, 100, "The score")),
            Reading(
                "penalty", 0, math.fsum(weights[error["category"]][error["severity"]] for error in errors)
            ),
        ]

    def answer_for(self, qualities: Sequence[float], shown: Shown) -> dict[str, Any]:
        omission = {"start": None, "end": None, "severity": "major", "category": next(iter(self._weights()))}
        return {"errors": [omission] * round(3 * (1 - qualities[0])), "score": round(100 * qualities[0])}

    def agrees(self, expected: Sequence[Reading], given: Sequence[Reading], tolerance: float) -> bool:
        # Careful annotators draw spans differently, so only the score is compared.
        return super().agrees(expected[:1], given[:1], tolerance)
