import re
from collections.abc import Mapping
from typing import Any

from django import forms

from campaigns.protocols.scale import Question, Scale

EXAMPLE = "Appeal: Would you click on this title? | Certainly not | Probably not | Probably | Certainly"
# One digit key for each point.
MOST_POINTS = 9
BEST = re.compile(r"\s*\(best\)$", re.IGNORECASE)


def parse_questions(text: str, first_is_best: bool = False) -> list[Question]:
    questions = []
    for line in filter(str.strip, text.splitlines()):
        head, *points = (part.strip() for part in line.split("|"))
        label, _, asked = (part.strip() for part in head.partition(":"))
        name = re.sub(r"\W+", "_", label.lower()).strip("_")
        if not (name and asked and len(label) <= 60):
            raise forms.ValidationError(f"Start “{head}” with a short name and a colon, as in: {EXAMPLE}")
        if not (2 <= len(points) <= MOST_POINTS and all(points)):
            raise forms.ValidationError(f"Give “{label}” 2 to {MOST_POINTS} labels, each after a | sign.")
        first = bool(BEST.search(points[0])) or (first_is_best and not BEST.search(points[-1]))
        questions.append(Question(name[:100], label, asked, [BEST.sub("", point) for point in points], first))
    if len({question.name for question in questions}) < len(questions):
        raise forms.ValidationError("Give each question a name of its own.")
    return questions


class CustomScale(Scale):
    label = "Your own scale"
    action = "Answer your own questions"
    summary = "Your questions and labels, on one translation at a time."

    class Options(Scale.Options):
        questions = forms.CharField(
            initial=EXAMPLE,
            max_length=5000,
            validators=[parse_questions],  # type: ignore[list-item]
            widget=forms.Textarea({"rows": 3}),
            help_text="One per line: a short name, a colon, the question, then each label after a | sign.",
        )
        best = forms.ChoiceField(
            label="The best answer is",
            choices=[("last", "the last label"), ("first", "the first label")],
            initial="last",
            help_text="For a question that runs the other way, write (best) after its best label.",
        )
        source = forms.BooleanField(label="Show the source", initial=True, required=False)
        reference = forms.BooleanField(label="Show the reference", initial=False, required=False)

    def __init__(self, options: Mapping[str, Any]) -> None:
        super().__init__(options)
        self.shows_source, self.shows_reference = self.options["source"], self.options["reference"]

    def questions(self, picture: bool) -> list[Question]:
        return parse_questions(self.options["questions"], self.options["best"] == "first")
