"""The questions asked before the work: one a line, with any choices after | signs."""

from collections import Counter
from dataclasses import dataclass

from campaigns.models import Campaign


def parse_questionnaire(text: str) -> dict[str, list[str]]:
    """Question to choices. A question without choices takes free text."""
    lines = ([part.strip() for part in line.split("|")] for line in text.splitlines())
    return {question: [choice for choice in choices if choice] for question, *choices in lines if question}


@dataclass(frozen=True)
class AnswerCounts:
    question: str
    # The commonest answer first.
    counts: list[tuple[str, int]]
    answered: int


def tally_questionnaire(campaign: Campaign) -> list[AnswerCounts]:
    """What the annotators whose judgments count said."""
    annotators = campaign.annotators.filter(excluded_at=None, failed_test=False, answer_count__gt=0)
    replies = list(annotators.values_list("questionnaire_answers", flat=True))
    tallies = []
    for question in parse_questionnaire(campaign.questionnaire):
        # "German" and "german" are one answer, spelt as it first was.
        spellings: dict[str, str] = {}
        answers = [reply[question] for reply in replies if reply.get(question)]
        counts = Counter(spellings.setdefault(answer.casefold(), answer) for answer in answers)
        tallies.append(AnswerCounts(question, counts.most_common(), len(answers)))
    return tallies
