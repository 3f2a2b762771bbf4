"""Whether this site can run an engine or a kind of translator."""

from translation.engines.description import Engine
from translation.translators.base import Kind
from worker.jobs import has_gpu_worker_for


def is_available(kind: Engine | Kind) -> bool:
    return kind.installed or has_gpu_worker_for(kind.queue)


def require_available(kind: Engine | Kind) -> None:
    if not is_available(kind):
        kind.check_installed()
