"""For the workers that tests start: the real settings, and the jobs of tests/worker/jobs.py."""

from evalsite.settings import *  # noqa: F403
from evalsite.settings import INSTALLED_APPS

INSTALLED_APPS.append("tests.worker")
