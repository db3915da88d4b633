"""The masters. Each is a slot: a NIC and an etcd disk that last, and a VM that may be replaced."""

from dataclasses import asdict, replace
from functools import partial
from typing import Any

import pulumi
from pulumi_azure_native import compute

from kubewright.plan.names import digest
from kubewright.plan.record import replacing_settings
from kubewright.plan.types import Plan, Slot
from kubewright.render.bundles import Bundle
from kubewright.render.converge import converge_bundle
from kubewright.render.host_files import ETCD_LUN
from kubewright.render.nodes import node_secrets

from .addressing import real_address
from .identity import Identity
from .live import LiveCluster
from .load_balancer import LoadBalancers
from .machine import resource_settings
from .nics import Nics
from .pki import Pki
from .single_vms import SingleVms
from .state import State
from .step import Step, own_seat
from .volumes import volumes_of


class Masters(SingleVms):
    def __init__(
        self,
        name: str,
        plan: Plan,
        parent: pulumi.Resource,
        *,
        live: LiveCluster,
        node_group: pulumi.Input[str],
        state: State,
        nics: Nics,
        balancers: LoadBalancers,
        identity: Identity,
        pki: Pki,
    ) -> None:
        super().__init__(name, plan, parent, plan.masters.machine, node_group)
        shared = self._placement()
        shared["identity"] = compute.VirtualMachineIdentityArgs(
            type=compute.ResourceIdentityType.USER_ASSIGNED, user_assigned_identities=identity.attached
        )
        # Any change to a slot, a resize say, must pass through its converge before the next slot is touched.
        slot_settings = digest(
            [asdict(replace(self._machine, hooks=(), files={})), asdict(plan.access), plan.masters.etcd_disk_size_gb]
        )
        slots = plan.masters.slots
        own_nics = [self._nic(slot.index, slot.name, nics.of_master(slot)) for slot in slots]
        addresses = [
            real_address(slot.address, partial(live.nic_address, slot), own_nics[slot.index].ip_configurations)
            for slot in slots
        ]
        self.located = pulumi.Output.all(balancers.internal_address, *addresses).apply(
            lambda given: plan.located(given[0], given[1:])
        )
        self.steps: list[Step] = []
        for slot, nic, address in zip(slots, own_nics, addresses, strict=True):
            previous: list[pulumi.Resource] = [step.command for step in self.steps[-1:]]
            # With nothing to lose yet, the VMs are created side by side and only their joins wait for each other.
            gate = previous if live.may_exist else []
            volumes = volumes_of(plan, live.vms[slot.name], replacing_settings(plan))
            disks = [self._etcd_disk(slot, state, gate), *volumes.disks]
            placed = shared | {"zones": slot.zone and [slot.zone]}
            vm = self._vm(
                slot.index, slot.name, nic, disks, placed, after=gate, ignored=volumes.ignored, tags=volumes.tags
            )
            step = Step(
                self._named(f"converge-{slot.index}"),
                plan,
                self,
                seat=own_seat(live, slot.name, "converge"),
                bundle=self.located.apply(partial(_converge_bundle, slot.index)),
                after=[vm, *previous, *identity.ready],
                triggers=[slot_settings, vm.vm_id],
                secrets=pulumi.Output.from_input(
                    {"files": identity.master_files(pki.issue_master_files(slot, address, balancers.internal_address))}
                    | node_secrets(plan, self._machine, is_first_master=slot.index == 0)
                ),
            )
            self.steps.append(step)
        self.register_outputs({})

    def _placement(self) -> dict[str, Any]:
        masters, names = self._plan.masters, self._plan.names
        if masters.placement == "availability set":
            return self._availability_set(names.availability_set, masters.fault_domains, masters.update_domains)
        if masters.placement == "zones":
            return {}
        # It has no profile, so it never makes or replaces a VM by itself.
        scale_set = compute.VirtualMachineScaleSet(
            self._prefix,
            vm_scale_set_name=names.master_scale_set,
            orchestration_mode=compute.OrchestrationMode.FLEXIBLE,
            platform_fault_domain_count=masters.fault_domains,
            single_placement_group=False,
            zones=list(self._machine.zones) or None,
            proximity_placement_group=resource_settings(self._machine)["proximity_placement_group"],
            **self._placed(self._node_group),
            opts=self._options(),
        )
        return {"virtual_machine_scale_set": compute.SubResourceArgs(id=scale_set.id)}

    def _etcd_disk(self, slot: Slot, state: State, after: list[pulumi.Resource]) -> compute.DataDiskArgs:
        disk = compute.Disk(
            self._named(f"{slot.index}-etcd"),
            disk_name=f"{slot.name}-etcddisk",
            creation_data=compute.CreationDataArgs(create_option=compute.DiskCreateOption.EMPTY),
            disk_size_gb=self._plan.masters.etcd_disk_size_gb,
            sku=compute.DiskSkuArgs(name=self._machine.disk_type),
            zones=[slot.zone] if slot.zone else None,
            encryption=compute.EncryptionArgs(disk_encryption_set_id=own_key, type="EncryptionAtRestWithCustomerKey")
            if (own_key := self._machine.disk_encryption_set)
            else None,
            network_access_policy=compute.NetworkAccessPolicy.DENY_ALL,
            **self._placed(state.group.name),
            opts=self._options(depends_on=after),
        )
        return compute.DataDiskArgs(
            lun=ETCD_LUN,
            create_option=compute.DiskCreateOptionTypes.ATTACH,
            delete_option=compute.DiskDeleteOptionTypes.DETACH,
            # etcd's fsync must mean that the data is stored.
            caching=compute.CachingTypes.NONE,
            managed_disk=compute.ManagedDiskParametersArgs(id=disk.id),
        )


def _converge_bundle(index: int, plan: Plan) -> Bundle:
    return converge_bundle(plan, plan.masters.slots[index])
