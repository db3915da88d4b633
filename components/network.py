"""The VNet, its subnets, their filters and routes, and the way out.

The cloud controller adds rules and routes. They survive because the parents' inline lists are left unset.
"""

from ipaddress import IPv4Network

import pulumi
from pulumi_azure_native import network

from kubewright.plan.existing_vnet import vnet_of
from kubewright.plan.types import API_PORT, OwnVnet, Plan, Pool

from .anchor import Anchor
from .part import Part

# The cloud controller's rules start at 500.
_API_RULE_PRIORITY = 100


class Network(Part):
    """`ready` is what must exist before any machine does. In an existing VNet the security group goes on the NICs."""

    def __init__(self, name: str, plan: Plan, parent: pulumi.Resource, *, anchor: Anchor) -> None:
        super().__init__(name, plan, parent)
        names, vnet = plan.names, plan.vnet
        self.group = anchor.group(name, names.network_group, self._options())
        self.security_group = network.NetworkSecurityGroup(
            name,
            network_security_group_name=names.security_group,
            **self._placed(self.group.name),
            opts=self._options(),
        )
        is_public = plan.access.api_name is not None
        self.api_address = self._public_address("api", names.api_address, names.cluster) if is_public else None
        self.ready: list[pulumi.Resource] = [self._allow_api() if is_public else self.security_group]
        self.egress_addresses: list[network.PublicIPAddress] = []
        self.nic_security_group = None if isinstance(vnet, OwnVnet) else self.security_group.id
        if isinstance(vnet, OwnVnet):
            self._build(vnet)
        else:
            self.vnet_id: pulumi.Input[str] = vnet_of(vnet.master_subnet)
            self.route_table_id: pulumi.Input[str] = vnet.route_table
            self.master_subnet_id: pulumi.Input[str] = vnet.master_subnet
            self._agent_subnet_id: pulumi.Input[str] = vnet.service_subnet
        self.register_outputs({})

    def subnet_id(self, pool: Pool) -> pulumi.Input[str]:
        return pool.existing_subnet or self._agent_subnet_id

    def _build(self, ranges: OwnVnet) -> None:
        names, egress, placed = self._plan.names, self._plan.egress, self._placed(self.group.name)
        vnet = network.VirtualNetwork(
            self._prefix,
            virtual_network_name=names.vnet,
            address_space=network.AddressSpaceArgs(address_prefixes=[str(ranges.space)]),
            **placed,
            opts=self._options(),
        )
        route_table = network.RouteTable(
            self._prefix, route_table_name=names.route_table, **placed, opts=self._options()
        )
        self.egress_addresses = [
            self._public_address(f"egress-{index}", f"{names.nat_gateway}-ip-{index}")
            for index in range(egress.address_count)
        ]
        gateway = network.NatGateway(
            self._prefix,
            nat_gateway_name=names.nat_gateway,
            sku=network.NatGatewaySkuArgs(name=network.NatGatewaySkuName.STANDARD),
            public_ip_addresses=[network.SubResourceArgs(id=address.id) for address in self.egress_addresses],
            idle_timeout_in_minutes=egress.idle_minutes,
            **placed,
            opts=self._options(),
        )

        def subnet(role: str, name: str, prefix: IPv4Network) -> pulumi.Output[str]:
            resource = network.Subnet(
                self._named(role),
                resource_group_name=self.group.name,
                virtual_network_name=vnet.name,
                subnet_name=name,
                address_prefix=str(prefix),
                default_outbound_access=False,
                nat_gateway=network.SubResourceArgs(id=gateway.id),
                network_security_group=network.NetworkSecurityGroupArgs(id=self.security_group.id),
                route_table=network.RouteTableArgs(id=route_table.id),
                # Azure refuses writes to one VNet side by side.
                opts=self._options(depends_on=list(self.ready)),
            )
            self.ready.append(resource)
            return resource.id

        self.vnet_id, self.route_table_id = vnet.id, route_table.id
        self.master_subnet_id = subnet("masters", names.master_subnet, ranges.master_subnet)
        self._agent_subnet_id = subnet("agents", names.agent_subnet, ranges.agent_subnet)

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
        sources, vnet = list(self._plan.access.api_sources), self._plan.vnet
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
            destination_address_prefix=str(vnet.master_subnet if isinstance(vnet, OwnVnet) else vnet.master_range),
            destination_port_range=str(API_PORT),
            opts=self._options(),
        )
