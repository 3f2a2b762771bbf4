import argparse

from evalsite.environment import start_django


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", nargs=argparse.REMAINDER, metavar="COMMAND", help="for example: migrate")


def run(arguments: argparse.Namespace) -> None:
    from django.core.management import execute_from_command_line

    start_django()
    execute_from_command_line(["evalsite manage", *arguments.words])
