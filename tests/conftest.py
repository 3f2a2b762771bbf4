import os
from pathlib import Path

import pytest
from django.core.cache import cache
from hypothesis import settings

from tests import make
from tests.paths import ROOT

pytest_plugins = [
    "tests.browsers",
    "tests.servers",
    "tests.language_models",
    "tests.judges",
    "tests.skips",
    "tests.speed",
]

# Commands that tests start in a process of their own must use the real settings.
os.environ.pop("DJANGO_SETTINGS_MODULE", None)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public test data, which is read in place."""
    folder = Path(os.environ.get("EVALSITE_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("no public test data: set EVALSITE_TEST_DATA to its folder")
    return folder


@pytest.fixture(autouse=True)
def empty_cache():
    """So that one test's wrong links do not get the next one throttled."""
    cache.clear()


@pytest.fixture(autouse=True)
def no_heartbeat(settings):
    """For jobs in this process: its thread would wait for the lock of the test's own transaction."""
    settings.JOB_HEARTBEAT_SECONDS = 3600


@pytest.fixture
def project(db):
    return make.project()


@pytest.fixture
def admin(project):
    return make.member(project, "admin")


@pytest.fixture
def lead(project):
    return make.member(project, "lead")


@pytest.fixture
def as_admin(admin):
    return make.browser_of(admin)


@pytest.fixture
def as_lead(lead):
    return make.browser_of(lead)


@pytest.fixture
def api(admin):
    """A client of the API with an admin's token."""
    return make.api_of(admin)


def pytest_make_parametrize_id(val, argname):
    # Packed files hold the time, and parallel workers must agree on every test's name.
    return argname if isinstance(val, bytes) else None
