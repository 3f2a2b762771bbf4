"""The site's settings, on a scratch data folder."""

import atexit
import os
import shutil
import tempfile

os.environ["EVALSITE_DATA_DIR"] = tempfile.mkdtemp(prefix="evalsite-test-")
atexit.register(shutil.rmtree, os.environ["EVALSITE_DATA_DIR"], ignore_errors=True)
for name in ("DATABASE_URL", "REDIS_URL", "EVALSITE_PUBLIC_URL"):
    os.environ.pop(name, None)

from evalsite.settings import *  # noqa: E402, F403
from evalsite.settings import DATA_DIR, DATABASES  # noqa: E402

# On disk, so that threads and browsers meet real locks. No test here cuts the power, so syncing is off.
DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
DATABASES["default"]["OPTIONS"]["init_command"] = "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
