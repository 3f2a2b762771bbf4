"""The demo study, from nothing to a drafted campaign: its time, and whether NMT_m uses the pictures.

The data folder, the picture features and numba's compiled code all start empty, as on a first start. The
ResNet's download is not counted. Jobs run one at a time, as the site's one runner of long jobs runs them.
"""

import argparse
import os
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

MOST_SECONDS = 600
LEAST_RIGHT = 0.9
MOST_RIGHT_WITHOUT = 0.7  # guessing gets half


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a new data folder to use and keep, to look at the study")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        for name in ("DATABASE_URL", "REDIS_URL", "EVALSITE_S3_BUCKET"):
            os.environ.pop(name, None)
        os.environ["EVALSITE_DATA_DIR"] = str(arguments.keep or Path(scratch, "data"))
        os.environ["EVALSITE_FEATURE_CACHE"] = str(Path(scratch, "features"))
        os.environ["NUMBA_CACHE_DIR"] = str(Path(scratch, "numba"))
        return 0 if measure() else 1


def measure() -> bool:
    from evalsite.site import open_site

    open_site()
    from django.conf import settings

    from evalsite.demo import demo_project
    from scoring.tables import metric_table
    from studies import scheduler, status
    from studies.catalogue import products_named
    from studies.stages import runs_of
    from tests.jobs import run_next
    from training.experiments.picture_check import start_picture_check
    from worker.models import Job

    wall, cpu = time.monotonic(), time.process_time()
    study = scheduler.start_demo(None, demo_project())
    while status.state_of(study) == "running":
        job, before = Job.objects.filter(state=Job.State.QUEUED).last(), time.process_time()
        if run_next():
            print(f"{time.process_time() - before:7.1f} CPU s  {job}", flush=True)
        else:
            time.sleep(settings.JOB_HEARTBEAT_SECONDS)  # the longest wait for the sweeper
            scheduler.advance(study)
    wall, cpu = time.monotonic() - wall, time.process_time() - cpu
    if not study.finished_at:
        sys.exit(" ".join(stage.error for stage in status.statuses_of(study)).strip())
    print(f"The study took {wall:.0f} s (target: under {MOST_SECONDS}), and {cpu:.0f} CPU s.")

    steps = status.steps_of(study)
    table, shares = metric_table(runs_of(steps)), []
    for row in table.rows:
        named = products_named(row.run)
        shares.append(sum(named) / len(named))
        scores = ", ".join(f"{cell.metric.label} {cell.text}" for cell in row.cells)
        print(f"{row.name}: {sum(named)} of {len(named)} ambiguous titles right; {scores}")
    print(f"Targets: NMT_m at least {LEAST_RIGHT:.0%}, the others at most {MOST_RIGHT_WITHOUT:.0%}.")

    nmt_m = steps["train_nmt_m"].model
    assert nmt_m
    check = start_picture_check(None, nmt_m, table.rows[0].run.listing_set)
    run_next()
    check.refresh_from_db()
    for found in check.result["contrasts"]:
        print(
            "NMT_m, {metric}: {own:.1f} with own pictures, {shuffled:.1f} shuffled, p = {p:.4f}".format(
                **found
            )
        )
    resolves = shares[2] >= LEAST_RIGHT and max(shares[:2]) <= MOST_RIGHT_WITHOUT
    return wall < MOST_SECONDS and resolves and check.result["uses_picture"]


if __name__ == "__main__":
    sys.exit(main())
