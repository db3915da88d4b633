"""A VNet as its packets meet it, read off the resources."""

from dataclasses import dataclass
from ipaddress import IPv4Address

from kubewright.lab import cloud
from kubewright.lab.azure import documents as kinds
from kubewright.lab.azure.documents import Document, dig, is_within
from kubewright.lab.azure.store import Store
from kubewright.lab.seeds import addresses as outside

from .addresses import Network, subnet_ranges, version_of
from .balancing import backend_pools, outbound_rules
from .holdings import ip_configurations


@dataclass(frozen=True)
class Port:
    """A machine's NIC. `security_groups` has the subnet's and the NIC's, each as its rules in order of priority.

    `addresses` starts with the primary. `networks` and `egress` are by IP version, the latter with the public address
    as which the machine leaves.
    """

    machine: Document
    addresses: list[str]
    networks: dict[int, Network]
    vnet_id: str
    forwards: bool
    security_groups: list[list[Document]]
    routes: list[Document]
    egress: dict[int, str]
    public_address: str | None
    pools: list[str]
    dns_servers: list[str]

    @property
    def address(self) -> str:
        return self.addresses[0]

    @property
    def mac_address(self) -> str:
        """A MAC address in Microsoft's range, which stays the same for as long as the NIC has its IP address."""
        return ":".join(["00", "0d", "3a", *(f"{byte:02x}" for byte in IPv4Address(self.address).packed[1:])])

    def of_version(self, version: int) -> list[str]:
        return [address for address in self.addresses if (":" in address) == (version == 6)]


@dataclass(frozen=True)
class BalancingRule:
    """A rule of a load balancer. `pool` is a backend pool's ID, or an inbound NAT rule's own.

    `listed` has the members of a pool of addresses. A floating rule's packets arrive with the frontend's address.
    """

    address: str
    is_public: bool
    protocol: str
    port: int
    backend_port: int
    pool: str
    probe: Document | None
    listed: tuple[str, ...] = ()
    floats: bool = False

    def holds(self, port: Port) -> bool:
        return self.pool in port.pools or port.address in self.listed


def port_of(store: Store, machine: Document) -> Port:
    nic = store.get(machine["properties"]["networkProfile"]["networkInterfaces"][0]["id"])
    configurations = sorted(ip_configurations(nic), key=lambda entry: not dig(entry, "properties.primary"))
    primary = configurations[0]["properties"]
    subnet = store.get(primary["subnet"]["id"])
    groups = filter(None, (dig(holder, "properties.networkSecurityGroup.id") for holder in (subnet, nic)))
    table = dig(subnet, "properties.routeTable.id")
    routes = [route["properties"] for route in store.all(kinds.ROUTE, within=table)] if table else []
    public = _public_address(store, dig(primary, "publicIPAddress.id"))
    if "publicIPAddressConfiguration" in primary:
        public = str(outside.INSTANCE_ADDRESSES[int(primary["privateIPAddress"].rpartition(".")[2]) % 128])
    return Port(
        machine=machine,
        addresses=[entry["properties"]["privateIPAddress"] for entry in configurations],
        networks=subnet_ranges(subnet),
        vnet_id=(kinds.parent_of(subnet["id"]) or "").lower(),
        forwards=dig(nic, "properties.enableIPForwarding", False),
        security_groups=[
            sorted(store.all(kinds.SECURITY_RULE, within=group), key=lambda rule: rule["properties"]["priority"])
            for group in groups
        ],
        routes=[route for route in routes if route.get("nextHopIpAddress") != outside.PEERED_ADDRESS],
        egress=_egress(store, configurations, subnet, routes, public),
        public_address=public,
        pools=[
            pool.lower()
            for pool in (*backend_pools(nic), *kinds.references(primary.get("loadBalancerInboundNatRules")))
        ],
        dns_servers=dig(nic, "properties.dnsSettings.dnsServers", [cloud.HOST_ADDRESS]),
    )


def _public_address(store: Store, resource_id: str | None) -> str | None:
    found: str | None = dig(store.find(resource_id), "properties.ipAddress")
    return found


def _egress(
    store: Store, configurations: list[Document], subnet: Document, routes: list[Document], public: str | None
) -> dict[int, str]:
    """How a machine reaches the internet.

    In Azure's order: a route to a firewall, a NAT gateway, the machine's own address, an outbound rule.
    """
    egress: dict[int, str | None] = {}
    for entry in configurations:
        for pool in kinds.references(entry["properties"].get("loadBalancerBackendAddressPools")):
            for rule in outbound_rules(store, pool):
                frontend = store.part(rule["frontendIPConfigurations"][0]["id"])
                egress[version_of(entry)] = _public_address(store, dig(frontend, "properties.publicIPAddress.id"))
    gateway = dig(store.find(dig(subnet, "properties.natGateway.id")), "properties.publicIpAddresses")
    firewall = (
        any(route.get("nextHopIpAddress") == outside.PEERED_ADDRESS for route in routes) and outside.FIREWALL_ADDRESS
    )
    egress[4] = firewall or (gateway and _public_address(store, gateway[0]["id"])) or public or egress.get(4)
    return {version: address for version, address in egress.items() if address}


def ports(store: Store, vnet_id: str) -> list[Port]:
    with store.lock:
        every = (port_of(store, machine) for machine in store.all(kinds.VM, kinds.INSTANCE))
        return [port for port in every if port.vnet_id == vnet_id]


def port_at(store: Store, vnet_id: str, address: str) -> Port | None:
    """The NIC that has this address, by which Azure's host knows a caller."""
    return next((port for port in ports(store, vnet_id) if address in port.addresses), None)


def balancing_rules(store: Store, vnet_id: str, members: list[Port]) -> list[BalancingRule]:
    """The rules with a frontend in this VNet, or a backend among these ports."""
    pools, rules = {pool for port in members for pool in port.pools}, []
    listed = [rule for one in store.all(kinds.LOAD_BALANCER) for rule in dig(one, "properties.loadBalancingRules", [])]
    for entry in (*listed, *store.all(kinds.NAT_RULE)):
        rule = entry["properties"]
        frontend = dig(store.part(rule["frontendIPConfiguration"]["id"]), "properties")
        public = _public_address(store, dig(frontend, "publicIPAddress.id"))
        pool = dig(rule, "backendAddressPool.id", entry["id"]).lower()
        addresses = _listed_addresses(store.part(pool), vnet_id)
        if ":" in (public or frontend["privateIPAddress"]):
            continue  # The lab balances only IPv4.
        if pool in pools or addresses or is_within(dig(frontend, "subnet.id", ""), vnet_id):
            rules.append(
                BalancingRule(
                    address=public or frontend["privateIPAddress"],
                    is_public=bool(public),
                    protocol=rule["protocol"].lower(),
                    port=rule["frontendPort"],
                    backend_port=rule.get("backendPort", rule["frontendPort"]),
                    pool=pool,
                    probe=dig(store.part(rule["probe"]["id"]), "properties") if "probe" in rule else None,
                    listed=addresses,
                    floats=rule.get("enableFloatingIP", False),
                )
            )
    return rules


def _listed_addresses(pool: Document | None, vnet_id: str) -> tuple[str, ...]:
    members = (entry["properties"] for entry in dig(pool, "properties.loadBalancerBackendAddresses", ()))
    own = dig(pool, "properties.virtualNetwork.id", "")
    return tuple(each["ipAddress"] for each in members if dig(each, "virtualNetwork.id", own).lower() == vnet_id)
