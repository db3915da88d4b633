"""The private example: masters in a scale set across zones, an availability-set pool and a Spot pool."""

import json

import pytest

from tests.support.cluster import assert_all_usable, in_pod, on_host, start_pod, voting_members
from tests.support.lab import eventually
from tests.support.models import EXAMPLE

pytestmark = [pytest.mark.booted, pytest.mark.long]

PRIVATE = json.loads((EXAMPLE.parent / "private-with-mixed-pools.json").read_text())


@pytest.fixture(scope="module")
def lab(new_booted_lab):
    lab = new_booted_lab({"properties": PRIVATE["properties"]})
    try:
        lab.up()
        yield lab
    finally:
        lab.destroy()


def test_every_node_is_usable_and_the_api_has_no_public_address(lab):
    nodes = assert_all_usable(lab)
    zones = [
        nodes[name]["metadata"]["labels"].get("topology.kubernetes.io/zone") for name in lab.masters() + lab.agents()
    ]
    assert zones == ["westeurope-1", "westeurope-2", "westeurope-3", "westeurope-2", "0", "0"]
    assert sorted(voting_members(lab, lab.masters()[0])) == lab.masters()
    assert lab.outputs()["apiServerUrl"] == "https://10.240.255.15:6443"
    assert [len(lab.resources(kind)) for kind in ("publicIPAddresses", "loadBalancers", "securityRules")] == [1, 1, 0]


def test_the_host_reaches_the_private_api_with_the_labs_kubeconfig(lab):
    assert on_host(lab, lab.run("kubeconfig").stdout, "get", "--raw=/readyz") == "ok"
    assert "ana" in on_host(lab, lab.run("kubeconfig", "--user", "ana").stdout, "auth", "whoami")


def test_pods_reach_each_other_across_the_two_kinds_of_pool_which_have_their_disks(lab):
    spot, steady, _ = lab.agents()
    start_pod(lab, "web", steady, "echo hello >index.html && exec httpd -f")
    start_pod(lab, "client", spot)
    address = lab.get("pod", "web")["status"]["podIP"]
    assert eventually(lambda: in_pod(lab, "client", f"wget -T 3 -qO- {address}"), 30) == "hello\n"
    sizes = "for disk in /dev/disk/azure/scsi1/*; do echo $(($(blockdev --getsize64 $disk) >> 30)); done"
    assert [lab.shell(node, sizes).split() for node in (spot, steady)] == [["16", "32"], ["128"]]


def test_a_master_that_calls_its_own_load_balancer_sometimes_gets_no_answer(lab):
    """The hairpin limit, which is why masters never do."""
    tries = "for _ in {1..40}; do curl -sko /dev/null -m 1 https://10.240.255.15:6443/readyz; echo $?; done | sort -u"
    assert lab.shell(lab.masters()[0], tries).split() == ["0", "28"]


def test_an_availability_set_pool_shrinks_by_its_last_vm_and_an_evicted_spot_vm_is_replaced(lab):
    spot, kept, _ = lab.agents()
    lab.run("fault", "delete-vm", spot)
    lab.up({"A.count": 1})
    new_spot, left = lab.agents()
    assert (left, new_spot != spot) == (kept, True)
    eventually(lambda: assert_all_usable(lab))
    assert lab.get("pod", "web")["status"]["phase"] == "Running"
    lab.assert_settled()
