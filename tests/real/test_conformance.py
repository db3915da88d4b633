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
# The image `kitten` is built on Debian here. This test mounts it as a volume, reads one of its files, and then expects
# another to name Alpine.
NEEDS_ALPINE = "[sig-node] ImageVolume should succeed with pod and pull policy of Always"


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


def test_every_serial_test_passes(lab, programs):
    passed, failed = run_suite(lab, programs, serial=True)
    assert failed == {}
    assert len(passed) == expected_count(programs, serial=True)


def test_every_other_test_passes_but_the_one_that_needs_alpine(lab, programs):
    passed, failed = run_suite(lab, programs, serial=False)
    assert {name: said for name, said in failed.items() if not name.startswith(NEEDS_ALPINE)} == {}
    (said,) = failed.values()
    assert "Debian GNU/Linux" in said and said.endswith("Alpine Linux")
    assert len(passed) == expected_count(programs, serial=False) - 1
