"""Availability sets, disks, VMs and Run Commands."""

import json
import uuid
from datetime import UTC, datetime

from kubewright.lab.azure import documents as kinds
from kubewright.lab.azure.documents import PRIVATE, Document, dig, group_of, parent_of, references
from kubewright.lab.azure.errors import AzureError, not_modelled, refuse_if
from kubewright.lab.azure.handler import Handler
from kubewright.lab.azure.hardware import Script

from .attachments import DATA_DISKS, check_attachments, drop_detached, plug_disks
from .guests import (
    MOST_SCRIPT_BYTES,
    UNALLOCATED,
    check_guest,
    run_script,
    size_of,
    statuses,
    withhold,
)
from .images import os_disk_size
from .placement import allocate, check_placement
from .sizes import check_resize, grows_attached_disks


class AvailabilitySets(Handler):
    kind = kinds.AVAILABILITY_SET
    fixed = ("sku", "properties.platformFaultDomainCount", "properties.platformUpdateDomainCount")
    in_use_code = "OperationNotAllowed"

    def admit(self, new: Document, old: Document | None) -> None:
        for key, most in (("platformFaultDomainCount", 3), ("platformUpdateDomainCount", 20)):
            refuse_if(not 1 <= new["properties"].get(key, 1) <= most, "InvalidParameter", f"{key} is 1 to {most}.")


class Disks(Handler):
    kind = kinds.DISK
    fixed = ("zones", "properties.creationData")
    in_use_code = "OperationNotAllowed"

    def admit(self, new: Document, old: Document | None) -> None:
        if dig(new, "properties.creationData.createOption") != "Empty":
            raise not_modelled("a disk made from a source")
        size = dig(new, "properties.diskSizeGB", 0)
        refuse_if(not 1 <= size <= 32767, "InvalidParameter", "An empty disk needs a size from 1 to 32767 GB.")
        if encryption_set := dig(new, "properties.encryption.diskEncryptionSetId"):
            self.store.get(encryption_set)
        if old:
            refuse_if(size < old["properties"]["diskSizeGB"], "BadRequest", "Disk size can only be increased.")
            for vm in (vm for vm in self.store.users(new["id"]) if vm[PRIVATE]["power"] != "deallocated"):
                cannot_grow = size > old["properties"]["diskSizeGB"] and not grows_attached_disks(size_of(vm))
                message = "Disks can be resized only when they are unattached or the owner VM is deallocated."
                refuse_if(cannot_grow, "OperationNotAllowed", message, 409)
                retyped, crosses = new.get("sku") != old.get("sku"), old["properties"]["diskSizeGB"] <= 4096 < size
                refuse_if(retyped, "OperationNotAllowed", "Changing a disk's type needs its VM deallocated.", 409)
                refuse_if(crosses, "OperationNotAllowed", "Growing past 4 TiB needs the disk detached.", 409)

    def provision(self, document: Document, old: Document | None) -> None:
        if old:
            self.context.hardware.grow(document["id"], document["properties"]["diskSizeGB"])

    def release(self, document: Document) -> None:
        self.context.hardware.discard(document["id"])

    def describe(self, document: Document, view: Document, instance_view: bool) -> None:
        if time := document[PRIVATE].get("attached"):
            view["properties"]["LastOwnershipUpdateTime"] = time


class VirtualMachines(Handler):
    kind = kinds.VM
    name_pattern = r"[A-Za-z0-9]([\w.-]{0,62}\w)?"
    fixed = (
        "zones",
        "plan",
        "properties.availabilitySet",
        "properties.virtualMachineScaleSet",
        "properties.additionalCapabilities",
        "properties.securityProfile",
        "properties.priority",
        "properties.proximityPlacementGroup",
        "properties.osProfile.adminPassword",
        "properties.osProfile.adminUsername",
        "properties.osProfile.computerName",
        "properties.osProfile.customData",
        "properties.osProfile.linuxConfiguration.disablePasswordAuthentication",
        "properties.osProfile.linuxConfiguration.provisionVMAgent",
        "properties.osProfile.linuxConfiguration.ssh",
        "properties.osProfile.windowsConfiguration",
        "properties.storageProfile.imageReference",
        "properties.storageProfile.osDisk.name",
        "properties.storageProfile.osDisk.managedDisk",
    )

    def carry_over(self, new: Document, old: Document) -> None:
        """Fills in what an update leaves out.

        An answer may be sent back, even that for a deallocated VM, which lacks its disks' sizes and types.
        """
        disk, before = (dig(each, "properties.storageProfile.osDisk", {}) for each in (new, old))
        managed = {key: value for key, value in disk.get("managedDisk", {}).items() if key != "id"}
        disk["managedDisk"] = before.get("managedDisk", {}) | managed
        resized = disk.setdefault("diskSizeGB", os_disk_size(old["properties"])) != os_disk_size(old["properties"])
        refuse_if(resized, self.fixed_code, "Changing property 'osDisk.diskSizeGB' is not allowed.", 409)

    def admit(self, new: Document, old: Document | None) -> None:
        drop_detached(new)
        given = new["properties"]
        size = dig(given, "hardwareProfile.vmSize", "")
        if old:
            check_resize(size_of(old), size)
        check_guest(given, size, dig(given, "osProfile.computerName", ""), 64, new.get("plan"))
        if len(dig(given, "networkProfile.networkInterfaces", [])) != 1:
            raise not_modelled("a VM without exactly one NIC")
        if dig(given, "storageProfile.osDisk.deleteOption") != "Delete":
            raise not_modelled("an OS disk that outlives its VM")
        self._check_availability_set(new)
        self._check_scale_set(new)
        self._check_attachments(new)
        check_placement(self.context, new, old)
        given["vmId"] = old["properties"]["vmId"] if old else str(uuid.uuid4())
        new[PRIVATE].setdefault("power", "running")

    def _check_availability_set(self, new: Document) -> None:
        if availability_set := self.store.find(dig(new, "properties.availabilitySet.id")):
            elsewhere = (group_of(availability_set["id"]) or "").lower() != (group_of(new["id"]) or "").lower()
            refuse_if(elsewhere, "InvalidParameter", "The availability set must be in the VM's resource group.")
            refuse_if(new.get("zones"), "InvalidParameter", "A VM has a zone or an availability set, not both.")
            given = new["properties"]
            unfit = given.get("priority") == "Spot" or dig(given, "additionalCapabilities.ultraSSDEnabled")
            refuse_if(unfit, "OperationNotAllowed", "An availability set takes neither Spot VMs nor Ultra disks.", 409)
            groups = {
                dig(holder, "properties.proximityPlacementGroup.id", "").lower() for holder in (new, availability_set)
            }
            refuse_if(len(groups) > 1, "InvalidParameter", "The VM's proximity placement group must be its set's.")
            unaligned = dig(availability_set, "sku.name") != "Aligned"
            refuse_if(unaligned, "OperationNotAllowed", "Managed disks need an Aligned availability set.", 409)

    def _check_scale_set(self, new: Document) -> None:
        refuse_if(len(new.get("zones", [])) > 1, "InvalidParameter", "A VM is in one zone.")
        if scale_set := self.store.find(dig(new, "properties.virtualMachineScaleSet.id")):
            fits = (
                dig(scale_set, "properties.orchestrationMode") == "Flexible"
                and not dig(new, "properties.availabilitySet")
                and group_of(scale_set["id"]) == group_of(new["id"])
                and new.get("zones", [None])[0] in scale_set.get("zones", [None])
            )
            refuse_if(not fits, "InvalidParameter", "A VM joins only a Flexible set of its own group and zone.")

    def _check_attachments(self, new: Document) -> None:
        check_attachments(self.store, new)
        for disk in dig(new, DATA_DISKS, []):
            if disk["createOption"] != "Attach" and disk.get("deleteOption") != "Delete":
                raise not_modelled("a data disk that is created with its VM and outlives it")
        for nic in references(new["properties"]["networkProfile"]):
            for user in self.store.users(nic):
                refuse_if(user["id"].lower() != new["id"].lower(), "NicInUse", f"{nic} is attached to {user['id']}.")

    def provision(self, document: Document, old: Document | None) -> None:
        if not old or old[PRIVATE]["power"] == UNALLOCATED:
            document[PRIVATE]["power"] = UNALLOCATED
            allocate(self.context, document)
            document[PRIVATE]["power"] = "running"
        elif size_of(old).lower() != size_of(document).lower():
            self.context.hardware.stop(document["id"])
        plug_disks(self.context, document, old)
        if document[PRIVATE]["power"] == "running":
            self.context.hardware.start(document["id"])

    def release(self, document: Document) -> None:
        self.context.hardware.discard(document["id"])

    def describe(self, document: Document, view: Document, instance_view: bool) -> None:
        withhold(view)
        if instance_view:
            view["properties"]["instanceView"] = {"statuses": statuses(document, document[PRIVATE]["power"])}


class RunCommands(Handler):
    kind = kinds.RUN_COMMAND

    def admit(self, new: Document, old: Document | None) -> None:
        vm, given = self.running_vm(new), new["properties"]
        refuse_if(new["location"] != vm["location"], "InvalidParameter", "The location must be the VM's.")
        full = not old and len(self.store.all(self.kind, within=vm["id"])) >= 25
        refuse_if(full, "OperationNotAllowed", "A VM holds 25 Run Commands at most.", 409)
        if given.get("source", {}).keys() != {"script"} or given.get("asyncExecution") or given.get("runAsUser"):
            raise not_modelled("a Run Command other than an inline script, run as root and waited for")
        too_long = len(given["source"]["script"].encode()) > MOST_SCRIPT_BYTES
        refuse_if(too_long, "InvalidParameter", "The script is over 256 KiB.")
        refuse_if(given.get("timeoutInSeconds", 0) > 5400, "InvalidParameter", "Over 90 minutes needs asyncExecution.")
        # Azure does not promise to run again for an identical request, or for new protected parameters alone.
        public = {key: value for key, value in given.items() if key != "protectedParameters"}
        if new[PRIVATE].get("ran") != public:
            new[PRIVATE].update(ran=public, result={"executionState": "Pending"})

    def running_vm(self, document: Document) -> Document:
        vm = self.store.get(parent_of(document["id"]) or "")
        message = "Cannot modify extensions in the VM when the VM is not running."
        refuse_if(vm[PRIVATE]["power"] != "running", "OperationNotAllowed", message, 409)
        return vm

    def provision(self, document: Document, old: Document | None) -> None:
        given, private = document["properties"], document[PRIVATE]
        if private["result"]["executionState"] == "Pending":
            private["result"] = {"executionState": "Running"}
            private["result"] = self._run(document)
        if private["result"]["executionState"] != "Succeeded" and given.get("treatFailureAsDeploymentFailure"):
            message = f"VM has reported a failure when processing extension '{document['name']}'. Error message: "
            raise AzureError(200, "VMExtensionProvisioningError", f"{message}'{json.dumps(private['result'])}'")

    def _run(self, document: Document) -> Document:
        given = document["properties"]
        parameters = [*given.get("parameters", []), *given.get("protectedParameters", [])]
        environment = {parameter["name"]: parameter["value"] for parameter in parameters if parameter["value"]}
        seconds = given.get("timeoutInSeconds") or 5400
        text, fails = given["source"]["script"], bool(given.get("treatFailureAsDeploymentFailure"))
        script = Script(document["name"], text, "/bin/bash", environment, seconds, fails_deployment=fails)
        outcome = run_script(self.context, self.running_vm(document), script)
        if outcome.is_lost:
            # The handler never starts a script again, and its last status stays.
            name = self.store.get(parent_of(document["id"]) or "")["name"]
            message = (
                f"Provisioning of VM extension {document['name']} on {name} has timed out: its script never reported."
            )
            raise AzureError(200, "VMExtensionProvisioningTimeout", message)
        # Azure's API also has the state TimedOut, which the handler for Linux never reports.
        return {
            "executionState": "Succeeded" if outcome.exit_code == 0 else "Failed",
            "output": outcome.output,
            "error": outcome.error,
            "exitCode": -1 if outcome.exit_code is None else outcome.exit_code,
            "endTime": datetime.now(UTC).isoformat(),
        }

    def describe(self, document: Document, view: Document, instance_view: bool) -> None:
        withhold(view)
        if instance_view:
            view["properties"]["instanceView"] = document[PRIVATE]["result"]
