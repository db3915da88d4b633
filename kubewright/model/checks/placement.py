"""Checks of settings for zones, sets, Spot and disks that Azure refuses together, or that would do nothing."""

from ..problems import MASTERS, POOLS, KeyPath, Problems
from ..schema import AgentPoolProfile, ApiModel, MachineProfile, MasterProfile

_MOST_IN_AVAILABILITY_SET = 200
_NO_EFFECT = "This has no effect"


def check_placement(model: ApiModel, problems: Problems) -> None:
    _check_masters(model.properties.master_profile, problems)
    for index, pool in enumerate(model.properties.agent_pool_profiles):
        _check_pool(pool, (*POOLS, index), problems)
        _check_disks(pool, (*POOLS, index), problems)
        _check_domains(pool, (*POOLS, index), problems)
    for path, profile in [(MASTERS, model.properties.master_profile), *_pools(model)]:
        if profile.proximity_placement_group_id and len(set(profile.availability_zones)) > 1:
            cause = "A proximity group lies in one zone."
            problems.error((*path, "proximityPlacementGroupID"), cause, "Remove it, or keep one of availabilityZones.")


def _pools(model: ApiModel) -> list[tuple[KeyPath, MachineProfile]]:
    return [((*POOLS, index), pool) for index, pool in enumerate(model.properties.agent_pool_profiles)]


def _check_masters(masters: MasterProfile, problems: Problems) -> None:
    zones, in_scale_set = masters.availability_zones, masters.availability_profile == "VirtualMachineScaleSets"
    given = masters.model_fields_set
    if zones and masters.availability_profile == "AvailabilitySet":
        problems.warn((*MASTERS, "availabilityProfile"), f"{_NO_EFFECT}: VMs in zones have no such set.", "Remove it.")
    if zones and "platform_fault_domain_count" in given:
        problems.warn((*MASTERS, "platformFaultDomainCount"), f"{_NO_EFFECT} with zones.", "Remove it.")
    if (zones or in_scale_set) and "platform_update_domain_count" in given:
        problems.warn(
            (*MASTERS, "platformUpdateDomainCount"), f"{_NO_EFFECT} without an availability set.", "Remove it."
        )
    if masters.count > 1 and 0 < len(set(zones)) < 3:
        cause = "With fewer than three zones, losing one can lose etcd's quorum."
        problems.warn((*MASTERS, "availabilityZones"), cause, "Name three.")
    if masters.ultra_ssd_enabled and not zones and not in_scale_set:
        problems.error(
            (*MASTERS, "ultraSSDEnabled"), "An availability set takes no Ultra disks.", "Add availabilityZones."
        )


def _check_pool(pool: AgentPoolProfile, path: KeyPath, problems: Problems) -> None:
    is_spot = pool.scale_set_priority == "Spot"
    if pool.availability_profile == "AvailabilitySet":
        fix = "Remove it, or set availabilityProfile to VirtualMachineScaleSets."
        asked = {
            "scaleSetPriority": is_spot,
            "availabilityZones": pool.availability_zones,
            "ultraSSDEnabled": pool.ultra_ssd_enabled,
            "enableVMSSNodePublicIP": pool.enable_vmss_node_public_ip,
        }
        for key in filter(asked.get, asked):
            problems.error((*path, key), "Azure refuses this in an availability set.", fix)
        if pool.count > _MOST_IN_AVAILABILITY_SET:
            cause = f"An availability set holds {_MOST_IN_AVAILABILITY_SET} VMs."
            problems.error((*path, "count"), cause, "Use a scale set, or several pools.", pool.count)
    price = pool.spot_max_price
    if price != -1 and not is_spot:
        problems.error((*path, "spotMaxPrice"), "Only Spot VMs have a price.", "Set scaleSetPriority to Spot.", price)
    elif -1 < price <= 0:
        problems.error((*path, "spotMaxPrice"), "No VM is free.", "Give a price above 0, or -1.", price)
    if pool.scale_set_eviction_policy == "Deallocate" and (not is_spot or pool.storage_profile == "Ephemeral"):
        cause = "An ephemeral OS disk cannot be kept." if is_spot else "Only Spot VMs are evicted."
        problems.error((*path, "scaleSetEvictionPolicy"), cause, "Remove it.", "Deallocate")


def _check_domains(pool: AgentPoolProfile, path: KeyPath, problems: Problems) -> None:
    count, here = pool.platform_fault_domain_count or 1, (*path, "platformFaultDomainCount")
    if pool.availability_profile == "AvailabilitySet":
        if count > 3:
            problems.error(here, "An availability set has 3 at most.", "Use 2, which every region has.", count)
        return
    if pool.availability_zones and count not in (1, 5):
        problems.error(here, "A scale set in zones has 1 or 5.", "Remove it.", count)
    if "platform_update_domain_count" in pool.model_fields_set:
        problems.warn((*path, "platformUpdateDomainCount"), f"{_NO_EFFECT} in a scale set.", "Remove it.")


def _check_disks(pool: AgentPoolProfile, path: KeyPath, problems: Problems) -> None:
    if pool.storage_profile == "Ephemeral" and pool.os_disk_caching_type not in (None, "ReadOnly"):
        cause = "An ephemeral OS disk is cached ReadOnly."
        problems.error((*path, "osDiskCachingType"), cause, "Remove it.", pool.os_disk_caching_type)
    if pool.storage_profile == "Ephemeral" and pool.disk_encryption_set_id and not pool.encryption_at_host:
        cause = "A key of your own reaches an ephemeral OS disk only through encryption at host."
        problems.error((*path, "diskEncryptionSetID"), cause, "Set encryptionAtHost, or use ManagedDisks.")
    if "data_disk_caching_type" in pool.model_fields_set and not pool.disk_sizes_gb:
        problems.warn((*path, "dataDiskCachingType"), f"{_NO_EFFECT} without diskSizesGB.", "Remove it.")
