"""`--no-skips` turns a skip into a failure, so that CI notices a missing install. A GPU is excepted."""

import pytest


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail tests that skip, unless they need a GPU")


def forbid(report, config):
    if report.skipped and config.getoption("--no-skips") and "GPU" not in str(report.longrepr):
        report.outcome, report.longrepr = "failed", str(report.longrepr)
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return forbid((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return forbid((yield), collector.config)
