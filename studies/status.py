"""How far a study and each of its stages have come."""

from dataclasses import dataclass

from core.errors import Refusal
from studies.design import Design, require_engines
from studies.models import Step, Study
from studies.stages import Stage, stages_of
from training.curves import time_left
from worker.models import Job
from worker.retries import would_be_refused

WAITING = "waiting"
LOST = "What this step made has been deleted. A later step needs it, so it has to be done again."


@dataclass(frozen=True)
class StageStatus:
    stage: Stage
    step: Step | None
    # Its work has been deleted, and is still needed.
    lost: bool = False

    @property
    def state(self) -> str:
        if self.step is None:
            return WAITING
        state = self.step.job.state if self.step.job else Job.State.DONE
        failed = self.step.refusal or (self.lost and state != Job.State.CANCELLED)
        return Job.State.FAILED if failed else state

    @property
    def time_left(self) -> str:
        return time_left(self.step.model) if self.step and self.step.model else ""

    @property
    def is_done(self) -> bool:
        return self.state == Job.State.DONE

    @property
    def is_stopped(self) -> bool:
        return self.state in (Job.State.FAILED, Job.State.CANCELLED)

    @property
    def error(self) -> str:
        if self.step is None:
            return ""
        if self.lost:
            return LOST
        return self.step.refusal or (self.step.job.error if self.step.job else "")


def steps_of(study: Study) -> dict[str, Step]:
    steps = study.steps.select_related("job", "model").defer("job__log", "job__saved")
    return {step.name: step for step in steps}


def statuses_of(study: Study) -> list[StageStatus]:
    steps, needed = steps_of(study), set[str]()
    statuses = []
    # The last stage comes first: deleted work counts as lost only if an unfinished later stage needs it.
    for stage in reversed(stages_of(study)):
        step = steps.get(stage.name)
        lost = step is not None and not step.refusal and stage.name in needed and stage.is_lost(step)
        statuses.append(status := StageStatus(stage, step, lost))
        if not status.is_done:
            needed.update(stage.needs)
    return statuses[::-1]


def state_of(study: Study) -> str:
    """`done`, `running`, or `stopped` if a step waits to be tried again."""
    if study.finished_at:
        return "done"
    return "stopped" if any(status.is_stopped for status in statuses_of(study)) else "running"


def obstacle_to(study: Study) -> str:
    """Why trying a stopped study again could only fail. Empty if it may work."""
    try:
        require_engines()
        if study.sets:
            Design.of(study).check()
    except Refusal as refusal:
        return f"It cannot go on as things are: {refusal}"
    for status in statuses_of(study):
        job = status.step and status.step.job
        if job and job.can_retry and not status.lost and would_be_refused(job):
            return f"“{status.stage.label}” would end the same way again. Start a new study."
    return ""
