"""The example's first update, against `kubeadm init` and `join`, one after another, on the same machines."""

import time
from datetime import datetime

import pytest

from tests.support.cluster import condition
from tests.support.lab import eventually

pytestmark = [pytest.mark.booted, pytest.mark.long, pytest.mark.figures, pytest.mark.bench]

# Back to a first boot. Only the downloads and containerd's set-up are kubewright's, on all machines at once as before.
BLANK = """
systemctl disable --now kubelet containerd kubewright-{watch,follow,extras,pod-firewall} || true
systemctl disable --now kubewright-{approve,maintain.timer,etcd-disk} || true
"""
EMPTY = """
rm -rf /opt/bin /opt/cni /etc/cni /etc/kubernetes /var/lib/{containerd,kubelet}/* /var/lib/kubewright
systemd-run --unit prepare /bin/bash /opt/kubewright/first-boot/main.sh prepare
"""
KUBELET = """
set -e
while systemctl is-active --quiet prepare; do sleep 0.2; done
cat >/etc/systemd/system/kubelet.service <<'END'
[Unit]
StartLimitIntervalSec=0
[Service]
Environment=PATH=/opt/bin:/usr/sbin:/usr/bin
EnvironmentFile=-/var/lib/kubelet/kubeadm-flags.env
ExecStart=/opt/bin/kubelet --config=/var/lib/kubelet/config.yaml --kubeconfig=/etc/kubernetes/kubelet.conf \\
  --bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf $KUBELET_KUBEADM_ARGS
Restart=always
END
systemctl daemon-reload
# kubewright's agents have no use for it.
if [[ ! -e /opt/bin/kubeadm ]]; then
  curl --fail --silent --show-error --cacert /etc/ssl/certs/kubewright-extra.pem --output /opt/bin/kubeadm \\
    https://mirror.lab.test/files/dl.k8s.io/release/v1.34.3/bin/linux/amd64/kubeadm
  chmod +x /opt/bin/kubeadm
fi
"""
# The lab's machines are containers, and its token and key are the lab's own.
COMMON = "--ignore-preflight-errors=all --token abcdef.0123456789abcdef"
KEY = f"--certificate-key {'0' * 64}"
NODES = "kubectl --kubeconfig /etc/kubernetes/admin.conf"


def test_the_first_update_against_plain_kubeadm(new_booted_lab, figure):
    lab = new_booted_lab()
    try:
        lab.up()
        journal, nodes = lab.journal(), lab.get("nodes")["items"]
        start = min(entry["start"] for entry in journal if entry["type"].endswith("/virtualMachines"))
        assert [condition(node, "Ready") for node in nodes] == ["True"] * 5
        ready = max(map(ready_since, nodes))
        plain = plain_kubeadm(lab)
        figure("First up, to five Ready nodes. The target is plain kubeadm", plain, ready - start)
        figure("The same, to the update's end", plain, journal[-1]["end"] - start)
    finally:
        lab.destroy()


def ready_since(node):
    (ready,) = (entry for entry in node["status"]["conditions"] if entry["type"] == "Ready")
    return datetime.fromisoformat(ready["lastTransitionTime"]).timestamp()


def plain_kubeadm(lab):
    (first, *masters), agents = lab.masters(), lab.agents()
    endpoint = f"{lab.outputs()['masterAddresses'][first]}:6443"
    for node in (first, *masters, *agents):
        lab.shell(node, BLANK)
    start = time.time()
    lab.run("fault", "reboot")
    for node in (first, *masters, *agents):
        lab.shell(node, EMPTY)
    settings = f"--kubernetes-version 1.34.3 --pod-network-cidr 10.244.0.0/16 --control-plane-endpoint {endpoint}"
    lab.shell(first, f"{KUBELET} kubeadm init {COMMON} {KEY} --upload-certs {settings}")
    for node in (*masters, *agents):
        role = f"--control-plane {KEY}" if node in masters else ""
        lab.shell(
            node, f"{KUBELET} kubeadm join {endpoint} {COMMON} --discovery-token-unsafe-skip-ca-verification {role}"
        )

    def all_are_ready():
        assert lab.shell(first, f"{NODES} get nodes --no-headers").count(" Ready ") == 5

    eventually(all_are_ready)
    return time.time() - start
