"""The masters. Each is a slot: a NIC and an etcd disk that last, and a VM that may be replaced."""

from functools import partial
from typing import Any

import pulumi
from pulumi_azure_native import compute

from kubewright.plan.fingerprints import slot_digest
from kubewright.plan.types import Plan, Slot
from kubewright.render.actions.converge import converge_bundle
from kubewright.render.actions.join import node_secrets
from kubewright.render.actions.preflight_and_rescue import rescue_bundle
from kubewright.render.bundles import Bundle
from kubewright.render.machines.host_files import ETCD_LUN

from .addressing import real_address
from .identity import Identity
from .live import LiveCluster
from .load_balancer import LoadBalancers
from .machine import resource_settings
from .nics import Nics
from .pki import Pki
from .safeguards import Preflight
from .single_vms import SingleVms
from .state import State
from .step import Step, own_target
from .volumes import volumes_of


class Masters(SingleVms):
    """The machines of the control plane, their etcd disks, and the steps that bring each to the model in turn."""

    addresses: pulumi.Output[dict[str, str]]
    """Each master's private address, by its name."""
    vm_ids: dict[str, pulumi.Output[str]]
    """Each master's VM, by its name."""

    type_token = "kubewright:index:Masters"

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
        slots = plan.masters.slots
        own_nics = [self._nic(slot.index, slot.name, nics.of_master(slot)) for slot in slots]
        addresses = [
            real_address(slot.address, partial(live.nic_address, slot), own_nics[slot.index].ip_configurations)
            for slot in slots
        ]
        self.with_addresses = pulumi.Output.all(balancers.internal_address, *addresses).apply(
            lambda given: plan.with_addresses(given[0], given[1:])
        )
        self._live, self._state, self._identity, self._vm_settings = live, state, identity, shared
        self._nics, self._slot_settings = own_nics, slot_digest(plan)
        self._secrets = [
            pulumi.Output.from_input(
                {"files": identity.master_files(pki.issue_master_files(slot, address, balancers.internal_address))}
                | node_secrets(plan, self._machine, is_first_master=slot.index == 0)
            )
            for slot, address in zip(slots, addresses, strict=True)
        ]
        self.steps: dict[int, Step] = {}
        self.moves: dict[str, int] = {}
        self.vm_ids = {}
        self.addresses = self.with_addresses.apply(
            lambda real: {slot.name: str(slot.address) for slot in real.masters.slots}
        )
        self.ready = self._roll()
        self._register(addresses=self.addresses, vm_ids=self.vm_ids)

    def _roll(self) -> list[pulumi.Resource]:
        """Declares the slots in the order in which they change. Returns what comes last."""
        plan, live, preflight = self._plan, self._live, Preflight(self._plan, self._live)
        rescued = plan.masters.slots if plan.operations.rescues else ()
        first = [self._rescue(slot, []) for slot in rescued if live.is_running(slot)]
        # Masters whose VMs are gone come back side by side, since each may need another for its quorum.
        known = live.record["masters"] if live.record else 0
        lost = [slot for slot in plan.masters.slots[:known] if live.vms[slot.name] is None]
        previous = [*first, *(self._slot(slot, first, first) for slot in lost)]
        if preflight.is_needed:
            previous.append(preflight.declare(self._named("preflight"), self, self.with_addresses, list(previous)))
        for slot in (slot for slot in plan.roll_order if slot not in lost):
            # With nothing to lose yet, the VMs are created side by side and only their joins wait for each other.
            previous = [self._slot(slot, previous if live.may_exist else [], previous)]
        previous += [self._rescue(slot, list(previous)) for slot in rescued if not live.is_running(slot)]
        if preflight.is_declared:
            self.moves["preflight"] = preflight.target.move
            if not preflight.is_needed:
                previous = [preflight.declare(self._named("preflight"), self, self.with_addresses, previous)]
        return previous

    def _slot(self, slot: Slot, gate: list[pulumi.Resource], previous: list[pulumi.Resource]) -> pulumi.Resource:
        volumes = volumes_of(self._plan, self._live.vms[slot.name], was_edited=self._live.were_masters_edited)
        disks = [self._etcd_disk(slot, self._state, gate), *volumes.disks]
        placed = self._vm_settings | {"zones": slot.zone and [slot.zone]}
        nic = self._nics[slot.index]
        vm = self._vm(slot.index, slot.name, nic, disks, placed, after=gate, change=volumes.change, tags=volumes.tags)
        self.vm_ids[slot.name] = vm.id
        step = self.steps[slot.index] = Step(
            self._named(f"converge-{slot.index}"),
            self._plan,
            self,
            target=own_target(self._live, slot.name, "converge"),
            bundle=self.with_addresses.apply(partial(_converge_bundle, slot.index)),
            after=[vm, *previous, *self._identity.ready],
            triggers=[self._slot_settings, vm.vm_id],
            secrets=self._secrets[slot.index],
        )
        return step.command

    def _rescue(self, slot: Slot, after: list[pulumi.Resource]) -> pulumi.Resource:
        return Step(
            self._named(f"rescue-{slot.index}"),
            self._plan,
            self,
            target=own_target(self._live, slot.name, "rescue", ordered=False),
            bundle=self.with_addresses.apply(rescue_bundle),
            after=[*after, *self._identity.ready],
            secrets=self._secrets[slot.index],
        ).command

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
            disk_name=slot.etcd_disk,
            creation_data=compute.CreationDataArgs(create_option=compute.DiskCreateOption.EMPTY),
            disk_size_gb=self._plan.masters.etcd_disk_size_gb,
            sku=compute.DiskSkuArgs(name=self._machine.disk_type),
            zones=[slot.zone] if slot.zone else None,
            encryption=compute.EncryptionArgs(disk_encryption_set_id=own_key, type="EncryptionAtRestWithCustomerKey")
            if (own_key := self._machine.disk_encryption_set)
            else None,
            network_access_policy=compute.NetworkAccessPolicy.DENY_ALL,
            **self._placed(state.group.name),
            opts=self._protected(depends_on=after),
        )
        self._identity.allow_attaching_beside(slot, disk)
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
