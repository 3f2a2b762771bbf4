"""A worker's own disk: a folder for each attempt, which goes even if the attempt is killed."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from django.utils.crypto import salted_hmac

from worker.attempts import Attempt
from worker.models import Job


@contextmanager
def scratch_folder(attempt: Attempt) -> Iterator[Path]:
    remove_abandoned()
    prefix = _prefix(attempt.job.pk, attempt.job.attempt)
    with TemporaryDirectory(prefix=prefix, ignore_cleanup_errors=True) as scratch:
        yield Path(scratch)


def remove_abandoned() -> None:
    # Listed before the jobs are, or a folder made in between would be taken for a dead one.
    found = list(Path(gettempdir()).glob(f"{_prefix()}*"))
    # A job that has ended may still be tidying up, but needs its folder no longer.
    running = Job.objects.filter(state=Job.State.RUNNING).values_list("id", "attempt")
    in_use = tuple(_prefix(job_id, number) for job_id, number in running)
    for folder in found:
        if not folder.name.startswith(in_use):
            shutil.rmtree(folder, ignore_errors=True)


def _prefix(*numbers: int) -> str:
    site = salted_hmac("scratch", "").hexdigest()[:8]
    return f"evalsite-{site}-" + "".join(f"{number}-" for number in numbers)
