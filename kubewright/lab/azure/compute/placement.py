"""Whether Azure can place a VM, or a scale set's new instances, on the size that is asked for."""

from kubewright.lab.azure.documents import Document, dig, references
from kubewright.lab.azure.errors import AzureError, refuse_if
from kubewright.lab.azure.handler import Context

from .guests import profile_of, size_of
from .images import os_disk_size
from .offers import capabilities_of
from .quotas import check_quota
from .security import check_security


def check_placement(context: Context, new: Document, old: Document | None) -> None:
    """Machines that exist are never judged again, so a write that adds or resizes none passes on a retired size."""
    size, region = size_of(new), new["location"]
    if old and size_of(old).lower() == size.lower() and dig(new, "sku.capacity", 0) <= dig(old, "sku.capacity", 0):
        return
    sku = context.offers.skus(region).get(size.lower(), {})
    refuse_if(not sku, "InvalidParameter", f"The requested VM size {size} is not available in the current region.")
    _check_zones(sku, new)
    _check_features(context, capabilities_of(sku), new)
    _check_disks(capabilities_of(sku), new)
    check_security(capabilities_of(sku), profile_of(new), size)
    check_quota(context, new, old)


def allocate(context: Context, machines: Document) -> None:
    """Raises what Azure does after it has accepted a write and found no room."""
    if context.faults.applies("failed-allocation", size_of(machines).lower()):
        code = "ZonalAllocationFailed" if machines.get("zones") else "AllocationFailed"
        raise AzureError(200, code, "Allocation failed. There is not enough capacity for the requested VM size.")


def _check_zones(sku: Document, new: Document) -> None:
    (place,), zones, restrictions = sku["locationInfo"], set(new.get("zones", ())), sku.get("restrictions") or ()
    own = [each for each in restrictions if new["location"] in map(str.lower, each.get("values") or [new["location"]])]
    is_closed = any(each["type"] == "Location" or zones & set(dig(each, "restrictionInfo.zones", ())) for each in own)
    message = f"The requested VM size '{sku['name']}' is currently not available in location '{new['location']}'"
    refuse_if(is_closed or zones - set(place.get("zones") or ()), "SkuNotAvailable", f"{message}, zones {zones}.", 409)
    if dig(new, "properties.additionalCapabilities.ultraSSDEnabled"):
        details = (each for each in place.get("zoneDetails") or () if "UltraSSDAvailable" in capabilities_of(each))
        served = {zone for each in details for zone in each.get("Name") or each.get("name") or ()}
        is_general = capabilities_of(sku).get("UltraSSDAvailable") == "True"
        is_served = zones <= served if zones and served else is_general
        refuse_if(not is_served, "InvalidParameter", f"UltraSSD is not supported for {sku['name']} in these zones.")


def _check_features(context: Context, stated: dict[str, str], new: Document) -> None:
    profile = profile_of(new)
    nics = dig(profile, "networkProfile.networkInterfaceConfigurations") or [
        context.store.get(nic) for nic in references(profile["networkProfile"])
    ]
    is_accelerated = any(dig(nic, "properties.enableAcceleratedNetworking") for nic in nics)
    at_host = dig(profile, "securityProfile.encryptionAtHost")
    for is_asked, capability, code in (
        (is_accelerated, "AcceleratedNetworkingEnabled", "VMSizeIsNotPermittedToEnableAcceleratedNetworking"),
        (at_host, "EncryptionAtHostSupported", "InvalidParameter"),
        (profile.get("priority") == "Spot", "LowPriorityCapable", "OperationNotAllowed"),
        (dig(profile, "storageProfile.osDisk.diffDiskSettings"), "EphemeralOSDiskSupported", "NotSupported"),
    ):
        refuse_if(is_asked and stated.get(capability) == "False", code, f"{size_of(new)} has no {capability}.")
    is_off = at_host and "encryptionathost" in context.faults.subjects("unregistered")
    refuse_if(is_off, "InvalidParameter", "'Microsoft.Compute/EncryptionAtHost' is not enabled for this subscription.")


def check_disk_count(stated: dict[str, str], new: Document) -> None:
    profile, most = profile_of(new), int(stated.get("MaxDataDiskCount", 64))
    message = f"The maximum number of data disks allowed to be attached to a VM of this size is {most}."
    refuse_if(len(dig(profile, "storageProfile.dataDisks", ())) > most, "OperationNotAllowed", message, 409)


def _check_disks(stated: dict[str, str], new: Document) -> None:
    check_disk_count(stated, new)
    profile = profile_of(new)
    mebibytes = int(stated.get("MaxResourceVolumeMB", 0)) or int(stated.get("NvmeDiskSizeInMiB", 0))
    room = int(stated.get("CachedDiskBytes", 0)) / 2**30 or mebibytes / 1024
    if room and dig(profile, "storageProfile.osDisk.diffDiskSettings"):
        # The guest's TPM and firmware keep their state there too.
        needed = os_disk_size(profile) + bool(dig(profile, "securityProfile.uefiSettings"))
        message = f"An ephemeral OS disk of more than {room:g} GB is not allowed for VM size {size_of(new)}."
        refuse_if(needed > room, "NotSupported", message, 409)
