"""The address plan, and the arithmetic that refuses one that could not work."""

from ipaddress import IPv4Address, IPv4Network
from itertools import combinations

from kubewright.model.problems import KUBERNETES, MASTERS, POOLS, KeyPath, Problems
from kubewright.model.schema import ApiModel

from .types import MOST_MASTERS, Addresses

NODE_POD_PREFIX = 24
_RESERVED_PER_SUBNET = 5
_SMALLEST_SUBNET_PREFIX = 29
_MOST_ROUTES = 400
_INTERNAL_API_OFFSET = 10

# aks-engine's defaults.
_VNET = IPv4Network("10.0.0.0/8")
_MASTER_SUBNET = IPv4Network("10.240.0.0/16")
_AGENT_SUBNET = IPv4Network("10.248.0.0/13")
_PODS = IPv4Network("10.244.0.0/16")
_SERVICES = IPv4Network("10.0.0.0/16")
_FIRST_MASTER = IPv4Address("10.240.255.5")

_UNUSABLE = tuple(map(IPv4Network, ("0.0.0.0/8", "127.0.0.0/8", "168.63.129.16/32", "169.254.0.0/16", "224.0.0.0/3")))

_VNET_PATH = (*MASTERS, "vnetCidr")
_MASTER_PATH = (*MASTERS, "masterSubnet")
_AGENT_PATH = (*MASTERS, "agentSubnet")
_FIRST_PATH = (*MASTERS, "firstConsecutiveStaticIP")
_PODS_PATH = (*KUBERNETES, "clusterSubnet")
_SERVICES_PATH = (*KUBERNETES, "serviceCidr")
_DNS_PATH = (*KUBERNETES, "dnsServiceIP")


def plan_addresses(model: ApiModel, problems: Problems) -> Addresses:
    masters, config = model.properties.master_profile, model.kubernetes
    vnet, first = masters.vnet_cidr or _VNET, masters.first_consecutive_static_ip
    pods, services = config.cluster_subnet or _PODS, config.service_cidr or _SERVICES
    # An existing VNet is refused elsewhere. Its subnets are not these, so only its own range is worth checking.
    is_foreign = problems.failed((*MASTERS, "vnetSubnetID"))
    if first and first not in vnet and not problems.failed(_VNET_PATH) and (masters.vnet_cidr or not is_foreign):
        problems.error(_FIRST_PATH, f"This is outside the VNet, {vnet}.", "Choose an address inside it.", first)
    elif first and first in services:
        problems.error(_SERVICES_PATH, f"This covers the first master, {first}.", "Use another range.", services)
    taken = [pods, services, *filter(None, [masters.agent_subnet])]
    master_subnet = masters.master_subnet or _default_master_subnet(vnet, first, taken)
    agent_subnet = masters.agent_subnet or _default_agent_subnet(vnet, [pods, services, master_subnet])
    first = first or (_FIRST_MASTER if master_subnet == _MASTER_SUBNET else master_subnet.network_address + 4)
    addresses = Addresses(
        vnet=vnet,
        master_subnet=master_subnet,
        agent_subnet=agent_subnet,
        pods=pods,
        services=services,
        dns=config.dns_service_ip or _offset(services.network_address, 10),
        first_master=first,
        internal_api=_offset(first, _INTERNAL_API_OFFSET),
    )
    # Each check assumes what the ones before it have shown.
    for check in (_check_ranges, _check_overlaps, _check_fixed_addresses, _check_capacity):
        if not is_foreign and not problems.failed(
            _VNET_PATH, _MASTER_PATH, _AGENT_PATH, _FIRST_PATH, _PODS_PATH, _SERVICES_PATH
        ):
            check(addresses, model, problems)
    return addresses


def _offset(address: IPv4Address, count: int) -> IPv4Address:
    return IPv4Address((int(address) + count) % 2**32)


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


def _check_ranges(addresses: Addresses, model: ApiModel, problems: Problems) -> None:
    vnet, services, pods = addresses.vnet, addresses.services, addresses.pods
    for path, network in ((_VNET_PATH, vnet), (_PODS_PATH, pods), (_SERVICES_PATH, services)):
        for unusable in filter(network.overlaps, _UNUSABLE):
            problems.error(path, f"This overlaps {unusable}, which is reserved.", "Use a private range.", network)
    if vnet.prefixlen > 26:
        problems.error(_VNET_PATH, "This cannot hold the two subnets.", "Use a /26 or larger.", vnet)
    if not 12 <= services.prefixlen <= 28:
        problems.error(_SERVICES_PATH, "kubeadm needs a range from /12 to /28.", "Use a /16.", services)
    if not NODE_POD_PREFIX - 16 <= pods.prefixlen <= NODE_POD_PREFIX:
        problems.error(_PODS_PATH, "Each node takes a /24 of a range from /8 to /24.", "Use a /16.", pods)
    for path, subnet in ((_MASTER_PATH, addresses.master_subnet), (_AGENT_PATH, addresses.agent_subnet)):
        if problems.failed(_VNET_PATH):
            return
        if not subnet.subnet_of(vnet):
            problems.error(path, f"This is outside the VNet, {vnet}.", "Change it, or vnetCidr.", subnet)
        elif subnet.prefixlen > _SMALLEST_SUBNET_PREFIX:
            problems.error(path, "Azure's smallest subnet is a /29.", "Use a larger range.", subnet)


def _check_overlaps(addresses: Addresses, model: ApiModel, problems: Problems) -> None:
    masters, config = model.properties.master_profile, model.kubernetes
    ranges: list[tuple[KeyPath, IPv4Network, str, bool]] = [
        (_SERVICES_PATH, addresses.services, "the Service range", bool(config.service_cidr)),
        (_PODS_PATH, addresses.pods, "the pod range", bool(config.cluster_subnet)),
        (_MASTER_PATH, addresses.master_subnet, "the masters' subnet", bool(masters.master_subnet)),
        (_AGENT_PATH, addresses.agent_subnet, "the pools' subnet", bool(masters.agent_subnet)),
    ]
    for pair in combinations(ranges, 2):
        # Blame the range that the user wrote.
        (path, network, _, given), (_, other, label, _) = sorted(pair, key=lambda entry: not entry[3])
        if network.overlaps(other):
            cause = f"{'This' if given else f'Unset, this is {network}, which'} overlaps {label}, {other}."
            problems.error(path, cause, "Give each a range of its own.", network if given else None)
            if not (masters.master_subnet and masters.agent_subnet):
                return  # A subnet was derived from what this range left free, so the rest would follow from it.


def _check_fixed_addresses(addresses: Addresses, model: ApiModel, problems: Problems) -> None:
    subnet, services = addresses.master_subnet, addresses.services
    lowest, highest = subnet.network_address + 4, subnet.broadcast_address - 1 - _INTERNAL_API_OFFSET
    if highest < lowest:
        cause = f"This cannot hold {MOST_MASTERS} masters and the load balancer, ten addresses after the first."
        problems.error(_MASTER_PATH, cause, "Use a /28 or larger.", subnet)
    elif not lowest <= addresses.first_master <= highest:
        cause = (
            f"The masters' subnet is {subnet}. Azure keeps its first four addresses and its last, "
            "and the internal load balancer takes the tenth after this one."
        )
        problems.error(_FIRST_PATH, cause, f"Choose one from {lowest} to {highest}.", addresses.first_master)
    lowest, highest = services.network_address + 2, services.broadcast_address - 1
    if not lowest <= addresses.dns <= highest:
        cause = f"This is not a free address of serviceCidr, {services}."
        problems.error(_DNS_PATH, cause, f"Choose one from {lowest} to {highest}.", addresses.dns)


def _check_capacity(addresses: Addresses, model: ApiModel, problems: Problems) -> None:
    counts = [pool.count for pool in model.properties.agent_pool_profiles]
    agents, roll, masters = sum(counts), max(counts, default=0), model.properties.master_profile.count
    subnet, pods = addresses.agent_subnet, addresses.pods
    subnet_path = _AGENT_PATH if model.properties.master_profile.agent_subnet else _VNET_PATH
    subnet_room = subnet.num_addresses - _RESERVED_PER_SUBNET
    pod_room = 2 ** (NODE_POD_PREFIX - pods.prefixlen)
    limits: list[tuple[KeyPath, int, int, str, str]] = [
        (subnet_path, agents, subnet_room, f"The pools' subnet, {subnet}, has addresses for", "Use a larger range."),
        (_PODS_PATH, masters + agents, pod_room, f"At a /24 each, {pods} has room for", "Use a larger range."),
        (POOLS, masters + agents, _MOST_ROUTES, "With kubenet, Azure's route table has room for", "Use fewer nodes."),
    ]
    for path, needed, room, limit, fix in limits:
        if needed + roll > room:
            cause = f"{limit} {room} nodes. The model has {needed}, and {roll} more while its largest pool is replaced."
            problems.error(path, cause, fix)
        elif needed + agents > room:
            cause = f"{limit} {room} nodes, and replacing every pool at once takes {needed + agents}."
            problems.warn(path, cause, f"{fix} An upgrade replaces them all.")
