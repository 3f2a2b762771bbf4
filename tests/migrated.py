"""An empty, migrated SQLite database. Migrating takes seconds, so it is kept until a migration changes."""

import hashlib
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import django

from tests.paths import ROOT
from tests.production.processes import Processes

KEPT = ROOT / ".pytest_cache" / "migrated"
MIGRATE = "from evalsite.site import empty_sqlite_log, open_site; open_site(); empty_sqlite_log()"


def copy_migrated_database(target):
    sources = [ROOT / "constraints.txt", *sorted(ROOT.glob("*/migrations/*.py"))]
    digest = hashlib.sha256(django.__version__.encode())
    for path in sources:
        digest.update(bytes(path.relative_to(ROOT)) + path.read_bytes())
    kept = KEPT / f"{digest.hexdigest()}.sqlite3"
    if not kept.exists():
        KEPT.mkdir(parents=True, exist_ok=True)
        # Parallel workers may both get here, so the file appears whole or not at all.
        with TemporaryDirectory(dir=KEPT) as folder:
            Processes(Path(folder)).run(sys.executable, "-c", MIGRATE)
            Path(folder, "data", "evalsite.sqlite3").replace(kept)
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(kept, target)
