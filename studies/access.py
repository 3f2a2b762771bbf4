from accounts.access import Visitor, access_owned
from core.errors import Refusal
from studies.models import Study
from worker.models import Job


def access_study(user: Visitor, study_id: int, *, admin: bool = False) -> Study:
    return access_owned(user, Study.objects.all(), study_id, admin=admin)


def job_inputs(job: Job) -> None:
    """For `worker.retries`."""
    if not Study.objects.filter(pk=job.arguments["study_id"]).exists():
        raise Refusal("The study has been deleted.")
