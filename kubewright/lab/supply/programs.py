"""Kubernetes, Helm and CoreDNS: from conda-forge where a conda tool is installed, else from their publishers."""

import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path

from ..commands import run
from ..errors import LabError
from .cache import built, is_built
from .downloads import Published, download, take_out

KUBERNETES_PROGRAMS = (
    "kubelet",
    "kubeadm",
    "kubectl",
    "kube-apiserver",
    "kube-controller-manager",
    "kube-scheduler",
    "kube-proxy",
)
_HELM = "4.2.0"
_COREDNS = "1.12.1"
_ORIGIN, _VERSION = "origin", "version"


def has_kubernetes(version: str) -> bool:
    return is_built(f"kubernetes-{version}")


def ensure_kubernetes(version: str, obtain: Callable[[Path], None] | None = None) -> Path:
    """`obtain` fills the folder where conda-forge cannot. Unless it is given, the publisher does."""
    packages = [f"kubernetes-{part}=={version}" for part in ("server", "node", "client")]
    return _ensure(
        f"Kubernetes {version}", packages, KUBERNETES_PROGRAMS, obtain or partial(download_kubernetes, version)
    )


def download_kubernetes(version: str, folder: Path) -> None:
    urls = {name: f"https://dl.k8s.io/release/v{version}/bin/linux/amd64/{name}" for name in KUBERNETES_PROGRAMS}
    _download_programs(urls, ".sha256", folder)


def ensure_helm() -> Path:
    url = f"https://get.helm.sh/helm-v{_HELM}-linux-amd64.tar.gz"
    return ensure_programs(f"Helm {_HELM}", [f"kubernetes-helm=={_HELM}"], {"helm": url}, ".sha256sum") / "helm"


def ensure_coredns() -> Path:
    url = f"https://github.com/coredns/coredns/releases/download/v{_COREDNS}/coredns_{_COREDNS}_linux_amd64.tgz"
    return ensure_programs("CoreDNS", ["coredns"], {"coredns": url}) / "coredns"


def conda_tool() -> str | None:
    return next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)


def install_from_conda(packages: Sequence[str], prefix: Path) -> None:
    tool = conda_tool()
    if not tool:
        raise LabError("No conda tool is installed.")
    run(
        tool,
        "create",
        "--yes",
        "--quiet",
        "--no-deps",
        "--override-channels",
        "-c",
        "conda-forge",
        "-p",
        prefix,
        *packages,
    )


def ensure_programs(
    what: str, packages: Sequence[str], urls: Mapping[str, str], checksum_suffix: str = ".sha256"
) -> Path:
    return _ensure(what, packages, urls, partial(_download_programs, urls, checksum_suffix))


def _ensure(what: str, packages: Sequence[str], names: Iterable[str], obtain: Callable[[Path], None]) -> Path:
    def build(folder: Path) -> None:
        try:
            install_from_conda(packages, folder / "conda")
            for name in names:
                shutil.copy(folder / "conda" / "bin" / name, folder / name)
            shutil.rmtree(folder / "conda")
            note_origin(folder, "conda-forge")
        except LabError as conda_error:
            try:
                obtain(folder)
            except (OSError, LabError) as error:
                raise LabError(
                    f"The lab cannot get {what}. Pin a version that it can get, or use --no-boot.\n"
                    f"From its publisher: {error}\nFrom conda-forge: {conda_error}"
                ) from None

    return built(what.lower().replace(" ", "-"), f"Fetching {what}", build)


def note_origin(folder: Path, origin: str, version: str = "") -> None:
    """`version` is that of the source, where it may differ from the one that was asked for."""
    (folder / _ORIGIN).write_text(origin)
    (folder / _VERSION).write_text(version)


def origin_of(folder: Path) -> str:
    """Where the programs of this folder came from. The cache of an earlier release does not say."""
    return (folder / _ORIGIN).read_text() if (folder / _ORIGIN).exists() else "conda-forge or the publisher"


def source_version(folder: Path) -> str:
    return (folder / _VERSION).read_text() if (folder / _VERSION).exists() else ""


def _download_programs(urls: Mapping[str, str], checksum_suffix: str, folder: Path) -> None:
    releases = {name: Published(url, checksums=url + checksum_suffix) for name, url in urls.items()}
    for name, release in releases.items():
        (folder / name).write_bytes(take_out(release, download(release), name))
        (folder / name).chmod(0o755)
    note_origin(folder, " ".join({release.host for release in releases.values()}))
