"""Keeps the volumes that Kubernetes has attached to a master, though any write to a VM sends all its disks."""

from dataclasses import dataclass

from pulumi_azure_native import compute

from kubewright.plan.names import digest
from kubewright.plan.types import Plan
from kubewright.render.host_files import ETCD_LUN
from kubewright.render.identity import pull_identity_id

_TAG = "kubewright-vm"


@dataclass(frozen=True)
class Volumes:
    """`tags` go on the VM, `disks` after its own, and `ignored` into its ignore_changes."""

    tags: dict[str, str]
    disks: list[compute.DataDiskArgs]
    ignored: list[str]


def volumes_of(plan: Plan, vm: compute.GetVirtualMachineResult | None, built_from: object) -> Volumes:
    """`built_from` is what replaces the VM when it changes. A tag remembers it, since a program cannot see its state.

    A VM that stays as it is must not be written to because its disks have changed. One that is updated gets the disks
    that it has now. One that is replaced starts without them, and Kubernetes attaches them again.
    """
    machine = plan.masters.machine
    tags = {**machine.tags, _TAG: _mark(built_from)}
    # These are written in place too, so a change of them must show.
    if in_place := [*filter(None, [pull_identity_id(plan), plan.identity.vault_certificates])]:
        tags[f"{_TAG}-identity"] = _mark(in_place)
    if vm is None or (vm.tags or {}).get(_TAG) != tags[_TAG]:
        return Volumes(tags, [], [])
    if (vm.tags, vm.provisioning_state) == (tags, "Succeeded") and not will_restart(plan, vm, built_from):
        return Volumes(tags, [], ["storageProfile.dataDisks"])
    disks = [
        compute.DataDiskArgs(
            lun=disk.lun,
            create_option=compute.DiskCreateOptionTypes.ATTACH,
            caching=compute.CachingTypes(disk.caching) if disk.caching else None,
            write_accelerator_enabled=disk.write_accelerator_enabled,
            managed_disk=compute.ManagedDiskParametersArgs(id=disk.managed_disk.id),
        )
        for disk in (vm.storage_profile.data_disks if vm.storage_profile else None) or ()
        if disk.lun != ETCD_LUN and disk.managed_disk
    ]
    return Volumes(tags, disks, [])


def will_restart(plan: Plan, vm: compute.GetVirtualMachineResult | None, built_from: object) -> bool:
    """Whether this update replaces or resizes it."""
    if vm is None:
        return False
    size = (vm.hardware_profile.vm_size if vm.hardware_profile else None) or ""
    return (vm.tags or {}).get(_TAG) != _mark(built_from) or size.lower() != plan.masters.machine.size.lower()


def _mark(built_from: object) -> str:
    return digest(built_from)[:16]
