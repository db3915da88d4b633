"""Everything that a plan's machines fetch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from kubewright.plan.addons.types import Release
from kubewright.plan.types import Plan

_CONTROL_PLANE = ("kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy")


@dataclass(frozen=True)
class Item:
    kind: Literal["file", "checksums", "chart", "image"]
    address: str
    sha256: str = ""


def downloads(plan: Plan) -> list[Item]:
    """Every file that the machines fetch, with repeats, in an order that no mirror changes."""
    machines = [
        plan.masters.machine,
        *(pool.machine for pool in plan.pools),
        *([plan.jumpbox.machine] if plan.jumpbox else ()),
    ]
    items = []
    for machine in machines:
        for download in machine.downloads:
            items.append(Item("chart" if download.name.endswith("Chart") else "file", download.url, download.sha256))
            items.append(Item("checksums", download.checksums))
        items += [Item("file", hook.url, hook.sha256) for hook in machine.hooks]
    for chart in filter(None, (release.chart for release in plan.addons.releases)):
        items += [Item("chart", chart.url, chart.sha256), Item("checksums", chart.checksums)]
    return [item for item in items if item.address]


def images(plan: Plan, kubeadm_images: Sequence[str] | None) -> list[str]:
    """Every image that the cluster pulls. Without kubeadm's own list, the images whose tags only it knows have none."""
    return sorted(set(map(full_name, _images(plan, kubeadm_images))))


def release_images(release: Release) -> set[str]:
    return {*map(full_name, (*release.images, *(given.image for given in release.overrides if given.image)))}


def full_name(image: str) -> str:
    """An image's name, with the registry that containerd takes for granted."""
    host, slash, _ = image.partition("/")
    if slash and ("." in host or ":" in host or host == "localhost"):
        return image
    return f"docker.io/{'' if slash else 'library/'}{image}"


def _images(plan: Plan, kubeadm_images: Sequence[str] | None) -> Iterator[str]:
    software = plan.software
    repository = software.image_repository
    yield software.pause_image
    yield from kubeadm_images or (
        *(f"{repository}/{name}:v{software.kubernetes}" for name in _CONTROL_PLANE),
        # kubeadm flattens this name in any registry but its own.
        f"{repository}/coredns/coredns" if repository == "registry.k8s.io" else f"{repository}/coredns",
        f"{repository}/etcd",
        f"{repository}/pause",
    )
    yield from filter(None, (plan.pod_network.azure_cni_image, *(given.image for given in plan.addons.overrides)))
    if kms := plan.identity.encryption.kms:
        yield kms.image
    for windows in filter(None, (pool.machine.windows for pool in plan.pools)):
        yield from filter(None, (windows.pause_image, windows.csi_proxy_image))
    for release in plan.addons.releases:
        yield from release_images(release)
