import argparse
from pathlib import Path

from evalsite.environment import start_django
from evalsite.site import explaining_the_database


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="the ZIP archive to write")


def run(arguments: argparse.Namespace) -> None:
    # Without migrating: a backup is what one makes before an upgrade.
    start_django()
    from evalsite.backup.writing import write_backup

    with explaining_the_database():
        manifest = write_backup(arguments.file)
    print(f"Wrote {manifest.row_count:,} rows and {len(manifest.files):,} files to {arguments.file}.")
