"""The fields of the API model that shape a cluster. Every other field of aks-engine is in fates.yaml."""

from typing import Annotated, Literal

from pydantic import Field

from .fields import Address, Cidr, HostName, Section, Sha256, Url, Version, VmSize, matching, required

Flags = dict[str, str]
Caching = Literal["None", "ReadOnly", "ReadWrite"]
Placement = Literal["AvailabilitySet", "VirtualMachineScaleSets"]
Zone = Annotated[str, matching(r"[1-9]", "This is not an availability zone.", "Use its number, like 1.")]
Distro = Literal["ubuntu-24.04", "ubuntu-22.04"]
DnsPrefix = Annotated[
    str,
    matching(
        r"[A-Za-z][A-Za-z0-9-]{1,43}[A-Za-z0-9]",
        "Azure would refuse this as a DNS label.",
        "Use 3 to 45 letters, digits and hyphens, starting with a letter and not ending in a hyphen.",
    ),
]
PoolName = Annotated[
    str,
    matching(
        r"[a-z][a-z0-9]{0,11}",
        "A pool's name becomes part of its host names.",
        "Use 1 to 12 lower-case letters and digits, starting with a letter.",
    ),
]
IdentityName = Annotated[
    str,
    matching(
        r"[A-Za-z0-9][\w-]{2,127}",
        "This is not a name for a new managed identity.",
        "Use 3 to 128 letters, digits, hyphens and underscores. An existing identity is not supported yet.",
    ),
]
SubnetId = Annotated[
    str,
    matching(
        r"(?i)/subscriptions/[0-9a-f-]{36}/resourceGroups/[\w().-]+/providers/Microsoft\.Network"
        r"/virtualNetworks/[\w.-]+/subnets/[\w.-]+",
        "This is not a subnet's resource ID.",
        "`az network vnet subnet list --query [].id` prints them.",
    ),
]
Location = Annotated[
    str,
    matching(r"[A-Za-z][A-Za-z0-9 ]{1,33}", "This is not a region's name.", "Write it like westeurope."),
]
Release = Annotated[str, matching(r"v?\d{1,4}\.\d{1,4}", "This is not a minor release.", 'Write it like "1.34".')]
ImageBase = Annotated[
    str,
    matching(
        r"[a-z0-9.-]+(:\d+)?(/[a-z0-9._-]+)*/?",
        "This is not an image repository.",
        "Write it like registry.example.com/kubernetes, with no scheme or tag.",
    ),
]
ImageVersion = Annotated[
    str,
    matching(r"latest|\d+\.\d+\.\d+", "This is not an image version.", "Use latest, or three numbers with dots."),
]


class Download(Section):
    """Overrides where one file comes from."""

    version: Version | None = None
    """The version to fetch from the usual place."""
    url: Url | None = None
    """The file's address, used as given. Needs `sha256`."""
    sha256: Sha256 | None = None
    """The file's digest. Without it, the publisher's checksum file is used."""


class Downloads(Section):
    """Every file that a machine downloads."""

    jq: Download = Download()
    """jq, on every machine."""
    containerd: Download = Download()
    """containerd's release archive, on every machine."""
    runc: Download = Download()
    """runc, on every machine."""
    cni_plugins: Download = Download()
    """The reference CNI plugins, on every machine."""
    kubelet: Download = Download()
    """The kubelet, on every machine."""
    kubeadm: Download = Download()
    """kubeadm, on masters."""
    kubectl: Download = Download()
    """kubectl, on masters."""
    helm: Download = Download()
    """Helm's release archive, on masters."""
    cloud_provider_chart: Download = Download()
    """The cloud-provider-azure chart, on masters."""


class PrivateCluster(Section):
    """A cluster whose API has no public address."""

    enabled: bool = False
    """Leaves out the public load balancer. The kubeconfig then names the internal one."""


class KubernetesConfig(Section):
    """Settings for the whole cluster."""

    network_plugin: Literal["kubenet"] | None = None
    """How pods are networked. `kubenet` gives each node a pod range and routes it through a route table."""
    cluster_subnet: Cidr | None = None
    """The pod range; each node takes a /24 of it. 10.244.0.0/16 if unset."""
    service_cidr: Cidr | None = None
    """The range of Service addresses. 10.0.0.0/16 if unset."""
    dns_service_ip: Address | None = Field(None, alias="dnsServiceIP")
    """The address of cluster DNS. The tenth of `serviceCidr` if unset."""
    max_pods: int = Field(110, ge=5, le=250)
    """The most pods on a node."""
    kube_proxy_mode: Literal["iptables", "nftables"] = "iptables"
    """How kube-proxy programs Services."""
    api_server_authorized_ranges: tuple[Cidr, ...] = Field((), max_length=4000)
    """Who may reach the public API address. Anyone if unset."""
    user_assigned_id: IdentityName | None = Field(None, alias="userAssignedID")
    """The name of the identity that is made for the masters. Unlike in aks-engine, agents do not get it."""
    private_cluster: PrivateCluster = PrivateCluster()
    kubelet_config: Flags = Field({})
    """Flags for every kubelet."""
    api_server_config: Flags = Field({})
    """Flags for the API server."""
    controller_manager_config: Flags = Field({})
    """Flags for the controller manager."""
    scheduler_config: Flags = Field({})
    """Flags for the scheduler."""
    gchighthreshold: int = Field(85, ge=1, le=100)
    """The disk use, in percent, at which the kubelet starts to delete images."""
    gclowthreshold: int = Field(80, ge=0, le=99)
    """The disk use, in percent, at which it stops."""
    etcd_disk_size_gb: int = Field(256, ge=4, le=32767, alias="etcdDiskSizeGB")
    """The size of each etcd disk. Azure gives larger disks more IOPS."""
    etcd_storage_limit_gb: int = Field(2, ge=2, alias="etcdStorageLimitGB")
    """etcd's quota."""
    kubernetes_image_base: ImageBase | None = None
    """The repository of the control plane, etcd, CoreDNS and pause images. registry.k8s.io if unset."""
    mcr_kubernetes_image_base: ImageBase | None = None
    """What stands for mcr.microsoft.com in the names of the cloud provider's images."""
    cloud_provider_version: Version | None = None
    """The version of the cloud controller and node manager. It follows the Kubernetes minor if unset."""
    downloads: Downloads = Downloads()
    """Pins or replaces the files that machines download."""
    allow_unlisted_version: bool = False
    """Accepts a patch release newer than the newest that this kubewright knows."""
    bootstrap_timeout_seconds: int = Field(900, ge=30, le=5000)
    """How long one step on one machine may take, retries included."""
    drain_timeout_seconds: int = Field(3600, ge=30, le=5000)
    """How long one `pulumi up` may spend on draining nodes. A rerun goes on where it stopped."""
    cloud_provider_backoff: bool = True
    """Whether the cloud controller backs off after a failed call to Azure."""
    cloud_provider_backoff_retries: int = Field(6, ge=0)
    """How often it retries."""
    cloud_provider_backoff_duration: int = Field(5, ge=0)
    """Its first wait, in seconds."""
    cloud_provider_backoff_exponent: float | None = Field(None, ge=0, allow_inf_nan=False)
    """The factor by which its wait grows."""
    cloud_provider_backoff_jitter: float | None = Field(None, ge=0, allow_inf_nan=False)
    """The random part of its wait."""
    cloud_provider_rate_limit: bool | None = None
    """Whether the cloud controller limits its own calls to Azure."""
    cloud_provider_rate_limit_qps: float | None = Field(
        None, ge=0, allow_inf_nan=False, alias="cloudProviderRateLimitQPS"
    )
    """Its reads per second."""
    cloud_provider_rate_limit_qps_write: float | None = Field(
        None, ge=0, allow_inf_nan=False, alias="cloudProviderRateLimitQPSWrite"
    )
    """Its writes per second."""
    cloud_provider_rate_limit_bucket: int | None = Field(None, ge=0)
    """Its burst of reads."""
    cloud_provider_rate_limit_bucket_write: int | None = Field(None, ge=0)
    """Its burst of writes."""
    cloud_provider_disable_outbound_snat: bool = Field(False, alias="cloudProviderDisableOutboundSNAT")
    """Keeps Service load balancers from translating outbound traffic."""
    exclude_master_from_standard_lb: bool = Field(True, alias="excludeMasterFromStandardLB")
    """Keeps masters out of Service load balancers."""
    maximum_load_balancer_rule_count: int = Field(250, ge=0)
    """The most rules on a Service load balancer."""
    tags: str | None = None
    """Tags for what the cloud controller creates, as `a=b,c=d`."""
    load_balancer_outbound_ips: int = Field(1, ge=1, le=16, alias="loadBalancerOutboundIPs")
    """How many public addresses the NAT gateway has."""
    outbound_rule_idle_timeout_in_minutes: int = Field(30, ge=4, le=120)
    """How long the NAT gateway keeps an idle connection."""


class OrchestratorProfile(Section):
    """Kubernetes itself."""

    orchestrator_release: Release | None = None
    """A minor release, which stands for its newest known patch."""
    orchestrator_version: Version | None = None
    """The exact version. Pin it, or a newer kubewright upgrades the cluster."""
    kubernetes_config: KubernetesConfig = KubernetesConfig()


class NodeKubernetesConfig(Section):
    """What one role may set for itself."""

    kubelet_config: Flags = Field({})
    """Kubelet flags, over the cluster's."""


class MachineProfile(Section):
    vm_size: VmSize = required("Standard_D2s_v5")
    """An Azure VM size."""
    distro: Distro = "ubuntu-24.04"
    """The operating system."""
    image_version: ImageVersion = "latest"
    """The version of the marketplace image."""
    os_disk_size_gb: int = Field(0, ge=0, le=4095, alias="osDiskSizeGB")
    """The OS disk's size, or 0 for the image's."""
    os_disk_caching_type: Caching | None = None
    """Host caching of the OS disk. ReadWrite if unset, or ReadOnly for an ephemeral disk."""
    availability_zones: tuple[Zone, ...] = ()
    """The zones over which these machines are spread."""
    encryption_at_host: bool = False
    """Encrypts temporary disks and caches too. The subscription must have the feature registered."""
    ultra_ssd_enabled: bool = Field(False, alias="ultraSSDEnabled")
    """Lets Ultra disks be attached."""
    accelerated_networking_enabled: bool | None = None
    """SR-IOV on the NIC. Azure decides if unset."""
    custom_vm_tags: dict[str, str] = Field({}, alias="customVMTags")
    """Azure tags for these machines."""
    sysctld_config: dict[str, str] = Field({})
    """Kernel settings."""
    kubernetes_config: NodeKubernetesConfig = NodeKubernetesConfig()


class MasterProfile(MachineProfile):
    """The control plane, and the network around the cluster."""

    count: Literal[1, 3, 5] = required(3)
    """How many masters."""
    dns_prefix: DnsPrefix = required("cluster")
    """The cluster's name, and the first label of its API address. It must be unique in the region."""
    availability_profile: Placement | None = None
    """An availability set if unset, or no set with zones. A scale set is a Flexible one, with the VMs attached."""
    subject_alt_names: tuple[str, ...] = ()
    """Further names and addresses in the API server's certificate."""
    vnet_subnet_id: SubnetId | None = Field(None, alias="vnetSubnetID")
    """The masters' subnet in an existing VNet. kubewright builds a VNet if unset."""
    agent_vnet_subnet_id: SubnetId | None = Field(None, alias="agentVnetSubnetID")
    """The subnet of pools that name none, and of Kubernetes's internal load balancers."""
    vnet_cidr: Cidr | None = None
    """The VNet's range. 10.0.0.0/8 if unset. For an existing VNet it is only checked against."""
    master_subnet: Cidr | None = None
    """The masters' subnet. 10.240.0.0/16 if unset, or a part of `vnetCidr`."""
    agent_subnet: Cidr | None = None
    """The pools' subnet. 10.248.0.0/13 if unset, or the largest free part of `vnetCidr`."""
    first_consecutive_static_ip: Address | None = Field(None, alias="firstConsecutiveStaticIP")
    """The first master's address. The others follow it, and the internal load balancer is ten further on.

    In an existing VNet, Azure allocates them all if unset.
    """
    platform_fault_domain_count: int = Field(2, ge=1, le=3)
    """Fault domains of the set, where there are no zones. Not every region has 3."""
    platform_update_domain_count: int = Field(5, ge=1, le=20)
    """Update domains of the availability set."""


class AgentPoolProfile(MachineProfile):
    """A pool of agents, known by its name."""

    name: PoolName = required("")
    """The pool's name."""
    count: int = required(0, ge=0, le=1000)
    """How many nodes."""
    availability_profile: Placement = "VirtualMachineScaleSets"
    """A Uniform scale set, or up to 200 single VMs in an availability set."""
    scale_set_priority: Literal["Regular", "Spot"] = "Regular"
    """Spot VMs are cheaper, and Azure deletes them when it needs the capacity. The next change refills the pool."""
    spot_max_price: float = Field(-1, ge=-1, allow_inf_nan=False)
    """The most to pay for a Spot VM, in US dollars an hour, or -1 for the regular price."""
    storage_profile: Literal["ManagedDisks", "Ephemeral"] = "ManagedDisks"
    """An ephemeral OS disk lives on the VM's own local storage."""
    disk_sizes_gb: tuple[Annotated[int, Field(ge=1, le=32767)], ...] = Field((), max_length=64, alias="diskSizesGB")
    """Empty data disks, from LUN 0 on. They are deleted with their machine."""
    data_disk_caching_type: Caching = "ReadOnly"
    """Host caching of the data disks. Azure caches none of 4,096 GB or more."""
    vnet_subnet_id: SubnetId | None = Field(None, alias="vnetSubnetID")
    """The pool's subnet in the masters' existing VNet. `agentVnetSubnetID` if unset."""
    generation: int = Field(0, ge=0)
    """Raise it to replace the pool's nodes with nothing else changed."""
    custom_node_labels: dict[str, str] = Field({})
    """Labels of the pool's nodes."""
    custom_node_taints: tuple[str, ...] = ()
    """Taints of the pool's nodes, each as `key=value:Effect`."""


class PublicKey(Section):
    """One SSH key."""

    key_data: str = required("")
    """An RSA or Ed25519 key in OpenSSH's form."""


class Ssh(Section):
    """SSH access for the administrator."""

    public_keys: tuple[PublicKey, ...] = required((), min_length=1)


class LinuxProfile(Section):
    """The administrator's account on every Linux machine."""

    admin_username: str = required("azureuser")
    """The account's name."""
    ssh: Ssh = required(Ssh)


class MirrorProfile(Section):
    """Where machines download from, when not from the publishers."""

    download_base_url: Url | None = Field(None, alias="downloadBaseURL")
    """`https://host/path` is fetched as `<downloadBaseURL>/host/path`."""
    registries: dict[HostName, Url] = Field({})
    """For a registry's name, the server that stands for it. There is no fallback."""


class ResourceIdentifiers(Section):
    """Token audiences."""

    storage: Url | None = None
    """The audience for blob storage."""


class CloudEnvironment(Section):
    """A cloud's endpoints. What is unset is as in Azure's public cloud."""

    name: str | None = None
    """The cloud's name, as its resource manager's metadata gives it."""
    resource_manager_endpoint: Url | None = None
    """Azure Resource Manager."""
    token_audience: Url | None = None
    """The audience for Resource Manager. Its endpoint if unset."""
    storage_endpoint_suffix: HostName | None = None
    """What follows `<account>.blob.`"""
    resource_manager_vm_dns_suffix: HostName | None = Field(None, alias="resourceManagerVMDNSSuffix")
    """What follows `<dnsPrefix>.<region>.`"""
    instance_metadata_address: Address | None = None
    """The metadata service."""
    host_address: Address | None = None
    """The host endpoint, which serves the guest agent."""
    resource_identifiers: ResourceIdentifiers = ResourceIdentifiers()


class CustomCloudProfile(Section):
    """A cloud other than Azure's public one."""

    environment: CloudEnvironment = CloudEnvironment()
    custom_cloud_root_certificates: str | None = None
    """PEM certificates that machines trust besides the system's, from their first download."""


class Properties(Section):
    """The cluster."""

    orchestrator_profile: OrchestratorProfile = OrchestratorProfile()
    master_profile: MasterProfile = required(MasterProfile)
    agent_pool_profiles: tuple[AgentPoolProfile, ...] = ()
    linux_profile: LinuxProfile = required(LinuxProfile)
    mirror_profile: MirrorProfile = MirrorProfile()
    custom_cloud_profile: CustomCloudProfile = CustomCloudProfile()


class ApiModel(Section):
    """An aks-engine API model, as kubewright reads it."""

    api_version: Literal["vlabs"] = required("vlabs")
    """The model's format."""
    location: Location | None = None
    """The Azure region. `azure-native:location` if unset."""
    tags: dict[str, str] = Field({})
    """Azure tags for every resource that takes them."""
    properties: Properties = required(Properties)

    @property
    def kubernetes(self) -> KubernetesConfig:
        return self.properties.orchestrator_profile.kubernetes_config
