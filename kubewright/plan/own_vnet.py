"""The VNet that kubewright builds. Where they fit, its ranges are aks-engine's defaults."""

from ipaddress import IPv4Address, IPv4Network
from itertools import combinations

from kubewright.model.problems import MASTERS, Problems
from kubewright.model.schema import ApiModel

from .address_limits import (
    FIRST_PATH,
    PODS_PATH,
    SERVICES_PATH,
    check_first_master,
    check_room,
    check_usable,
    offset,
    subnet_room,
)
from .types import OwnVnet

_VNET = IPv4Network("10.0.0.0/8")
_MASTER_SUBNET = IPv4Network("10.240.0.0/16")
_AGENT_SUBNET = IPv4Network("10.248.0.0/13")
_FIRST_MASTER = IPv4Address("10.240.255.5")

_VNET_PATH = (*MASTERS, "vnetCidr")
_MASTER_PATH = (*MASTERS, "masterSubnet")
_AGENT_PATH = (*MASTERS, "agentSubnet")


def plan_own_vnet(
    model: ApiModel, pods: IPv4Network, services: IPv4Network, problems: Problems
) -> tuple[OwnVnet, IPv4Address]:
    """Also returns the first master's address."""
    masters = model.properties.master_profile
    space, first = masters.vnet_cidr or _VNET, masters.first_consecutive_static_ip
    taken = [pods, services, *filter(None, [masters.agent_subnet])]
    master_subnet = masters.master_subnet or _default_master_subnet(space, first, taken)
    agent_subnet = masters.agent_subnet or _default_agent_subnet(space, [pods, services, master_subnet])
    first = first or (_FIRST_MASTER if master_subnet == _MASTER_SUBNET else offset(master_subnet.network_address, 4))
    vnet = OwnVnet(space, master_subnet, agent_subnet)
    # Each check assumes what the ones before it have shown.
    inputs = (_VNET_PATH, _MASTER_PATH, _AGENT_PATH, FIRST_PATH, PODS_PATH, SERVICES_PATH)
    if not problems.failed(*inputs):
        _check_ranges(vnet, first, model, problems)
    if not problems.failed(*inputs):
        _check_overlaps(vnet, pods, services, model, problems)
    if not problems.failed(*inputs):
        _check_addresses(vnet, first, model, problems)
    return vnet, first


def _default_master_subnet(vnet: IPv4Network, first: IPv4Address | None, taken: list[IPv4Network]) -> IPv4Network:
    if _fits(_MASTER_SUBNET, vnet, taken) and (first is None or first in _MASTER_SUBNET):
        return _MASTER_SUBNET
    prefix = min(max(24, vnet.prefixlen + 2), 27)
    start = first if first and first in vnet else _largest_free_block(vnet, taken).network_address
    return IPv4Network((start, prefix), strict=False)


def _default_agent_subnet(vnet: IPv4Network, taken: list[IPv4Network]) -> IPv4Network:
    return _AGENT_SUBNET if _fits(_AGENT_SUBNET, vnet, taken) else _largest_free_block(vnet, taken)


def _fits(subnet: IPv4Network, vnet: IPv4Network, taken: list[IPv4Network]) -> bool:
    return subnet.subnet_of(vnet) and not any(subnet.overlaps(other) for other in taken)


def _largest_free_block(vnet: IPv4Network, taken: list[IPv4Network]) -> IPv4Network:
    """With nothing free this is the whole VNet, and the overlap is reported."""
    free = [vnet]
    for used in taken:
        free = [block for block in free if not block.subnet_of(used)]
        free = [part for block in free for part in (block.address_exclude(used) if used.subnet_of(block) else [block])]
    return min(free, key=lambda block: (block.prefixlen, block.network_address), default=vnet)


def _check_ranges(vnet: OwnVnet, first: IPv4Address, model: ApiModel, problems: Problems) -> None:
    check_usable(_VNET_PATH, vnet.space, problems)
    if vnet.space.prefixlen > 26:
        problems.error(_VNET_PATH, "This cannot hold the two subnets.", "Use a /26 or larger.", vnet.space)
    if problems.failed(_VNET_PATH):
        return
    if model.properties.master_profile.first_consecutive_static_ip and first not in vnet.space:
        problems.error(FIRST_PATH, f"This is outside the VNet, {vnet.space}.", "Choose an address inside it.", first)
    for path, subnet, smallest in ((_MASTER_PATH, vnet.master_subnet, 28), (_AGENT_PATH, vnet.agent_subnet, 29)):
        if not subnet.subnet_of(vnet.space):
            problems.error(path, f"This is outside the VNet, {vnet.space}.", "Change it, or vnetCidr.", subnet)
        elif subnet.prefixlen > smallest:
            problems.error(path, "This subnet is too small.", f"Use a /{smallest} or larger.", subnet)


def _check_overlaps(
    vnet: OwnVnet, pods: IPv4Network, services: IPv4Network, model: ApiModel, problems: Problems
) -> None:
    """Only the first is reported, since a derived subnet would repeat it. The range that the user wrote is blamed."""
    masters, config = model.properties.master_profile, model.kubernetes
    ranges = [
        (SERVICES_PATH, services, "the Service range", bool(config.service_cidr)),
        (PODS_PATH, pods, "the pod range", bool(config.cluster_subnet)),
        (_MASTER_PATH, vnet.master_subnet, "the masters' subnet", bool(masters.master_subnet)),
        (_AGENT_PATH, vnet.agent_subnet, "the pools' subnet", bool(masters.agent_subnet)),
    ]
    for pair in combinations(ranges, 2):
        (path, network, _, given), (_, other, label, _) = sorted(pair, key=lambda entry: not entry[3])
        if network.overlaps(other):
            cause = f"{'This' if given else f'Unset, this is {network}, which'} overlaps {label}, {other}."
            problems.error(path, cause, "Give each a range of its own.", network if given else None)
            return


def _check_addresses(vnet: OwnVnet, first: IPv4Address, model: ApiModel, problems: Problems) -> None:
    check_first_master(first, vnet.master_subnet, problems)
    path = _AGENT_PATH if model.properties.master_profile.agent_subnet else _VNET_PATH
    counts, limit = (
        [pool.count for pool in model.properties.agent_pool_profiles],
        f"The pools' subnet, {vnet.agent_subnet}, has addresses for",
    )
    check_room(path, 0, counts, subnet_room(vnet.agent_subnet), limit, "Use a larger range.", problems)
