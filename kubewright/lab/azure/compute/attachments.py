"""Managed disks that are attached to a VM, or to an instance of a scale set."""

from datetime import UTC, datetime

from kubewright.lab.azure.documents import PRIVATE, Document, dig, references
from kubewright.lab.azure.errors import refuse_if
from kubewright.lab.azure.handler import Context
from kubewright.lab.azure.store import Store

from .guests import check_disk_type, size_of

DATA_DISKS = "properties.storageProfile.dataDisks"


def attached_disks(machine: Document | None) -> set[str]:
    return {disk.lower() for disk in references(dig(machine, DATA_DISKS))}


def drop_detached(machine: Document) -> None:
    """A request detaches a disk by leaving it out, or by marking it."""
    if disks := dig(machine, DATA_DISKS):
        disks[:] = [disk for disk in disks if not disk.get("toBeDetached")]


def check_attachments(store: Store, machine: Document) -> None:
    disks = dig(machine, DATA_DISKS, [])
    refuse_if(len({disk["lun"] for disk in disks}) < len(disks), "InvalidParameter", "Two disks share a LUN.")
    for disk in (disk for disk in disks if disk["createOption"] == "Attach"):
        attached = store.get(dig(disk, "managedDisk.id", ""))
        check_disk_type(dig(attached, "sku.name", ""), size_of(machine))
        refuse_if(attached.get("zones") != machine.get("zones"), "BadRequest", "The disk is not in the VM's zone.")
    for target in references(disks):
        for user in store.users(target):
            is_other = user["id"].lower() != machine["id"].lower()
            refuse_if(is_other, "OperationNotAllowed", f"{target} is attached to {user['id']}.")


def plug_disks(context: Context, machine: Document, old: Document | None) -> None:
    for disk in filter(None, map(context.store.find, attached_disks(machine) - attached_disks(old))):
        disk[PRIVATE]["attached"] = datetime.now(UTC).isoformat()
    if old and attached_disks(machine) != attached_disks(old):
        context.hardware.replug(machine["id"])
