"""The VNet, its subnets, their filters and routes, and the egress.

The cloud controller adds rules and routes. They survive because the parents' inline lists are left unset.
"""

from ipaddress import IPv4Network
from typing import Any

import pulumi
from pulumi_azure_native import network

from kubewright.model.inputs import PENDING
from kubewright.plan.network.existing_vnet import UNREAD_ROUTE_TABLE, vnet_of
from kubewright.plan.network.security_rules import Rule, security_rules
from kubewright.plan.network.types import OwnVnet
from kubewright.plan.types import Plan, Pool

from .base import ClusterComponent
from .inputs import unknown
from .name_guard import NameGuard


class Network(ClusterComponent):
    """A cluster's network: the VNet or the one that it uses, the security group, routes and public addresses.

    `ready` is what must exist before any machine does. In an existing VNet the security group goes on the NICs.
    """

    vnet_id: pulumi.Output[str]
    master_subnet_id: pulumi.Output[str]
    agent_subnet_id: pulumi.Output[str]
    """The subnet of Kubernetes's internal load balancers, and of every pool that names no other."""
    security_group_id: pulumi.Output[str]
    route_table_id: pulumi.Output[str] | None
    """None in an existing VNet, unless the pod network is kubenet."""

    type_token = "kubewright:index:Network"

    def __init__(self, name: str, plan: Plan, parent: pulumi.Resource, *, name_guard: NameGuard) -> None:
        super().__init__(name, plan, parent)
        names, vnet, egress = plan.names, plan.vnet, plan.egress
        self.group = name_guard.group(name, names.network_group, self._options())
        self.security_group = network.NetworkSecurityGroup(
            name,
            network_security_group_name=names.security_group,
            **self._placed(self.group.name),
            opts=self._options(),
        )
        # Azure refuses writes side by side to one security group, or to one VNet.
        self.ready: list[pulumi.Resource] = [self.security_group]
        for rule in security_rules(plan):
            self.ready.append(self._rule(rule))
        is_public = plan.access.api_name is not None
        self.api_address = self.public_address("api", names.api_address, names.cluster) if is_public else None
        self.egress_addresses: dict[int, list[network.PublicIPAddress]] = {
            family: [
                self.public_address(f"egress-ipv{family}-{n}", f"{names.nat_gateway}-ipv{family}-{n}", family=family)
                for n in range(egress.address_count)
            ]
            for family in (*([4] if egress.has_nat_gateway else ()), *egress.balanced)
        }
        self.nic_security_group = None if isinstance(vnet, OwnVnet) else self.security_group.id
        if isinstance(vnet, OwnVnet):
            self._build(vnet)
        else:
            self.vnet_id = self._given(vnet_of(vnet.master_subnet))
            self.route_table_id = self._given(vnet.route_table) if vnet.route_table else None
            self.master_subnet_id = self._given(vnet.master_subnet)
            self.agent_subnet_id = self._given(vnet.service_subnet)
        self.security_group_id = self.security_group.id
        self._register(
            vnet_id=self.vnet_id,
            master_subnet_id=self.master_subnet_id,
            agent_subnet_id=self.agent_subnet_id,
            security_group_id=self.security_group_id,
            route_table_id=self.route_table_id,
        )

    def subnet_id(self, pool: Pool) -> pulumi.Input[str]:
        return pool.existing_subnet or self.agent_subnet_id

    def public_address(
        self, purpose: str, name: str, dns_label: str | None = None, family: int = 4
    ) -> network.PublicIPAddress:
        return network.PublicIPAddress(
            self._named(purpose),
            public_ip_address_name=name,
            sku=network.PublicIPAddressSkuArgs(name=network.PublicIPAddressSkuName.STANDARD),
            public_ip_allocation_method=network.IPAllocationMethod.STATIC,
            public_ip_address_version=f"IPv{family}",
            dns_settings=network.PublicIPAddressDnsSettingsArgs(domain_name_label=dns_label) if dns_label else None,
            **self._placed(self.group.name),
            # Azure names the gateway here once it uses the address, and a refresh takes that for an input.
            opts=self._options(ignore_changes=["natGateway"]),
        )

    def _given(self, resource_id: str) -> pulumi.Output[str]:
        """The ID of something in an existing VNet, which a preview may not know yet."""
        is_pending = self._plan.is_provisional and (PENDING in resource_id or resource_id.endswith(UNREAD_ROUTE_TABLE))
        return unknown() if is_pending else self._marked(resource_id)

    def _build(self, ranges: OwnVnet) -> None:
        names, placed = self._plan.names, self._placed(self.group.name)
        vnet = network.VirtualNetwork(
            self._prefix,
            virtual_network_name=names.vnet,
            address_space=network.AddressSpaceArgs(address_prefixes=list(map(str, ranges.ranges))),
            **placed,
            opts=self._options(),
        )
        route_table = network.RouteTable(
            self._prefix, route_table_name=names.route_table, **placed, opts=self._options()
        )
        gateway = self._nat_gateway() if self._plan.egress.has_nat_gateway else None
        ipv6 = ranges.ipv6_space.subnets(new_prefix=64) if ranges.ipv6_space else None

        def subnet(role: str, name: str, prefix: IPv4Network) -> pulumi.Output[str]:
            resource = network.Subnet(
                self._named(role),
                resource_group_name=self.group.name,
                virtual_network_name=vnet.name,
                subnet_name=name,
                address_prefix=None if ipv6 else str(prefix),
                address_prefixes=[str(prefix), str(next(ipv6))] if ipv6 else None,
                default_outbound_access=False,
                service_endpoints=[network.ServiceEndpointPropertiesFormatArgs(service="Microsoft.Storage")]
                if role == "masters" and self._plan.operations.storage_firewall
                else None,
                nat_gateway=network.SubResourceArgs(id=gateway.id) if gateway else None,
                network_security_group=network.NetworkSecurityGroupArgs(id=self.security_group.id),
                route_table=network.RouteTableArgs(id=route_table.id),
                opts=self._options(depends_on=list(self.ready)),
            )
            self.ready.append(resource)
            return resource.id

        self.vnet_id, self.route_table_id = vnet.id, route_table.id
        self.master_subnet_id = subnet("masters", names.master_subnet, ranges.master_subnet)
        self.agent_subnet_id = subnet("agents", names.agent_subnet, ranges.agent_subnet)

    def _nat_gateway(self) -> network.NatGateway:
        return network.NatGateway(
            self._prefix,
            nat_gateway_name=self._plan.names.nat_gateway,
            sku=network.NatGatewaySkuArgs(name=network.NatGatewaySkuName.STANDARD),
            public_ip_addresses=[network.SubResourceArgs(id=address.id) for address in self.egress_addresses[4]],
            idle_timeout_in_minutes=self._plan.egress.idle_minutes,
            **self._placed(self.group.name),
            opts=self._options(),
        )

    def _rule(self, rule: Rule) -> network.SecurityRule:
        prefixes: dict[str, Any] = {}
        for side, given in (("source", rule.sources), ("destination", rule.destinations)):
            # A list cannot hold * or a service tag.
            key, value = ("prefixes", list(given)) if "/" in given[0] else ("prefix", given[0])
            prefixes[f"{side}_address_{key}"] = self._from_model(value)
        return network.SecurityRule(
            self._named(rule.name),
            resource_group_name=self.group.name,
            network_security_group_name=self.security_group.name,
            security_rule_name=rule.name,
            description=rule.description,
            priority=rule.priority,
            direction="Inbound" if rule.inbound else "Outbound",
            access="Allow" if rule.allows else "Deny",
            protocol="Tcp" if rule.port else "*",
            source_port_range="*",
            destination_port_range=str(rule.port or "*"),
            **prefixes,
            opts=self._options(depends_on=self.ready[-1:]),
        )
