"""Whether a failed or cancelled job is worth another try."""

from typing import TYPE_CHECKING

from django.utils.module_loading import import_string

from core.errors import Refusal

if TYPE_CHECKING:
    from worker.models import Job

_INPUTS: dict[str, str] = {}


def register_inputs(function: str, *kinds: str) -> None:
    """`function(job)` describes what a job of these kinds reads, and refuses if some of it is gone.

    The description is a JSON value that changes when that data does.
    """
    _INPUTS.update(dict.fromkeys(kinds, function))


def inputs_of(job: "Job") -> object:
    return import_string(_INPUTS[job.kind])(job) if job.kind in _INPUTS else None


def would_be_refused(job: "Job") -> bool:
    """Whether it ended in a `FinalRefusal` of the very data that it would read again."""
    try:
        return "refused_inputs" in job.saved and job.saved["refused_inputs"] == inputs_of(job)
    except Refusal:
        return False


def obstacle_to(job: "Job") -> str:
    """Why a retry could only fail. Empty if it may work."""
    try:
        inputs_of(job)
    except Refusal as refusal:
        return str(refusal)
    return "Trying again would end the same way." if would_be_refused(job) else ""
