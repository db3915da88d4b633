"""A Windows node's configuration files, before the programs that can read them here."""

import json
import subprocess
import tomllib

import pytest

from kubewright.lab.errors import LabError
from kubewright.lab.supply.programs import ensure_kubernetes
from tests.windows.test_model import document


def files(changes=None):
    return {file["path"]: file["text"] for file in document(changes)["files"]}


def test_containerd_looks_for_plugins_and_mirrors_where_the_scripts_put_them():
    plugins = tomllib.loads(files({"W.windowsPauseImageURL": "a.test/pause:4"})["k/containerd.toml"])["plugins"]
    images = plugins["io.containerd.cri.v1.images"]
    assert images == {"pinned_images": {"sandbox": "a.test/pause:4"}, "registry": {"config_path": r"C:\k\certs.d"}}
    assert plugins["io.containerd.cri.v1.runtime"]["cni"] == {
        "bin_dirs": [r"C:\k\cni\bin"],
        "conf_dir": r"C:\k\cni\conf",
    }


@pytest.mark.parametrize("path", ["k/kubelet.json", "k/kube-proxy.json"])
def test_kubeadm_knows_every_field(path, tmp_path, cannot_run):
    try:
        kubeadm = ensure_kubernetes("1.34.3") / "kubeadm"
    except LabError as error:
        cannot_run(str(error))
    head = {"apiVersion": "kubeadm.k8s.io/v1beta4"}
    init = head | {
        "kind": "InitConfiguration",
        "localAPIEndpoint": {"advertiseAddress": "10.0.0.4"},
        "nodeRegistration": {"name": "n", "criSocket": "unix:///none"},
    }
    cluster = head | {"kind": "ClusterConfiguration", "kubernetesVersion": "v1.34.3"}
    config = json.loads(files({"K.networkPlugin": "kubenet", "A.customNodeTaints": ["a=b:NoSchedule"]})[path])

    def complaints(given):
        (tmp_path / "config").write_text("\n---\n".join(map(json.dumps, (init, cluster, given))))
        command = [kubeadm, "config", "images", "list", "--config", tmp_path / "config"]
        result = subprocess.run(command, capture_output=True, text=True, check=True)
        return "unknown field" in result.stderr

    assert not complaints(config) and complaints(config | {"slip": 1})
