"""Scoring and deleting a large set. The digest shows whether a change has moved any number."""

from accounts.models import Project, User
from benchmarks.growth.site import cpu_seconds, run_jobs, translated_set
from benchmarks.reporting import report
from listings.models import Listing
from listings.sets import delete_set
from scoring.models import RunScores
from scoring.settings import setup_of
from scoring.tables import table_of
from worker.results import digest


def measure(project: Project, admin: User, share: float) -> list[bool]:
    table_of(setup_of(translated_set(project, 20, 2)))
    run_jobs()  # so that numba has compiled
    count = round(100_000 * share)
    listing_set = translated_set(project, count, 3)
    table_of(setup_of(listing_set))
    scoring = cpu_seconds(run_jobs)
    table, stored = table_of(setup_of(listing_set)), RunScores.objects.filter(run__listing_set=listing_set)
    numbers = [
        [(cell.score, cell.low, cell.high) for row in table.rows for cell in row.cells],
        [(test.difference, test.p) for test in table.tests],
        sorted(digest(one.statistics.tolist()) for one in stored),
    ]
    delete_set(admin, listing_set)
    deleting = cpu_seconds(run_jobs)
    assert not Listing.objects.filter(listing_set=listing_set).exists()
    name = f"{count:,} listings, 3 systems"
    return [
        report(f"{name}: default scores", scoring, "s", at_most=65 * share, note=digest(numbers)[:12]),
        report(f"{name}: deleting", deleting, "s", at_most=6 * share),
    ]
