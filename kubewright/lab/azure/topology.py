"""A VNet as its packets meet it, read off the resources."""

from dataclasses import dataclass
from ipaddress import IPv4Network

from . import documents as kinds
from .addresses import ip_configurations, subnet_range
from .balancing import backend_pools
from .documents import Document, dig, is_within
from .store import Store


@dataclass(frozen=True)
class Port:
    """A machine's NIC. `security_groups` has the subnet's and the NIC's, each as its rules in order of priority."""

    machine: Document
    address: str
    network: IPv4Network
    vnet_id: str
    forwards: bool
    security_groups: list[list[Document]]
    routes: list[Document]
    egress_address: str | None
    pools: list[str]


@dataclass(frozen=True)
class BalancingRule:
    address: str
    is_public: bool
    protocol: str
    port: int
    backend_port: int
    pool: str
    probe: Document | None


def port_of(store: Store, machine: Document) -> Port:
    nic = store.get(machine["properties"]["networkProfile"]["networkInterfaces"][0]["id"])
    primary = ip_configurations(nic)[0]["properties"]
    subnet = store.get(primary["subnet"]["id"])
    groups = filter(None, (dig(holder, "properties.networkSecurityGroup.id") for holder in (subnet, nic)))
    table = dig(subnet, "properties.routeTable.id")
    egress = dig(store.find(dig(subnet, "properties.natGateway.id")), "properties.publicIpAddresses")
    return Port(
        machine=machine,
        address=primary["privateIPAddress"],
        network=subnet_range(subnet),
        vnet_id=(kinds.parent_of(subnet["id"]) or "").lower(),
        forwards=dig(nic, "properties.enableIPForwarding", False),
        security_groups=[
            sorted(store.all(kinds.SECURITY_RULE, within=group), key=lambda rule: rule["properties"]["priority"])
            for group in groups
        ],
        routes=[route["properties"] for route in store.all(kinds.ROUTE, within=table)] if table else [],
        egress_address=store.get(egress[0]["id"])["properties"]["ipAddress"] if egress else None,
        pools=[pool.lower() for pool in backend_pools(nic)],
    )


def ports(store: Store, vnet_id: str) -> list[Port]:
    with store.lock:
        every = (port_of(store, machine) for machine in store.all(kinds.VM, kinds.INSTANCE))
        return [port for port in every if port.vnet_id == vnet_id]


def balancing_rules(store: Store, vnet_id: str, members: list[Port]) -> list[BalancingRule]:
    """The rules with a frontend in this VNet, or a backend among these ports."""
    pools, rules = {pool for port in members for pool in port.pools}, []
    for balancer in store.all(kinds.LOAD_BALANCER):
        for rule in (rule["properties"] for rule in dig(balancer, "properties.loadBalancingRules", [])):
            frontend = dig(store.part(rule["frontendIPConfiguration"]["id"]), "properties")
            public = store.find(dig(frontend, "publicIPAddress.id"))
            pool = dig(rule, "backendAddressPool.id", "").lower()
            if pool in pools or is_within(dig(frontend, "subnet.id", ""), vnet_id):
                rules.append(
                    BalancingRule(
                        address=public["properties"]["ipAddress"] if public else frontend["privateIPAddress"],
                        is_public=bool(public),
                        protocol=rule["protocol"].lower(),
                        port=rule["frontendPort"],
                        backend_port=rule.get("backendPort", rule["frontendPort"]),
                        pool=pool,
                        probe=dig(store.part(rule["probe"]["id"]), "properties") if "probe" in rule else None,
                    )
                )
    return rules
