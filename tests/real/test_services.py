"""Services and `kubectl top`, with the real cloud controller and metrics-server. The tests run in order."""

import pytest

from kubewright.lab import cloud
from tests.support.applications import expose, fetch, forwarding, start_web_servers, visited
from tests.support.cluster import assert_all_usable, in_pod, start_pod
from tests.support.lab import eventually
from tests.support.models import pool

pytestmark = [pytest.mark.booted, pytest.mark.long, pytest.mark.real]

MODEL = {
    "O.orchestratorVersion": None,
    "M.count": 1,
    "P.agentPoolProfiles": [pool("general", 2)],
    "P.upgradeProfile": {"inPlace": True},
    "K.addons": [{"name": "azuredisk-csi-driver", "enabled": False}],
}


@pytest.fixture(scope="module")
def lab(new_real_lab, require_real):
    lab = new_real_lab(MODEL)
    try:
        lab.up()
        require_real(lab, "cloud-controller-manager", "cloud-node-manager", "chart/cloud-provider-azure")
        start_web_servers(lab)
        yield lab
    finally:
        lab.destroy()


@pytest.fixture(scope="module")
def public(lab):
    """By externalTrafficPolicy, the address of a Service that answers."""
    addresses = {policy: expose(lab, policy.lower(), externalTrafficPolicy=policy) for policy in ("Cluster", "Local")}
    for address in addresses.values():
        eventually(lambda address=address: page(lab, address))
    return addresses


def page(lab, address, source=cloud.CLIENT_ADDRESS, ok=True):
    return lab.from_internet(
        f"curl --silent --fail --noproxy '*' --max-time 3 --interface {source} {address}", ok
    ).stdout


def test_kubectl_top_has_every_node(lab, require_real):
    require_real(lab, "metrics-server")
    nodes = sorted(assert_all_usable(lab))

    def has_them_all():
        rows = [line.split() for line in lab.kubectl("top", "nodes", "--no-headers").splitlines()]
        assert [row[0] for row in rows if row[1].endswith("m")] == nodes

    eventually(has_them_all)


def test_a_public_service_answers_the_internet_and_the_host(lab, public):
    assert all(page(lab, address).startswith("web-") for address in public.values())
    with forwarding(lab, "forward", 0, f"{public['Cluster']}:80") as port:
        assert fetch(port).startswith(b"web-")


def test_an_internal_service_answers_inside_the_vnet_alone(lab):
    address = expose(lab, "internal", internal=True)
    with forwarding(lab, "forward", 0, f"{address}:80") as port:
        assert eventually(lambda: fetch(port)).startswith(b"web-")
    start_pod(lab, "client", lab.agents()[0])
    assert in_pod(lab, "client", f"wget -q -O - {address}").startswith("web-")
    page(lab, address, ok=False)
    lab.kubectl("delete", "pod", "client")


def test_source_ranges_keep_others_out(lab):
    address = expose(lab, "guarded", loadBalancerSourceRanges=[f"{cloud.CLIENT_ADDRESS}/32"])
    assert eventually(lambda: page(lab, address)).startswith("web-")
    page(lab, address, cloud.PROXY_ADDRESS, ok=False)


def test_a_deleted_service_gives_its_address_back(lab):
    held = len(lab.resources("publicIPAddresses"))
    lab.run("kubectl", "delete", "service", "guarded", "--timeout=120s")
    assert len(lab.resources("publicIPAddresses")) == held - 1


@pytest.mark.parametrize(
    "edit",
    [
        {"A.vmSize": "Standard_D4s_v5"},
        {"A.vmSize": "Standard_D2s_v5", "A.upgradeSettings": {"maxSurge": 1}},
    ],
    ids=["at once", "in batches"],
)
def test_no_request_is_lost_while_the_pool_rolls(lab, public, edit):
    before = lab.agents()
    with visited(lab, public["Cluster"]) as cluster, visited(lab, public["Local"]) as local:
        lab.up(edit)
    assert not set(before) & set(lab.agents())
    assert_served(cluster, local)


def test_no_request_is_lost_while_a_node_reboots_for_its_updates(lab, public):
    lab.up({"P.patchingProfile": {"enabled": True, "durationHours": 24}})
    node = lab.get("pods", "--selector", "app=web")["items"][0]["spec"]["nodeName"]
    boot = lab.get("node", node)["status"]["nodeInfo"]["bootID"]

    def is_back():
        now = lab.get("node", node)
        assert now["status"]["nodeInfo"]["bootID"] != boot and not now["spec"].get("unschedulable")
        assert "node.kubernetes.io/exclude-from-external-load-balancers" not in now["metadata"]["labels"]

    with visited(lab, public["Cluster"]) as cluster, visited(lab, public["Local"]) as local:
        lab.run("fault", "needs-reboot", node)
        eventually(is_back, 600)
    assert_served(cluster, local)


def assert_served(*visits):
    for outcomes in visits:
        assert [outcome for outcome in outcomes if not outcome.startswith("served by web-")] == []
        # Pods have moved meanwhile.
        assert len(outcomes) > 100 and len(set(outcomes)) > 2


def test_a_refresh_finds_no_change_and_a_destroy_leaves_nothing(lab, public):
    lab.rerun("--refresh", "--expect-no-changes")
    assert page(lab, public["Local"]).startswith("web-")
    lab.run("pulumi", "destroy", "--yes", "--skip-preview")
    assert lab.resources() == []
