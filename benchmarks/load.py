"""What annotators cost the server, and how long they wait, over HTTP on loopback. It needs Linux's /proc.

python -m benchmarks.load [cost] [products] [million] [crowd] [busy] [page] [--database NAME] [--small]

SQLite is served by `evalsite serve`, and PostgreSQL by gunicorn as in docker-compose.yml. The annotators are
simulated; every listing has a picture.
"""

import argparse
import gzip
import re
import signal
import statistics
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from urllib.parse import urljoin
from urllib.request import Request, urlopen

from benchmarks.load_busy import busy
from benchmarks.load_site import ARRIVING_SECONDS, TEAM, Bare, Served, served, watch_dashboard
from benchmarks.reporting import report
from tests.production.crowd import HEADERS, Browser, Crowd

ROUNDS = 11
CROWD_SECONDS = 70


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
            # The target is 5 ms where the bare endpoint costs 3.3 ms.
            report(
                f"  against a bare endpoint's {sum(bare):.2f} ms",
                sum(ours) / sum(bare),
                "times",
                at_most=5 / 3.3,
            ),
        ]
    return met


def products(database: str) -> list[bool]:
    """One part of a product (a title, an HTML description or a colour), against a title by itself."""
    met = []
    for task in ("adequacy", "ranking"):
        design = {"task": task, "listings": 1500, "annotators_per_listing": 80}
        with served(database, **design) as titles, served(database, products=True, **design) as parts:
            alone, in_page = map(sum, median_costs(titles, parts))
        what = (
            f"CPU for a part's judgment, {database}, {task}: {in_page:.2f} ms, against a title's {alone:.2f}"
        )
        met.append(report(what, in_page / alone, "times", at_most=1.2))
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
    """Every byte until the first screen is there, with headers, for a product and the heaviest widget."""
    with served(database, task="error_spans", products=True) as one:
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
                found = re.findall(r'(?:href=|src=|from |import\()"([^"]+\.(?:css|js|svg))"', text)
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


PARTS: dict[str, Callable[[str], list[bool]]] = {
    "cost": cost,
    "products": products,
    "million": million,
    "crowd": crowd,
    "busy": busy,
    "page": page,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=PARTS, help=", ".join(PARTS))
    parser.add_argument("--database", choices=["sqlite", "postgresql"])
    parser.add_argument(
        "--small", action="store_true", help="only check that `busy` works, at a tenth of the size"
    )
    arguments = parser.parse_args()
    PARTS["busy"] = partial(busy, share=0.1 if arguments.small else 1)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that the servers are stopped
    databases = [arguments.database] if arguments.database else ["sqlite", "postgresql"]
    met = [
        result
        for part in arguments.parts
        for database in databases[: 1 if part == "page" else None]
        for result in PARTS[part](database)
    ]
    sys.exit(not all(met))
