import argparse

from evalsite.site import join_site

QUEUES = ("short", "long", "gpu")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--queues", nargs="+", choices=QUEUES, default=QUEUES, help="the queues to serve; by default all"
    )


def run(arguments: argparse.Namespace) -> None:
    join_site()
    from worker.process import work

    print(f"Serving the queues: {', '.join(arguments.queues)}.", flush=True)
    work(arguments.queues)
