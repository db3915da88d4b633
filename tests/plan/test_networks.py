import json
from ipaddress import IPv4Address, IPv4Network

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kubewright.model.load import ModelSource
from kubewright.model.problems import ModelError
from kubewright.plan.network.security_rules import security_rules
from kubewright.render.listing import rendered_files
from kubewright.review import review
from tests.model.samples.core import GROUP, JUMPBOX
from tests.support.models import errors, full, model, plan, pool, warnings

AZURE, DUAL = {"K.networkPlugin": "azure"}, {"P.featureFlags.enableIPv6DualStack": True}
PROXY, BLOCKED = {"P.proxyProfile.httpProxy": "http://192.0.2.7:3128"}, {"P.featureFlags.blockOutboundInternet": True}
SPOT, SINGLE = {"A.scaleSetPriority": "Spot"}, {"A.availabilityProfile": "AvailabilitySet"}
PROXIMITY = f"{GROUP}/Microsoft.Compute/proximityPlacementGroups/a"


@pytest.mark.parametrize(
    ("changes", "plugin", "policy"),
    [
        ({}, "azure", None),
        ({"K.networkPolicy": "none"}, "kubenet", None),
        ({"K.networkPolicy": "calico"}, "kubenet", "calico"),
        ({"K.networkPolicy": "cilium"}, "cilium", "cilium"),
        ({"K.networkPlugin": "antrea"}, "antrea", "antrea"),
        ({"K.networkPlugin": "azure", "K.networkPolicy": "azure"}, "azure", "calico"),
        (DUAL, "kubenet", None),
    ],
)
def test_an_unset_plugin_is_the_one_that_aks_engine_chose(changes, plugin, policy):
    pods = plan({"K.networkPlugin": None} | changes).pod_network
    assert (pods.plugin, pods.policy) == (plugin, policy)


@pytest.mark.parametrize(
    ("changes", "path", "words"),
    [
        (AZURE | DUAL, "K.networkPlugin", "old bridge mode"),
        (AZURE | {"M.agentSubnet": "10.1.0.0/26"}, "M.agentSubnet", "has 59 addresses. The model has 62, and 62 more"),
        (AZURE | {"M.masterSubnet": "10.1.0.0/26"}, "M.masterSubnet", "The model has 94"),
        (AZURE | {"A.ipAddressCount": 2}, "A.ipAddressCount", "too few"),
        (AZURE | {"A.count": 1000, "K.maxPods": 40}, "P.agentPoolProfiles", "A VNet holds 65536"),
        (
            AZURE | {"K.clusterSubnet": "172.16.0.0/16", "M.vnetCidr": "10.128.0.0/9"},
            "K.clusterSubnet",
            "inside the VNet",
        ),
        ({"K.clusterSubnet": "10.244.0.0/16,fc00::/48"}, "K.clusterSubnet", "have no IPv6"),
        (DUAL | {"K.serviceCidr": "fd00::/108,10.0.0.0/16"}, "K.serviceCidr", "first family"),
        (DUAL | {"K.serviceCidr": "10.0.0.0/16,fd00::/64"}, "K.serviceCidr", "from /108 to /124"),
        (DUAL | {"K.clusterSubnet": "fd12:3456:789a::/48"}, "K.clusterSubnet", "overlaps the VNet's"),
        (DUAL | {"P.featureFlags.enableIPv6Only": True}, "P.featureFlags.enableIPv6Only", "is set too"),
        (DUAL | {"A.count": 110, "K.loadBalancerOutboundIPs": 9}, "P.agentPoolProfiles", "room for 200 nodes"),
        ({"K.outboundType": "loadBalancer", "A.count": 30}, "K.loadBalancerOutboundIPs", "serves 62 machines"),
        ({"K.outboundType": "loadBalancer", "K.allocatedOutboundPorts": 100}, "K.allocatedOutboundPorts", "of 8"),
        ({"K.outboundType": "userDefinedRouting"}, "K.outboundType", "peered with nothing"),
        (BLOCKED, "P.featureFlags.blockOutboundInternet", "could not fetch"),
        ({"P.proxyProfile.httpProxy": "http://me:hunter2@proxy"}, "P.proxyProfile.httpProxy", "user name"),
        (
            {"K.privateCluster.enabled": True, "K.sshAuthorizedRanges": ["192.0.2.0/24"]},
            "K.sshAuthorizedRanges",
            "No ma",
        ),
        (SINGLE | {"A.enableVMSSNodePublicIP": True}, "A.enableVMSSNodePublicIP", "availability set"),
        (SINGLE | {"A.platformFaultDomainCount": 5}, "A.platformFaultDomainCount", "3 at most"),
        ({"A.scaleSetEvictionPolicy": "Deallocate"}, "A.scaleSetEvictionPolicy", "Only Spot"),
        (
            {"A.proximityPlacementGroupID": PROXIMITY, "A.availabilityZones": ["1", "2"]},
            "A.proximityPlacementGroupID",
            "one zone",
        ),
        ({"A.diskEncryptionSetID": PROXIMITY}, "A.diskEncryptionSetID", "not the resource ID of a disk encryption set"),
        (SPOT | {"location": "chinanorth3"}, "A.scaleSetPriority", "Azure China has no Spot"),
        (
            {"location": "a1", "P.customCloudProfile.portalURL": "https://portal.b.test"},
            "P.customCloudProfile.portalURL",
            "region",
        ),
    ],
)
def test_a_network_that_could_not_work_is_refused(changes, path, words):
    found = errors(changes)
    assert list(found) == [full(path)]
    assert words in found[full(path)].cause and "hunter2" not in str(found[full(path)])


@given(st.integers(4, 1012), st.sampled_from([1, 3, 5]), st.integers(5, 110))
def test_no_pod_of_a_master_can_take_the_address_of_a_later_master(start, count, pods):
    subnet = IPv4Network("10.1.0.0/22")
    changes = {"M.masterSubnet": str(subnet), "M.firstConsecutiveStaticIP": str(subnet[start]), "K.maxPods": pods}
    try:
        slots = plan(AZURE | changes | {"M.count": count}).masters.slots
    except ModelError as refusal:
        assert max(start - 4, 1012 - start) < count * pods, refusal
        return
    firsts = [slot.first_pod_address or subnet[4] + slot.index * pods for slot in slots]
    taken = [first + index for first in firsts for index in range(pods)]
    assert len(set(taken)) == len(taken) and subnet[4] <= min(taken) and max(taken) < subnet[-1]
    assert not set(taken) & {subnet[start] + index for index in range(11)}


def test_with_azure_cni_the_cluster_subnet_holds_both_subnets():
    result = plan(AZURE | {"K.clusterSubnet": "10.239.0.0/16"})
    assert (str(result.vnet.master_subnet), str(result.vnet.agent_subnet)) == ("10.239.0.0/22", "10.239.128.0/17")
    assert (result.addresses.pods, result.masters.slots[1].first_pod_address) == ((), IPv4Address("10.239.0.45"))


def test_a_thousand_nodes_fit_with_azure_cni_and_an_overlay_but_not_with_kubenet():
    large = {"P.agentPoolProfiles": [pool("a", 1000)]}
    assert plan(large | AZURE).pools[0].count == 1000
    assert plan(large | {"K.networkPlugin": "cilium", "K.clusterSubnet": "100.64.0.0/12"}).pools[0].count == 1000
    assert full("P.agentPoolProfiles") in errors(large)


@pytest.mark.parametrize(
    ("location", "words"),
    [
        ("usgovvirginia", ["AzureUSGovernmentCloud", "management.usgovcloudapi.net", "blob.core.usgovcloudapi.net"]),
        ("China North 3", ["AzureChinaCloud", "management.chinacloudapi.cn", "core.chinacloudapi.cn", "mcr.azure.cn"]),
    ],
)
def test_every_name_follows_the_regions_cloud(location, words):
    result = plan(AZURE | {"location": location})
    text = "".join(rendered_files(result).values()) + result.api_url
    assert all(word in text for word in words)
    assert not any(word in text for word in ("management.azure.com", "core.windows.net", "cloudapp.azure.com"))


def test_azure_stack_hub_is_derived_from_its_portal_with_a_warning():
    changes = AZURE | {"location": "local", "P.customCloudProfile.portalURL": "https://portal.local.hub.test/"}
    result = review(ModelSource(overlay=model(changes)), None)
    assert result.plan.api_url == "https://kubewright-dev.local.cloudapp.hub.test"
    assert "may not serve the API versions" in warnings(changes)[full("P.customCloudProfile")].cause
    network = rendered_files(result.plan)["pools/general/join/files/etc/cni/net.d/10-azure.conflist"]
    assert json.loads(network)["plugins"][0]["ipam"]["environment"] == "mas"


def test_ssh_is_closed_unless_asked_for():
    def ssh(changes):
        return [(rule.sources, rule.destinations) for rule in security_rules(plan(changes)) if rule.port == 22]

    private = {"K.privateCluster": {"enabled": True, "jumpboxProfile": JUMPBOX}}
    assert ssh({}) == ssh(private | {"K.privateCluster.jumpboxProfile.publicAddress": False}) == []
    assert ssh({"K.sshAuthorizedRanges": ["192.0.2.0/24"]}) == [(("192.0.2.0/24",), ("10.240.0.0/16",))]
    assert ssh(private) == [(("*",), ("10.240.255.14",))]
    assert full("K.sshAuthorizedRanges") in warnings(private)


def test_a_blocked_network_leaves_its_proxy_open_and_the_proxy_is_set_before_the_first_download():
    result = plan(PROXY | BLOCKED)
    outbound = [(rule.destinations[0], rule.allows) for rule in security_rules(result) if not rule.inbound]
    assert outbound[-2:] == [("192.0.2.7/32", True), ("Internet", False)]
    assert "export https_proxy=http://192.0.2.7:3128\n" in rendered_files(result)["pools/general/join/early.env"]
    assert {"169.254.169.254", "168.63.129.16", "10.0.0.0/8", "10.244.0.0/16"} <= set(result.proxy.exceptions)


def test_ipvs_loads_its_modules():
    files = rendered_files(plan({"K.kubeProxyMode": "ipvs"}))
    assert "ip_vs_rr" in files["pools/general/join/files/etc/modules-load.d/kubewright.conf"].split()
    assert json.loads(files["masters/admit/kubeadm/kube-proxy.json"])["mode"] == "ipvs"
