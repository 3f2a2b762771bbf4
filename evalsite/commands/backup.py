import argparse
import sys
from pathlib import Path

from core.wording import counted
from evalsite.environment import start_django
from evalsite.site import explaining_the_bucket, explaining_the_database


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="the ZIP archive to write")


def run(arguments: argparse.Namespace) -> None:
    # Without migrating: a backup is what one makes before an upgrade.
    start_django()
    from evalsite.backup.archive import write_backup

    with explaining_the_database(), explaining_the_bucket():
        manifest, lacking = write_backup(arguments.file)
    print(f"Wrote {manifest.row_count:,} rows and {len(manifest.files):,} files to {arguments.file}.")
    if lacking:
        print(
            f"Warning: the archive lacks {counted(len(lacking), 'file')} that the database names, such as "
            f"{lacking[0]}. Check that EVALSITE_DATA_DIR and the S3 variables are the site's.",
            file=sys.stderr,
        )
