"""What the protocols with labelled points share."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import override

from campaigns.protocols.base import Protocol, Reading, Shown, require_keys, whole_number
from core.criteria import Criterion, Point


@dataclass(frozen=True)
class Question:
    name: str
    label: str
    text: str
    # The labels of the points 1, 2, 3 and so on.
    points: Sequence[str]
    first_is_best: bool


class Scale(Protocol):
    """Answered as `{"adequacy": 2}`: a point for each question."""

    widget = "scale"

    @abstractmethod
    def questions(self, picture: bool) -> list[Question]:
        """In the annotator's language. With a picture there are at least the questions there are without."""

    def criteria(self) -> list[Criterion]:
        with override("en"):
            questions = self.questions(picture=True)
        return [
            Criterion(
                question.name,
                question.label,
                lower_is_better=question.first_is_best,
                minimum=1,
                maximum=len(question.points),
                points=tuple(Point(value, label) for value, label in enumerate(question.points, 1)),
                about_listing=self.screen_size == 0,
            )
            for question in questions
        ]

    def prompt(self, picture: bool) -> dict[str, Any]:
        return {
            "guide": _("Press the number of your answer, or tap it. The next screen follows at once."),
            "questions": [
                {"name": question.name, "text": question.text, "points": list(question.points)}
                for question in self.questions(picture)
            ],
        }

    def reduce(self, answer: Mapping[str, Any], shown: Shown) -> list[Reading]:
        questions = self.questions(shown.picture)
        require_keys(answer, *(question.name for question in questions))
        position = 0 if shown.texts else None
        return [
            Reading(
                question.name,
                position,
                whole_number(answer[question.name], 1, len(question.points), question.label),
            )
            for question in questions
        ]

    def answer_for(self, qualities: Sequence[float], shown: Shown) -> dict[str, Any]:
        answer = {}
        for question in self.questions(shown.picture):
            share = 1 - qualities[0] if question.first_is_best else qualities[0]
            answer[question.name] = min(len(question.points), 1 + int(share * len(question.points)))
        return answer
