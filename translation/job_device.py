"""The device on which a job's neural model runs."""

from worker.attempts import Attempt


def record_gpu(attempt: Attempt) -> None:
    """For the Jobs page. If a GPU is there but cannot be used, the job's log says why."""
    from translation.engines.neural.devices import find_gpu  # it imports torch

    gpu = find_gpu()
    attempt.update(device=gpu.device_name[:100])
    if gpu.problem:
        attempt.log(gpu.notice)
