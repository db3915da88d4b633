"""The masters' Helm library and `lab charts`, against a real API server that has no nodes."""

import gzip
import hashlib
import json
import os
from base64 import b64decode, b64encode
from dataclasses import replace
from pathlib import Path

import pytest

from kubewright.cli.lab.chart_trials import try_releases
from kubewright.lab.charts.api_server import lone_api
from kubewright.lab.seal import why_machines_cannot_boot
from kubewright.lab.supply.archives import tar_gz
from kubewright.render.actions.admit import admit_bundle
from kubewright.render.actions.retire import retire_bundle
from kubewright.render.addons.releases import addon_secrets
from tests.support.addon_models import EVERYTHING, MANIFEST, NETWORKS
from tests.support.models import plan

pytestmark = [pytest.mark.booted, pytest.mark.long]

CHART = {
    "app/Chart.yaml": b"{apiVersion: v2, name: app, version: 1.0.0}",
    "app/templates/all.yaml": b"""apiVersion: v1
kind: ConfigMap
metadata: {name: app}
data: {word: {{ required "word is needed" .Values.word | quote }}}
""",
}
ARCHIVE = tar_gz(CHART)
APP = {"name": "app", "chart": {"url": "https://charts.test/app.tgz", "sha256": hashlib.sha256(ARCHIVE).hexdigest()}}
SCRIPT = """
set -Eeuo pipefail
given=$KUBECONFIG
for library in "$BUNDLE"/lib/*.sh; do source "$library"; done
export KUBECONFIG=$given
try_fetch() { cp "$ARCHIVE" "$2"; }
trap 'cat "$RUN/cause" 2>/dev/null || true' EXIT
exec 3>/dev/null
set_deadline 20
"""


@pytest.fixture(scope="module")
def api(tmp_path_factory, cannot_run):
    if obstacle := why_machines_cannot_boot():
        cannot_run(obstacle)
    with lone_api("1.34.3", tmp_path_factory.mktemp("api")) as api:
        yield api


@pytest.fixture
def on_master(api, tmp_path_factory):
    root = tmp_path_factory.mktemp("root")
    (root / "app.tgz").write_bytes(ARCHIVE)

    def run(make_bundle, changes, commands, ok=True):
        bundle, cluster = tmp_path_factory.mktemp("bundle"), plan(changes)
        files = {**make_bundle(cluster).files, "secrets.json": json.dumps({"addons": addon_secrets(cluster)})}
        for name, text in files.items():
            (bundle / name).parent.mkdir(parents=True, exist_ok=True)
            (bundle / name).write_text(text)
        places = {"ROOT": root, "BUNDLE": bundle, "RUN": tmp_path_factory.mktemp("run"), "ARCHIVE": root / "app.tgz"}
        result = api.run("bash", "-c", SCRIPT + commands, **{key: str(path) for key, path in places.items()})
        assert (result.returncode == 0) == ok, result.stdout + result.stderr
        return result.stdout + result.stderr

    return run


def get(api, *words):
    found = api.run("kubectl", "get", "--ignore-not-found", "--output=json", *words).stdout
    return json.loads(found) if found else None


def install(on_master, *addons, ok=True):
    return on_master(retire_bundle, {"K.addons": list(addons)}, "install_releases workloads", ok)


def test_a_manifest_arrives_byte_for_byte_is_pruned_and_goes_when_switched_off(api, on_master):
    notes = {"name": "notes", "namespace": "mine", "data": MANIFEST}
    install(on_master, notes | {"containers": [{"name": "main", "image": "other.test/main:1", "cpuRequests": "5m"}]})
    assert get(api, "-n", "mine", "note/first")["text"] == '{{ .Release.Name }} $(date) `id` "é" \\n'
    (container,) = get(api, "-n", "mine", "deploy/sleeper")["spec"]["template"]["spec"]["containers"]
    assert (container["image"], container["resources"]) == ("other.test/main:1", {"requests": {"cpu": "5m"}})

    install(on_master, notes | {"data": MANIFEST.rpartition("---")[0]})
    assert not get(api, "-n", "mine", "deploy/sleeper")

    on_master(admit_bundle, {"K.addons": [notes]}, "remove_unwanted_releases")
    assert get(api, "-n", "mine", "note/first")
    on_master(admit_bundle, {"K.addons": [notes | {"enabled": False}]}, "remove_unwanted_releases")
    assert not get(api, "-n", "mine", "note/first")
    assert get(api, "crd/notes.example.test")


def test_a_chart_is_upgraded_and_its_drift_undone_unless_it_is_only_to_exist(api, on_master):
    def word():
        return get(api, "-n", "kube-system", "configmap/app")["data"]["word"]

    assert "word is needed" in install(on_master, APP, ok=False)
    install(on_master, APP | {"values": "word: one", "mode": "EnsureExists"})
    install(on_master, APP | {"values": "word: two", "mode": "EnsureExists"})
    assert word() == "one"
    api.run("kubectl", "patch", "-n", "kube-system", "configmap/app", '--patch={"data": {"word": "edited"}}')
    assert word() == "edited"
    install(on_master, APP | {"values": "word: two"})
    assert word() == "two"


def test_a_revision_that_a_killed_run_left_pending_does_not_block_the_next(api, on_master):
    killed = {"name": "killed", "namespace": "killed", "values": "word: one"}
    install(on_master, APP | killed)
    name = "secret/sh.helm.release.v1.killed.v1"
    secret = get(api, "-n", "killed", name)
    release = json.loads(gzip.decompress(b64decode(b64decode(secret["data"]["release"]))))
    release["info"]["status"] = secret["metadata"]["labels"]["status"] = "pending-install"
    secret["data"]["release"] = b64encode(b64encode(gzip.compress(json.dumps(release).encode()))).decode()
    assert api.run("kubectl", "replace", "-f=-", text_in=json.dumps(secret)).returncode == 0
    assert "in progress" in install(on_master, APP | killed | {"values": "word: two"})
    assert get(api, "-n", "killed", "configmap/app")["data"]["word"] == "two"


def test_a_release_of_someone_else_is_never_removed(api, on_master, tmp_path):
    (tmp_path / "app.tgz").write_bytes(ARCHIVE)
    api.run("helm", "install", "--namespace=default", "--set=word=theirs", "theirs", tmp_path / "app.tgz")
    on_master(admit_bundle, {}, "remove_unwanted_releases")
    assert get(api, "-n", "default", "configmap/app")


def test_each_text_of_cluster_init_is_applied_once(api, on_master):
    def apply(name):
        data = json.dumps({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, "namespace": "default"}})
        on_master(retire_bundle, {"K.components": [{"name": "cluster-init", "data": data}]}, "apply_initial_manifest")

    apply("first")
    assert api.run("kubectl", "delete", "-n", "default", "configmap/first").returncode == 0
    apply("first")
    assert not get(api, "-n", "default", "configmap/first")
    apply("second")
    assert get(api, "-n", "default", "configmap/second")


def only(cluster, keep):
    return replace(cluster, addons=replace(cluster.addons, releases=tuple(filter(keep, cluster.addons.releases))))


def test_the_dry_run_refuses_what_the_api_server_or_the_catalog_does_not_know(api, tmp_path, capsys):
    template = tmp_path / "charts/metrics-server/templates/all.yaml"
    template.parent.mkdir(parents=True)
    (template.parents[1] / "Chart.yaml").write_text("{apiVersion: v2, name: metrics-server, version: 1.0.0}")
    cluster = only(plan(), lambda release: release.name == "metrics-server")

    def refusal(text):
        template.write_text(text)
        assert not try_releases(api, cluster, tmp_path / "charts", tmp_path / "bundle")
        return capsys.readouterr().out

    deployment = MANIFEST.rpartition("---")[2]
    assert "The chart has no value tolerations." in refusal(deployment)
    knowing = "# nodeSelector tolerations args\n" + deployment
    assert "sleepy" in refusal(knowing.replace("command:", "sleepy:"))
    assert "It has no container metrics-server." in refusal(knowing)
    assert "It also pulls docker.io/library/busybox" in refusal(knowing.replace("name: main", "name: metrics-server"))


@pytest.mark.parametrize("name", ["everything", *NETWORKS])
def test_the_real_charts_take_our_values(name, api, tmp_path, cannot_run):
    if not os.environ.get("KUBEWRIGHT_CHARTS"):
        cannot_run("KUBEWRIGHT_CHARTS names no folder of unpacked charts.")
    cluster = only(plan(NETWORKS[name]), lambda r: r.stage == "network") if name in NETWORKS else plan(EVERYTHING)
    assert try_releases(api, cluster, Path(os.environ["KUBEWRIGHT_CHARTS"]).resolve(), tmp_path)
