import argparse
from pathlib import Path

from evalsite.environment import start_django
from evalsite.site import explaining_the_bucket, explaining_the_database


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="an archive that evalsite backup wrote")


def run(arguments: argparse.Namespace) -> None:
    start_django()
    from evalsite.backup.restore import restore_backup

    with explaining_the_database(), explaining_the_bucket():
        manifest = restore_backup(arguments.file)
    made = manifest.created_at[:16].replace("T", " ")
    print(f"Restored {manifest.row_count:,} rows and {len(manifest.files):,} files, as of {made} UTC.")
