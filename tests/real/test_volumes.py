"""Volumes and autoscaling on Azure CNI, with the real disk driver and autoscaler. The tests run in order."""

import pytest

from tests.support.applications import deployment
from tests.support.cluster import assert_all_usable, in_pod, pod_spec
from tests.support.lab import eventually
from tests.support.models import pool

pytestmark = [pytest.mark.booted, pytest.mark.long, pytest.mark.real]

AUTOSCALER = {
    "name": "cluster-autoscaler",
    "enabled": True,
    "pools": [{"name": "burst", "config": {"min-nodes": "0", "max-nodes": "2"}}],
    "config": {
        "scan-interval": "5s",
        **dict.fromkeys(("scale-down-unneeded-time", "scale-down-delay-after-add"), "20s"),
        "unremovable-node-recheck-timeout": "20s",
    },
}
MODEL = {
    "O.orchestratorVersion": None,
    "K.networkPlugin": None,
    "M.count": 1,
    "P.agentPoolProfiles": [pool("general", 1), pool("burst", 0, customNodeLabels={"work": "burst"})],
    "K.addons": [AUTOSCALER],
}


@pytest.fixture(scope="module")
def lab(new_real_lab):
    lab = new_real_lab(MODEL)
    try:
        lab.up()
        yield lab
    finally:
        lab.destroy()


def roll_out(lab, name):
    status = lab.run("kubectl", "rollout", "status", f"deployment/{name}", "--timeout=420s", ok=None)
    assert status.returncode == 0, lab.kubectl("events")


def volumes(lab):
    return [disk for disk in lab.resources("Microsoft.Compute/disks") if disk["name"].startswith("pvc-")]


def assert_nothing_is_attached_to(lab, nodes):
    assert not {each["spec"]["nodeName"] for each in lab.get("volumeattachments")["items"]} & set(nodes)


def test_pods_have_the_nics_addresses_and_reach_other_nodes(lab, require_real):
    require_real(lab, "azure-cni")
    lab.apply(deployment("client", pod_spec("sleep inf")))
    roll_out(lab, "client")
    (pod,) = lab.get("pods", "--selector", "app=client")["items"]
    held = [each["properties"] for nic in lab.resources("Interfaces") for each in nic["properties"]["ipConfigurations"]]
    assert pod["status"]["podIP"] in [each["privateIPAddress"] for each in held if not each.get("primary")]
    assert "Address" in in_pod(lab, "deployment/client", "nslookup kubernetes.default.svc.cluster.local")


def test_a_volumes_data_follows_its_pod_through_a_roll(lab, require_real):
    require_real(lab, "azuredisk-csi-driver", "csi-provisioner", "csi-attacher", "csi-snapshotter")
    claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    spec = pod_spec("sleep inf", volumes=[{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}])
    spec["containers"][0]["volumeMounts"] = [{"name": "data", "mountPath": "/data"}]
    lab.apply(
        {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "data"}, "spec": claim},
        deployment("keeper", spec | {"nodeSelector": {"agentpool": "general"}}),
    )
    roll_out(lab, "keeper")
    in_pod(lab, "deployment/keeper", "echo written before the roll >/data/note")
    before = lab.agents()
    lab.up({"A.vmSize": "Standard_D4s_v5"})
    # Kubernetes would keep the volume on a node that went without unmounting it, for six minutes.
    eventually(lambda: assert_nothing_is_attached_to(lab, before), 60)
    roll_out(lab, "keeper")
    assert not set(before) & set(lab.agents()) and len(volumes(lab)) == 1
    assert in_pod(lab, "deployment/keeper", "cat /data/note") == "written before the roll\n"


def test_a_larger_claim_grows_its_disk_while_it_is_attached(lab, require_real):
    """Growing its mounted file system too takes CAP_SYS_RESOURCE, which a lab's host may withhold."""
    require_real(lab, "csi-resizer")
    lab.kubectl("patch", "pvc", "data", "--patch", '{"spec": {"resources": {"requests": {"storage": "2Gi"}}}}')

    def has_grown():
        assert [disk["properties"]["diskSizeGB"] for disk in volumes(lab)] == [2]
        assert [volume["spec"]["capacity"]["storage"] for volume in lab.get("pv")["items"]] == ["2Gi"]

    eventually(has_grown)
    assert in_pod(lab, "deployment/keeper", "cat /data/note") == "written before the roll\n"


def test_pending_pods_grow_a_pool_from_zero_and_it_shrinks_again(lab, require_real):
    require_real(lab, "cluster-autoscaler")
    before = lab.agents()
    lab.apply(deployment("burst", pod_spec("sleep inf", nodeSelector={"work": "burst"})))
    roll_out(lab, "burst")
    assert len(lab.agents()) == len(before) + 1
    lab.assert_settled()
    lab.kubectl("delete", "deployment", "burst")

    def has_shrunk():
        assert lab.agents() == before
        assert_all_usable(lab)

    eventually(has_shrunk, 420)


def test_a_refresh_finds_no_change_and_a_destroy_leaves_nothing(lab):
    lab.rerun("--refresh", "--expect-no-changes")
    lab.run("status")
    lab.run("pulumi", "destroy", "--yes", "--skip-preview")
    assert lab.resources() == []
