import os

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from kubewright.cli.markdown import table
from kubewright.lab.seal import why_machines_cannot_boot
from tests.support.lab import LabDriver

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# Hypothesis also draws constants from whichever modules are loaded, so examples would depend on the other tests.
providers._get_local_constants = lambda: providers._local_constants


def pytest_addoption(parser):
    parser.addoption("--update-golden", action="store_true", help="rewrite the golden files; that run still fails")


def pytest_terminal_summary(terminalreporter):
    reports = (report for outcome in ("passed", "failed") for report in terminalreporter.stats.get(outcome, ()))
    if rows := [row for report in reports for name, row in report.user_properties if name == "figure"]:
        cells = ((work, f"{aim:.0f}", f"{took:.1f}", f"{took / aim:.2f}") for work, aim, took in rows)
        terminalreporter.write_line(table(("Work", "Target s", "Measured s", "Ratio"), cells))


@pytest.fixture
def figure(record_property):
    """Notes a time beside its target, for `make bench-booted`. No test fails for being slow."""
    return lambda work, target, seconds: record_property("figure", (work, target, seconds))


def pytest_collection_modifyitems(items):
    """The quick tests come first."""
    items.sort(key=lambda item: (bool(item.get_closest_marker("booted")), bool(item.get_closest_marker("engine"))))


@pytest.fixture(scope="session")
def cannot_run():
    """In CI a test that cannot run fails. Elsewhere it is skipped."""
    return pytest.fail if os.environ.get("CI") else pytest.skip


@pytest.fixture(scope="session")
def new_booted_lab(tmp_path_factory, cannot_run):
    def make(changes=None):
        if obstacle := why_machines_cannot_boot():
            cannot_run(obstacle)
        return LabDriver(tmp_path_factory.mktemp("booted"), boot=True, changes=changes)

    return make
