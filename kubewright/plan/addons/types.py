"""What Helm installs, and what the model changes in the pods that kubeadm writes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from kubewright.model.addon_entries import Limits

# `admit` installs `network` before it waits for the masters, and `system` after. `retire` installs `scaling` before it
# drains, and `workloads` after: a chart's hook needs a node to run on, and the first `admit` sees only masters.
Stage = Literal["network", "system", "scaling", "workloads"]


@dataclass(frozen=True)
class Chart:
    """A Helm chart's archive.

    Exactly one of `sha256` and `checksums` is set. `is_default` says that it is the catalog's version.
    """

    name: str
    url: str
    sha256: str
    checksums: str
    is_default: bool


@dataclass(frozen=True)
class Override:
    container: str
    image: str | None = None
    resources: Mapping[str, Mapping[str, str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Release:
    """An add-on to install.

    One without a `chart` is a manifest, or the cloud provider, whose chart is among the masters' downloads.

    `addon` is its name in the catalog, if kubewright configures it. `listed_as` is its name in the model.
    `given_values` and `manifest` are the model's own text, and travel only as secrets.
    """

    name: str
    addon: str | None
    listed_as: str
    namespace: str
    stage: Stage
    chart: Chart | None
    settings: Mapping[str, str]
    overrides: tuple[Override, ...]
    pools: tuple[str, ...]
    images: tuple[str, ...]
    once: bool
    given_values: str = field(repr=False)
    manifest: str = field(repr=False)
    pod_security: str | None = None


@dataclass(frozen=True)
class Addons:
    """All the add-ons of a cluster.

    `limits` has the autoscaled pools. `overrides` is for the control plane, kube-proxy and CoreDNS.
    """

    releases: tuple[Release, ...] = ()
    limits: Mapping[str, Limits] = field(default_factory=dict)
    overrides: tuple[Override, ...] = ()
    cloud_controller_flags: Mapping[str, str] = field(default_factory=dict)
    kube_proxy: Mapping[str, object] = field(default_factory=dict)
    audit_policy: str | None = ""
    initial_manifest: str = field(default="", repr=False)
