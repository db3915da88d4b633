"""Builds the VNet that a model expects to find, as its owner would have."""

from collections.abc import Callable, Mapping
from ipaddress import IPv4Network, collapse_addresses
from typing import Any

from .azure.documents import group_of
from .azure.errors import AzureError
from .errors import LabError


def seed_vnet(call: Callable[..., Any], vnet_id: str, location: str, subnets: Mapping[str, IPv4Network]) -> None:
    """Its subnets share a route table and a NAT gateway. What is there already is left as it is."""
    network = vnet_id.rsplit("/", 2)[0]
    table, gateway, address = (
        f"{network}/{kind}/existing" for kind in ("routeTables", "natGateways", "publicIPAddresses")
    )
    standard = {"location": location, "sku": {"name": "Standard"}}
    wiring = {"routeTable": {"id": table}, "natGateway": {"id": gateway}}
    bodies: dict[str | None, Mapping[str, object]] = {
        group_of(vnet_id): {"location": location},
        table: {"location": location},
        address: standard | {"properties": {"publicIPAllocationMethod": "Static"}},
        gateway: standard | {"properties": {"publicIpAddresses": [{"id": address}]}},
        vnet_id: {
            "location": location,
            "properties": {
                "addressSpace": {"addressPrefixes": list(map(str, collapse_addresses(subnets.values())))},
                "subnets": [
                    {"name": name, "properties": {"addressPrefix": str(cidr), **wiring}}
                    for name, cidr in subnets.items()
                ],
            },
        },
    }
    for resource_id, body in bodies.items():
        try:
            call("get", resource_id, False)
        except AzureError:
            try:
                call("put", resource_id, body)
            except AzureError as error:
                raise LabError(f"--subnet: {error.message}") from None
