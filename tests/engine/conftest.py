"""A cluster without machines that is built once for a module, and copied for each of its tests."""

import shutil

import pytest

from tests.support.lab import LabDriver


@pytest.fixture(scope="module")
def first_changes():
    """How the cluster differs from the example. A module overrides this."""
    return


@pytest.fixture(scope="module")
def built(tmp_path_factory, first_changes):
    folder = tmp_path_factory.mktemp("built")
    driver = LabDriver(folder, changes=first_changes)
    driver.up()
    shutil.copytree(driver.folder, folder / "copy", ignore=shutil.ignore_patterns("*.sock"))
    return folder


@pytest.fixture
def lab(built, first_changes):
    """The cluster as its first update left it. `lab.since` is where the journal stood then."""
    driver = LabDriver(built, changes=first_changes)
    shutil.rmtree(driver.folder, ignore_errors=True)
    shutil.copytree(built / "copy", driver.folder)
    driver.write_model()
    driver.since = len(driver.journal())
    return driver
