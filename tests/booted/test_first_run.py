"""The cluster of a model that names no network plugin, on Azure's real guest software. The tests run in order."""

import json
import re

import pytest

from tests.support.cluster import assert_all_usable, in_pod, snapshots, start_pod, voting_members, write_marker
from tests.support.lab import eventually

pytestmark = pytest.mark.booted

# The agent's system has no netplan, so both of cloud-init's ways to configure a NIC are met.
MODEL = {
    "K.networkPlugin": None,
    "A.count": 1,
    "A.distro": "azurelinux-3",
    "K.kubeletConfig": {"--protect-kernel-defaults": "true"},
}


@pytest.fixture(scope="module")
def lab(new_booted_lab):
    lab = new_booted_lab(MODEL)
    try:
        lab.first_up = lab.up()
        start_pod(lab, "client", lab.agents()[0])
        yield lab
    finally:
        lab.destroy()


def assert_pods_have_their_addresses(lab, nodes):
    for node in nodes:
        (link,) = json.loads(lab.shell(node, "ip -json -4 address show eth0"))
        assert len(link["addr_info"]) == 1, node
    assert "10.0.0.1" in in_pod(lab, "client", "timeout 5 nslookup kubernetes.default.svc.cluster.local")


def test_three_masters_boot_and_a_pod_resolves_a_service(lab):
    assert len(assert_all_usable(lab)) == 4
    assert sorted(voting_members(lab, lab.masters()[0])) == lab.masters()
    assert {len(nic["properties"]["ipConfigurations"]) for nic in lab.resources("/networkInterfaces")} == {31}
    eventually(lambda: assert_pods_have_their_addresses(lab, lab.masters() + lab.agents()), 60)


def test_the_first_update_prints_a_few_lines_for_each_machine(lab):
    assert len(lab.first_up.text.splitlines()) < 50
    for node in lab.masters() + lab.agents():
        assert re.search(rf"\ds  {node}  (converge|join): Done", lab.first_up.stderr)


def test_machines_boot_by_dhcp_and_the_azure_data_source_and_scripts_come_through_the_real_agent(lab):
    for node, handler in ((lab.masters()[0], "RunCommandHandlerLinux"), (lab.agents()[0], "CustomScript")):
        assert lab.shell(node, "cloud-id") == "azure\n"
        lab.shell(node, "ip route show default | grep 'proto dhcp' && resolvectl dns eth0 | grep 168.63.129.16")
        lab.shell(node, f"grep '{handler}.*Executing command.*enable' /var/log/waagent.log")
        assert lab.get("node", node)["status"]["nodeInfo"]["containerRuntimeVersion"].startswith("containerd://2.")


def test_a_node_has_room_for_its_pods(lab):
    agent = lab.agents()[0]
    assert lab.shell(agent, "sysctl --values fs.inotify.max_user_instances") == "8192\n"
    assert int(lab.shell(agent, "df --block-size G --output=size /var/lib/kubelet").split()[1].rstrip("G")) >= 29


def test_a_restart_of_networkd_brings_no_address_back_and_takes_no_route_away(lab):
    nodes = (lab.masters()[0], lab.agents()[0])
    for node in nodes:
        lab.shell(node, "ip route add 198.51.100.99 dev eth0 && ip rule add pref 99 to 198.51.100.99 lookup 99")
        lab.shell(node, "systemctl restart systemd-networkd && /usr/lib/systemd/systemd-networkd-wait-online -i eth0")
        lab.shell(node, "ip route delete 198.51.100.99 && ip rule delete pref 99")
    eventually(lambda: assert_pods_have_their_addresses(lab, nodes), 30)


def test_masters_that_are_deallocated_refreshed_and_started_are_the_same_machines_with_one_address(lab):
    vm_ids = [vm["properties"]["vmId"] for vm in lab.resources("/virtualMachines")]
    for master in lab.masters():
        lab.run("fault", "deallocate", master)
    lab.run("pulumi", "refresh", "--yes", "--skip-preview")
    for master in lab.masters():
        lab.run("fault", "start", master)
    lab.run("fault", "reboot", lab.agents()[0])
    lab.assert_settled()
    assert [vm["properties"]["vmId"] for vm in lab.resources("/virtualMachines")] == vm_ids
    eventually(lambda: assert_all_usable(lab))
    eventually(lambda: assert_pods_have_their_addresses(lab, lab.masters() + lab.agents()))
    for node in (lab.masters()[0], lab.agents()[0]):
        lab.shell(node, "! grep --recursive /1[0-9] /etc/netplan /etc/systemd/network 2>/dev/null | grep .")


def test_two_masters_are_removed(lab):
    write_marker(lab, "before-the-removal")
    lab.up({"M.count": 1, "P.backupProfile": {"intervalMinutes": 1}})
    assert list(voting_members(lab, lab.masters()[0])) == lab.masters() and len(assert_all_usable(lab)) == 2
    assert len(lab.resources("Microsoft.Compute/disks")) == 1


def test_a_snapshot_is_restored(lab):
    earlier = snapshots(lab)

    def has_a_new_one():
        assert snapshots(lab) != earlier

    eventually(has_a_new_one)
    lab.shell(lab.masters()[0], "systemctl stop kubewright-maintain.timer kubewright-maintain.service")
    write_marker(lab, "after-the-snapshot")
    lab.up({"P.backupProfile": {"restoreEpoch": 1, "restoreSnapshot": snapshots(lab)[-1]}})
    lab.get("configmap", "before-the-removal")
    assert "NotFound" in lab.run("kubectl", "get", "configmap", "after-the-snapshot", ok=False).text
    lab.run("status")
    lab.assert_settled()
