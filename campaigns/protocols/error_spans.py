import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from campaigns.protocols.base import Protocol, Reading, Shown, require_keys, whole_number
from campaigns.protocols.direct_assessment import slider_prompt
from core.criteria import Criterion
from core.errors import Refusal

SEVERITIES = ("minor", "major", "critical")
# In the place of a severity: the translation only repeats a fault of its source, and is not blamed.
IN_THE_SOURCE = "source"
MOST_ERRORS, MOST_WEIGHT = 1000, 1000
# With the two exceptions of Freitag et al. (2021).
MQM = """\
Accuracy/Mistranslation
Accuracy/Omission
Accuracy/Addition
Accuracy/Untranslated
Fluency/Grammar
Fluency/Spelling
Fluency/Punctuation | 0.1 | 5
Terminology
Style
Locale convention
Non-translation | 25 | 25
Other"""
FOR_LISTINGS = (
    "Number or unit", "Brand", "Product type", "Attribute", "Term", "Untranslated", "Offensive", "Markup",
)  # fmt: skip


def parse_categories(text: str) -> dict[str, list[float]]:
    """Each category with its own weights, from minor up, if it has any."""
    categories = {}
    for line in filter(str.strip, text.splitlines()):
        category, *numbers = (part.strip() for part in line.split("|"))
        try:
            weights = [float(number.replace(",", ".")) for number in numbers]
        except ValueError:
            weights = [math.nan]
        if not category or len(weights) not in (0, 2, 3) or not all(0 <= w <= MOST_WEIGHT for w in weights):
            raise forms.ValidationError(
                f"Write “{line}” as a category, alone or with two weights or three, such as: Style | 1 | 5"
            )
        categories[category] = weights
    return categories


def _weight(label: str, initial: float) -> forms.FloatField:
    return forms.FloatField(label=label, initial=initial, min_value=0, max_value=MOST_WEIGHT)


class ErrorSpans(Protocol):
    """Error span annotation (Kocmi et al. 2024), answered as `{"errors": [...], "score": 72}`.

    An error has `start` and `end` (in code points, the end exclusive; both null for an omission),
    `severity`, and `category` (empty if the task asks for none).
    """

    label = "Error spans"
    action = "Mark the errors"
    summary = "Minor, major or critical, then a score from 0 to 100. Categories and MQM are options."
    widget = "spans"
    marks_errors = True

    class Options(Protocol.Options):
        listing_categories = forms.BooleanField(
            label="Ask for each error's category: brand, number, term and so on",
            initial=False,
            required=False,
            help_text=f"{', '.join(FOR_LISTINGS)}, Other.",
        )
        mqm = forms.BooleanField(label="Ask for each error's MQM category", initial=False, required=False)
        categories = forms.CharField(
            label="MQM categories",
            initial=MQM,
            max_length=5000,
            validators=[parse_categories],  # type: ignore[list-item]
            widget=forms.Textarea({"rows": 4}),
            help_text="One per line. One can have its own weights, from minor up: Style | 0.5 | 2 | 10",
        )
        minor = _weight("Weight of a minor error", 1)
        major = _weight("Weight of a major error", 5)
        critical = _weight("Weight of a critical error", 25)
        critical_errors = forms.BooleanField(label="Offer “critical”", initial=True, required=False)
        source_errors = forms.BooleanField(
            label="Offer “error in the source”, which weighs nothing", initial=True, required=False
        )

        def clean(self) -> None:
            weights = [self.cleaned_data[name] for name in SEVERITIES if name in self.cleaned_data]
            if weights != sorted(weights):
                self.add_error("critical", "A more severe error cannot weigh less.")

    @property
    def severities(self) -> list[str]:
        offered = SEVERITIES if self.options["critical_errors"] else SEVERITIES[:2]
        return [*offered, IN_THE_SOURCE] if self.options["source_errors"] else list(offered)

    @cached_property
    def categories(self) -> dict[str, list[float]]:
        own = parse_categories(self.options["categories"]) if self.options["mqm"] else {}
        if not self.options["listing_categories"]:
            return own or {"": []}
        return {name: own.get(name, []) for name in (*FOR_LISTINGS, *own, "Other")}

    def weight_of(self, error: Mapping[str, Any]) -> float:
        if error["severity"] == IN_THE_SOURCE:
            return 0
        own, at = self.categories[error["category"]], SEVERITIES.index(error["severity"])
        return own[at] if at < len(own) else max([self.options[error["severity"]], *own])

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
        critical = _("A critical error could mislead or harm a buyer, as a wrong size or brand does.")
        return {
            **slider_prompt(),
            "guide": _(
                "Select the words of an error, by tapping the first and the last or with the arrow keys and "
                "Shift, and mark it as minor or major. A major error changes the meaning. Then give a score."
            )
            + (f" {critical}" if self.options["critical_errors"] else ""),
            "most": MOST_ERRORS,
            "severities": self.severities,
            "instruction": _("Mark the errors, if there are any."),
            "categories": [category for category in self.categories if category],
            "category": _("Category"),
            "minor": _("Minor"),
            "major": _("Major"),
            "critical": _("Critical"),
            "source": _("Error in the source"),
            "addOmission": _("Mark an omission"),
            "howBad": _("How severe is the omission?"),
            "omission": _("Something is missing"),
            "byCharacter": _("Select single characters"),
            "remove": _("Remove"),
        }

    def reduce(self, answer: Mapping[str, Any], shown: Shown) -> list[Reading]:
        require_keys(answer, "errors", "score")
        errors = answer["errors"]
        if not isinstance(errors, list) or len(errors) > MOST_ERRORS:
            raise Refusal(f"The errors must be a list of {MOST_ERRORS} at most.")
        for error in errors:
            require_keys(error, "start", "end", "severity", "category")
            if (error["start"], error["end"]) != (None, None):
                start = whole_number(error["start"], 0, len(shown.texts[0]) - 1, "An error's start")
                whole_number(error["end"], start + 1, len(shown.texts[0]), "An error's end")
            if error["severity"] not in self.severities:
                raise Refusal(f"An error's severity is one of: {', '.join(self.severities)}.")
            if error["category"] not in list(self.categories):
                raise Refusal("An error's category must be one of the task's.")
        return [
            Reading("error_span_score", 0, whole_number(answer["score"], 0, 100, "The score")),
            Reading("penalty", 0, math.fsum(map(self.weight_of, errors))),
        ]

    def answer_for(self, qualities: Sequence[float], shown: Shown) -> dict[str, Any]:
        omission = {"start": None, "end": None, "severity": "major", "category": next(iter(self.categories))}
        return {"errors": [omission] * round(3 * (1 - qualities[0])), "score": round(100 * qualities[0])}

    def agrees(self, expected: Sequence[Reading], given: Sequence[Reading], tolerance: float) -> bool:
        # Careful annotators draw spans differently, so only the score is compared.
        return super().agrees(expected[:1], given[:1], tolerance)
