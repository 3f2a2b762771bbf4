"""How a job waits for a service: it puts itself off, and frees its runner."""

from translation.translators.errors import Unavailable
from translation.translators.patience import Patience
from worker.attempts import Attempt
from worker.lanes import Footprint

WINDING_DOWN_SECONDS = 60


def footprint_of(connection_id: int | None) -> Footprint:
    """Jobs of one connection take turns, so that its limit on requests holds. A local model has none."""
    if connection_id is None:
        return Footprint()
    return Footprint(changes=f"connection {connection_id}", winding_down=WINDING_DOWN_SECONDS)


class JobPatience(Patience):
    most_tries = 15  # the pauses between them add up to about an hour

    def __init__(self, attempt: Attempt) -> None:
        super().__init__(attempt.log)
        self.attempt, self.failures = attempt, attempt.saved.get("tries", 0)
        # Only `wait` keeps the count, so a job that failed or was cancelled starts at 0 when it is retried.
        attempt.save(tries=0)

    def wait(self, outage: Unavailable, seconds: float) -> None:
        self.attempt.save(tries=self.failures)
        self.attempt.put_off(seconds, str(outage))
