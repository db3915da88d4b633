"""The VNet, its subnets, their filters and routes, and the way out.

The cloud controller adds rules and routes. They survive because the parents' inline lists are left unset.
"""

from ipaddress import IPv4Network

import pulumi
from pulumi_azure_native import network

from kubewright.plan.types import API_PORT, Plan

from .anchor import Anchor
from .part import Part

# The cloud controller's rules start at 500.
_API_RULE_PRIORITY = 100


class Network(Part):
    def __init__(self, name: str, plan: Plan, parent: pulumi.Resource, *, anchor: Anchor) -> None:
        super().__init__(name, plan, parent)
        names, addresses = plan.names, plan.addresses
        self.group = anchor.group(name, names.network_group, self._options())
        placed = self._placed(self.group.name)
        self.vnet = network.VirtualNetwork(
            name,
            virtual_network_name=names.vnet,
            address_space=network.AddressSpaceArgs(address_prefixes=[str(addresses.vnet)]),
            **placed,
            opts=self._options(),
        )
        self.security_group = network.NetworkSecurityGroup(
            name, network_security_group_name=names.security_group, **placed, opts=self._options()
        )
        self.route_table = network.RouteTable(name, route_table_name=names.route_table, **placed, opts=self._options())
        self.egress_addresses = [
            self._public_address(f"egress-{index}", f"{names.nat_gateway}-ip-{index}")
            for index in range(plan.egress.address_count)
        ]
        self._gateway = network.NatGateway(
            name,
            nat_gateway_name=names.nat_gateway,
            sku=network.NatGatewaySkuArgs(name=network.NatGatewaySkuName.STANDARD),
            public_ip_addresses=[network.SubResourceArgs(id=address.id) for address in self.egress_addresses],
            idle_timeout_in_minutes=plan.egress.idle_minutes,
            **placed,
            opts=self._options(),
        )
        is_public = plan.access.api_name is not None
        self.api_address = self._public_address("api", names.api_address, names.cluster) if is_public else None
        filters = self._allow_api() if is_public else self.security_group
        # Azure refuses writes to one VNet side by side.
        self.master_subnet = self._subnet("masters", names.master_subnet, addresses.master_subnet, filters)
        self.agent_subnet = self._subnet("agents", names.agent_subnet, addresses.agent_subnet, self.master_subnet)
        self.register_outputs({})

    def _public_address(self, purpose: str, name: str, dns_label: str | None = None) -> network.PublicIPAddress:
        return network.PublicIPAddress(
            self._named(purpose),
            public_ip_address_name=name,
            sku=network.PublicIPAddressSkuArgs(name=network.PublicIPAddressSkuName.STANDARD),
            public_ip_allocation_method=network.IPAllocationMethod.STATIC,
            dns_settings=network.PublicIPAddressDnsSettingsArgs(domain_name_label=dns_label) if dns_label else None,
            **self._placed(self.group.name),
            opts=self._options(),
        )

    def _allow_api(self) -> network.SecurityRule:
        sources = list(self._plan.access.api_sources)
        return network.SecurityRule(
            self._named("api"),
            resource_group_name=self.group.name,
            network_security_group_name=self.security_group.name,
            security_rule_name="allow_kube_tls",
            description="The Kubernetes API, through the public load balancer",
            priority=_API_RULE_PRIORITY,
            direction=network.SecurityRuleDirection.INBOUND,
            access=network.SecurityRuleAccess.ALLOW,
            protocol=network.SecurityRuleProtocol.TCP,
            source_address_prefix=None if sources else "*",
            source_address_prefixes=self._from_model(sources) if sources else None,
            source_port_range="*",
            destination_address_prefix=str(self._plan.addresses.master_subnet),
            destination_port_range=str(API_PORT),
            opts=self._options(),
        )

    def _subnet(self, role: str, name: str, prefix: IPv4Network, after: pulumi.Resource) -> network.Subnet:
        return network.Subnet(
            self._named(role),
            resource_group_name=self.group.name,
            virtual_network_name=self.vnet.name,
            subnet_name=name,
            address_prefix=str(prefix),
            default_outbound_access=False,
            nat_gateway=network.SubResourceArgs(id=self._gateway.id),
            network_security_group=network.NetworkSecurityGroupArgs(id=self.security_group.id),
            route_table=network.RouteTableArgs(id=self.route_table.id),
            opts=self._options(depends_on=[after]),
        )
