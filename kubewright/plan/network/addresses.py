"""The address plan."""

from dataclasses import replace
from ipaddress import IPv4Address, IPv4Network, IPv6Network

from kubewright.model.checks.network import Family, families_of, plugin_of
from kubewright.model.fields import FamilyRanges, Network
from kubewright.model.problems import MASTERS, KeyPath, Problems
from kubewright.model.schema import ApiModel

from ..types import MOST_MASTERS
from .existing_vnet import MASTER_SUBNET_PATH, VnetReader, plan_existing_vnet, subnet_ids
from .limits import FIRST_PATH, INTERNAL_API_OFFSET, PODS_PATH, SERVICES_PATH, check_cluster_ranges, offset
from .own_vnet import plan_own_vnet
from .pod_counts import nic_addresses
from .types import Addresses, ExistingVnet, OwnVnet

# aks-engine's defaults.
_PODS: dict[Family, Network] = {4: IPv4Network("10.244.0.0/16"), 6: IPv6Network("fc00::/48")}
_SERVICES: dict[Family, Network] = {4: IPv4Network("10.0.0.0/16"), 6: IPv6Network("fd00::/108")}


def plan_addresses(
    model: ApiModel, location: str, read_vnet: VnetReader, problems: Problems
) -> tuple[Addresses, OwnVnet | ExistingVnet]:
    masters, config, families = model.properties.master_profile, model.kubernetes, families_of(model)
    pods = _by_family(config.cluster_subnet, _PODS, families, PODS_PATH, problems)
    services = _by_family(config.service_cidr, _SERVICES, families, SERVICES_PATH, problems)
    dns = config.dns_service_ip or services[0][min(10, services[0].num_addresses - 1)]
    unplaced = Addresses(() if plugin_of(model) == "azure" else pods, services, dns, None, None)

    def starting_at(first: IPv4Address | None) -> Addresses:
        return replace(unplaced, first_master=first, internal_api=first and offset(first, INTERNAL_API_OFFSET))

    given = starting_at(masters.first_consecutive_static_ip)
    check_cluster_ranges(model, given, problems)
    if masters.ipv6_vnet_cidr and (6 not in families or masters.vnet_subnet_id):
        cause = "This has no effect, but in a VNet that kubewright builds with IPv6."
        problems.warn((*MASTERS, "ipv6VnetCidr"), cause, "Remove it.")
    if masters.vnet_subnet_id:
        return given, plan_existing_vnet(model, masters.vnet_subnet_id, given, location, read_vnet, problems)
    if any(subnet_ids(model).values()) or masters.agent_vnet_subnet_id:
        problems.error(MASTER_SUBNET_PATH, "A pool is in an existing VNet, so the masters must be too.", "Add it.")
    # Without the VNet that was meant, these ranges would only give errors that follow from that one.
    vnet, first = plan_own_vnet(model, given, Problems() if problems.failed(MASTER_SUBNET_PATH) else problems)
    return starting_at(first), vnet


def first_pod_addresses(
    model: ApiModel, first: IPv4Address | None, subnet: IPv4Network | None, problems: Problems
) -> list[IPv4Address | None]:
    """The first address of each master's pods, where it must be fixed.

    For each master. Azure allocates from a subnet's start, where it could take the address of a later master.
    """
    masters = model.properties.master_profile
    each, dynamic = nic_addresses(model, masters) - 1, list[IPv4Address | None]([None] * masters.count)
    if (
        not each
        or not first
        or not subnet
        or problems.failed(FIRST_PATH, (*MASTERS, "masterSubnet"), (*MASTERS, "vnetCidr"), PODS_PATH)
    ):
        return dynamic
    start = offset(first, INTERNAL_API_OFFSET + 1)
    below, above = int(first) - int(subnet.network_address) - 4, int(subnet.broadcast_address) - int(start)
    # The choice does not depend on the count, which may grow.
    is_static = below < MOST_MASTERS * each and above > below
    if masters.count * each > (above if is_static else below):
        cause = f"The masters' pods need {masters.count * each} addresses in a row, below or above the masters' own."
        problems.error(FIRST_PATH, cause, f"Choose an address near an end of {subnet}, or lower maxPods.", first)
    return [offset(start, slot * each) for slot in range(masters.count)] if is_static else dynamic


def _by_family(
    given: FamilyRanges | None,
    defaults: dict[Family, Network],
    families: tuple[Family, ...],
    path: KeyPath,
    problems: Problems,
) -> tuple[Network, ...]:
    stated = {network.version: network for network in (given.networks if given else ())}
    if extra := stated.keys() - set(families):
        fix = "Remove that range, or set featureFlags.enableIPv6DualStack."
        problems.error(path, f"The cluster's pods have no IPv{extra.pop()}.", fix, given)
    elif list(stated) == [6, 4]:
        problems.error(path, "With dual stack, IPv4 is the first family.", "Swap the two ranges.", given)
    return tuple(stated.get(family, defaults[family]) for family in families)
