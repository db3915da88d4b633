"""Edits of a running cluster, from one master on 1.33 to three on 1.34. The tests run in order."""

import json
import os
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from tests.support.cluster import (
    assert_all_usable,
    has_ended_former_etcd,
    in_pod,
    snapshots,
    start_kubelet_without_api,
    start_pod,
    voting_members,
    write_marker,
)
from tests.support.lab import eventually
from tests.support.load import start_guarded_workload, under_load
from tests.support.models import pool

pytestmark = [pytest.mark.booted, pytest.mark.long, pytest.mark.figures]

AWKWARD = "a \"b\" 'c' $(HOME) ${PATH} $$ `d` %n \\ é"
FIRST = {
    "O.orchestratorVersion": "1.33.4",
    "M.count": 1,
    "M.vnetCidr": "172.20.0.0/22",
    "K.serviceCidr": "172.21.0.0/24",
    "K.dnsServiceIP": "172.21.0.53",
    "K.clusterSubnet": "172.22.0.0/16",
    "K.kubeProxyMode": "nftables",
    "K.apiServerConfig": {"--external-hostname": "example.test", "--cert-dir": f"/tmp/{AWKWARD}"},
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
    assert f"--cert-dir=/tmp/{AWKWARD}" in lab.shell(master, arguments.format("kube-apiserver")).splitlines()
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


def test_an_upgrade_takes_a_snapshot_moves_the_masters_and_loses_no_write(lab, figure):
    start_guarded_workload(lab)
    before = lab.agents()
    old_token = lab.shell(before[0], "awk '$1 == \"token:\" { printf $2 }' /etc/kubernetes/bootstrap-kubelet.conf")
    assert is_accepted(lab, old_token)
    with under_load(lab, "upgrade", figure):
        lab.up({"O.orchestratorVersion": "1.34.3", "A.orchestratorVersion": "1.33.4"})
        assert lab.agents() == before
        assert versions(lab) == ["v1.33.4"] * 2 + ["v1.34.3"] * 3
        lab.up({"A.orchestratorVersion": None})
    assert versions(lab) == ["v1.34.3"] * 5
    assert not set(before) & set(lab.agents())
    assert [name for name in snapshots(lab) if "upgrade" in name]
    assert not is_accepted(lab, old_token)
    lab.assert_settled()


def is_accepted(lab, token):
    review = {"apiVersion": "authentication.k8s.io/v1", "kind": "TokenReview", "spec": {"token": token}}
    answer = lab.kubectl("create", "--filename", "-", "--output", "json", stdin=json.dumps(review))
    return json.loads(answer)["status"].get("authenticated", False)


def test_lowering_a_count_drains_one_node_and_deletes_exactly_that_one(lab):
    before, since = lab.agents(), len(lab.journal())
    lab.up({"A.count": 1})
    (kept,) = lab.agents()
    assert kept in before and len(assert_all_usable(lab)) == 4
    assert len([write for write in lab.writes(since) if write.startswith("delete")]) == 1
    lab.run("kubectl", "rollout", "status", "deployment/guarded", "--timeout=60s")


def versions(lab):
    return sorted(node["status"]["nodeInfo"]["kubeletVersion"] for node in assert_all_usable(lab).values())


def test_a_disruption_budget_stops_a_pools_removal_and_leaves_it_alive(lab):
    start_guarded_workload(lab, "stuck", replicas=1)
    (pod,) = (item["metadata"]["name"] for item in lab.get("pods", "--selector", "app=stuck")["items"])
    lab.assert_fails_every_time({"P.agentPoolProfiles": [pool("other", 1)], "K.drainTimeoutSeconds": 30}, pod)
    assert len(lab.resources("virtualMachineScaleSets")) == 2
    lab.kubectl("delete", "poddisruptionbudget", "stuck")
    lab.rerun("--refresh")
    assert len(assert_all_usable(lab)) == 4
    lab.run("kubectl", "rollout", "status", "deployment/stuck", "--timeout=120s")


def test_no_master_is_restarted_or_replaced_while_anothers_etcd_is_down(lab):
    first, _, last = lab.masters()
    lab.shell(last, "systemctl stop kubelet")
    lab.run("fault", "hang", last, "etcd")
    started, since = lab.shell(first, "pidof kube-apiserver etcd.real"), len(lab.journal())
    for changes in ({"K.schedulerConfig": {"--v": "3"}}, {"K.schedulerConfig": None, "M.distro": "ubuntu-22.04"}):
        lab.assert_fails_every_time({"K.bootstrapTimeoutSeconds": 30} | changes, "is not healthy")
    assert lab.shell(first, "pidof kube-apiserver etcd.real") == started
    assert not [write for write in lab.writes(since) if write.startswith("delete")]
    lab.run("fault", "lift")
    lab.shell(last, "systemctl start kubelet")


def test_a_new_image_and_ssh_key_replace_all_master_vms_with_their_members_intact_and_no_write_lost(lab, figure):
    key = Ed25519PrivateKey.generate().public_key().public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH).decode()
    before, since = voting_members(lab, lab.masters()[0]), len(lab.journal())
    with under_load(lab, "replacement", figure):
        lab.up({"K.bootstrapTimeoutSeconds": None, "K.drainTimeoutSeconds": None, "L.ssh.publicKeys[0].keyData": key})
    assert [write for write in lab.writes(since) if "delete master" in write] == [
        f"delete master-{n}" for n in range(3)
    ]
    assert len(nodes := assert_all_usable(lab)) == 4
    assert {lab.shell(node, "cat /home/*/.ssh/authorized_keys").strip() for node in nodes} == {key}
    assert eventually(lambda: voting_members(lab, lab.masters()[0])) == before
    lab.get("configmap", "from-the-start")
    lab.assert_settled()


def test_the_cas_and_the_service_account_key_rotate_with_no_write_lost(lab, figure):
    old = lab.folder.parent / "old.conf"
    old.write_text(lab.outputs()["kubeconfig"])
    token = lab.kubectl("create", "token", "default").strip()
    start_guarded_workload(lab)
    start_kubelet_without_api(lab, first := lab.masters()[0])
    with under_load(lab, "rotation", figure) as load:
        for stage in ("trust", "sign", "finish"):
            lab.up({"P.rotationProfile": {"authorityGeneration": 1, "authorityStage": stage}})
            load.take_up_kubeconfig(lab)
            assert stage != "trust" or has_ended_former_etcd(lab, first)
    assert_all_usable(lab)
    lab.kubectl("logs", "deployment/guarded")
    assert "unknown authority" in lab.run("kubectl", "--kubeconfig", old, "get", "nodes", ok=False).text
    assert not is_accepted(lab, token)
    lab.assert_settled()
