"""A user's own application in the lab, reached from the host. The tests run in order."""

import subprocess

import pytest

from kubewright.lab.folder import LabFolder
from kubewright.lab.seal import Seal
from kubewright.lab.supply.archives import tar
from kubewright.lab.supply.debian import ensure_debian
from kubewright.lab.supply.programs import ensure_helm
from tests.support.applications import fetch, forwarding
from tests.support.cluster import in_pod, on_host
from tests.support.host import processes_naming
from tests.support.image_archives import docker_members, oci_members
from tests.support.lab import eventually
from tests.support.models import NO_ADDONS

pytestmark = [pytest.mark.booted, pytest.mark.long]

NODE_PORT = 30080
NAMES = ["shop:1", "ghcr.io/team/shop", "localhost:5000/shop:1"]


@pytest.fixture(scope="module")
def lab(new_booted_lab):
    lab = new_booted_lab({"M.count": 1, "A.count": 1, "K.addons": NO_ADDONS})
    try:
        lab.up()
        yield lab
    finally:
        lab.destroy()


def web_server(page):
    debian = ensure_debian()
    programs = dict.fromkeys(("bin/httpd", "bin/sh", "bin/cat"), debian.parts / "usr/bin/busybox")
    return {**debian.libraries("/usr/bin/true"), **programs, "www/index.html": page.encode()}


def load(lab, members, *flags):
    (archive := lab.folder.parent / "image.tar").write_bytes(tar(members))
    return lab.run("image", "load", archive, *flags).stdout.split()


def page_of(lab, name, image, node, policy):
    """Starts a pod of the image, and reads its page."""
    command = ["/bin/httpd", "-f", "-p", "8080", "-h", "/www"]
    container = {"name": "main", "image": image, "imagePullPolicy": policy, "command": command}
    spec = {"nodeName": node, "containers": [container], "terminationGracePeriodSeconds": 0}
    lab.apply({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "labels": {"app": name}}, "spec": spec})
    lab.run("kubectl", "wait", "--for=condition=Ready", "--timeout=120s", f"pod/{name}")
    return in_pod(lab, name, "/bin/cat /www/index.html")


def test_pods_name_a_loaded_image_as_it_was_tagged_under_any_pull_policy(lab):
    assert len(load(lab, docker_members(NAMES, web_server("first")))) == 3
    for index, (image, policy) in enumerate(zip(NAMES, ("IfNotPresent", "Always", "Never"), strict=True)):
        assert page_of(lab, f"shop-{index}", image, lab.agents()[0], policy) == "first"


def test_an_image_that_is_loaded_again_replaces_the_one_on_the_nodes(lab):
    load(lab, oci_members({}, web_server("second"), ("arm64", "amd64")), "--name", "shop:1")
    assert page_of(lab, "again", "shop:1", lab.agents()[0], "IfNotPresent") == "second"


def test_an_archive_that_containerd_wrote_is_read_and_refused_once_it_is_cut_short(lab):
    export = lab.command("exec", lab.agents()[0], "ctr", "--namespace=k8s.io", "images", "export", "-", NAMES[2])
    written = subprocess.run(export, env=lab.environment, capture_output=True, check=True).stdout
    for content, status in ((written, 0), (written[: len(written) // 2], 1)):
        command = lab.command("image", "load", "-", "--name", "exported")
        result = subprocess.run(command, env=lab.environment, input=content, capture_output=True)
        assert (result.returncode, b"not a whole Docker or OCI" in result.stderr) == (status, bool(status))
    assert page_of(lab, "exported", "exported", lab.agents()[0], "Always") == "first"


def test_a_node_that_is_added_later_has_the_images(lab):
    before = lab.agents()
    lab.up({"A.count": 2})
    (added,) = set(lab.agents()) - set(before)
    assert page_of(lab, "later", NAMES[1], added, "Never") == "first"
    lab.assert_settled()


def test_port_forward_reaches_a_pod(lab):
    with forwarding(lab, "kubectl", "port-forward", "--address=127.0.0.1", "pod/again", ":8080") as port:
        assert fetch(port) == b"second"


def test_forward_reaches_a_node_port_and_the_public_load_balancer(lab):
    spec = {"type": "NodePort", "selector": {"app": "again"}, "ports": [{"port": 8080, "nodePort": NODE_PORT}]}
    lab.apply({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "shop"}, "spec": spec})
    with forwarding(lab, "forward", 0, f"{lab.get('pod', 'later')['status']['hostIP']}:{NODE_PORT}") as port:
        assert eventually(lambda: fetch(port), 30) == b"second"
        assert "cannot be used" in lab.run("forward", port, "10.240.0.4:80", ok=False).text
    with forwarding(lab, "forward", 0, f"{lab.outputs()['apiServerUrl'].removeprefix('https://')}:443") as port:
        kubeconfig = lab.run("kubeconfig").stdout
        assert on_host(lab, kubeconfig, f"--server=https://127.0.0.1:{port}", "get", "--raw=/readyz") == "ok"


def test_the_hosts_own_kubectl_and_helm_use_the_kubeconfig_also_after_the_lab_has_restarted(lab):
    kubeconfig = lab.run("kubeconfig").stdout
    assert lab.run("kubeconfig").stdout == kubeconfig
    assert on_host(lab, kubeconfig, "exec", "later", "--", "/bin/cat", "/www/index.html") == "first"
    assert "cloud-provider-azure" in on_host(lab, kubeconfig, "list", "--all-namespaces", program=ensure_helm())
    Seal(LabFolder(lab.folder)).stop()
    lab.shell(lab.masters()[0], "true")
    assert eventually(lambda: on_host(lab, kubeconfig, "get", "--raw=/readyz")) == "ok"


def test_no_relay_outlives_the_lab(lab):
    assert processes_naming(str(lab.folder / "api-port.json"))
    lab.destroy()
    assert not processes_naming(str(lab.folder))
