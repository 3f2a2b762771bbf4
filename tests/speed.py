"""Which tests are slow, and what keeps a run short."""

import gc

import pytest
from django.contrib.contenttypes.management import create_contenttypes
from django.db.models.signals import post_migrate

# Browsers, servers, public data, and the site that the walks through every route need.
SLOW_FIXTURES = {
    "chromium",
    "firefox",
    "live_server",
    "llama_server",
    "postgresql",
    "redis",
    "s3_server",
    "data",
    "world",
}
# Tests that start processes, train models, run LaTeX or simulate many campaigns. Longest first.
SLOW_PATHS = (
    "tests/production/test_faults.py",
    "tests/production/test_backup.py",
    "tests/routes/test_accessibility.py",
    "tests/production/",
    "tests/worker/test_contract.py",
    "tests/translation/engines/",
    "tests/translation/translators/test_contract.py",
    "tests/training/",
    "tests/studies/",
    "tests/evalsite/test_variables.py",
    "tests/analytics/test_downloads.py",
    "tests/core/test_latex.py",
    "tests/analytics/test_one_verdict.py",
    "tests/analytics/test_reading_results.py",
    "tests/campaigns/test_any_history.py",
)


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: left out by ./run test without arguments")
    config.addinivalue_line("markers", "browser: drives Chromium or Firefox")


@pytest.fixture(scope="session", autouse=True)
def no_permission_rows():
    """Django would write them all anew after each test that commits, and the site reads none."""
    post_migrate.disconnect(dispatch_uid="django.contrib.auth.management.create_permissions")
    post_migrate.disconnect(create_contenttypes)


def pytest_itemcollected(item):
    if item.nodeid.startswith(SLOW_PATHS) or SLOW_FIXTURES.intersection(item.fixturenames):
        item.add_marker("slow")
    if {"chromium", "firefox"}.intersection(item.fixturenames):
        item.add_marker("browser")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """File by file, so that fixtures are built once. Slow files first, so that workers end together."""
    with_slow_tests = {item.path for item in items if item.get_closest_marker("slow")}

    def place(item):
        listed = [at for at, path in enumerate(SLOW_PATHS) if item.nodeid.startswith(path)]
        return min(listed, default=len(SLOW_PATHS)), item.path not in with_slow_tests, item.path

    items.sort(key=place)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Collecting imports every library, whose objects the garbage collector need never look through."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.set_threshold(20_000)
        gc.enable()
