"""The real tier's sources: a publisher's files and registry on loopback, `--programs`, and Go's module proxy."""

import hashlib
import io
import json
import shutil
import socket
import subprocess
import tarfile
import zipfile
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from kubewright.lab.azure.hardware import CUSTOM_SCRIPT, MANAGED_RUN_COMMAND
from kubewright.lab.errors import LabError
from kubewright.lab.folder import LabFolder
from kubewright.lab.real import shelf
from kubewright.lab.real.given_programs import read_programs
from kubewright.lab.real.needs import NeededAddon, Needs
from kubewright.lab.real.sources import Origin, Sources
from kubewright.lab.real.stock import PROGRAMS, Stocking
from kubewright.lab.services.mirror import answer_mirror
from kubewright.lab.services.web import Response, start_web_server
from kubewright.lab.supply.archives import tar, tar_gz
from kubewright.lab.supply.cache import blob_path, built
from kubewright.lab.supply.debian import SUITE, bootstrap
from kubewright.lab.supply.downloads import Published
from kubewright.lab.supply.handlers import handler_package
from tests.support.calls import request
from tests.support.image_archives import docker_members
from tests.support.lab import eventually

CHART = tar_gz({"metrics-server/Chart.yaml": b"{name: metrics-server, version: 3.13.1}"})
CONTAINERD = tar_gz({f"bin/{name}": name.encode() for name in ("containerd", "ctr", "containerd-shim-runc-v2")})
FILES = {
    "/chart.tgz": CHART,
    "/v2.3.2/containerd.tar.gz": CONTAINERD,
    "/sums": f"{'0' * 64}  another\n{hashlib.sha256(CONTAINERD).hexdigest()}  containerd.tar.gz\n".encode(),
}
# Packing an image takes no more of it than this.
DEBIAN = SimpleNamespace(libraries=lambda *_: {})
A_PROGRAM = b"\x7fELF\x02\x01" + bytes(12) + b"\x3e\x00"


@pytest.fixture(scope="module")
def registry(tmp_path_factory, cannot_run):
    """The address of Docker's own registry, from Debian."""
    if not shutil.which("skopeo") or not shutil.which("mmdebstrap"):
        cannot_run("This needs skopeo and mmdebstrap. Run `make setup` as root.")
    unpacked = built(
        "docker-registry", "Fetching a registry", lambda to: bootstrap(SUITE, "extract", "docker-registry", to / "root")
    )
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    config = tmp_path_factory.mktemp("registry") / "config.yml"
    config.write_text(json.dumps({"version": "0.1", "storage": {"inmemory": {}}, "http": {"addr": address}}))
    command = [unpacked / "root/usr/bin/docker-registry", "serve", config]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        (archive := config.with_name("image.tar")).write_bytes(tar(docker_members(["a:1"], {"program": b"published"})))
        push = [
            "skopeo",
            "copy",
            "--dest-tls-verify=false",
            f"docker-archive:{archive}",
            f"docker://{address}/metrics-server:v0.8.1",
        ]

        def pushed():
            assert subprocess.run(push, env={"PATH": "/usr/bin:/usr/local/bin"}, capture_output=True).returncode == 0

        try:
            eventually(pushed, 30)
            yield address
        finally:
            server.terminate()


@pytest.fixture
def needs(registry, tmp_path, monkeypatch):
    (settings := tmp_path / ".config/containers/registries.conf").parent.mkdir(parents=True)
    settings.write_text(f'[[registry]]\nlocation = "{registry}"\ninsecure = true\n')
    for name, value in {"HOME": tmp_path, "XDG_CACHE_HOME": tmp_path, "no_proxy": "*", "NO_PROXY": "*"}.items():
        monkeypatch.setenv(name, str(value))
    server = start_web_server(
        "127.0.0.1", 0, lambda asked: Response(200, FILES[asked.path]) if asked.path in FILES else Response(404)
    )
    site = f"http://127.0.0.1:{server.socket.getsockname()[1]}"
    chart = Published(f"{site}/chart.tgz", hashlib.sha256(CHART).hexdigest())
    addon = NeededAddon("metrics-server", chart, [f"{registry}/metrics-server:v0.8.1"])
    yield Needs(
        [], {"containerd": Published(f"{site}/v2.3.2/containerd.tar.gz", checksums=f"{site}/sums")}, [], [addon]
    )
    server.shutdown()
    server.server_close()


def stocked(needs, kept=None, **sources):
    stocking = Stocking(DEBIAN, Sources((Origin.PUBLISHERS,), **sources), kept or {})
    stocking.stock(needs)
    return {key: item for key, item in stocking.items.items() if item.kind != "handler"}


def parts(items):
    return {item.part.name: (item.part.real, item.part.version, item.part.origin) for item in items.values()}


def test_the_mirror_serves_what_the_publishers_have(needs, registry, tmp_path, monkeypatch):
    items = stocked(needs)
    assert parts(items) == {
        "metrics-server": (True, "0.8.1", registry),
        "chart/metrics-server": (True, "3.13.1", "127.0.0.1"),
        "containerd": (True, "2.3.2", "127.0.0.1"),
    }
    assert blob_path(items[needs.files["containerd"].url].blobs["ctr"]).read_bytes() == b"ctr"
    monkeypatch.setattr(shelf, "runtime_files", lambda *_: [])
    shelf.RealShelf(folder := LabFolder(tmp_path)).save(DEBIAN, items, {})
    assert shelf.RealShelf(folder).items() == items

    def pull(path):
        return answer_mirror(folder, request("GET", f"/v2/metrics-server/{path}", {}, ns=registry))

    served = pull("manifests/v0.8.1")
    manifest = json.loads(served.body.read_bytes())
    assert manifest.get("mediaType", served.headers["Content-Type"]) == served.headers["Content-Type"]
    assert json.loads(pull(f"blobs/{manifest['config']['digest']}").body.read_bytes())["architecture"] == "amd64"
    with tarfile.open(pull(f"blobs/{manifest['layers'][0]['digest']}").body) as layer:
        assert layer.extractfile("program").read() == b"published"
    assert pull("manifests/v0.8.2").status == 404


def test_an_add_on_whose_image_is_missing_stays_a_stand_in_and_says_why(needs, registry):
    addon = replace(needs.addons[0], images=[*needs.addons[0].images, f"{registry}/csi-attacher:v1"])
    (item,) = stocked(Needs([], {}, [], [addon])).values()
    assert (item.part.real, item.blobs, item.lack) == (False, {}, "Give csi-attacher with --programs.")


def test_a_file_that_fails_its_checksum_is_an_error_and_no_reason_to_use_another(needs):
    addon = replace(needs.addons[0], chart=replace(needs.addons[0].chart, sha256="0" * 64))
    with pytest.raises(LabError, match="does not match its checksum"):
        stocked(replace(needs, addons=[addon]))


def given(folder, **files):
    (folder := folder / "programs").mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return read_programs(folder, PROGRAMS)


def test_a_given_program_comes_first_and_cannot_change_under_running_machines(needs, tmp_path):
    programs = given(tmp_path, **{"metrics-server": A_PROGRAM + b"\nmod\tsigs.k8s.io/metrics-server\tv0.9.0\t\n"})
    items = stocked(needs, programs=programs)
    assert parts(items)["metrics-server"] == (True, "0.9.0", "--programs")
    assert stocked(needs, items, programs=programs) == items
    with pytest.raises(LabError, match="already have another metrics-server"):
        stocked(needs, items, programs=given(tmp_path, **{"metrics-server": A_PROGRAM}))


@pytest.mark.parametrize(
    ("files", "words"),
    [({"etcd": b"#!/bin/sh"}, "not a program for Linux"), ({"notes.txt": b""}, "holds no program.*csi-attacher")],
)
def test_a_folder_of_other_things_is_refused(tmp_path, monkeypatch, files, words):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with pytest.raises(LabError, match=words):
        given(tmp_path, **files)


def test_a_module_that_the_proxy_refuses_leaves_the_default_part(needs, monkeypatch):
    """Where Go is not installed, that is the reason."""
    monkeypatch.setenv("GOPROXY", needs.addons[0].chart.url.removesuffix("/chart.tgz"))
    monkeypatch.setenv("GOMODCACHE", str(Path.home() / "modules"))
    stocking = Stocking(DEBIAN, Sources((Origin.GO,)), {})
    stocking.stock(replace(needs, addons=[]))
    (item,) = (item for item in stocking.items.values() if item.kind != "handler")
    assert not item.blobs and ("404" in item.lack if shutil.which("go") else "Go is not installed" in item.lack)


def test_a_given_run_command_handler_is_served_for_managed_run_commands_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(shelf, "runtime_files", lambda *_: [])
    real = shelf.RealShelf(LabFolder(tmp_path))

    def files_of(handler, programs):
        (stocking := Stocking(DEBIAN, Sources((), programs), {})).stock(Needs([], {}, [], []))
        real.save(DEBIAN, stocking.items, programs)
        return zipfile.ZipFile(io.BytesIO(handler_package(handler, real.run_command_program()))).namelist()

    assert "handler.py" in files_of(MANAGED_RUN_COMMAND, {}) and real.over([]) == []
    programs = given(tmp_path, **{"run-command-handler": A_PROGRAM})
    assert "handler.py" in files_of(CUSTOM_SCRIPT, programs)
    assert files_of(MANAGED_RUN_COMMAND, programs) == ["HandlerManifest.json", "shim.sh", "run-command-handler"]
    assert [(part.name, part.real) for part in real.over([])] == [("run-command-handler", True)]
