"""What an update does to a master's VM, and the volumes that Kubernetes has attached to it, which must stay."""

from dataclasses import dataclass

from pulumi_azure_native import compute

from kubewright.plan.types import Plan
from kubewright.plan.update.vm_changes import VmChange, vm_change
from kubewright.render.actions.converge import wanted_master
from kubewright.render.machines.host_files import ETCD_LUN

from .observed_vm import observed_vm
from .single_vms import ignored_inputs


@dataclass(frozen=True)
class Volumes:
    """What a VM's resource needs so that Kubernetes's volumes stay attached.

    `tags` go on the VM, `disks` after its own, and `ignored` into its ignore_changes.
    """

    tags: dict[str, str]
    disks: list[compute.DataDiskArgs]
    ignored: list[str]
    change: VmChange = "create"


def volumes_of(
    plan: Plan, vm: compute.GetVirtualMachineResult | None, built_from: object = None, *, was_edited: bool | None = None
) -> Volumes:
    """The volumes to declare on a VM.

    Any write to a VM sends all its disks, so one that is updated gets the disks that it has now. One that is
    replaced starts without them, and Kubernetes attaches them again. `built_from` is not needed: the plan has it.
    """
    wanted = wanted_master(plan)
    change = vm_change(wanted, observed_vm(vm), was_edited=was_edited)
    attached = vm.storage_profile.data_disks if vm and vm.storage_profile and change in ("resize", "update") else None
    disks = [
        compute.DataDiskArgs(
            lun=disk.lun,
            create_option=compute.DiskCreateOptionTypes.ATTACH,
            caching=compute.CachingTypes(disk.caching) if disk.caching else None,
            write_accelerator_enabled=disk.write_accelerator_enabled,
            managed_disk=compute.ManagedDiskParametersArgs(id=disk.managed_disk.id),
        )
        for disk in attached or ()
        if disk.lun != ETCD_LUN and disk.managed_disk
    ]
    return Volumes(wanted.tags, disks, ignored_inputs(change), change)


def will_restart(
    plan: Plan, vm: compute.GetVirtualMachineResult | None, built_from: object = None, *, was_edited: bool | None = None
) -> bool:
    """Whether this update replaces or resizes a master's VM."""
    return volumes_of(plan, vm, built_from, was_edited=was_edited).change in ("replace", "resize")
