"""The index of what the mirror serves for one Kubernetes version, laid out as the publishers lay it out."""

import re
from collections.abc import Mapping
from pathlib import Path

from ..folder import GUEST_FILES, write_json
from ..world.cgroups import is_unified
from .archives import tar_gz, tree
from .cache import built, short_digest, store_blob
from .debian import Debian
from .images import build_images
from .programs import ensure_helm, ensure_kubernetes

# Whichever version is asked for, these are the one build that the lab has.
_ANY = r"(?P<version>\d+\.\d+\.\d+)"
_SAME = "(?P=version)"
_GITHUB = r"github\.com/{}/releases/download"
BESIDE_CONTAINERD = ("ctr", "containerd-shim-runc-v2")
CNI_PLUGINS = ("bridge", "host-local", "loopback", "portmap")
_FIRST_TO_REFUSE_CGROUP_V1 = 35


def ensure_mirror(debian: Debian, version: str, *, kms: bool = True) -> Path:
    """Fills the mirror, and writes its index.

    The index has `files` and `images`. A file is its path's pattern, its digest, and its checksum file's form.
    """
    kubernetes = ensure_kubernetes(version)
    sources = [*tree(Path(__file__).parent, "").values(), *tree(GUEST_FILES, "").values()]
    recipe = short_digest(debian, kms, is_unified(), [path.read_bytes() for path in sorted(sources)])

    def build(folder: Path) -> None:
        index = {
            "files": [*_kubernetes_files(kubernetes, version), *runtime_files(debian, {})],
            "images": build_images(debian, kubernetes, version, kms=kms),
        }
        write_json(folder / "index.json", index)

    return built(f"mirror-{version}-{recipe}", f"Packing the mirror for Kubernetes {version}", build) / "index.json"


def _kubernetes_files(kubernetes: Path, version: str) -> list[dict[str, str]]:
    release = re.escape(f"dl.k8s.io/release/v{version}/bin/linux/amd64")
    # The wrapper comes first in the one file that a machine downloads.
    needs_wrapper = not is_unified() and int(version.split(".")[1]) >= _FIRST_TO_REFUSE_CGROUP_V1
    wrappers = {"kubelet": (GUEST_FILES / "wrappers/kubelet.sh").read_bytes()} if needs_wrapper else {}
    return [
        _file(
            f"{release}/{name}", wrappers.get(name, b"") + (kubernetes / name).read_bytes(), "{name}.sha256", "{digest}"
        )
        for name in ("kubelet", "kubeadm", "kubectl")
    ]


def runtime_files(debian: Debian, others: Mapping[str, Path]) -> list[dict[str, str]]:
    """The downloads besides Kubernetes. `others` has programs, by name, that take the place of the default builds."""
    programs = {
        **{name: debian.runtime / "usr/bin" / name for name in ("containerd", *BESIDE_CONTAINERD)},
        **{name: debian.runtime / "usr/lib/cni" / name for name in CNI_PLUGINS},
        "runc": debian.runtime / "usr/sbin/runc",
        "jq": debian.parts / "usr/bin/jq",
        **others,
    }
    containerd = {
        "bin/containerd": GUEST_FILES / "wrappers/containerd.sh",
        "bin/containerd.real": programs["containerd"],
        **{f"bin/{name}": programs[name] for name in BESIDE_CONTAINERD},
    }
    plugins = {f"./{name}": programs[name] for name in CNI_PLUGINS}
    return [
        _file(
            f"{_GITHUB.format('jqlang/jq')}/jq-{_ANY}/jq-linux-amd64",
            programs["jq"].read_bytes(),
            "sha256sum.txt",
        ),
        _file(
            rf"{_GITHUB.format('containerd/containerd')}/v{_ANY}/containerd-{_SAME}-linux-amd64\.tar\.gz",
            tar_gz(containerd),
            "{name}.sha256sum",
        ),
        _file(
            rf"{_GITHUB.format('opencontainers/runc')}/v{_ANY}/runc\.amd64",
            programs["runc"].read_bytes(),
            "runc.sha256sum",
        ),
        _file(
            rf"{_GITHUB.format('containernetworking/plugins')}/v{_ANY}/cni-plugins-linux-amd64-v{_SAME}\.tgz",
            tar_gz(plugins),
            "{name}.sha256",
        ),
        _file(
            rf"get\.helm\.sh/helm-v{_ANY}-linux-amd64\.tar\.gz",
            tar_gz({"linux-amd64/helm": programs.get("helm") or ensure_helm()}),
            "{name}.sha256sum",
        ),
    ]


def _file(
    pattern: str, content: bytes, checksum_name: str, checksum_form: str = "{digest}  {name}\n"
) -> dict[str, str]:
    return {
        "pattern": pattern,
        "digest": store_blob(content),
        "checksumName": checksum_name,
        "checksumForm": checksum_form,
    }
