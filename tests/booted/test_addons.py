"""Add-ons on one master and one agent, with a pod network from a chart. The tests build on each other."""

import json

import pytest

from tests.support.cluster import in_pod, start_pod
from tests.support.lab import eventually

pytestmark = [pytest.mark.booted, pytest.mark.long]

AUTOSCALER = {
    "name": "cluster-autoscaler",
    "pools": [{"name": "general", "config": {"min-nodes": "0", "max-nodes": "2"}}],
}


@pytest.fixture(scope="module")
def lab(new_booted_lab):
    lab = new_booted_lab(
        {
            "M.count": 1,
            "A.count": 1,
            "K.networkPlugin": "calico",
            "K.addons": [AUTOSCALER],
            "K.bootstrapTimeoutSeconds": 150,
        }
    )
    try:
        lab.first = lab.up()
        yield lab
    finally:
        lab.destroy()


def releases(lab):
    listed = lab.shell(lab.masters()[0], "KUBECONFIG=/etc/kubernetes/admin.conf /opt/bin/helm list -A -o json")
    return {release["name"] for release in json.loads(listed)}


def test_the_default_addons_are_installed_and_the_lab_names_its_stand_ins(lab):
    assert releases(lab) >= {
        "calico",
        "azuredisk-csi-driver",
        "azurefile-csi-driver",
        "metrics-server",
        "cluster-autoscaler",
    }
    classes = {item["metadata"]["name"] for item in lab.get("storageclasses")["items"]}
    assert classes == {"default", "managed-premium", "managed-standard", "azurefile"}
    assert "A stand-in for tigera-operator" in lab.first.text
    assert "metrics-server" in lab.first.text.partition("stand-ins that run nothing")[2]


def test_pods_reach_each_other_and_dns_through_the_tunnel(lab):
    start_pod(lab, "server", lab.masters()[0], "echo hello >/tmp/index.html; httpd -f -h /tmp")
    start_pod(lab, "client", lab.agents()[0])
    address = lab.get("pod/server")["status"]["podIP"]
    assert eventually(lambda: in_pod(lab, "client", f"timeout 5 wget -qO- {address}"), 30) == "hello\n"
    assert "10.0.0.1" in eventually(lambda: in_pod(lab, "client", "nslookup kubernetes.default.svc.cluster.local"), 30)
    assert not lab.resources("/routes")


def test_an_autoscaled_pool_keeps_its_size_and_an_addon_that_is_off_goes(lab):
    agents = lab.agents()
    lab.up({"A.count": 0, "K.addons": [AUTOSCALER, {"name": "metrics-server", "enabled": False}]})
    assert lab.agents() == agents
    assert "metrics-server" not in releases(lab)
    (scale_set,) = lab.resources("/virtualMachineScaleSets")
    values = json.loads(lab.get("--namespace=kube-system", "configmap/lab-cluster-autoscaler")["data"]["values.json"])
    assert values["autoscalingGroups"] == [{"name": scale_set["name"], "minSize": 0, "maxSize": 2}]


def test_a_cloud_controller_that_keeps_crashing_fails_the_update(lab):
    # With no such program in it, this image's container exits as it starts.
    broken = {"K.customCcmImage": "docker.io/library/busybox:1", "K.bootstrapTimeoutSeconds": 40}
    text = lab.up(broken, ok=False).text
    assert "retire failed" in text
    assert "cloud-controller-manager" in text.partition("Cause:")[2]
