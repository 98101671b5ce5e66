"""What all the tests share."""

import signal
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = ["benchmarks.harness.broker", "tests.fixtures.browser", "benchmarks.harness.postgres"]

# The same examples on every run, and no verdict that depends on how busy the machine is.
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

# A shell starts background jobs deaf to Ctrl-C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")


def _refuse_skip(report, config):
    if report.skipped and not hasattr(report, "wasxfail") and config.getoption("--no-skips"):
        report.outcome = "failed"
        report.longrepr = f"{report.longrepr[-1]} (and --no-skips was given)"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _refuse_skip((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _refuse_skip((yield), collector.config)


@pytest.fixture(scope="session")
def command():
    """The start of an argument list that runs `pitwatch` in this environment."""
    return [sys.executable, "-c", "from pitwatch.cli import main; main()"]


@pytest.fixture(scope="session")
def pitwatch(command):
    """Run `pitwatch` with these arguments as a user would, and return the finished process."""

    def run(*arguments, timeout=120, **options):
        line = [*command, *map(str, arguments)]
        return subprocess.run(line, capture_output=True, encoding="utf-8", timeout=timeout, **options)

    return run
