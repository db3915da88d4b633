"""Kubernetes's own conformance tests, on a cluster of the default version, network and add-ons."""

import pytest

from tests.support.conformance.images import write_archive
from tests.support.conformance.programs import ensure_programs
from tests.support.conformance.suite import expected_count, run_suite
from tests.support.models import plan, pool

pytestmark = [pytest.mark.booted, pytest.mark.long, pytest.mark.real]

MODEL = {
    "O.orchestratorVersion": None,
    "K.networkPlugin": None,
    "M.count": 1,
    "P.agentPoolProfiles": [pool("general", 2)],
}


@pytest.fixture(scope="module")
def programs():
    return ensure_programs(plan(MODEL).software.kubernetes)


@pytest.fixture(scope="module")
def lab(new_real_lab, require_real, programs):
    lab = new_real_lab(MODEL)
    write_archive(programs, archive := lab.folder.parent / "images.tar")
    try:
        lab.up()
        require_real(lab, "cloud-controller-manager", "azure-cni", "etcd")
        lab.run("image", "load", archive)
        yield lab
    finally:
        lab.destroy()


@pytest.mark.parametrize("serial", [False, True], ids=["parallel", "serial"])
def test_every_conformance_test_passes(lab, programs, serial):
    passed, failed = run_suite(lab, programs, serial=serial)
    assert failed == {}
    assert len(passed) == expected_count(programs, serial=serial)
