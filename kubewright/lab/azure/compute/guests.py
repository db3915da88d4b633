"""The rules that VMs and scale sets share: their OS profile, their image, and the scripts that they run."""

import base64
import binascii
import re
from dataclasses import replace
from typing import Any

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric import ed25519, rsa
from cryptography.hazmat.primitives.serialization import load_ssh_public_key

from kubewright.lab.azure.documents import Document, dig
from kubewright.lab.azure.errors import AzureError, refuse_if
from kubewright.lab.azure.handler import Context
from kubewright.lab.azure.hardware import Outcome, Script

from .images import check_image
from .sizes import has_local_disk, takes_premium_disks
from .windows import check_windows_profile, is_windows

UNALLOCATED = "unallocated"
MOST_SCRIPT_BYTES = 256 * 1024
_MOST_CUSTOM_DATA_CHARACTERS = 87_380
_REPORTED_BYTES = 4096
_REFUSED_ADMINS = (
    "1 123 a actuser adm admin admin1 admin2 administrator aspnet backup console david guest john owner root server "
    "sql support support_388945a0 sys test test1 test2 test3 user user1 user2 user3 user4 user5"
)


def check_guest(profile: Document, size: str, host_name: str, longest_name: int, plan: Document | None) -> None:
    """Checks a machine's system and disks.

    `profile` holds an osProfile and a storageProfile. `plan` is the resource's purchase plan.
    """
    _check_os_profile(dig(profile, "osProfile", {}))
    if is_windows(profile):
        check_windows_profile(profile)
    else:
        _check_linux_profile(profile, host_name, longest_name)
    check_image(profile, size, plan or {})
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


def _check_storage(profile: Document, size: str) -> None:
    if dig(profile, "osDisk.diffDiskSettings"):
        refuse_if(not has_local_disk(size), "NotSupported", f"Ephemeral OS disk is not supported for VM size {size}.")
        refuse_if(dig(profile, "osDisk.caching") != "ReadOnly", "InvalidParameter", "An ephemeral disk is ReadOnly.")
    for disk in profile.get("dataDisks", []):
        check_disk_type(dig(disk, "managedDisk.storageAccountType", ""), size)
        cached = disk.get("diskSizeGB", 0) > 4095 and disk.get("caching", "None") != "None"
        refuse_if(cached, "InvalidParameter", "Only CachingType 'None' is supported for a disk over 4095 GB.")
    check_disk_type(dig(profile, "osDisk.managedDisk.storageAccountType", ""), size)


def size_of(machine: Document) -> str:
    return str(dig(machine, "sku.name") or dig(machine, "properties.hardwareProfile.vmSize"))


def profile_of(machines: Document) -> Document:
    """What describes a machine, or each instance of a scale set. It is empty for a set that only holds VMs."""
    given = machines["properties"]
    return dict(given if "storageProfile" in given else given.get("virtualMachineProfile", {}))


def check_disk_type(disk_type: str, size: str) -> None:
    takes_premium = takes_premium_disks(size)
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
    # A VM for which there was never room has no power state (cluster-autoscaler, azure_util.go).
    codes = [f"ProvisioningState/{state}", *[f"PowerState/{power}"] * (power != UNALLOCATED)]
    return [{"code": code, "level": "Info"} for code in codes]
