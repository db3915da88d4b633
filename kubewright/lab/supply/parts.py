"""What a lab is made of: each part, whether it is the real program, its version, and where it came from."""

import gzip
import tarfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import yaml

from ..commands import run
from .debian import RUNTIME_SUITE, SUITE, Debian
from .programs import KUBERNETES_PROGRAMS, ensure_coredns, ensure_helm, ensure_kubernetes, origin_of, source_version

_AZURE = ("resource-manager", "pulumi-azure-native", "pulumi-tls", "pulumi-random", "key-vault")
_AROUND_MACHINES = (
    "metadata-service",
    "wire-server",
    "blob-service",
    "load-balancer",
    "run-command-handler",
    "custom-script-handler",
    "cloud-controller-manager",
    "cloud-node-manager",
    "azure-cni",
    "kms-plugin",
    "pause",
)


@dataclass(frozen=True)
class Part:
    name: str
    real: bool
    version: str
    origin: str


def stand_in(name: str) -> Part:
    return Part(name, False, metadata.version("kubewright"), "kubewright's lab")


def engine_parts(pulumi: str, version: str) -> list[Part]:
    """Those that a lab without machines has too."""
    return [Part("pulumi", True, version.strip().removeprefix("v"), pulumi), *map(stand_in, _AZURE)]


def machine_parts(debian: Debian, kubernetes: list[str]) -> Iterator[Part]:
    for version in kubernetes:
        folder = ensure_kubernetes(version)
        yield from (
            Part(name, True, source_version(folder) or version, origin_of(folder)) for name in KUBERNETES_PROGRAMS
        )
    helm, coredns = ensure_helm(), ensure_coredns()
    yield Part(
        "helm", True, run(helm, "version", "--template", "{{.Version}}").removeprefix("v"), origin_of(helm.parent)
    )
    yield Part("coredns", True, run(coredns, "-version").split()[0].removeprefix("CoreDNS-"), origin_of(coredns.parent))
    packages = {
        (debian.root, SUITE): {"systemd": "systemd", "cloud-init": "cloud-init", "waagent": "waagent"},
        (debian.parts, SUITE): {"etcd": "etcd-server", "jq": "jq"},
        (debian.runtime, RUNTIME_SUITE): {
            "containerd": "containerd",
            "runc": "runc",
            "cni-plugins": "containernetworking-plugins",
        },
    }
    for (folder, suite), names in packages.items():
        for name, package in names.items():
            yield Part(name, True, _debian_version(folder, package), f"Debian {suite}")
    release = (debian.root / "etc/debian_version").read_text(encoding="utf-8").strip()
    yield Part("operating-system", False, release, f"Debian {SUITE} in a container, whichever image was asked for")
    yield from map(stand_in, _AROUND_MACHINES)


def chart_parts(archives: Mapping[str, Path | None]) -> Iterator[Part]:
    """`archives` has None for a chart that is a stand-in."""
    for name, path in sorted(archives.items()):
        yield Part(f"chart/{name}", True, chart_version(path, name), "--charts") if path else stand_in(f"chart/{name}")


def chart_version(path: Path, name: str) -> str:
    with tarfile.open(path) as archive:
        return str(yaml.safe_load(archive.extractfile(f"{name}/Chart.yaml") or "")["version"])


def _debian_version(folder: Path, package: str) -> str:
    """A package that was only unpacked is in no database, but its changelog starts with its version."""
    with gzip.open(folder / "usr/share/doc" / package / "changelog.Debian.gz", "rt", encoding="utf-8") as changelog:
        return changelog.readline().split()[1].strip("()")
