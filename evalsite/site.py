"""Opening the site for a command that stores something."""

import argparse

from evalsite.environment import start_django


def open_site() -> None:
    """Start Django and bring the database up to date."""
    from django.core.management import call_command

    start_django()
    call_command("migrate", verbosity=0, interactive=False)


def add_project_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--project", metavar="NAME", help="by default the only project, made if there is none"
    )
