"""What masters do to nodes, the Lease and their ConfigMaps, judged by a real API server. Azure is a stub."""

import json
from dataclasses import replace

import pytest

from kubewright.lab.charts.api_server import lone_api
from kubewright.lab.seal import why_machines_cannot_boot
from kubewright.plan.machines.planner import with_generation
from kubewright.render.actions.converge import converge_bundle
from kubewright.render.actions.retire import retire_bundle
from tests.support.models import plan

pytestmark = pytest.mark.booted

AUTOSCALED = [{"name": "cluster-autoscaler", "config": {"min-nodes": "3", "max-nodes": "5"}}]
MODEL = {
    "A.count": 3,
    "A.customNodeLabels": {"old": "1"},
    "K.addons": AUTOSCALED,
    "P.upgradeProfile.inPlace": True,
    "P.repairProfile": {"enabled": True, "unhealthySeconds": 10},
    "P.patchingProfile": {"enabled": True, "durationHours": 24},
}
POOL = plan(MODEL).pools[0]
EXCLUDED = "node.kubernetes.io/exclude-from-external-load-balancers"
PRELUDE = r"""
set -Eeuo pipefail
own=$KUBECONFIG
export ROOT=$BUNDLE/root RUN=$(mktemp -d --tmpdir="$BUNDLE") LOG=/dev/null
for part in "$BUNDLE"/{early.env,lib/*.sh,actions/*.sh}; do source "$part"; done
export KUBECONFIG=$own
exec 3>&1
set_deadline 5
arm() {
  case "$1 $2" in
    "GET "*ScaleSets\?*) echo '{"value": []}' ;;
    "GET "*/virtualMachines\?*) jq --null-input '{value: [range(3) | tostring
      | {instanceId: ., properties: {vmId: ., osProfile: {computerName: "n\(.)"}}}]}' ;;
    # As the cloud controller keeps it: with every node that lacks the label.
    "GET "*/loadBalancers\?*) kubectl get nodes --selector "!$EXCLUDE_LABEL" --output json | jq '{value: [{properties:
      {backendAddressPools: [{properties: {loadBalancerBackendAddresses:
        [{properties: {ipAddress: .items[].status.addresses[0].address}}]}}]}}]}' ;;
    "GET "*) echo '{}' ;;
    *) url=${2%\?*} && echo "${url#*vmss/} ${3:-}" >>"$AZURE" ;;
  esac >"$RUN/arm"
}
"""


class Cluster:
    def __init__(self, api, folder):
        self.api, self.folder = api, folder

    def kubectl(self, *words, text_in=""):
        result = self.api.run("kubectl", *words, text_in=text_in)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def get(self, *words):
        return json.loads(self.kubectl("get", *words, "--output", "json"))

    def set_status(self, name, ready="True", boot="first", needs_reboot="False"):
        conditions = [{"type": "Ready", "status": ready}]
        conditions += [{"type": "RebootRequired", "status": needs_reboot, "message": "first"}]
        addresses = [{"type": "InternalIP", "address": f"10.240.0.1{name[1:]}"}]
        patch = json.dumps({"status": {"conditions": conditions, "addresses": addresses, "nodeInfo": {"bootID": boot}}})
        self.kubectl("patch", "node", name, "--subresource", "status", "--patch", patch)

    def run(self, bundle, script):
        """Returns the writes to Azure."""
        for path, text in bundle.files.items():
            (self.folder / bundle.action / path).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / bundle.action / path).write_text(text)
        (azure := self.folder / "azure").write_text("")
        variables = {"BUNDLE": str(self.folder / bundle.action), "AZURE": str(azure)}
        result = self.api.run("bash", "-c", PRELUDE + script, **variables)
        assert result.returncode == 0, result.stdout + result.stderr
        return [line.strip() for line in azure.read_text().splitlines()]

    def update(self, script, changes=None):
        built = plan(MODEL | (changes or {}))
        built = replace(built, pools=(with_generation(built.pools[0], POOL.generation),))
        return self.run(retire_bundle(built), script)

    def round(self):
        return self.run(converge_bundle(built := plan(MODEL), built.masters.slots[0]), "look_after_nodes")

    def age_repairs(self):
        state = self.get("--namespace=kube-system", "configmap/kubewright-repairs")["data"]["pools"]
        aged = json.dumps(json.loads(state, parse_int=lambda text: max(0, int(text) - 1000)))
        self.kubectl(
            "patch", "-n=kube-system", "configmap/kubewright-repairs", "-p", json.dumps({"data": {"pools": aged}})
        )

    @property
    def holder(self):
        return self.get("--namespace=kube-system", "lease/kubewright-disruption")["spec"].get("holderIdentity")

    @property
    def autoscalers(self):
        return self.get("--namespace=kube-system", "deployment/cluster-autoscaler")["spec"]["replicas"]

    def reasons(self, name):
        events = self.get("events", "--field-selector", f"source=kubewright,involvedObject.name={name}")["items"]
        return sorted(event["reason"] for event in events)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, cannot_run):
    if obstacle := why_machines_cannot_boot():
        cannot_run(obstacle)
    folder = tmp_path_factory.mktemp("upkeep")
    with lone_api("1.34.3", folder) as api:
        cluster = Cluster(api, folder)
        for name in ("n0", "n1", "n2"):
            node = {
                "apiVersion": "v1",
                "kind": "Node",
                "metadata": {"name": name, "labels": POOL.machine.kubelet.labels},
            }
            cluster.kubectl("create", "--filename", "-", text_in=json.dumps(node))
            cluster.set_status(name)
        cluster.kubectl("create", "--namespace=kube-system", "deployment", "cluster-autoscaler", "--image=none")
        cluster.update("take_lease_for_update; publish_pool_settings; settle_pool_settings; end_update")
        yield cluster


def test_a_reboot_holds_the_lease_and_pauses_the_autoscaler_until_its_node_is_back(cluster):
    cluster.set_status("n0", needs_reboot="True")
    assert (cluster.round(), cluster.round()) == ([], [])
    assert (cluster.holder, cluster.autoscalers) == ("upkeep", 0) and cluster.get("node/n0")["spec"]["unschedulable"]
    cluster.update("! try_take_lease_for_update")
    assert cluster.round() == [] and EXCLUDED in cluster.get("node/n0")["metadata"]["labels"]
    assert (cluster.round(), cluster.round()) == (["virtualMachines/0/restart"], [])
    cluster.set_status("n0", boot="second", needs_reboot="True")
    assert (cluster.round(), cluster.round()) == ([], [])
    node = cluster.get("node/n0")
    assert (cluster.holder, cluster.autoscalers, node["spec"].get("unschedulable")) == (None, 1, None)
    assert cluster.reasons("n0") == ["RebootBegun", "RebootFinished"]
    assert "node-role.kubernetes.io/agent" in node["metadata"]["labels"] and EXCLUDED not in node["metadata"]["labels"]


def test_repair_waits_for_an_update_then_restarts_and_replaces(cluster):
    cluster.set_status("n1", ready="Unknown")
    assert cluster.round() == []
    cluster.age_repairs()
    cluster.update("take_lease_for_update")
    assert cluster.round() == []
    cluster.update("try_release_lease update")
    assert (cluster.round(), cluster.round()) == (["virtualMachines/1/restart"], [])
    cluster.age_repairs()
    assert cluster.round() == ['delete {"instanceIds":["1"]}']
    assert (cluster.reasons("n1"), cluster.holder) == (["RepairReplaced", "RepairRestarted"], None)
    cluster.set_status("n2", ready="Unknown")
    assert cluster.round() == [] and cluster.reasons("general") == ["RepairHeldBack"]
    for name in ("n1", "n2"):
        cluster.set_status(name)
    assert cluster.round() == [] and cluster.reasons("general") == ["RepairHeldBack", "RepairResumed"]


def test_labels_and_taints_follow_an_edit_that_failed_and_the_one_after_it(cluster):
    cluster.update("publish_pool_settings; relabel_nodes", {"A.customNodeTaints": ["failed:NoSchedule"]})
    edit = {"A.customNodeLabels": {"new": "2"}, "A.customNodeTaints": ["new=2:NoSchedule"]}
    cluster.update("publish_pool_settings; settle_pool_settings", edit)
    node = cluster.get("node/n2")
    assert node["metadata"]["labels"].keys() & {"old", "new"} == {"new"}
    assert [taint["key"] for taint in node["spec"]["taints"]] == ["node.kubernetes.io/not-ready", "new"]
    assert "pending" not in cluster.get("--namespace=kube-system", "configmap/kubewright-pools")["data"]
