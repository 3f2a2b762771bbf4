"""The dashboard at the size of the listing study, and with a million simulated judgments.

Times are CPU seconds, except an annotator's wait, which is by the clock.
"""

import os
import re
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from html import unescape
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path

from benchmarks.reporting import report
from evalsite.environment import start_django
from evalsite.site import open_site


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def run_results_job(job_id: int) -> tuple[float, float]:
    """In a process of its own, as a worker: its CPU seconds, imports included, and its peak in GB."""
    start_django()
    from worker.execution import run_job

    seconds = cpu_seconds(lambda: run_job(job_id))
    # getrusage would count the parent's peak too.
    (kilobytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return seconds, int(kilobytes) * 1024 / 1e9


def page_of(browser, campaign) -> str:
    response = browser.get(f"/campaigns/{campaign.pk}/results/details/", SERVER_NAME="localhost")
    assert response.status_code == 200
    return response.content.decode()


def draw_charts(browser, page: str) -> None:
    for address in re.findall(r'<img src="([^"]+/files/[^"]+)"', page):
        assert browser.get(unescape(address), SERVER_NAME="localhost").status_code == 200


def the_listing_study(project, browser) -> list[bool]:
    from benchmarks.judged_campaign import judged_campaign

    first, campaign = (judged_campaign(project, 444, 18, 3, ["adequacy", "ranking"]) for _ in range(2))
    name = "444 listings, 3 systems, 18 annotators"
    report(f"{name}: a server's first page", cpu_seconds(lambda: page_of(browser, first)), "s")
    draw_charts(browser, page_of(browser, first))
    met = report(
        f"{name}: computed and shown", cpu_seconds(lambda: page_of(browser, campaign)), "s", at_most=1
    )
    page = page_of(browser, campaign)
    assert "Alpha is better than Gamma" in page
    report(f"{name}: its four charts", cpu_seconds(lambda: draw_charts(browser, page)), "s")
    return [met]


def a_million_judgments(project, browser) -> list[bool]:
    from benchmarks.judged_campaign import judged_campaign
    from campaigns.assignment.leasing import work_for
    from campaigns.simulation import answer_screen
    from campaigns.team.annotators import add_annotators, start
    from tests.study import careful

    campaign = judged_campaign(project, 33_334, 500, 10)
    assert "Computing the results" in page_of(browser, campaign)
    (annotator,) = add_annotators(campaign, 1)
    start(annotator, {})
    waits = []
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        job = pool.submit(run_results_job, project.jobs.get(kind="results").pk)
        while not job.done():
            for screen in work_for(annotator).screens[:5]:
                started = time.monotonic()
                answer_screen(annotator, screen, careful())
                waits.append(time.monotonic() - started)
                time.sleep(0.3)
        seconds, gigabytes = job.result()
    page = page_of(browser, campaign)
    assert "From 1,000,0" in page and "come in since" in page
    name = "1,000,000 judgments"
    return [
        report(f"{name}: the job", seconds, "s", at_most=15),
        report("  against the aim of half of 8.1 s", seconds, "s", at_most=4.05),
        report(f"{name}: the job's memory", gigabytes, "GB", at_most=1.5),
        report(f"{name}: the slowest of {len(waits)} answers meanwhile", max(waits), "s", at_most=1),
        report(f"{name}: the page", cpu_seconds(lambda: page_of(browser, campaign)), "s", at_most=0.5),
    ]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["EVALSITE_DATA_DIR"] = folder
        os.environ.pop("DATABASE_URL", None)
        os.environ.pop("REDIS_URL", None)
        open_site()
        import_module("evalsite.urls")  # as a server does before it listens
        from tests import make

        project = make.project()
        browser = make.browser_of(make.member(project, "lead"))
        met = [*the_listing_study(project, browser), *a_million_judgments(project, browser)]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
