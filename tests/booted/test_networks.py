"""The examples of other pod networks and kinds of egress, each on a small cluster of its own."""

import json
from contextlib import contextmanager
from ipaddress import ip_address, ip_network

import pytest

from kubewright.lab import cloud
from tests.support.cluster import assert_all_usable, in_pod, start_pod
from tests.support.lab import eventually
from tests.support.models import EXAMPLE, EXAMPLE_SUBNETS

pytestmark = [pytest.mark.booted, pytest.mark.long]

SERVE = "echo hello >index.html && exec httpd -f"
MIRROR = f"curl --silent --insecure --max-time 3 --noproxy '*' --output /dev/null https://{cloud.MIRROR_HOST}/"


@contextmanager
def booted(new_booted_lab, name):
    lab = new_booted_lab({"properties": json.loads((EXAMPLE.parent / f"{name}.json").read_text())["properties"]})
    try:
        lab.write_model({"K.bootstrapTimeoutSeconds": 180})
        lab.run("up", "--model", lab.model_file, *EXAMPLE_SUBNETS)
        assert_all_usable(lab)
        yield lab
    finally:
        lab.destroy()


def assert_served(lab, server, client, **service):
    """A pod on one node reaches a pod on another by a Service's name. Returns the addresses of both."""
    start_pod(lab, "web", server, SERVE)
    start_pod(lab, "client", client)
    spec = {"selector": {"app": "web"}, "ports": [{"port": 80}], **service}
    lab.apply({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"}, "spec": spec})
    assert eventually(lambda: in_pod(lab, "client", "wget -T 3 -qO- web.default.svc.cluster.local"), 60) == "hello\n"
    pod = [entry["ip"] for entry in lab.get("pod", "web")["status"]["podIPs"]]
    return pod, lab.get("service", "web")["spec"]["clusterIPs"]


def test_azure_cni_with_an_outbound_rule_ssh_and_a_pool_without_iptables(new_booted_lab):
    with booted(new_booted_lab, "azure-cni") as lab:
        general, steady = lab.agents()
        (pod,), _ = assert_served(lab, general, steady)
        (nic,) = lab.resources("virtualMachines/networkInterfaces")
        assert pod in [entry["properties"]["privateIPAddress"] for entry in nic["properties"]["ipConfigurations"][1:]]
        assert lab.resources("/routes") == lab.resources("natGateways") == []
        assert [lab.get("node", node)["status"]["capacity"]["pods"] for node in (general, steady)] == ["17", "30"]
        lab.shell(steady, "! command -v iptables")
        in_pod(lab, "client", f"nc -w 3 {cloud.MIRROR_HOST} 443 </dev/null")
        in_pod(lab, "client", f"nc -w 2 {cloud.METADATA_ADDRESS} 80 </dev/null", ok=False)

        api = lab.outputs()["apiServerUrl"].removeprefix("https://")
        assert lab.from_internet(f"exec 3<>/dev/tcp/{api}/22 && head -c 7 <&3").stdout == "SSH-2.0"
        lab.up({"K.sshAuthorizedRanges": None})
        lab.from_internet(f"exec 3<>/dev/tcp/{api}/22", ok=False)
        lab.assert_settled()


def test_dual_stack(new_booted_lab):
    with booted(new_booted_lab, "dual-stack") as lab:
        pod, service = assert_served(lab, *lab.agents(), ipFamilyPolicy="RequireDualStack")
        assert [ip_address(address).version for address in (*pod, *service)] == [4, 6, 4, 6]
        for address in (pod[1], service[1]):
            assert in_pod(lab, "client", f"wget -T 3 -qO- http://[{address}]/") == "hello\n"
        in_pod(lab, "client", "ping -6 -c 1 -W 3 2001:db8:100::20")
        lab.assert_settled()


def test_ipv6_only(new_booted_lab):
    with booted(new_booted_lab, "ipv6-only") as lab:
        (pod,), (service,) = assert_served(lab, *lab.agents(), *lab.masters())
        assert ip_address(pod) in ip_network("fc00::/48") and ip_address(service) in ip_network("fd00::/108")
        assert cloud.MIRROR_ADDRESS in in_pod(lab, "client", f"nslookup -type=a {cloud.MIRROR_HOST}.")


def test_a_cluster_with_no_public_address_that_can_reach_only_its_proxy(new_booted_lab):
    with booted(new_booted_lab, "closed-network") as lab:
        assert lab.resources("publicIPAddresses") == []
        (master,), (agent,) = lab.masters(), lab.agents()
        for node in (master, agent):
            lab.shell(node, MIRROR, ok=False)
        assert_served(lab, agent, master)
        assert "corp.example.com" in in_pod(lab, "client", "cat /etc/resolv.conf")
        assert agent in lab.shell("jumpbox", "runuser --login azureuser --command 'kubectl get nodes'")
        lab.up({"A.count": 2})
        assert len(assert_all_usable(lab)) == 3


def test_blocked_internet_leaves_azure_and_the_mirror_open(new_booted_lab):
    with booted(new_booted_lab, "blocked-internet") as lab:
        (agent,) = lab.agents()
        lab.shell(agent, MIRROR)
        lab.shell(agent, f"timeout 3 bash -c 'exec 3<>/dev/tcp/{cloud.PROXY_ADDRESS}/3128'", ok=False)
