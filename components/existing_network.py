"""Reads a VNet that the model names."""

from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Any

import pulumi
from pulumi_azure_native import network

from kubewright.plan.network.existing_vnet import SubnetFacts, VnetFacts
from kubewright.plan.types import group_and_name

from .live import unless_missing

_ROUTES_OUT = ("VirtualAppliance", "VirtualNetworkGateway")


def read_vnet(vnet_id: str, options: pulumi.InvokeOptions) -> VnetFacts | None:
    group, name = group_and_name(vnet_id)
    vnet = unless_missing(
        lambda: network.get_virtual_network(resource_group_name=group, virtual_network_name=name, opts=options)
    )
    # The provider looks in its own subscription, where another VNet may have the same name.
    if vnet is None or (vnet.id or "").lower() != vnet_id.lower():
        return None
    tables = {subnet.route_table.id for subnet in vnet.subnets or () if subnet.route_table}
    routed_out = {table for table in tables if table and _has_default_route(table, options)}
    subnets = {}
    for subnet in vnet.subnets or ():
        given = list(filter(None, (subnet.address_prefix, *(subnet.address_prefixes or ()))))
        prefixes = [prefix for prefix in given if ":" not in prefix]
        table = subnet.route_table.id if subnet.route_table else None
        if prefixes and subnet.name:
            subnets[subnet.name.lower()] = SubnetFacts(
                range=IPv4Network(prefixes[0]),
                route_table=table,
                has_egress=bool(subnet.nat_gateway) or table in routed_out,
                has_security_group=bool(subnet.network_security_group),
                has_default_route=table in routed_out,
                has_storage_endpoint=any(
                    (each.service or "").startswith("Microsoft.Storage") for each in subnet.service_endpoints or ()
                ),
                ipv6_range=next((IPv6Network(prefix) for prefix in given if ":" in prefix), None),
            )
    ranges = (vnet.address_space.address_prefixes if vnet.address_space else None) or ()
    return VnetFacts(subnets, vnet.location, tuple(map(ip_network, ranges)))


def _has_default_route(table_id: str, options: pulumi.InvokeOptions) -> bool:
    group, name = group_and_name(table_id)
    table: Any = unless_missing(
        lambda: network.get_route_table(resource_group_name=group, route_table_name=name, opts=options)
    )
    routes = (table and table.routes) or ()
    return any(route.address_prefix == "0.0.0.0/0" and route.next_hop_type in _ROUTES_OUT for route in routes)
