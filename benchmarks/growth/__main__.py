"""Times are CPU seconds."""

import argparse
import os
import sys
from importlib import import_module
from tempfile import TemporaryDirectory

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from evalsite.site import open_site

CASES = ("systems", "refusals", "listings")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=CASES)
    parser.add_argument("--share", type=float, default=1, help="of the full size, such as 0.1")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        os.environ["EVALSITE_DATA_DIR"] = folder
        os.environ.pop("DATABASE_URL", None)
        os.environ.pop("REDIS_URL", None)
        open_site()
        import_module("evalsite.wsgi")  # as a server does before it listens
        from tests import make

        project = make.project()
        admin = make.member(project, "admin")
        cases = [
            import_module(f"benchmarks.growth.{name}") for name in CASES if arguments.only in (name, None)
        ]
        results = [met for case in cases for met in case.measure(project, admin, arguments.share)]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
