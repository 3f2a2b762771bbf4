"""The part of benchmarks.load in which a training, a large scoring job and an import run beside annotators.

One crowd works throughout: alone, then beside the jobs, then alone again. The jobs are cancelled in between.
"""

import statistics
import threading
import time
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from benchmarks.load_site import ARRIVING_SECONDS, TEAM, served, watch_dashboard
from benchmarks.reporting import report
from tests.production.crowd import Browser, Crowd
from tests.production.site import Site
from tests.servers import Redis, wait_for

LISTINGS = 100_000
ALONE_SECONDS, BUSY_SECONDS = 45, 90
HEAVY = {"training": "a training", "scoring": "a large scoring job", "large_import": "a large import"}
LIGHT = {"small_import": "An import of two rows", "look": "A look", "results": "A small campaign's results"}
# What docker-compose.yml's cpu_shares come to, where the kernel shares the CPU out by session.
SESSION_NICENESS = {"short": 9, "long": 12}


def busy(database: str, share: float = 1) -> list[bool]:
    what = f"{round(TEAM * share)} annotators, {database}"
    with ExitStack() as stack:
        environment = {}
        if database == "postgresql":
            redis = Redis()
            stack.callback(redis.crash)
            environment["REDIS_URL"] = redis.url
        design = {"task": "ranking", "listings": round(3000 * share), "annotators_per_listing": 10}
        one = stack.enter_context(served(database, team=round(TEAM * share), variables=environment, **design))
        if database == "postgresql":
            start_workers(one.site)
        ask = partial(inside, one.site)
        ask("prepare", listings=round(LISTINGS * share))
        arriving = ARRIVING_SECONDS * share
        with Crowd(one.site.port, one.study["links"], pause=3, arriving=arriving) as people:
            lead = Browser(one.site.port, "", people.stop, {"Cookie": f"sessionid={one.study['session']}"})
            watching = threading.Thread(target=watch_dashboard, args=[lead, one.study["campaign"]])
            watching.start()
            time.sleep(arriving)
            alone = waits_during(people, partial(time.sleep, ALONE_SECONDS * share))
            jobs = {name: ask(name) for name in HEAVY}
            beside = waits_during(people, partial(keep_running, one.site, jobs, BUSY_SECONDS * share))
            met = [
                report(f"{title}, from asking to its end", seconds_of(one.site, ask(name)), "s", at_most=5)
                for name, title in LIGHT.items()
            ]
            for name in reversed(HEAVY):
                keep_running(one.site, last := {name: jobs[name]}, 0)
                seconds = seconds_of(one.site, last[name], ask("cancel", pk=last[name]), "cancelled")
                met.append(report(f"Cancelling {HEAVY[name]}", seconds, "s", at_most=5))
            wait_for(partial(ask, "is_idle"), 600)
            alone += waits_during(people, partial(time.sleep, ALONE_SECONDS * share))
        watching.join()
        stored = one.site.call("ledger")
    lost = {key for key, *_ in people.acknowledged} - {key for key, *_ in stored["answers"]}
    errors = people.errors.total() + lead.errors.total() + len(lost) + len(stored["faults"])
    usual, loaded = (statistics.quantiles(waits, n=20)[-1] for waits in (alone, beside))
    return [
        *met,
        report(
            f"{what}, 95th percentile beside the jobs", loaded, "ms", at_most=150, note=f"of {len(beside):,}"
        ),
        report(
            f"  against {usual:.0f} ms alone, of {len(alone):,} requests",
            loaded / usual,
            "times",
            at_most=1.5,
        ),
        report(f"{what}, errors", errors, at_most=0, note=str(dict(people.errors + lead.errors) or "")),
    ]


def inside(site: Site, function: str, **arguments: object) -> int:
    return site.call(f"benchmarks.load_jobs.{function}", **arguments)


def start_workers(site: Site) -> None:
    site.start("evalsite", "sweeper")
    for queue, niceness in SESSION_NICENESS.items():
        with suppress(OSError):
            Path(f"/proc/{site.worker(queue).pid}/autogroup").write_text(str(niceness))


def waits_during(people: Crowd, phase: partial[None]) -> list[float]:
    """In milliseconds, of the requests that end in it."""
    starts = {browser: len(browser.seconds) for browser in people.browsers}
    phase()
    return [1000 * seconds for browser, start in starts.items() for seconds in browser.seconds[start:]]


def keep_running(site: Site, jobs: dict[str, int], seconds: float) -> None:
    """A job that ends is asked for again. It returns once all are at work."""
    deadline = time.monotonic() + seconds
    while True:
        found = {name: site.call("job", pk=pk) for name, pk in jobs.items()}
        for name, job in found.items():
            assert job["state"] != "failed", job["error"] + job["log"]
            if job["state"] == "done":
                jobs[name] = inside(site, name)
        if time.monotonic() > deadline and all(
            j["state"] == "running" and j["message"] for j in found.values()
        ):
            return
        time.sleep(0.5)


def seconds_of(site: Site, pk: int, since: float | None = None, state: str = "done") -> float:
    """Until the job has ended, by default from when it was asked for."""
    wait_for(lambda: site.call("job", pk=pk)["ended_at"], 600)
    job = site.call("job", pk=pk)
    assert job["state"] == state, job["error"] + job["log"]
    return inside(site, "seconds_to_end", pk=pk, since=since)
