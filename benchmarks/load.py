"""What annotators cost the server, and how long they wait, over HTTP on loopback. It needs Linux's /proc.

python -m benchmarks.load [cost] [million] [crowd] [page] [--database sqlite|postgresql]

SQLite is served by `evalsite serve`, and PostgreSQL by gunicorn as in docker-compose.yml. The annotators are
simulated; every listing has a picture.
"""

import argparse
import gzip
import html
import json
import os
import re
import secrets
import signal
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import Request, urlopen

from benchmarks.reporting import report
from tests.production.crowd import HEADERS, Browser, Crowd, Stop
from tests.production.site import Site
from tests.services import PostgreSQL, free_port, listens, wait_for

TEAM = 200
ROUNDS = 11
# Whole blocks for each of ten annotators, whichever the protocol.
ROUND_JUDGMENTS = 300
CROWD_SECONDS = 70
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
def served(database: str, past: int = 0, **design: object) -> Iterator[Served]:
    with ExitStack() as stack:
        environment, pids = {}, []
        if database == "postgresql":
            server = PostgreSQL(durable=True)
            stack.callback(server.remove)
            environment, pids = {"DATABASE_URL": server.new_database()}, [server.pid]
        site = stack.enter_context(
            Site(Path(stack.enter_context(tempfile.TemporaryDirectory())), **environment)
        )
        study = site.call("open_study", team=TEAM, **design)
        if past:
            study["judgments"] = site.call("benchmarks.load_history.add_judgments", per_listing=past)
        web = site.gunicorn() if database == "postgresql" else site.serve()
        yield Served(site, study, [web.pid, *pids])


def median_costs(*sites: Served) -> list[list[float]]:
    """The sites take turns, so that they meet the same machine. The first round warms them up."""
    rounds = [[one.cost() for one in sites] for _ in range(ROUNDS + 1)][1:]
    return [sorted(costs, key=sum)[ROUNDS // 2] for costs in zip(*rounds, strict=True)]


def cost(database: str) -> list[bool]:
    met = []
    for task in ("adequacy", "ranking"):
        with served(database, task=task, listings=3000, annotators_per_listing=40) as one:
            ours, bare = median_costs(one, Bare(one.site, one.study, one.pids))
        what = f"CPU for a judgment, {database}, {task}"
        share = f"of which PostgreSQL {ours[1]:.2f}" if ours[1:] else ""
        met += [
            report(what, sum(ours), "ms", at_most=5, note=share),
            # The 5 ms were set on a machine where the bare endpoint cost 3.3 ms.
            report(
                f"  against a bare endpoint's {sum(bare):.2f} ms",
                sum(ours) / sum(bare),
                "times",
                at_most=5 / 3.3,
            ),
        ]
    return met


def million(database: str) -> list[bool]:
    design = {"task": "ranking", "listings": 22_000, "annotators_per_listing": 50}
    with served(database, **design) as new, served(database, past=46, **design) as old:
        fresh, late = median_costs(new, old)
        what = f"{database}, after {old.study['judgments']:,} rankings"
    return [
        report(
            f"CPU for a judgment, {what}: {sum(late):.2f} ms, against {sum(fresh):.2f}",
            sum(late) / sum(fresh),
            "times",
            at_most=1.2,
        )
    ]


def watch_dashboard(lead: Browser, campaign: int) -> None:
    """As the page does: it loads itself again at intervals, and then the charts that have changed."""
    with suppress(Stop):
        while not lead.stop.is_set():
            page = lead.request(f"/campaigns/{campaign}/results/").decode()
            for chart in set(re.findall(r'<img src="(/campaigns/[^"]+)"', page)) - lead.seen:
                lead.request(html.unescape(chart))
                lead.seen.add(chart)
            lead.stop.wait(DASHBOARD_SECONDS)


def crowd(database: str) -> list[bool]:
    with served(database, task="ranking", listings=3000, annotators_per_listing=5) as one:
        if database == "postgresql":
            one.site.worker("short", "long")
            one.site.start("evalsite", "sweeper")
        with Crowd(one.site.port, one.study["links"], pause=3, arriving=ARRIVING_SECONDS) as people:
            lead = Browser(one.site.port, "", people.stop, {"Cookie": f"sessionid={one.study['session']}"})
            watching = threading.Thread(target=watch_dashboard, args=[lead, one.study["campaign"]])
            watching.start()
            time.sleep(CROWD_SECONDS)
        watching.join()
        stored = one.site.call("ledger")
    waits = [1000 * seconds for browser in people.browsers for seconds in browser.seconds]
    what = f"{TEAM} annotators, {database}"
    print(
        f"{what}: {len(people.acknowledged):,} judgments and {len(waits):,} requests in {CROWD_SECONDS} s, "
        f"median {statistics.median(waits):.0f} ms; "
        f"the lead loaded {len(lead.seconds) - len(lead.seen)} dashboards and {len(lead.seen)} charts"
    )
    lost = {key for key, *_ in people.acknowledged} - {key for key, *_ in stored["answers"]}
    errors = people.errors + Counter(
        {"lost": len(lost), **{name: abs(n) for name, n in stored["faults"].items()}}
    )
    errors += Counter({f"the lead's {name}": n for name, n in lead.errors.items()})
    return [
        report(f"{what}, 95th percentile", statistics.quantiles(waits, n=20)[-1], "ms", at_most=150),
        report(f"{what}, errors", errors.total(), at_most=0, note=str(dict(errors) or "")),
    ]


def page(database: str) -> list[bool]:
    """Every byte until the first screen is there, with headers, under the heaviest of the widgets."""
    with served(database, task="error_spans") as one:
        link = one.site.url + one.study["links"][0]
        waiting, sizes = (
            [Request(link, None, HEADERS), Request(f"{link}screens/", b'{"history": true}', HEADERS)],
            {},
        )
        while waiting:
            request = waiting.pop()
            if request.full_url not in sizes:
                with urlopen(request) as response:
                    body = response.read()
                sizes[request.full_url] = len(body) + len(bytes(response.headers))
                if response.headers["Content-Encoding"] == "gzip":
                    body = gzip.decompress(body)
                text = body.decode(errors="ignore").replace(
                    "`./widgets/${name}.js`", 'from "./widgets/spans.js"'
                )
                found = re.findall(r'(?:href=|src=|from )"([^"]+\.(?:css|js|svg))"', text)
                waiting += [Request(urljoin(request.full_url, path), None, HEADERS) for path in found]
    assert any(url.endswith("spans.js") for url in sizes)
    return [
        report(
            f"An annotator's first page, in {len(sizes)} requests",
            sum(sizes.values()) / 1000,
            "kB",
            at_most=60,
        )
    ]


PARTS = {"cost": cost, "million": million, "crowd": crowd, "page": page}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=PARTS, help=", ".join(PARTS))
    parser.add_argument("--database", choices=["sqlite", "postgresql"])
    arguments = parser.parse_args()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that the servers are stopped
    databases = [arguments.database] if arguments.database else ["sqlite", "postgresql"]
    met = [
        result
        for part in arguments.parts
        for database in databases[: 1 if part == "page" else None]
        for result in PARTS[part](database)
    ]
    sys.exit(not all(met))
