"""The rules that VMs and scale sets share: their OS profile, their image, and the scripts that they run."""

import base64
import binascii
import re
from dataclasses import replace
from typing import Any

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric import ed25519, rsa
from cryptography.hazmat.primitives.serialization import load_ssh_public_key

from .documents import Document, dig
from .errors import AzureError, not_modelled, refuse_if
from .handler import Context
from .hardware import Outcome, Script
from .windows import check_windows_profile, is_windows, is_windows_image, windows_image

MOST_SCRIPT_BYTES = 256 * 1024
_MOST_CUSTOM_DATA_CHARACTERS = 87_380
_REPORTED_BYTES = 4096
_REFUSED_ADMINS = (
    "1 123 a actuser adm admin admin1 admin2 administrator aspnet backup console david guest john owner root server "
    "sql support support_388945a0 sys test test1 test2 test3 user user1 user2 user3 user4 user5"
)
# Each with its Hyper-V generation. All of them boot the lab's one Debian root.
_IMAGES = {
    "canonical:ubuntu-24_04-lts:server": 2,
    "canonical:ubuntu-24_04-lts:server-arm64": 2,
    "canonical:0001-com-ubuntu-server-jammy:22_04-lts-arm64": 2,
    "canonical:ubuntu-24_04-lts:server-gen1": 1,
    "canonical:0001-com-ubuntu-server-jammy:22_04-lts-gen2": 2,
    "canonical:0001-com-ubuntu-server-jammy:22_04-lts": 1,
    "debian:debian-13:13-gen2": 2,
    "debian:debian-13:13": 1,
    "debian:debian-13:13-arm64": 2,
    "microsoftcblmariner:azure-linux-3:azure-linux-3-gen2": 2,
    "microsoftcblmariner:azure-linux-3:azure-linux-3": 1,
    "microsoftcblmariner:azure-linux-3:azure-linux-3-arm64": 2,
    "kinvolk:flatcar-container-linux-corevm-amd64:stable-gen2": 2,
    "kinvolk:flatcar-container-linux-corevm-amd64:stable": 1,
    "kinvolk:flatcar-container-linux-corevm:stable": 2,
    "kinvolk:flatcar-container-linux-free:stable-gen2": 2,
}
_ARM_IMAGES = re.compile(r".*-arm64|kinvolk:flatcar-container-linux-corevm:.*")
_IMAGES_WITH_TERMS = ("kinvolk:flatcar-container-linux-free:stable-gen2",)
_IMAGE_IDS = {
    "id": r"/subscriptions/[^/]+/resourceGroups/[^/]+/providers/Microsoft\.Compute"
    r"/(images/[^/]+|galleries/[^/]+/images/[^/]+(/versions/\d+\.\d+\.\d+)?)",
    "communityGalleryImageId": r"/CommunityGalleries/[^/]+/Images/[^/]+(/Versions/(latest|\d+\.\d+\.\d+))?",
}
_FIRST_GENERATION_SIZES = re.compile(r"standard_(a\d+m?(_v2)?|d\d+(_v[23])?|e\d+_v3|f\d+)")


def check_guest(profile: Document, size: str, host_name: str, longest_name: int, plan: Document | None) -> None:
    """`profile` holds an osProfile and a storageProfile. `plan` is the resource's purchase plan."""
    _check_os_profile(dig(profile, "osProfile", {}))
    if is_windows(profile):
        check_windows_profile(profile)
    else:
        _check_linux_profile(profile, host_name, longest_name)
    _check_image(profile, size, plan or {})
    _check_storage(dig(profile, "storageProfile", {}), size)


def _check_os_profile(profile: Document) -> None:
    custom_data = profile.get("customData", "")
    too_long = len(custom_data) > _MOST_CUSTOM_DATA_CHARACTERS
    refuse_if(too_long, "InvalidParameter", "Custom data in OSProfile has a maximum length of 87380 characters.")
    decode(custom_data, "customData")
    admin = profile.get("adminUsername", "")
    refused = not 0 < len(admin) <= 64 or admin.lower() in _REFUSED_ADMINS.split()
    refuse_if(refused, "InvalidParameter", "The Admin Username specified is not allowed.")


def _check_linux_profile(profile: Document, host_name: str, longest_name: int) -> None:
    valid = len(host_name) <= longest_name and re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9.-]*", host_name)
    refuse_if(not valid, "InvalidParameter", f"'{host_name}' is not a Linux host name of {longest_name} characters.")
    refuse_if(profile.get("licenseType") == "Windows_Server", "InvalidParameter", "That license type is for Windows.")
    given = profile["osProfile"]
    admin, keys = given["adminUsername"], dig(given, "linuxConfiguration.ssh.publicKeys", [])
    refuse_if(not keys and "adminPassword" not in given, "InvalidParameter", "A key or a password is required.")
    for key in keys:
        path = f"/home/{admin}/.ssh/authorized_keys"
        refuse_if(key.get("path") != path, "InvalidParameter", f"The path of an SSH key must be {path}.")
        refuse_if(not _is_accepted_key(key.get("keyData", "")), "InvalidParameter", "The value of keyData is invalid.")


def _is_accepted_key(text: str) -> bool:
    try:
        key = load_ssh_public_key(text.encode())
    except (ValueError, UnsupportedAlgorithm):
        return False
    return isinstance(key, ed25519.Ed25519PublicKey) or (isinstance(key, rsa.RSAPublicKey) and key.key_size >= 2048)


def _check_image(profile: Document, size: str, plan: Document) -> None:
    reference = dig(profile, "storageProfile.imageReference", {})
    if "publisher" not in reference:
        ids = [reference[key] for key in _IMAGE_IDS if re.fullmatch(_IMAGE_IDS[key], reference.get(key, ""), re.I)]
        refuse_if(len(ids) != 1, "InvalidParameter", "The value of parameter imageReference is invalid.")
        return  # The lab holds nobody's own image, so it cannot tell what is in one.
    image = ":".join(reference.get(key, "") for key in ("publisher", "offer", "sku")).lower()
    if not is_windows_image(reference) and not any(known.split(":")[0] == image.split(":")[0] for known in _IMAGES):
        raise not_modelled(f"the images of the publisher {reference['publisher']}")
    generation, gigabytes = windows_image(reference) if is_windows_image(reference) else (_IMAGES.get(image), 30)
    refuse_if(not generation, "PlatformImageNotFound", f"The platform image '{image}' is not available.", 404)
    purchased = ":".join(plan.get(key, "") for key in ("publisher", "product", "name")).lower() if plan else None
    wrong_plan = purchased != (image if image in _IMAGES_WITH_TERMS else None)
    refuse_if(wrong_plan, "VMMarketplaceInvalidInput", "An image with terms needs its plan, and no other takes one.")
    other_system = is_windows_image(reference) != is_windows(profile)
    refuse_if(other_system, "InvalidParameter", "The OS profile is not one for the image's operating system.")
    wrong_generation = generation == 2 and _FIRST_GENERATION_SIZES.fullmatch(size.lower())
    refuse_if(wrong_generation, "BadRequest", f"The selected VM size '{size}' cannot boot Hypervisor Generation '2'.")
    wrong_architecture = bool(_ARM_IMAGES.fullmatch(image)) != is_arm(size)
    refuse_if(wrong_architecture, "BadRequest", f"The image's CPU architecture is not that of the VM size '{size}'.")
    too_small = dig(profile, "storageProfile.osDisk.diskSizeGB", gigabytes) < gigabytes
    refuse_if(too_small, "OperationNotAllowed", f"The disk is smaller than the image's, {gigabytes} GB.", 409)


def _check_storage(profile: Document, size: str) -> None:
    if dig(profile, "osDisk.diffDiskSettings"):
        diskless = re.fullmatch(r"standard_[de]\d+[^d_]*_v[4-9]", size.lower())
        refuse_if(diskless, "NotSupported", f"Ephemeral OS disk is not supported for VM size {size}.")
        refuse_if(dig(profile, "osDisk.caching") != "ReadOnly", "InvalidParameter", "An ephemeral disk is ReadOnly.")
    for disk in profile.get("dataDisks", []):
        check_disk_type(dig(disk, "managedDisk.storageAccountType", ""), size)
        cached = disk.get("diskSizeGB", 0) > 4095 and disk.get("caching", "None") != "None"
        refuse_if(cached, "InvalidParameter", "Only CachingType 'None' is supported for a disk over 4095 GB.")
    check_disk_type(dig(profile, "osDisk.managedDisk.storageAccountType", ""), size)


def is_arm(size: str) -> bool:
    return bool(re.match(r"standard_[a-z]+\d+[a-z]*p", size.lower()))


def size_of(machine: Document) -> str:
    return str(dig(machine, "sku.name") or dig(machine, "properties.hardwareProfile.vmSize"))


def check_disk_type(disk_type: str, size: str) -> None:
    takes_premium = "s" in "".join(size.lower().split("_")[1:2])
    message = f"The storage account type '{disk_type}' is not supported for VM size '{size}'."
    refuse_if(disk_type.startswith("Premium") and not takes_premium, "VMSizeDoesntSupportPremiumStorage", message, 409)


def decode(text: str, what: str) -> bytes:
    try:
        return base64.b64decode(text, validate=True)
    except binascii.Error:
        raise AzureError(400, "InvalidParameter", f"The value of {what} is not base64.") from None


def withhold(value: Any) -> None:
    """Removes what a GET never returns."""
    if isinstance(value, dict):
        for key in ("customData", "adminPassword", "protectedSettings", "protectedParameters", "runAsPassword"):
            value.pop(key, None)
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        withhold(item)


def run_script(context: Context, machine: Document, script: Script) -> Outcome:
    if context.faults.applies("failed-script", f"{machine['name']}/{script.name}"):
        return Outcome(1, error="A fault of the lab failed this script.\n")
    outcome = context.hardware.run(machine["id"], script)
    output, error = (
        text.encode()[-_REPORTED_BYTES:].decode(errors="ignore") for text in (outcome.output, outcome.error)
    )
    return replace(outcome, output=output, error=error)


def statuses(machine: Document, power: str) -> list[Document]:
    state = machine["properties"]["provisioningState"].lower()
    return [{"code": f"ProvisioningState/{state}", "level": "Info"}, {"code": f"PowerState/{power}", "level": "Info"}]
