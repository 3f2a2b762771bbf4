"""Which jobs a worker runs side by side, and how it watches over each."""

import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress

from django.db import Error as DatabaseError
from django.db import connection

from worker.attempts import Attempt
from worker.execution import JobEnding, beating, carrying_on, claim, end, note_interruption, work
from worker.lanes import JobRoute, Lane, route_of
from worker.leftovers import cancel_and_clean_later
from worker.models import Job, Queue, due_jobs
from worker.runner import Died, Runner, give_way
from worker.scratch import remove_abandoned, scratch_folder

WATCH_SECONDS = 0.25
# For a cancelled job to stop by itself, at its next report of progress.
GRACE_SECONDS = 1.0
# For a cancelled job to remove what it wrote. After that, a clean-up job takes over.
CLEANING_SECONDS = 1.0
# A runner keeps what it has imported, compiled or loaded for the next job of its lane, for so long.
IDLE_SECONDS = 300
# Steps of `nice` below the web server, so that annotators get the CPU first.
NICENESS, HEAVY_NICENESS = 5, 10


class RunnerPool:
    def __init__(self, queues: Sequence[str]) -> None:
        self.queues = queues
        self._lock = threading.Condition()
        self._busy: dict[Runner, JobRoute] = {}
        self._waiting: dict[int, JobRoute] = {}
        self._idle: dict[Lane, tuple[Runner, float]] = {}
        # Where there is no fork, a runner takes seconds to start.
        self._spare = Runner()
        self._is_closed = False

    def fill(self) -> None:
        """Start every waiting job that has room in its lane, the oldest first."""
        waiting = due_jobs().filter(queue__in=self.queues)
        with self._lock:
            wanted = {
                job_id: self._waiting.get(job_id) or route_of(Job.objects.get(pk=job_id))
                for job_id in waiting.values_list("id", flat=True)
            }
            self._waiting = dict(wanted)
            changing = {route.changes for route in self._busy.values()}
            for job_id, route in wanted.items():
                is_full = [busy.lane for busy in self._busy.values()].count(route.lane) >= route.lane.size
                must_wait = is_full or (route.changes and route.changes in changing)
                changing.add(route.changes)
                if not (must_wait or self._is_closed) and (attempt := claim(job_id)):
                    del self._waiting[job_id]
                    runner = self._take_runner(route)
                    threading.Thread(target=self._see_through, args=[attempt, runner], daemon=True).start()

    def wait_until_idle(self) -> None:
        with self._lock:
            self._lock.wait_for(lambda: not self._busy)

    def dismiss_idle(self) -> None:
        """Give back the memory of runners that have had no work for a while."""
        with self._lock:
            for lane, (runner, since) in list(self._idle.items()):
                if time.monotonic() - since > IDLE_SECONDS:
                    del self._idle[lane]
                    runner.stop()

    def close(self) -> None:
        """Stop every runner. Their jobs are left as they are."""
        self._is_closed = True
        with self._lock:
            runners = [*self._busy, *(runner for runner, _ in self._idle.values()), self._spare]
        stopping = [threading.Thread(target=runner.stop) for runner in runners]
        for thread in stopping:
            thread.start()
        for thread in stopping:
            thread.join()

    def _take_runner(self, route: JobRoute) -> Runner:
        runner = self._idle.pop(route.lane)[0] if route.lane in self._idle else None
        while not (runner and runner.is_alive):
            runner, self._spare = self._spare, Runner()
        self._busy[runner] = route
        return runner

    def _see_through(self, attempt: Attempt, runner: Runner) -> None:
        with carrying_on(), beating(attempt):
            ending = self._watch(attempt, runner)
            with self._lock:
                # `close` can make a job fail, and the process would wait forever for a runner made after it.
                if self._is_closed:
                    ending = None
                elif ending and not runner.is_alive:
                    dead, runner = runner, self._take_runner(self._busy[runner])
                    del self._busy[dead]
            if ending:
                _end(attempt, ending, runner)
        with carrying_on(), self._lock:
            lane = self._busy.pop(runner).lane
            self._lock.notify_all()
            if lane in self._idle:
                runner.stop()
            else:
                self._idle[lane] = runner, time.monotonic()
            # No new message will come for the jobs that were waiting for this lane.
            if self._waiting:
                self.fill()
        connection.close()

    def _watch(self, attempt: Attempt, runner: Runner) -> JobEnding | None:
        runner.begin(_work_in_runner, attempt)
        grace = GRACE_SECONDS + self._busy[runner].winding_down
        while not runner.has_ended(WATCH_SECONDS):
            if not _is_wanted(attempt) and not runner.has_ended(grace):
                runner.stop()
        try:
            return runner.answer()
        except Died as death:
            if self._is_closed:
                return None
            if not _is_wanted(attempt):
                return JobEnding(Job.State.CANCELLED)
            note_interruption(attempt, death)
            return None


def _end(attempt: Attempt, ending: JobEnding, runner: Runner) -> None:
    runner.begin(_end_in_runner, attempt, ending)
    is_slow = ending.state == Job.State.CANCELLED and not runner.has_ended(CLEANING_SECONDS)
    if is_slow and attempt.row.exists():
        runner.stop()
        cancel_and_clean_later(attempt)
    else:
        runner.answer()


def _is_wanted(attempt: Attempt) -> bool:
    """False once the job is cancelled or another worker has it. A finished job may still be tidying up."""
    states = [Job.State.RUNNING, Job.State.DONE]
    own = Job.objects.filter(pk=attempt.job.pk, attempt=attempt.job.attempt, state__in=states)
    with suppress(DatabaseError):
        return own.filter(cancel_requested=False).exists()
    connection.close()
    return True


def niceness_of(job: Job) -> int:
    if (job.traits.bulk or job.traits.in_turn) and job.queue == Queue.SHORT:
        # Annotators wait while it holds SQLite's write lock, and would wait longer if it lacked the CPU.
        return 0 if connection.vendor == "sqlite" else NICENESS
    return HEAVY_NICENESS if job.queue != Queue.SHORT or job.traits.shared else NICENESS


def _work_in_runner(attempt: Attempt) -> JobEnding | None:
    """Every temporary file goes into the attempt's folder, since a runner that is killed removes none."""
    give_way(niceness_of(attempt.job))
    with scratch_folder(attempt) as folder:
        usual, tempfile.tempdir = tempfile.tempdir, str(folder)
        try:
            return work(attempt)
        finally:
            tempfile.tempdir = usual


def _end_in_runner(attempt: Attempt, ending: JobEnding) -> None:
    end(attempt, ending)
    remove_abandoned()
