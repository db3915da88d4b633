"""Private addresses that are either planned, or left to Azure."""

from collections.abc import Callable, Sequence
from ipaddress import IPv4Address
from typing import Any

import pulumi
from pulumi_azure_native import network


def allocation(planned: IPv4Address | None) -> dict[str, Any]:
    """The arguments of an IP configuration."""
    method = network.IPAllocationMethod.STATIC if planned else network.IPAllocationMethod.DYNAMIC
    return {"private_ip_allocation_method": method, "private_ip_address": planned and str(planned)}


def real_address(
    planned: IPv4Address | None,
    read_live: Callable[[], str | None],
    configurations: pulumi.Output[Sequence[Any] | None],
) -> pulumi.Output[str]:
    """A private address: the planned one, else the one that Azure has given, else the resource's output.

    The output is the last resort. It is unknown in the preview of any update, even of a tag, and every
    certificate would then show as replaced.
    """
    if known := planned or read_live():
        return pulumi.Output.from_input(str(known))
    return configurations.apply(lambda given: str(primary_of(given or []).private_ip_address))


def primary_of(configurations: Sequence[Any]) -> Any:
    """A NIC's primary IP configuration, or a load balancer's first frontend, since frontends have no `primary`."""
    return next((one for one in configurations if getattr(one, "primary", False)), configurations[0])
