"""The `evalsite` command. A subcommand is a module of `evalsite.commands` with `add_arguments` and `run`."""

import argparse
import io
import sys
from importlib import import_module

from core.errors import Refusal
from evalsite import __version__
from exchange.formats.flags import in_command
from exchange.formats.text import reporting_encodings

# Only the chosen module is imported, so that the commands for plain files start without Django.
COMMANDS = {
    "serve": "Serve the site on this machine, with a worker for its background jobs.",
    "demo": "Add the demo project and print an annotator's link.",
    "import_listings": "Import a file of listings, products or documents, with their pictures.",
    "score": "Score translations against references.",
    "check": "Find wrong numbers, units, terms and markup in translations, without references.",
    "analyze": "Say which system is better, from a file of judgments.",
    "decide": "Say whether a candidate can replace the baseline, from a file of judgments.",
    "plan": "Work out how many listings, products or segments a campaign needs.",
    "train": "Train a translation system on plain files.",
    "translate": "Translate a file with a service, an LLM, a Hub model or a trained model.",
    "backup": "Write the database and all files to one archive.",
    "restore": "Fill an empty site from a backup.",
    "setup": "Bring the database up to date, and print the link that makes the first account.",
    "sign_in_link": "Print a one-use link that signs an account in, without password or sign-on.",
    "worker": "Run background jobs.",
    "sweeper": "Queue again the jobs that a worker or the broker dropped.",
    "manage": "Run one of Django's management commands.",
}


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Under an ASCII locale, a name that cannot be printed must not fail a command whose work is done.
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = argparse.ArgumentParser(prog="evalsite", description="Human evaluation of machine translation.")
    parser.add_argument("--version", action="version", version=f"evalsite {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        if argv[:1] == [name]:
            module = import_module(f"evalsite.commands.{name}")
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run)
    arguments = parser.parse_args(argv)
    token = in_command.set(True)
    try:
        with reporting_encodings(lambda note: print(f"Note: {note}", file=sys.stderr)):
            return arguments.run(arguments) or 0
    except Refusal as refusal:
        print(f"evalsite: {refusal}", file=sys.stderr)
        return 1
    except OSError as error:
        about = f"{error.filename}: " if error.filename else ""
        print(f"evalsite: {about}{error.strerror or error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    finally:
        in_command.reset(token)
