"""The address plan."""

from ipaddress import IPv4Address, IPv4Network

from kubewright.model.problems import Problems
from kubewright.model.schema import ApiModel

from .address_limits import INTERNAL_API_OFFSET, check_cluster_ranges, offset
from .existing_vnet import MASTER_SUBNET_PATH, VnetReader, plan_existing_vnet, subnet_ids
from .own_vnet import plan_own_vnet
from .types import Addresses, ExistingVnet, OwnVnet

# aks-engine's defaults.
_PODS = IPv4Network("10.244.0.0/16")
_SERVICES = IPv4Network("10.0.0.0/16")


def plan_addresses(
    model: ApiModel, location: str, read_vnet: VnetReader, problems: Problems
) -> tuple[Addresses, OwnVnet | ExistingVnet]:
    masters, config = model.properties.master_profile, model.kubernetes
    pods, services = config.cluster_subnet or _PODS, config.service_cidr or _SERVICES
    dns = config.dns_service_ip or offset(services.network_address, 10)

    def starting_at(first: IPv4Address | None) -> Addresses:
        return Addresses(pods, services, dns, first, first and offset(first, INTERNAL_API_OFFSET))

    given = starting_at(masters.first_consecutive_static_ip)
    check_cluster_ranges(model, given, problems)
    if masters.vnet_subnet_id:
        return given, plan_existing_vnet(model, masters.vnet_subnet_id, given, location, read_vnet, problems)
    if any(subnet_ids(model).values()) or masters.agent_vnet_subnet_id:
        problems.error(MASTER_SUBNET_PATH, "A pool is in an existing VNet, so the masters must be too.", "Add it.")
    # Without the VNet that was meant, these ranges would only give errors that follow from that one.
    vnet, first = plan_own_vnet(model, pods, services, Problems() if problems.failed(MASTER_SUBNET_PATH) else problems)
    return starting_at(first), vnet
