"""The address arithmetic that holds in any VNet."""

from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network

from kubewright.model.problems import KUBERNETES, MASTERS, POOLS, KeyPath, Problems
from kubewright.model.schema import ApiModel

from .types import Addresses

INTERNAL_API_OFFSET = 10
FIRST_PATH = (*MASTERS, "firstConsecutiveStaticIP")
PODS_PATH = (*KUBERNETES, "clusterSubnet")
SERVICES_PATH = (*KUBERNETES, "serviceCidr")

_NODE_POD_PREFIX = 24
_RESERVED_PER_SUBNET = 5
_MOST_ROUTES = 400
_UNUSABLE = tuple(map(IPv4Network, ("0.0.0.0/8", "127.0.0.0/8", "168.63.129.16/32", "169.254.0.0/16", "224.0.0.0/3")))


def offset(address: IPv4Address, count: int) -> IPv4Address:
    return IPv4Address((int(address) + count) % 2**32)


def subnet_room(subnet: IPv4Network) -> int:
    return subnet.num_addresses - _RESERVED_PER_SUBNET


def check_usable(path: KeyPath, network: IPv4Network, problems: Problems) -> None:
    for unusable in filter(network.overlaps, _UNUSABLE):
        problems.error(path, f"This overlaps {unusable}, which is reserved.", "Use a private range.", network)


def check_cluster_ranges(model: ApiModel, addresses: Addresses, problems: Problems) -> None:
    pods, services, first = addresses.pods, addresses.services, addresses.first_master
    vnet = model.properties.master_profile.vnet_cidr
    check_usable(PODS_PATH, pods, problems)
    check_usable(SERVICES_PATH, services, problems)
    if not 12 <= services.prefixlen <= 28:
        problems.error(SERVICES_PATH, "kubeadm needs a range from /12 to /28.", "Use a /16.", services)
    if not _NODE_POD_PREFIX - 16 <= pods.prefixlen <= _NODE_POD_PREFIX:
        problems.error(PODS_PATH, "Each node takes a /24 of a range from /8 to /24.", "Use a /16.", pods)
    if services.overlaps(pods) and not problems.failed(PODS_PATH, SERVICES_PATH):
        path, other = (
            (SERVICES_PATH, f"the pod range, {pods}")
            if model.kubernetes.service_cidr
            else (PODS_PATH, f"the Service range, {services}")
        )
        problems.error(path, f"This overlaps {other}.", "Give each a range of its own.")
    if first and vnet and first not in vnet:
        problems.error(FIRST_PATH, f"This is outside the VNet, {vnet}.", "Choose an address inside it.", first)
    for path, network in ((PODS_PATH, pods), (SERVICES_PATH, services)):
        if first and first in network and not problems.failed(FIRST_PATH):
            problems.error(path, f"{network} covers the first master, {first}.", "Set another range.")
    if not problems.failed(SERVICES_PATH) and not services[2] <= addresses.dns <= services[-2]:
        cause, fix = (
            f"This is not a free address of serviceCidr, {services}.",
            f"Choose one from {services[2]} to {services[-2]}.",
        )
        problems.error((*KUBERNETES, "dnsServiceIP"), cause, fix, addresses.dns)
    masters, counts = (
        model.properties.master_profile.count,
        [pool.count for pool in model.properties.agent_pool_profiles],
    )
    if not problems.failed(PODS_PATH):
        room, limit = 2 ** (_NODE_POD_PREFIX - pods.prefixlen), f"At a /24 each, {pods} has room for"
        check_room(PODS_PATH, masters, counts, room, limit, "Use a larger range.", problems)
    limit = "With kubenet, Azure's route table has room for"
    check_room(POOLS, masters, counts, _MOST_ROUTES, limit, "Use fewer nodes.", problems)


def check_first_master(first: IPv4Address, subnet: IPv4Network, problems: Problems) -> None:
    lowest, highest = offset(subnet.network_address, 4), offset(subnet.broadcast_address, -1 - INTERNAL_API_OFFSET)
    if not lowest <= first <= highest:
        cause = (
            f"The masters' subnet is {subnet}. Azure keeps its first four addresses and its last, "
            "and the internal load balancer takes the tenth after this one."
        )
        fix = f"Choose one from {lowest} to {highest}." if lowest <= highest else "Use a /28 or larger."
        problems.error(FIRST_PATH, cause, fix, first)


def check_room(
    path: KeyPath, fixed: int, pools: Sequence[int], room: int, limit: str, fix: str, problems: Problems
) -> None:
    """A pool that is being replaced is there twice."""
    needed, roll = fixed + sum(pools), max(pools, default=0)
    if needed + roll > room:
        cause = f"{limit} {room} nodes. The model has {needed}, and {roll} more while its largest pool is replaced."
        problems.error(path, cause, fix)
    elif needed + sum(pools) > room:
        cause = f"{limit} {room} nodes, and replacing every pool at once takes {needed + sum(pools)}."
        problems.warn(path, cause, f"{fix} An upgrade replaces them all.")
