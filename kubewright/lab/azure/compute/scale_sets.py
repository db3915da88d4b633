"""Scale sets: Uniform ones with their instances, and Flexible ones that only hold VMs."""

import copy
import gzip
import re
import string
import uuid
from concurrent.futures import ThreadPoolExecutor

from kubewright.lab.azure import documents as kinds
from kubewright.lab.azure.documents import PRIVATE, Document, dig, parent_of
from kubewright.lab.azure.errors import AzureError, not_modelled, refuse_if
from kubewright.lab.azure.handler import Handler
from kubewright.lab.azure.hardware import CUSTOM_SCRIPT, Outcome, Script
from kubewright.lab.azure.network.balancing import admit_nic

from .attachments import check_attachments, drop_detached, plug_disks
from .guests import MOST_SCRIPT_BYTES, UNALLOCATED, check_guest, decode, run_script, size_of, statuses, withhold
from .offers import capabilities_of
from .placement import allocate, check_disk_count, check_placement
from .windows import is_windows, windows_command, windows_extension_view

# Azure promises no particular IDs. From here on, the second host name has a capital letter in it.
_FIRST_INSTANCE = 9
_EXTENSION_SECONDS = 5400
_PROFILE = "properties.virtualMachineProfile"


class ScaleSets(Handler):
    kind = kinds.SCALE_SET
    name_pattern = r"[A-Za-z0-9]([\w.-]{0,62}\w)?"
    fixed = (
        "plan",
        "zones",
        "properties.orchestrationMode",
        "properties.platformFaultDomainCount",
        f"{_PROFILE}.priority",
        f"{_PROFILE}.osProfile.adminUsername",
        f"{_PROFILE}.osProfile.computerNamePrefix",
        f"{_PROFILE}.storageProfile.imageReference.publisher",
        f"{_PROFILE}.storageProfile.osDisk.managedDisk",
    )

    def admit(self, new: Document, old: Document | None) -> None:
        given, profile = new["properties"], dig(new, _PROFILE, {})
        given["uniqueId"] = old["properties"]["uniqueId"] if old else str(uuid.uuid4())
        if given.get("orchestrationMode") == "Flexible" and not profile:
            domains = given.get("platformFaultDomainCount")
            wrong = domains not in ((1,) if new.get("zones") else (1, 2, 3)) or given.get("singlePlacementGroup")
            refuse_if(wrong, "InvalidParameter", "A Flexible set needs its fault domain count, which is 1 with zones.")
            return
        spot_only = profile.get("priority") != "Spot" and {"evictionPolicy", "billingProfile"} & profile.keys()
        refuse_if(spot_only, "InvalidParameter", "An eviction policy and a price are for Spot VMs.")
        if given.get("orchestrationMode") != "Uniform" or dig(given, "upgradePolicy.mode") != "Manual":
            raise not_modelled("a scale set other than a Uniform one with manual upgrades")
        if given.get("overprovision", True):
            raise not_modelled("overprovisioning, whose spare VMs boot and vanish")
        if len(dig(profile, "networkProfile.networkInterfaceConfigurations", [])) != 1:
            raise not_modelled("a scale set without exactly one NIC")
        check_guest(
            profile, dig(new, "sku.name", ""), dig(profile, "osProfile.computerNamePrefix", ""), 58, new.get("plan")
        )
        capacity, most = dig(new, "sku.capacity", -1), 100 if given.get("singlePlacementGroup", True) else 1000
        refuse_if(not 0 <= capacity <= most, "InvalidParameter", f"sku.capacity must be from 0 to {most}.")
        budget = re.fullmatch(r"PT(\d+)M", dig(profile, "extensionProfile.extensionsTimeBudget", "PT90M"))
        refuse_if(not budget or not 15 <= int(budget[1]) <= 120, "InvalidParameter", "A budget is 15 to 120 minutes.")
        extensions = dig(profile, "extensionProfile.extensions", [])
        refuse_if(len(extensions) > 1, "BadRequest", "Multiple VMExtensions per handler are not supported.")
        for extension in extensions:
            (windows_command if is_windows(profile) else _custom_script)(extension)
        check_placement(self.context, new, old)
        new[PRIVATE].setdefault("next", _FIRST_INSTANCE)

    def provision(self, document: Document, old: Document | None) -> None:
        with self.store.lock:
            instances = self.instances(document)
            capacity = dig(document, "sku.capacity", 0)
            added = [self._add_instance(document) for _ in range(capacity - len(instances))]
            added += [instance for instance in instances[:capacity] if instance[PRIVATE]["power"] == UNALLOCATED]
        # Like Azure, this picks its victims with no regard for what runs on them.
        self.remove_instances(instances[capacity:])
        with ThreadPoolExecutor(max_workers=16) as pool:
            boots = [pool.submit(self._boot, document, instance) for instance in added]
        for boot in boots:
            boot.result()

    def instances(self, scale_set: Document) -> list[Document]:
        instances = self.store.all(kinds.INSTANCE, within=scale_set["id"])
        return [instance for instance in instances if instance["properties"]["provisioningState"] != "Deleting"]

    def remove_instances(self, instances: list[Document]) -> None:
        for instance in instances:
            self.context.hardware.discard(instance["id"])
            with self.store.lock:
                for document in self.store.all(within=instance["id"]):
                    self.store.remove(document["id"])

    def describe(self, document: Document, view: Document, instance_view: bool) -> None:
        withhold(view)

    def _add_instance(self, scale_set: Document) -> Document:
        profile = dig(scale_set, _PROFILE)
        number = scale_set[PRIVATE]["next"]
        scale_set[PRIVATE]["next"] += 1
        instance_id = f"{scale_set['id']}/virtualMachines/{number}"
        template = copy.deepcopy(profile["networkProfile"]["networkInterfaceConfigurations"][0])
        nic = template | {"id": f"{instance_id}/networkInterfaces/{template['name']}", "type": kinds.INSTANCE_NIC}
        admit_nic(self.store, nic, None)
        os_profile = dict(profile["osProfile"])
        os_profile["computerName"] = os_profile.pop("computerNamePrefix") + _base36(number)
        instance = {
            "id": instance_id,
            "name": f"{scale_set['name']}_{number}",
            "type": kinds.INSTANCE,
            "location": scale_set["location"],
            "instanceId": str(number),
            "sku": {"name": scale_set["sku"]["name"]},
            "properties": {
                "provisioningState": "Creating",
                "vmId": str(uuid.uuid4()),
                "osProfile": os_profile,
                "storageProfile": copy.deepcopy(profile["storageProfile"]),
                "networkProfile": {"networkInterfaces": [{"id": nic["id"]}]},
            },
            PRIVATE: {"power": "running", "extensions": []},
        }
        if zones := scale_set.get("zones"):
            instance["zones"] = [zones[number % len(zones)]]
        self.store.add(nic | {PRIVATE: {}})
        self.store.add(instance)
        return instance

    def _boot(self, scale_set: Document, instance: Document) -> None:
        try:
            self._allocate(scale_set, instance)
            self.context.hardware.start(instance["id"])
            for extension in dig(scale_set, f"{_PROFILE}.extensionProfile.extensions", []):
                self._run_extension(instance, extension)
        except AzureError as error:
            instance["properties"]["provisioningState"] = "Failed"
            instance[PRIVATE]["failure"] = {"code": f"ProvisioningState/failed/{error.code}", "message": error.message}
            raise
        if instance["properties"]["provisioningState"] == "Creating":
            instance["properties"]["provisioningState"] = "Succeeded"

    def _allocate(self, scale_set: Document, instance: Document) -> None:
        """An instance for which there is no room stays, and the next write to its set tries again."""
        try:
            allocate(self.context, scale_set)
        except AzureError:
            instance[PRIVATE]["power"] = UNALLOCATED
            raise
        if instance[PRIVATE].pop("failure", None):
            instance[PRIVATE]["power"], instance["properties"]["provisioningState"] = "running", "Creating"

    def _run_extension(self, instance: Document, extension: Document) -> None:
        windows = is_windows(instance["properties"])
        text, shell = (windows_command(extension), "cmd.exe") if windows else (_custom_script(extension), "/bin/sh")
        script = Script(extension["name"], text, shell, {}, _EXTENSION_SECONDS, handler=CUSTOM_SCRIPT)
        outcome = run_script(self.context, instance, script)
        view = windows_extension_view(outcome) if windows else _extension_view(outcome)
        instance[PRIVATE]["extensions"].append({"name": extension["name"], **view})
        if outcome.exit_code != 0 and not extension["properties"].get("suppressFailures"):
            raise AzureError(200, "VMExtensionProvisioningError", view["statuses"][0]["message"])


class Instances(Handler):
    """The instances of a Uniform set. Only the set makes them, and a write to one changes only its data disks."""

    kind = kinds.INSTANCE
    fixed = ("zones", "sku", "properties.osProfile", "properties.networkProfile", "properties.storageProfile.osDisk")

    def admit(self, new: Document, old: Document | None) -> None:
        if not old:
            raise AzureError(404, "NotFound", "The entity was not found in this Azure location.")
        deleting = old["properties"]["provisioningState"] == "Deleting"
        refuse_if(deleting, "OperationNotAllowed", "The VM is marked for deletion.", 409)
        new["name"] = old["name"]
        drop_detached(new)
        check_attachments(self.store, new)
        check_disk_count(capabilities_of(self.context.offers.skus(new["location"]).get(size_of(new).lower(), {})), new)

    def provision(self, document: Document, old: Document | None) -> None:
        plug_disks(self.context, document, old)

    def release(self, document: Document) -> None:
        self.context.hardware.discard(document["id"])
        with self.store.lock:
            self.store.get(parent_of(document["id"]) or "")["sku"]["capacity"] -= 1

    def describe(self, document: Document, view: Document, instance_view: bool) -> None:
        withhold(view)
        if instance_view:
            private = document[PRIVATE]
            provisioning, *power = statuses(document, private["power"])
            view["properties"]["instanceView"] = {
                "statuses": [private.get("failure", provisioning), *power],
                "extensions": private["extensions"],
            }


class InstanceInterfaces(Handler):
    kind = kinds.INSTANCE_NIC


def _extension_view(outcome: Outcome) -> Document:
    streams = f"\n[stdout]\n{outcome.output}\n[stderr]\n{outcome.error}"
    status = {"code": "ProvisioningState/succeeded", "level": "Info", "message": f"Enable succeeded: {streams}"}
    if outcome.is_lost:
        status = {"code": "ProvisioningState/transitioning", "level": "Info", "message": "Enable in progress"}
    elif outcome.exit_code != 0:
        cause = f"Enable failed: failed to execute command: command terminated with exit status={outcome.exit_code}"
        status = {"code": "ProvisioningState/failed/0", "level": "Error", "message": cause + streams}
    return {"statuses": [status]}


def _custom_script(extension: Document) -> str:
    given = extension["properties"]
    handler = (given.get("publisher"), given.get("type"), given.get("typeHandlerVersion"))
    scripts = [script for key in ("settings", "protectedSettings") if (script := dig(given, f"{key}.script"))]
    if handler != ("Microsoft.Azure.Extensions", "CustomScript", "2.1") or not scripts:
        raise not_modelled("an extension other than Custom Script 2.1 with an inline script")
    refuse_if(len(scripts) > 1, "InvalidParameter", "'script' was specified in both public and protected settings.")
    refuse_if(len(scripts[0]) > MOST_SCRIPT_BYTES, "InvalidParameter", "The script is over 256 KiB.")
    raw = decode(scripts[0], "script")
    return (gzip.decompress(raw) if raw.startswith(b"\x1f\x8b") else raw).decode().replace("\r\n", "\n")


def _base36(number: int) -> str:
    digits = string.digits + string.ascii_uppercase
    return "".join(digits[number // 36**place % 36] for place in reversed(range(6)))
