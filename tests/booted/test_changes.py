"""Edits of a running cluster, from one master on 1.33 to three on 1.34. The tests run in order."""

import os
from pathlib import Path

import pytest

from tests.support.cluster import assert_all_usable, in_pod, pod_spec, start_pod, voting_members, write_marker
from tests.support.lab import eventually
from tests.support.models import pool

pytestmark = [pytest.mark.booted, pytest.mark.long]

AWKWARD = "a \"b\" 'c' $(HOME) ${PATH} $$ `d` %n \\ é"
FIRST = {
    "O.orchestratorVersion": "1.33.4",
    "M.count": 1,
    "M.vnetCidr": "172.20.0.0/22",
    "K.serviceCidr": "172.21.0.0/24",
    "K.dnsServiceIP": "172.21.0.53",
    "K.clusterSubnet": "172.22.0.0/16",
    "K.kubeProxyMode": "nftables",
    "K.apiServerConfig": {"--external-hostname": "example.test", "--audit-log-path": f"/tmp/{AWKWARD}"},
    "K.kubeletConfig": {
        "--log-flush-frequency": "7s",
        "--seccomp-default": "false",
        "--volume-plugin-dir": f"/tmp/{AWKWARD}",
    },
    "A.count": 1,
    "A.customNodeLabels": {"team": "blue", "node-role.kubernetes.io/worker": ""},
    "A.sysctldConfig": {"net.core.somaxconn": "12345"},
}


@pytest.fixture(scope="module")
def lab(new_booted_lab):
    lab = new_booted_lab(FIRST)
    try:
        lab.write_model()
        charts = os.environ.get("KUBEWRIGHT_CHARTS")
        lab.run("up", "--model", lab.model_file, *(["--charts", Path(charts).resolve()] if charts else []))
        write_marker(lab, "from-the-start")
        yield lab
    finally:
        lab.destroy()


def test_settings_reach_the_machines_as_written(lab):
    (agent,), (master,) = lab.agents(), lab.masters()
    arguments = "tr '\\0' '\\n' </proc/$(pidof {})/cmdline"
    assert f"--audit-log-path=/tmp/{AWKWARD}" in lab.shell(master, arguments.format("kube-apiserver")).splitlines()
    assert f"--volume-plugin-dir=/tmp/{AWKWARD}" in lab.shell(agent, arguments.format("kubelet")).splitlines()
    assert lab.shell(agent, "sysctl --values net.core.somaxconn") == "12345\n"
    assert lab.get("node", agent)["metadata"]["labels"].items() >= FIRST["A.customNodeLabels"].items()
    assert "table ip kube-proxy" in lab.shell(agent, "nft list tables")
    start_pod(lab, "resolver", agent)
    assert "172.21.0.53" in in_pod(lab, "resolver", "nslookup kubernetes.default.svc.cluster.local")


def test_masters_grow_from_one_to_three_and_a_pool_from_one_to_two(lab):
    before = lab.agents()
    lab.up({"M.count": 3, "A.count": 2})
    assert len(assert_all_usable(lab)) == 5
    assert sorted(voting_members(lab, lab.masters()[0])) == lab.masters()
    assert set(before) < set(lab.agents())


def test_an_upgrade_moves_the_masters_and_replaces_the_pool(lab):
    before = lab.agents()
    lab.up({"O.orchestratorVersion": "1.34.3"})
    assert {node["status"]["nodeInfo"]["kubeletVersion"] for node in assert_all_usable(lab).values()} == {"v1.34.3"}
    assert not set(before) & set(lab.agents())
    tokens = lab.get("secrets", "--namespace", "kube-system", "--field-selector", "type=bootstrap.kubernetes.io/token")
    assert [token["metadata"]["labels"]["kubewright.io/set"] for token in tokens["items"]] == [lab.agents()[0][:-6]]
    lab.assert_settled()


def test_a_disruption_budget_stops_a_pools_removal_and_leaves_it_alive(lab):
    template = {"metadata": {"labels": {"app": "guarded"}}, "spec": pod_spec("sleep inf")}
    selector, metadata = {"matchLabels": {"app": "guarded"}}, {"name": "guarded"}
    lab.apply(
        {
            "apiVersion": "apps/v1",
            "kind": "Deployment",
            "metadata": metadata,
            "spec": {"selector": selector, "template": template},
        },
        {
            "apiVersion": "policy/v1",
            "kind": "PodDisruptionBudget",
            "metadata": metadata,
            "spec": {"selector": selector, "minAvailable": 1},
        },
    )
    lab.run("kubectl", "rollout", "status", "deployment/guarded", "--timeout=120s")
    (pod,) = (item["metadata"]["name"] for item in lab.get("pods", "--selector", "app=guarded")["items"])
    text = lab.up({"P.agentPoolProfiles": [pool("other", 1)], "K.drainTimeoutSeconds": 30}, ok=False).text
    assert pod in text.partition("Diagnostics:")[2]
    assert len(lab.resources("virtualMachineScaleSets")) == 2
    lab.kubectl("delete", "poddisruptionbudget", "guarded")
    lab.rerun("--refresh")
    assert len(assert_all_usable(lab)) == 4
    lab.run("kubectl", "rollout", "status", "deployment/guarded", "--timeout=120s")


def test_an_update_fails_while_a_master_is_stopped_and_restarts_no_other(lab):
    first, _, last = lab.masters()
    lab.run("fault", "stop", last)
    started = lab.shell(first, "pidof kube-apiserver etcd.real")
    text = lab.up({"K.bootstrapTimeoutSeconds": 30, "K.schedulerConfig": {"--v": "3"}}, ok=False).text
    assert "is not healthy" in text.partition("Diagnostics:")[2]
    assert lab.shell(first, "pidof kube-apiserver etcd.real") == started
    lab.run("fault", "start", last)
    lab.up({"K.bootstrapTimeoutSeconds": None})
    assert_all_usable(lab)


def test_the_first_master_rejoins_with_a_wiped_disk_and_a_deleted_vm(lab):
    first, second, _ = lab.masters()
    before = voting_members(lab, second)
    lab.run("fault", "wipe-disk", first)
    lab.run("fault", "delete-vm", first)
    lab.rerun("--refresh")
    after = voting_members(lab, first)
    assert [name for name in before if after[name] != before[name]] == [first]
    lab.shell(first, "kubectl get configmap from-the-start")
    assert_all_usable(lab)


def test_all_master_vms_are_replaced_with_their_members_and_data_intact(lab):
    before = voting_members(lab, lab.masters()[0])
    lab.up({"M.distro": "ubuntu-22.04", "P.agentPoolProfiles": [pool("other", 0)]})
    assert len(assert_all_usable(lab)) == 3
    assert eventually(lambda: voting_members(lab, lab.masters()[0])) == before
    lab.get("configmap", "from-the-start")
    lab.assert_settled()
