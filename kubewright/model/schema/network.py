"""Pod networking, ingress and egress."""

from typing import Annotated, Literal

from pydantic import Field

from ..fields import AnyAddress, Cidr, Ranges, Section, VmSize, matching, required
from .windows import WindowsFeatureFlags

NetworkPlugin = Literal["azure", "kubenet", "calico", "cilium", "antrea", "flannel"]
NetworkPolicy = Literal["calico", "cilium", "antrea"]
OutboundType = Literal["natGateway", "loadBalancer", "userDefinedRouting", "none"]
VmName = Annotated[
    str,
    matching(
        r"(?!(?i:k8s-))[A-Za-z0-9]([A-Za-z0-9-]{0,58}[A-Za-z0-9])?",
        "This is not a name for a VM beside the cluster's own, which start with k8s-.",
        "Use up to 60 letters, digits and inner hyphens.",
    ),
]
ImageTag = Annotated[str, matching(r"\w[\w.-]{0,127}", "This is not an image's tag.", "Write it like v1.6.43-0.")]


class JumpboxProfile(Section):
    """A VM in the masters' subnet, with SSH, kubectl and the administrator's kubeconfig."""

    name: VmName = required("jumpbox")
    """The VM's name."""
    vm_size: VmSize = required("Standard_D2s_v5")
    """An Azure VM size."""
    os_disk_size_gb: int = Field(30, ge=30, le=4095, alias="osDiskSizeGB")
    """The OS disk's size."""
    username: str = "azureuser"
    """Its administrator."""
    public_key: str = required("")
    """That account's SSH key."""
    public_address: bool = True
    """Without one it is reached from the VNet, or through Azure Bastion."""


class PrivateCluster(Section):
    """A cluster whose API has no public address."""

    enabled: bool = False
    """Leaves out the API's public address. The kubeconfig then names the internal load balancer."""
    jumpbox_profile: JumpboxProfile | None = None


class FeatureFlags(WindowsFeatureFlags):
    """Address families, and a closed network."""

    enable_ipv6_dual_stack: bool = Field(False, alias="enableIPv6DualStack")
    """Nodes, pods and Services have IPv4 and IPv6."""
    enable_ipv6_only: bool = Field(False, alias="enableIPv6Only")
    """Pods and Services have only IPv6. Nodes keep IPv4 too, which Azure requires."""
    block_outbound_internet: bool = False
    """Denies the internet, but for Azure's own services, the proxy and `allowedOutboundRanges`."""


class NetworkSettings(Section):
    network_plugin: NetworkPlugin | None = None
    """How pods are networked. Azure CNI if unset, unless `networkPolicy` or IPv6 implies another."""
    network_policy: Literal[NetworkPolicy, "none"] | None = None
    """What enforces NetworkPolicy. Calico, Cilium and Antrea do so anyway where they are the plugin."""
    azure_cni_image_tag: ImageTag | None = Field(None, alias="azureCNIImageTag")
    """The tag of the image from which Linux machines take Azure CNI."""
    cluster_subnet: Ranges | None = None
    """The pod range; each node takes a /24 or a /64 of it. 10.244.0.0/16 and fc00::/48 if unset.

    With Azure CNI it is the range that holds the subnets.
    """
    service_cidr: Ranges | None = None
    """The range of Service addresses. 10.0.0.0/16 and fd00::/108 if unset."""
    dns_service_ip: AnyAddress | None = Field(None, alias="dnsServiceIP")
    """The address of cluster DNS. The tenth of `serviceCidr` if unset."""
    max_pods: int | None = Field(None, ge=5, le=250)
    """The most pods on a node. 110 if unset. With Azure CNI 30, or as many as `ipAddressCount` has room for."""
    kube_proxy_mode: Literal["iptables", "nftables", "ipvs"] = "iptables"
    """How kube-proxy programs Services."""
    api_server_authorized_ranges: tuple[Cidr, ...] = Field((), max_length=4000)
    """Who may reach the public API address. Anyone if unset."""
    ssh_authorized_ranges: tuple[Cidr, ...] = Field((), max_length=4000)
    """Who may reach the jumpbox, or else the masters' SSH, on ports 22 and 2201 to 2204 of the API's address."""
    private_cluster: PrivateCluster = PrivateCluster()
    outbound_type: OutboundType | None = None
    """The egress. If unset, a NAT gateway; in an existing VNet its subnets' own, or else a load balancer's rule."""
    load_balancer_outbound_ips: int = Field(1, ge=1, le=16, alias="loadBalancerOutboundIPs")
    """How many public addresses the NAT gateway or the outbound rule has."""
    outbound_rule_idle_timeout_in_minutes: int = Field(30, ge=4, le=120)
    """How long it keeps an idle connection."""
    allocated_outbound_ports: int = Field(1024, ge=8, le=64000, multiple_of=8)
    """Each machine's ports in an outbound rule. One address has 64,000."""
    allowed_outbound_ranges: tuple[Cidr, ...] = Field((), max_length=4000)
    """Public ranges, a mirror's say, that `blockOutboundInternet` leaves open."""
    enable_multiple_standard_load_balancers: bool = False
    """Gives each pool after the first, in order of name, a Service load balancer of that name."""
