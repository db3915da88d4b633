"""Add-ons and components. Each class adds its fields to the section that it is named after."""

from typing import Annotated, Literal

from pydantic import Field

from ..fields import Section, Sha256, Version, matching, required
from .sources import Download, Downloads

AddonName = Annotated[
    str,
    matching(
        r"[A-Za-z0-9]([A-Za-z0-9-]{0,51}[A-Za-z0-9])?",
        "This cannot be the name of a Helm release.",
        "Use up to 53 letters, digits and inner hyphens.",
    ),
]
Namespace = Annotated[
    str,
    matching(
        r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?",
        "This is not a namespace's name.",
        "Use up to 63 lower-case letters, digits and inner hyphens.",
    ),
]
ChartUrl = Annotated[
    str,
    matching(
        r"(https?|oci)://[A-Za-z0-9.-]+(:\d{1,5})?/[A-Za-z0-9._~%+=/:-]+",
        "This is not the address of a chart, without a user name or query.",
        "Write it like https://example.com/charts/app-1.2.3.tgz or oci://ghcr.io/example/app.",
    ),
]
ContainerImage = Annotated[
    str,
    matching(
        r"([A-Za-z0-9.-]+(:\d+)?/)?[a-z0-9][a-z0-9._/-]*(:\w[\w.-]{0,127})?(@sha256:[0-9a-f]{64})?",
        "This is not the name of an image.",
        "Write it like registry.example.com/name:v1.2.3.",
    ),
]
Cpu = Annotated[
    str, matching(r"\d{1,6}(m|\.\d{1,3})?", "This is not an amount of CPU.", "Write it like 100m, 0.5 or 2.")
]
Memory = Annotated[
    str,
    matching(
        r"\d{1,13}(\.\d{1,3})?(k|[MGT]|[KMGT]i)?", "This is not an amount of memory.", "Write it like 128Mi or 1Gi."
    ),
]


class Container(Section):
    """Overrides for the containers of one name."""

    name: str = required("")
    """The container's name."""
    image: ContainerImage | None = None
    """Its image."""
    cpu_requests: Cpu | None = None
    """The CPU that it requests."""
    memory_requests: Memory | None = None
    """The memory that it requests."""
    cpu_limits: Cpu | None = None
    """Its limit of CPU."""
    memory_limits: Memory | None = None
    """Its limit of memory."""


class Chart(Section):
    """Where an add-on's Helm chart comes from."""

    version: Version | None = None
    """Another version of a built-in add-on's chart, from the default place."""
    url: ChartUrl | None = None
    """The chart's archive, or its repository in a public OCI registry. `mirrorProfile` applies to it."""
    sha256: Sha256 | None = None
    """The archive's digest."""


class AddonPool(Section):
    """One pool's settings for the cluster autoscaler."""

    name: str = required("")
    """The pool's name."""
    config: dict[str, str] = Field({})
    """`min-nodes` and `max-nodes`."""


class Addon(Section):
    """A built-in add-on, or a chart or manifest of your own."""

    name: AddonName = required("")
    """The add-on's name."""
    enabled: bool = True
    """False removes it."""
    mode: Literal["Reconcile", "EnsureExists"] = "Reconcile"
    """EnsureExists installs it once, and never upgrades it."""
    containers: tuple[Container, ...] = ()
    config: dict[str, str] = Field({})
    """A built-in add-on's settings."""
    pools: tuple[AddonPool, ...] = ()
    data: str | None = None
    """A manifest, as YAML or its base64. It takes the place of a built-in add-on's chart."""
    chart: Chart = Chart()
    values: str | None = None
    """The text of a values file for the chart, over kubewright's own."""
    namespace: Namespace | None = None
    """Where an add-on of your own goes. kube-system if unset."""
    pod_security_level: Literal["privileged", "baseline", "restricted"] | None = None
    """The level of that namespace, if it must differ from the cluster's."""


class Component(Section):
    """A part of the control plane, or cluster-init."""

    name: str = required("")
    """The component's name."""
    enabled: bool = True
    """Only cluster-init can be off."""
    containers: tuple[Container, ...] = ()
    config: dict[str, str] = Field({})
    """aks-engine's `command`, which can only be the default one."""
    data: str | None = None
    """The manifest of cluster-init, as YAML or its base64."""


class DownloadsWithCharts(Downloads):
    """Every file that a machine downloads."""

    cloud_provider_chart: Download = Download()
    """The cloud-provider-azure chart, on masters."""


class AddonKubernetesConfig(Section):
    addons: tuple[Addon, ...] = ()
    components: tuple[Component, ...] = ()
    cloud_provider_version: Version | None = None
    """The version of the cloud controller and node manager. It follows the Kubernetes minor if unset."""
    cloud_controller_manager_config: dict[str, str] = Field({})
    """Flags for the cloud controller."""
    custom_kube_api_server_image: ContainerImage | None = Field(None, alias="customKubeAPIServerImage")
    """The API server's image."""
    custom_kube_controller_manager_image: ContainerImage | None = None
    """The controller manager's image."""
    custom_kube_scheduler_image: ContainerImage | None = None
    """The scheduler's image."""
    custom_kube_proxy_image: ContainerImage | None = None
    """kube-proxy's image, on Linux."""
    custom_ccm_image: ContainerImage | None = None
    """The cloud controller's image."""
