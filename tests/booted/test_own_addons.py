"""A user's own chart, manifest and overrides, on one master and one agent. The tests build on each other."""

import json
import os
import shutil
from pathlib import Path

import pytest

from tests.support.addon_models import MANIFEST
from tests.support.cluster import in_pod, start_pod
from tests.support.lab import eventually
from tests.support.models import pool

pytestmark = [pytest.mark.booted, pytest.mark.long]

# Its hook tolerates no taint, so it can run only once there is an agent.
TEMPLATE = """
apiVersion: batch/v1
kind: Job
metadata: {name: hook, annotations: {helm.sh/hook: pre-install}}
spec:
  template:
    spec: {restartPolicy: Never, containers: [{name: hook, image: busybox, command: ["true"]}]}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: app}
data: {word: {{ quote .Values.word }}}
"""
WORD = "hunter2 $(id) `id` {{ x }}"
ADDONS = [
    {
        "name": "app",
        "namespace": "apps",
        "chart": {"url": "oci://registry.example.com/app", "sha256": "0" * 64},
        "values": json.dumps({"word": WORD}),
    },
    {"name": "notes", "data": MANIFEST},
    {"name": "coredns", "containers": [{"name": "coredns", "memoryLimits": "200Mi"}]},
    {"name": "cluster-autoscaler", "pools": [{"name": "idle", "config": {"max-nodes": "5"}}]},
]
COMPONENTS = [
    {"name": "kube-scheduler", "containers": [{"name": "kube-scheduler", "cpuRequests": "7m"}]},
    {"name": "cluster-init", "data": "{apiVersion: v1, kind: Namespace, metadata: {name: initial}}"},
]


@pytest.fixture(scope="module")
def lab(new_booted_lab, tmp_path_factory):
    charts = tmp_path_factory.mktemp("charts")
    (charts / "app/templates").mkdir(parents=True)
    (charts / "app/Chart.yaml").write_text("{apiVersion: v2, name: app, version: 1.0.0}")
    (charts / "app/templates/all.yaml").write_text(TEMPLATE)
    if real := os.environ.get("KUBEWRIGHT_CHARTS"):
        shutil.copytree(Path(real, "cloud-provider-azure"), charts / "cloud-provider-azure")
    lab = new_booted_lab({"M.count": 1, "P.agentPoolProfiles": [pool("general"), pool("idle", 0)]})
    try:
        lab.write_model({"K.networkPlugin": "cilium", "K.addons": ADDONS, "K.components": COMPONENTS})
        lab.run("up", "--model", lab.model_file, "--charts", charts)
        yield lab
    finally:
        lab.destroy()


def test_the_chart_the_manifest_and_the_overrides_arrive(lab):
    assert lab.get("--namespace=apps", "configmap/app")["data"]["word"] == WORD
    assert "hunter2" not in json.dumps(lab.resources()) + "".join(lab.printed)
    assert lab.get("--namespace=kube-system", "note/first")["text"].startswith("{{ .Release.Name }}")
    assert lab.get("namespace/initial")
    scheduler = lab.get("--namespace=kube-system", f"pod/kube-scheduler-{lab.masters()[0]}")
    assert scheduler["spec"]["containers"][0]["resources"]["requests"]["cpu"] == "7m"
    dns = lab.get("--namespace=kube-system", "deployment/coredns")["spec"]["template"]["spec"]["containers"][0]
    assert dns["resources"]["limits"]["memory"] == "200Mi"


def test_pods_reach_each_other_on_the_cloud_controllers_ranges(lab):
    start_pod(lab, "server", lab.masters()[0], "echo hello >/tmp/index.html; httpd -f -h /tmp")
    start_pod(lab, "client", lab.agents()[0])
    address = lab.get("pod/server")["status"]["podIP"]
    assert lab.get(f"node/{lab.masters()[0]}")["spec"]["podCIDR"].startswith(address.rpartition(".")[0] + ".")
    assert eventually(lambda: in_pod(lab, "client", f"timeout 5 wget -qO- {address}"), 30) == "hello\n"


def test_the_autoscaler_follows_a_replaced_pool_and_what_is_unlisted_goes(lab):
    before = lab.outputs()["poolSets"]["idle"]
    lab.up({"P.agentPoolProfiles": [pool("general"), pool("idle", 0, generation=1)], "K.addons": ADDONS[2:]})
    after = lab.outputs()["poolSets"]["idle"]
    values = json.loads(lab.get("--namespace=kube-system", "configmap/lab-cluster-autoscaler")["data"]["values.json"])
    assert [group["name"] for group in values["autoscalingGroups"]] == [after] != [before]
    lab.run("kubectl", "get", "--namespace=apps", "configmap/app", ok=False)
    lab.run("kubectl", "get", "--namespace=kube-system", "deployment/sleeper", ok=False)
    lab.assert_settled()
