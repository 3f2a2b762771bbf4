"""The site's settings, on a scratch data folder."""

import atexit
import os
import shutil
import sys
import tempfile

os.environ["EVALSITE_DATA_DIR"] = tempfile.mkdtemp(prefix="evalsite-test-")
atexit.register(shutil.rmtree, os.environ["EVALSITE_DATA_DIR"], ignore_errors=True)
for name in ("DATABASE_URL", "REDIS_URL", "EVALSITE_PUBLIC_URL", "EVALSITE_S3_BUCKET", "EMAIL_URL"):
    os.environ.pop(name, None)
# Every core has a worker of pytest's already, and idle threads of NumPy and PyTorch spin.
for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(name, "1")
if "--postgresql" in sys.argv:
    os.environ["EVALSITE_TEST_POSTGRESQL"] = "1"  # for xdist's workers

from evalsite.settings import *  # noqa: E402, F403
from evalsite.settings import DATA_DIR, DATABASES  # noqa: E402

if os.environ.get("EVALSITE_TEST_POSTGRESQL"):
    # tests/servers.py starts the server and fills in its port.
    DATABASES["default"] = {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": "evalsite",
        "USER": "evalsite",
        "HOST": "127.0.0.1",
        "OPTIONS": {"prepare_threshold": 1},
    }
else:
    # On disk, so that threads and browsers meet real locks. No test here cuts the power, so syncing is off.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] = "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Otherwise each new test client lists all the static files.
WHITENOISE_AUTOREFRESH = True
