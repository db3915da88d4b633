"""The plan's network: its ranges, how pods are networked, and the egress."""

from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network

from kubewright.model.checks.network import Family
from kubewright.model.fields import Network
from kubewright.model.schema.network import NetworkPlugin, NetworkPolicy


@dataclass(frozen=True)
class OwnVnet:
    space: IPv4Network
    master_subnet: IPv4Network
    agent_subnet: IPv4Network
    ipv6_space: IPv6Network | None = None

    @property
    def master_range(self) -> IPv4Network:
        return self.master_subnet

    @property
    def ranges(self) -> tuple[Network, ...]:
        return (self.space, self.ipv6_space) if self.ipv6_space else (self.space,)


@dataclass(frozen=True)
class ExistingVnet:
    """A user's VNet, by resource IDs. `service_subnet` is where Kubernetes puts its internal load balancers."""

    master_subnet: str
    master_range: IPv4Network | None
    service_subnet: str
    route_table: str | None
    ranges: tuple[Network, ...]
    lacks_egress: bool


@dataclass(frozen=True)
class Addresses:
    """The ranges and fixed addresses of a cluster.

    `pods` and `services` have a range for each address family, but with Azure CNI pods have no range of their own.

    A master's address, or the internal load balancer's, is None until Azure has allocated it.
    """

    pods: tuple[Network, ...]
    services: tuple[Network, ...]
    dns: IPv4Address | IPv6Address
    first_master: IPv4Address | None
    internal_api: IPv4Address | None


@dataclass(frozen=True)
class PodNetwork:
    """How pods are connected.

    `families` are the pods'. `mtu` is the NIC's. Pods keep their own address towards the `direct` ranges.
    """

    plugin: NetworkPlugin
    policy: NetworkPolicy | None
    families: tuple[Family, ...]
    mtu: int
    azure_cni_image: str | None
    direct: tuple[Network, ...]

    @property
    def is_routed(self) -> bool:
        """Whether the cloud controller gives each node a route."""
        return self.plugin == "kubenet"


@dataclass(frozen=True)
class Egress:
    """How machines reach the internet.

    `balanced` names the families that leave by an outbound rule. Without `open_ranges` nothing is blocked.
    """

    has_nat_gateway: bool
    balanced: tuple[Family, ...]
    address_count: int
    idle_minutes: int
    ports: int
    open_ranges: tuple[str, ...] | None


@dataclass(frozen=True)
class Proxy:
    http: str | None
    https: str
    exceptions: tuple[str, ...]

    @property
    def environment(self) -> dict[str, str]:
        """The proxy as environment variables.

        In both letter cases, since curl reads only http_proxy and some programs only the capitals.
        """
        given = {"http_proxy": self.http, "https_proxy": self.https, "no_proxy": ",".join(self.exceptions)}
        return {name: value for key, value in given.items() if value for name in (key, key.upper())}


def joined(ranges: tuple[Network, ...]) -> str:
    """Ranges as one text, in the form that Kubernetes's flags take."""
    return ",".join(map(str, ranges))
