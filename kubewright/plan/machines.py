"""Masters and pools."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from itertools import cycle

from kubewright.model.flags import FlagJudge
from kubewright.model.labels import Taint, is_restricted, parse_taint
from kubewright.model.problems import KUBERNETES, MASTERS, POOLS, KeyPath, Problems
from kubewright.model.schema import AgentPoolProfile, ApiModel, MachineProfile

from .address_limits import offset
from .catalog import catalog
from .names import digest
from .sizes import size_traits
from .software import minor_of, plan_downloads
from .types import POOL_TAG, Addresses, DataDisk, Image, Kubelet, Machine, Masters, Names, Pool, Slot, Software

SET_LABEL = "kubewright.io/set"
_SMALLEST_UNCACHED_GB = 4096
_CONTROL_PLANE_TAINT = Taint("node-role.kubernetes.io/control-plane", "", "NoSchedule")


class MachinePlanner:
    def __init__(self, model: ApiModel, software: Software, problems: Problems) -> None:
        self._model = model
        self._version = software.kubernetes
        self._problems = problems
        self._shared_flags = self._flags(model.kubernetes.kubelet_config, (*KUBERNETES, "kubeletConfig"))

    def masters(self, names: Names, addresses: Addresses) -> Masters:
        profile = self._model.properties.master_profile
        labels = {"kubernetes.azure.com/role": "master"}
        first, machine = addresses.first_master, self._machine(profile, MASTERS, labels, (_CONTROL_PLANE_TAINT,))
        zones = cycle(machine.zones or [None])
        in_scale_set = profile.availability_profile == "VirtualMachineScaleSets"
        return Masters(
            machine=machine,
            placement="scale set" if in_scale_set else "zones" if machine.zones else "availability set",
            slots=tuple(
                Slot(index, names.master(index), first and offset(first, index), next(zones))
                for index in range(profile.count)
            ),
            fault_domains=1 if machine.zones else profile.platform_fault_domain_count,
            update_domains=profile.platform_update_domain_count,
            etcd_disk_size_gb=self._model.kubernetes.etcd_disk_size_gb,
        )

    def pools(self, cluster_settings: Mapping[str, object]) -> tuple[Pool, ...]:
        """`cluster_settings` is whatever else an agent is given at its first boot and keeps for life."""
        profiles = enumerate(self._model.properties.agent_pool_profiles)
        pools = (self._pool(profile, (*POOLS, index), cluster_settings) for index, profile in profiles)
        return tuple(sorted(pools, key=lambda pool: pool.name))

    def _pool(self, profile: AgentPoolProfile, path: KeyPath, cluster_settings: Mapping[str, object]) -> Pool:
        given = dict(sorted(profile.custom_node_labels.items()))
        labels = {
            "agentpool": profile.name,
            "kubernetes.azure.com/agentpool": profile.name,
            "kubernetes.azure.com/role": "agent",
        } | {key: value for key, value in given.items() if not is_restricted(key)}
        taints = tuple(filter(None, map(parse_taint, sorted(profile.custom_node_taints))))
        machine = self._with_pool_options(self._machine(profile, path, labels, taints), profile, path)
        settings = asdict(replace(machine, tags={})) | {"cluster": cluster_settings, "generation": profile.generation}
        subnet = profile.vnet_subnet_id or self._model.properties.master_profile.agent_vnet_subnet_id
        is_single_vms = profile.availability_profile == "AvailabilitySet"
        generation = digest(
            _without_unset(settings | {"single_vms": is_single_vms or None, "subnet": subnet and subnet.lower()})
        )
        stem = f"k8s-{profile.name}-{generation[:8]}"
        set_name = f"{stem}-avset" if is_single_vms else f"{stem}-vmss"
        kubelet = replace(machine.kubelet, labels=labels | {SET_LABEL: set_name})
        return Pool(
            name=profile.name,
            count=profile.count,
            set_name=set_name,
            vm_names=tuple(f"{stem}-{index}" for index in range(profile.count)) if is_single_vms else None,
            existing_subnet=subnet,
            token_id=generation[:6],
            machine=replace(machine, kubelet=kubelet, tags={**machine.tags, POOL_TAG: profile.name}),
            api_labels={"node-role.kubernetes.io/agent": ""} | {k: v for k, v in given.items() if is_restricted(k)},
        )

    def _machine(
        self, profile: MachineProfile, path: KeyPath, labels: Mapping[str, str], taints: tuple[Taint, ...]
    ) -> Machine:
        config, traits = self._model.kubernetes, size_traits(profile.vm_size)
        distro = catalog()["distros"][profile.distro]
        sku = distro["skus"]["generation1" if traits.first_generation_only else traits.architecture]
        own_flags = self._flags(profile.kubernetes_config.kubelet_config, (*path, "kubernetesConfig", "kubeletConfig"))
        return Machine(
            size=profile.vm_size,
            image=Image(distro["publisher"], distro["offer"], sku, profile.image_version),
            disk_type="Premium_LRS" if traits.premium_storage else "StandardSSD_LRS",
            os_disk_size_gb=profile.os_disk_size_gb or None,
            os_disk_caching=profile.os_disk_caching_type or "ReadWrite",
            accelerated_networking=profile.accelerated_networking_enabled,
            sysctls=dict(sorted(profile.sysctld_config.items())),
            downloads=plan_downloads(
                self._model, self._version, traits.architecture, self._problems, master=path == MASTERS
            ),
            kubelet=Kubelet(
                max_pods=config.max_pods,
                image_gc_high=config.gchighthreshold,
                image_gc_low=config.gclowthreshold,
                labels=labels,
                taints=taints,
                flags=dict(sorted((self._shared_flags | own_flags).items())),
            ),
            tags=self._model.tags | profile.custom_vm_tags,
            zones=tuple(sorted(set(profile.availability_zones))),
            encryption_at_host=profile.encryption_at_host or None,
            ultra_ssd=profile.ultra_ssd_enabled or None,
        )

    def _with_pool_options(self, machine: Machine, profile: AgentPoolProfile, path: KeyPath) -> Machine:
        if profile.storage_profile == "Ephemeral":
            machine = replace(machine, ephemeral_os_disk=True, os_disk_caching="ReadOnly")
            if not size_traits(machine.size).local_storage:
                cause, fix = f"{machine.size} has no local storage.", "Choose a size with a d, like Standard_D4ds_v5."
                self._problems.error((*path, "storageProfile"), cause, fix, profile.storage_profile)
        disks = tuple(
            DataDisk(lun, size, profile.data_disk_caching_type if size < _SMALLEST_UNCACHED_GB else "None")
            for lun, size in enumerate(profile.disk_sizes_gb)
        )
        price = profile.spot_max_price if profile.scale_set_priority == "Spot" else None
        return replace(machine, data_disks=disks, spot_price=None if price is None else float(price))

    def _flags(self, given: Mapping[str, str], path: KeyPath) -> dict[str, str]:
        return FlagJudge(path, minor_of(self._version), self._problems).accepted(given)


def _without_unset(value: object) -> object:
    """Keeps a pool's name the same when a later release adds a setting that the pool does not use."""
    if isinstance(value, dict):
        return {key: _without_unset(item) for key, item in value.items() if item not in (None, (), {})}
    return [_without_unset(item) for item in value] if isinstance(value, tuple) else value
