import argparse
import signal
import sys
import time

from evalsite.site import join_site


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The sweeper has no options."""


def run(arguments: argparse.Namespace) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    join_site()
    from worker.execution import carrying_on
    from worker.sweeper import sweep, sweeping

    print("Sweeping.", flush=True)
    with carrying_on():
        sweep()
    with sweeping():
        while True:
            time.sleep(3600)
