"""`--no-skips` turns a skip into a failure, so that CI notices a missing install."""

import pytest

# What no install can give a machine.
EXCUSES = ("GPU", "no public test data", "cannot mount a tmpfs")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail tests that skip for want of an install")


def forbid(report, config):
    if report.skipped and config.getoption("--no-skips"):
        reason = str(report.longrepr)
        if not any(excuse in reason for excuse in EXCUSES):
            report.outcome, report.longrepr = "failed", reason
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return forbid((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return forbid((yield), collector.config)
