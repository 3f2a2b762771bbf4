"""The site that benchmarks.load measures, and its lead."""

import html
import json
import os
import re
import secrets
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

from tests.production.crowd import Browser, Stop
from tests.production.site import Site
from tests.servers import PostgreSQL, free_port, listens, wait_for

TEAM = 200
# Whole blocks for each of ten annotators, whichever the protocol.
ROUND_JUDGMENTS = 300
# The time that a block takes, so that not everybody asks for the next one at once.
ARRIVING_SECONDS = 30
DASHBOARD_SECONDS = 5


@dataclass
class Served:
    site: Site
    study: dict
    # The web server and, if it is a process, the database.
    pids: list[int]

    def __post_init__(self) -> None:
        self.browsers = [Browser(self.site.port, link) for link in self.study["links"][:10]]

    def judge_one(self, browser: Browser) -> None:
        browser.judge_one()

    def cost(self) -> list[float]:
        """CPU milliseconds of each process for a judgment, with its share of leasing and pictures."""
        before = [cpu_seconds(pid) for pid in self.pids]
        for browser in islice(cycle(self.browsers), ROUND_JUDGMENTS):
            self.judge_one(browser)
        assert not any(browser.errors for browser in self.browsers)
        return [
            (cpu_seconds(pid) - was) * 1000 / ROUND_JUDGMENTS
            for pid, was in zip(self.pids, before, strict=True)
        ]


class Bare(Served):
    """The yardstick, on a site's database. It leases nothing and shows no picture."""

    def __post_init__(self) -> None:
        link, port = self.study["links"][-1], free_port()
        self.screen = json.loads(Browser(self.site.port, link).request(f"{link}screens/", {}))["screens"][0]
        self.pids = [self.site.start(sys.executable, "-m", "benchmarks.load_bare", port).pid, *self.pids[1:]]
        wait_for(lambda: listens(port))
        self.browsers = [Browser(port, link)]

    def judge_one(self, browser: Browser) -> None:
        entry = {"screen": self.screen["token"], "key": secrets.token_hex(20), "answer": {"adequacy": 2}}
        browser.request(f"{browser.link}answers/", entry)


def cpu_seconds(pid: int) -> float:
    """Of a process and its children."""
    ticks = 0
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            values = path.read_text().rpartition(")")[2].split()
            if pid in (int(path.parent.name), int(values[1])):
                ticks += sum(map(int, values[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


@contextmanager
def served(
    database: str, past: int = 0, team: int = TEAM, variables: dict[str, str] | None = None, **design: object
) -> Iterator[Served]:
    with ExitStack() as stack:
        environment, pids = {}, []
        if database == "postgresql":
            server = PostgreSQL(durable=True)
            stack.callback(server.remove)
            environment, pids = {"DATABASE_URL": server.new_database()}, [server.pid]
        site = stack.enter_context(
            Site(Path(stack.enter_context(tempfile.TemporaryDirectory())), **environment, **variables or {})
        )
        study = site.call("open_study", team=team, **design)
        if past:
            study["judgments"] = site.call("benchmarks.load_history.add_judgments", per_listing=past)
        web = site.gunicorn() if database == "postgresql" else site.serve()
        yield Served(site, study, [web.pid, *pids])


def watch_dashboard(lead: Browser, campaign: int) -> None:
    """As the page does: it loads itself again at intervals, and then the charts that have changed."""
    with suppress(Stop):
        while not lead.stop.is_set():
            page = lead.request(f"/campaigns/{campaign}/results/").decode()
            if state := re.search(r'"X-Seen": "([^"]+)"', page):
                lead.headers["X-Seen"] = html.unescape(state[1])
            for chart in set(re.findall(r'<img src="(/campaigns/[^"]+)"', page)) - lead.seen:
                lead.request(html.unescape(chart))
                lead.seen.add(chart)
            lead.stop.wait(DASHBOARD_SECONDS)
