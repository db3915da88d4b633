"""A pool as single VMs in an availability set."""

from collections.abc import Mapping

import pulumi
from pulumi_azure_native import compute

from kubewright.plan.types import Plan, Pool
from kubewright.plan.update.vm_changes import VmChange
from kubewright.render.bundles import Bundle

from .live import LiveCluster
from .machine import data_disk_settings, managed_disk_settings
from .machine_identity import agent_identity
from .nics import Nics
from .single_vms import SingleVms, remade
from .step import Step, own_target
from .windows import WindowsSystem, license_type


class VmPool(SingleVms):
    """The availability set and the VMs of one generation of a pool."""

    type_token = "kubewright:index:VmPool"

    def __init__(
        self,
        name: str,
        plan: Plan,
        parent: pulumi.Resource,
        *,
        live: LiveCluster,
        pool: Pool,
        node_group: pulumi.Input[str],
        nics: Nics,
        bundle: pulumi.Output[Bundle],
        secrets: pulumi.Output[Mapping[str, object]],
        windows: WindowsSystem | None,
        admitted: pulumi.Input[pulumi.Resource],
    ) -> None:
        super().__init__(name, plan, parent, pool.machine, node_group)
        self._windows = windows
        placement = self._availability_set(pool.set_name, pool.machine.fault_domains, pool.machine.update_domains)
        self.set_id = pulumi.Output.from_input(placement["availability_set"].id)
        placement |= agent_identity(plan, scale_set=False) | {"license_type": license_type(pool.machine)}
        disks = [
            compute.DataDiskArgs(
                **data_disk_settings(disk),
                delete_option=compute.DiskDeleteOptionTypes.DELETE,
                managed_disk=compute.ManagedDiskParametersArgs(
                    **managed_disk_settings(pool.machine, pool.machine.disk_type)
                ),
            )
            for disk in pool.machine.data_disks
        ]
        self.joined: dict[pulumi.Input[pulumi.Resource], pulumi.Output[str]] = {}
        for index, vm_name in enumerate(pool.vm_names or ()):
            nic = self._nic(index, vm_name, nics.of_agent(pool))
            # A changed pool has other names, and any write would detach the volumes that Kubernetes has attached.
            is_gone = live.is_gone(vm_name)
            tags = remade(pool.machine.tags, is_gone=is_gone)
            change: VmChange = "create" if is_gone else "keep"
            vm = self._vm(index, vm_name, nic, disks, placement, after=[admitted], change=change, tags=tags)
            target = own_target(live, vm_name, "join")
            step = Step(
                self._named(f"join-{index}"),
                plan,
                self,
                target=target,
                bundle=bundle,
                after=[vm],
                triggers=[vm.vm_id],
                secrets=secrets,
                frozen=True,
                windows=bool(windows),
                # `retire` starts a stopped VM, and until then it takes no write.
                settled=live.machine(vm_name).is_stopped and target.last is not None,
                reports_plainly=True,
            )
            self.joined[step.done] = step.fingerprint
        self._register(set_id=self.set_id)

    def _os_profile(self, name: str) -> compute.OSProfileArgs:
        """The OS profile of one agent. A Windows VM has no custom data: its Run Command carries everything."""
        if self._windows:
            return compute.OSProfileArgs(computer_name=name, **self._windows.os_settings)
        return super()._os_profile(name)
