"""Incident A's model on machines with Flatcar's traits, C's five masters, and D's cluster whose image has rotted."""

import pytest

from kubewright.lab.cloud import CLIENT_ADDRESS
from tests.support.cluster import assert_all_usable, in_pod, start_pod, voting_members
from tests.support.lab import eventually
from tests.support.models import INCIDENT_SUBNETS, migrated_incident, pool

pytestmark = [pytest.mark.booted, pytest.mark.long]


def test_incident_a_boots_on_a_read_only_system(new_booted_lab):
    lab = new_booted_lab({"properties": migrated_incident("a")["properties"]})
    try:
        lab.up()
        assert len(assert_all_usable(lab)) == 6
        assert sorted(voting_members(lab, lab.masters()[0])) == lab.masters()
        agent = lab.agents()[0]
        lab.shell(agent, "! touch /usr/x && ! command -v apt-get python3 nc hostname cloud-init")
        eventually(
            lambda: lab.shell(agent, "systemctl is-active rpc-statd update-engine && ! systemctl is-active locksmithd"),
            30,
        )
        for node in (agent, lab.masters()[0]):
            lab.shell(node, "systemd-analyze verify /etc/systemd/system/{containerd,kubelet,kubewright-*}.service")
        lab.run("fault", "stop", agent)
        lab.run("fault", "start", agent)
        start_pod(lab, "client", agent)
        eventually(lambda: in_pod(lab, "client", "nslookup kubernetes.default.svc.cluster.local"), 60)
    finally:
        lab.destroy()


def test_incident_d_a_script_is_added_to_a_live_cluster_and_a_rerun_really_runs(new_booted_lab):
    settings = {
        "K.kubeReservedCgroup": "reserved",
        "K.containerRuntimeConfig": {"dataDir": "/var/lib/containerd/own"},
        "L.eth0MTU": 1400,
        "K.apiServerAuthorizedRanges": [f"{CLIENT_ADDRESS}/32"],
    }
    lab = new_booted_lab(settings | {"M.count": 1, "M.distro": "azurelinux-3", "A.count": 1})
    script = {"name": "mend", "content": 'test -e /ready && echo "$1" >>/ran', "extensionParameters": "'$(a) `b`'"}
    try:
        lab.up()
        (master,), (old,) = lab.masters(), lab.agents()
        assert "/reserved.slice/kubelet.service" in lab.shell(old, "cat /proc/$(pidof kubelet)/cgroup")
        assert (
            lab.shell(
                old, "test -d /var/lib/containerd/own/io.containerd.content.v1.content && cat /sys/class/net/eth0/mtu"
            )
            == "1400\n"
        )
        lab.shell(old, "cloud-init schema --config-file /var/lib/cloud/instance/user-data.txt")
        assert_agents_joined_though_the_public_api_shuts_them_out(lab, old)

        hook = {"P.extensionProfiles": [script], "M.preProvisionExtension": {"name": "mend"}}
        lab.assert_fails_every_time(hook, "exit code 26", "The extension mend ended with status 1")
        lab.shell(master, "touch /ready")
        lab.rerun()
        assert lab.shell(master, "cat /ran") == "$(a) `b`\n"

        first = {"name": "first", "content": "! test -e /opt/bin/containerd && touch /ready"}
        added = pool(
            "added", 1, distro="ubuntu-22.04", preProvisionExtension={"name": "first"}, extensions=[{"name": "mend"}]
        )
        added["customFiles"] = [{"dest": "/etc/own", "content": " a \\ $b\n"}]
        lab.up({"P.extensionProfiles": [script, first], "P.agentPoolProfiles": [pool("general", 1), added]})
        new, kept = lab.agents()
        assert (kept, lab.shell(master, "cat /ran")) == (old, "$(a) `b`\n")
        assert lab.shell(new, "cat /ran /etc/own") == "$(a) `b`\n a \\ $b\n"
    finally:
        lab.destroy()


def assert_agents_joined_though_the_public_api_shuts_them_out(lab, agent):
    assert agent in assert_all_usable(lab)
    call = f"curl --silent --insecure --max-time 3 {lab.outputs()['apiServerUrl']}/livez"
    lab.from_internet(call)
    assert lab.shell(agent, f"{call}; echo $?") == "28\n"


def test_incident_c_boots_its_five_masters(new_booted_lab):
    properties = migrated_incident("c")["properties"]
    addons = properties["orchestratorProfile"]["kubernetesConfig"]["addons"]
    addons[:] = [addon for addon in addons if addon["name"] != "cluster-autoscaler"]
    lab = new_booted_lab({"properties": properties, "A.count": 0})
    try:
        lab.write_model()
        lab.run("up", "--model", lab.model_file, *INCIDENT_SUBNETS)
        assert len(assert_all_usable(lab)) == 5
        assert sorted(voting_members(lab, lab.masters()[0])) == lab.masters()
    finally:
        lab.destroy()
