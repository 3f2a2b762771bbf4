from campaigns.models.design import Campaign, Candidate, Example, Pin, Task
from campaigns.models.work import Annotator, Arm, Assignment, Judgment, Mark, Need, Screen

__all__ = [
    "Annotator", "Arm", "Assignment", "Campaign", "Candidate", "Example", "Judgment", "Mark", "Need", "Pin",
    "Screen", "Task",
]  # fmt: skip
