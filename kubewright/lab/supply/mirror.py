"""The index of what the mirror serves for one Kubernetes version, laid out as the publishers lay it out."""

import re
from pathlib import Path

from ..folder import GUEST_FILES, write_json
from .archives import tar_gz, tree
from .cache import built, short_digest, store_blob
from .debian import Debian
from .images import build_images
from .programs import ensure_helm, ensure_kubernetes

# Whichever version is asked for, these are the one build that the lab has.
_ANY = r"(?P<version>\d+\.\d+\.\d+)"
_SAME = "(?P=version)"
_GITHUB = r"github\.com/{}/releases/download"


def ensure_mirror(debian: Debian, version: str, *, kms: bool = True) -> Path:
    """Fills the mirror, and writes its index.

    The index has `files` and `images`. A file is its path's pattern, its digest, and its checksum file's form.
    """
    kubernetes = ensure_kubernetes(version)
    sources = [*tree(Path(__file__).parent, "").values(), *tree(GUEST_FILES, "").values()]
    recipe = short_digest(debian, kms, [path.read_bytes() for path in sorted(sources)])

    def build(folder: Path) -> None:
        index = {
            "files": _files(debian, kubernetes, version),
            "images": build_images(debian, kubernetes, version, kms=kms),
        }
        write_json(folder / "index.json", index)

    return built(f"mirror-{version}-{recipe}", f"Packing the mirror for Kubernetes {version}", build) / "index.json"


def _files(debian: Debian, kubernetes: Path, version: str) -> list[dict[str, str]]:
    programs = debian.runtime / "usr/bin"
    containerd = {
        "bin/containerd": GUEST_FILES / "wrappers/containerd.sh",
        "bin/containerd.real": programs / "containerd",
        **{f"bin/{name}": programs / name for name in ("ctr", "containerd-shim-runc-v2")},
    }
    plugins = {
        f"./{name}": debian.runtime / "usr/lib/cni" / name for name in ("bridge", "host-local", "loopback", "portmap")
    }
    release = re.escape(f"dl.k8s.io/release/v{version}/bin/linux/amd64")
    return [
        *(
            _file(f"{release}/{name}", (kubernetes / name).read_bytes(), "{name}.sha256", "{digest}")
            for name in ("kubelet", "kubeadm", "kubectl")
        ),
        _file(
            f"{_GITHUB.format('jqlang/jq')}/jq-{_ANY}/jq-linux-amd64",
            (debian.parts / "usr/bin/jq").read_bytes(),
            "sha256sum.txt",
        ),
        _file(
            rf"{_GITHUB.format('containerd/containerd')}/v{_ANY}/containerd-{_SAME}-linux-amd64\.tar\.gz",
            tar_gz(containerd),
            "{name}.sha256sum",
        ),
        _file(
            rf"{_GITHUB.format('opencontainers/runc')}/v{_ANY}/runc\.amd64",
            (debian.runtime / "usr/sbin/runc").read_bytes(),
            "runc.sha256sum",
        ),
        _file(
            rf"{_GITHUB.format('containernetworking/plugins')}/v{_ANY}/cni-plugins-linux-amd64-v{_SAME}\.tgz",
            tar_gz(plugins),
            "{name}.sha256",
        ),
        _file(
            rf"get\.helm\.sh/helm-v{_ANY}-linux-amd64\.tar\.gz",
            tar_gz({"linux-amd64/helm": ensure_helm()}),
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
