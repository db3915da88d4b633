"""What Kubernetes makes in the cluster's resources survives every update."""

import pytest

from tests.support.lab import LabDriver
from tests.support.models import pool

pytestmark = pytest.mark.engine


def theirs(lab):
    """With each VM's disks and each scale set's capacity."""
    found = {}
    for item in lab.resources():
        if item["name"].startswith(("kubernetes", "pvc-")):
            found[item["id"]] = item["properties"]
        elif item["type"] == "Microsoft.Compute/virtualMachines":
            found[item["name"]] = [
                disk["managedDisk"]["id"] for disk in item["properties"]["storageProfile"]["dataDisks"]
            ]
        elif item["type"].endswith("virtualMachineScaleSets"):
            found[item["name"]] = item["sku"]["capacity"]
    return found


def test_rules_routes_disks_and_capacity_survive_updates_with_and_without_refresh(tmp_path):
    pools = [pool("general", 2), pool("steady", 1, availabilityProfile="AvailabilitySet")]
    lab = LabDriver(tmp_path, changes={"M.count": 1, "P.agentPoolProfiles": pools})
    lab.up()
    lab.run("fault", "kubernetes-writes")
    before = theirs(lab)
    assert sorted(
        len(value) if isinstance(value, list) else value for value in before.values() if not isinstance(value, dict)
    ) == [1, 2, 3]
    assert len(before) == 10

    # A tag rewrites every resource that has tags, and a resize the master.
    since = len(lab.journal())
    lab.up({"tags": {"a": "b"}, "M.vmSize": "Standard_D4s_v5"})
    assert {"update master-0", "update master-nsg", "update master-routetable"} <= set(lab.writes(since))
    assert theirs(lab) == before
    lab.rerun("--refresh", "--expect-no-changes")
    lab.run("pulumi", "config", "set", "--path", "apiModel.tags.a", "c")
    lab.rerun("--refresh")
    assert theirs(lab) == before

    lab.run("pulumi", "destroy", "--yes", "--skip-preview")
    assert lab.resources() == []
