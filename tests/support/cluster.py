"""Questions to a booted cluster."""

import json
import shlex
import subprocess
from contextlib import contextmanager

from kubewright.lab.azure.documents import CONTAINER, PRIVATE
from kubewright.lab.azure.store import Store
from kubewright.lab.folder import LabFolder, read_json
from kubewright.lab.supply.programs import ensure_kubernetes

from .lab import eventually


def condition(item, kind):
    return next((entry["status"] for entry in item["status"].get("conditions", []) if entry["type"] == kind), None)


def assert_all_usable(lab):
    """Judged from outside, against the machines that Azure's stand-in has."""
    nodes = {node["metadata"]["name"]: node for node in lab.get("nodes")["items"]}
    machines = sorted(lab.masters() + lab.agents())
    assert sorted(nodes) == machines, f"The nodes are {sorted(nodes)}, and the machines {machines}."
    for name, node in nodes.items():
        assert condition(node, "Ready") == "True", name
        assert condition(node, "NetworkUnavailable") != "True", name
        assert node["spec"].get("providerID", "").startswith("azure:///subscriptions/"), name
        taints = [taint["key"] for taint in node["spec"].get("taints", []) if taint["key"].startswith("node.")]
        assert not taints, f"{name} has the taints {taints}."
    return nodes


def etcdctl(lab, master, *words):
    pki = "/etc/kubernetes/pki/etcd"
    tls = ["--cacert", f"{pki}/ca.crt", "--cert", f"{pki}/peer.crt", "--key", f"{pki}/peer.key"]
    command = ["etcdctl", "--endpoints", "https://127.0.0.1:2379", *tls, "--write-out", "json", *words]
    listed = """ctr --namespace k8s.io containers list --quiet 'labels."io.kubernetes.container.name"==etcd'"""
    running = f"ctr --namespace k8s.io tasks list | grep RUNNING | grep --only-matching --file <({listed})"
    return json.loads(
        lab.shell(master, f"ctr --namespace k8s.io tasks exec --exec-id $$ $({running}) {shlex.join(command)}")
    )


def voting_members(lab, master):
    members = etcdctl(lab, master, "member", "list")["members"]
    assert not [member for member in members if member.get("isLearner")]
    return {member["name"]: member["ID"] for member in members}


@contextmanager
def marked_cluster(lab):
    """Brings a lab up with the marker that `assert_intact` looks for, and destroys it afterwards."""
    try:
        lab.up()
        write_marker(lab, "from-the-start")
        yield lab
    finally:
        lab.destroy()


def assert_intact(lab):
    """Every node is usable, every master votes, and the first marker is there. Returns etcd's members."""
    eventually(lambda: assert_all_usable(lab))
    members = eventually(lambda: voting_members(lab, lab.masters()[0]))
    assert sorted(members) == lab.masters()
    lab.get("configmap", "from-the-start")
    return members


def assert_whole(lab):
    """The cluster is intact, and `status` agrees."""
    assert_intact(lab)
    eventually(lambda: lab.run("status"))


def write_marker(lab, name):
    marker = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}}
    eventually(lambda: lab.apply(marker), 60)


def pod_spec(script, **settings):
    container = {"name": "main", "image": "busybox:1", "command": ["sh", "-c", script]}
    return {"containers": [container], "terminationGracePeriodSeconds": 0, **settings}


def start_pod(lab, name, node, script="sleep inf"):
    metadata = {"name": name, "labels": {"app": name}}
    lab.apply({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": pod_spec(script, nodeName=node)})
    lab.run("kubectl", "wait", "--for=condition=Ready", "--timeout=120s", f"pod/{name}")


def in_pod(lab, name, script, **options):
    return lab.kubectl("exec", name, "--", "sh", "-c", script, **options)


def on_host(lab, kubeconfig, *words, program=None):
    """Runs kubectl, or another client, on the host's own network."""
    (file := lab.folder.parent / "kubeconfig").write_text(kubeconfig)
    program = program or ensure_kubernetes(read_json(LabFolder(lab.folder).settings, {})["kubernetes"]) / "kubectl"
    result = subprocess.run([program, "--kubeconfig", file, *words], env={"HOME": file.parent}, capture_output=True)
    assert result.returncode == 0, result.stderr
    return result.stdout.decode()


def snapshots(lab):
    """Their names, the oldest first, as blob storage holds them."""
    (container,) = (item for item in Store(LabFolder(lab.folder)).all(CONTAINER) if item["name"] == "etcd")
    return sorted(name.removeprefix("snapshots/") for name in container[PRIVATE]["blobs"] if "/" in name)


def start_kubelet_without_api(lab, master):
    """As after a reboot without a quorum. Such a kubelet ends no pod, whatever happens to its manifest."""
    manifest = "/etc/kubernetes/manifests/kube-apiserver.yaml"
    lab.shell(
        master, f"systemctl stop kubelet; rm {manifest}; kill -KILL $(pidof kube-apiserver); systemctl start kubelet"
    )


def has_ended_former_etcd(lab, master):
    return "has left the former etcd running" in lab.shell(master, "cat /var/log/kubewright/*.log")
