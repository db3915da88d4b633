"""What Azure asks of a Windows machine: its names, its password, its image and its extension."""

import re

from kubewright.lab.azure.documents import Document, dig
from kubewright.lab.azure.errors import not_modelled, refuse_if
from kubewright.lab.azure.hardware import Outcome

WINDOWS_HANDLER = ("Microsoft.Compute", "CustomScriptExtension", "1.10")
# What cmd.exe takes.
_LONGEST_COMMAND = 8191
_LONGEST_NAME = 15
_INSTANCE_SUFFIX = 6
_REFUSED_PASSWORDS = (
    "abc@123 P@$$w0rd P@ssw0rd P@ssword123 Pa$$word pass@word1 Password! Password1 Password22 iloveyou!"
)
# By offer, its SKUs' year and their Windows build.
_OFFERS = {"windowsserver2022": ("2022", "20348"), "windowsserver": ("2025", "26100")}
_SKU = re.compile(r"(?P<year>\d{4})-datacenter(?P<azure>-azure-edition)?(-core)?(?P<small>-smalldisk)?(?P<g2>-g2)?")


def is_windows(profile: Document) -> bool:
    """Whether a machine runs Windows. `profile` holds an osProfile."""
    return "windowsConfiguration" in dig(profile, "osProfile", {})


def is_windows_image(reference: Document) -> bool:
    return str(reference.get("publisher")).lower() == "microsoftwindowsserver"


def check_windows_profile(profile: Document) -> None:
    """Checks a Windows machine's settings. `profile` is a VM's properties or a scale set's VM profile."""
    given = profile["osProfile"]
    refuse_if("linuxConfiguration" in given, "InvalidParameter", "Parameter 'linuxConfiguration' is not allowed.")
    _check_name(given.get("computerName") or given.get("computerNamePrefix", "") + "0" * _INSTANCE_SUFFIX)
    admin = given.get("adminUsername", "")
    invalid = not 0 < len(admin) <= 20 or admin.endswith(".") or re.search(r'[\\/"\[\]:|<>+=;,?*@&]', admin)
    refuse_if(invalid, "InvalidParameter", "A Windows admin user name has 20 characters at most, and no special ones.")
    _check_password(given.get("adminPassword", ""))
    licence = profile.get("licenseType", "None")
    refuse_if(
        licence not in ("None", "Windows_Server"), "InvalidParameter", f"The license type '{licence}' is invalid."
    )
    vaults = [dig(group, "sourceVault.id", "").lower() for group in given.get("secrets", [])]
    refuse_if(len(set(vaults)) < len(vaults), "InvalidParameter", "A Key Vault is referenced more than once.")
    for group in given.get("secrets", []):
        for certificate in group.get("vaultCertificates", []):
            refuse_if(not certificate.get("certificateStore"), "InvalidParameter", "'certificateStore' is required.")
            versioned = re.fullmatch(r"https://[^/]+/secrets/[^/]+/\w+", certificate.get("certificateUrl", ""))
            refuse_if(not versioned, "InvalidParameter", "'certificateUrl' is not a versioned Key Vault secret URL.")


def _check_name(name: str) -> None:
    valid = len(name) <= _LONGEST_NAME and re.fullmatch(r"[A-Za-z0-9-]*[A-Za-z0-9]", name) and not name.isdigit()
    message = (
        "Windows computer name cannot be more than 15 characters long (9 for a prefix), be entirely numeric, "
        "or contain special characters."
    )
    refuse_if(not valid, "InvalidParameter", message)


def _check_password(password: str) -> None:
    kinds = sum(bool(re.search(kind, password)) for kind in ("[a-z]", "[A-Z]", r"\d", r"[\W_]"))
    weak = not 8 <= len(password) <= 123 or kinds < 3 or re.search(r"[\x00-\x1f]", password)
    message = "The supplied password must be between 8-123 characters long and must satisfy at least 3 requirements."
    refuse_if(weak, "InvalidParameter", message)
    refuse_if(password in _REFUSED_PASSWORDS.split(), "InvalidParameter", "The Admin password is not allowed.")


def windows_image(reference: Document) -> tuple[int, int]:
    """The Hyper-V generation of one of Microsoft's images, and the size of its disk in GB."""
    year, build = _OFFERS.get(reference.get("offer", "").lower(), ("", ""))
    sku, version = _SKU.fullmatch(reference.get("sku", "").lower()), reference.get("version", "")
    name = ":".join(reference.get(key, "") for key in ("publisher", "offer", "sku", "version"))
    exists = sku and sku["year"] == year and not (sku["azure"] and sku["g2"])
    exists = exists and (version == "latest" or version.startswith(f"{build}."))
    refuse_if(not exists, "PlatformImageNotFound", f"The platform image '{name}' is not available.", 404)
    assert sku
    return 2 if sku["g2"] or sku["azure"] else 1, 30 if sku["small"] else 127


def windows_command(extension: Document) -> str:
    given = extension["properties"]
    handler = (given.get("publisher"), given.get("type"), given.get("typeHandlerVersion"))
    linux = handler[:2] == ("Microsoft.Azure.Extensions", "CustomScript")
    refuse_if(linux, "OperationNotAllowed", "The extension CustomScript does not support the OS type Windows.", 409)
    parts = [given.get(key) or {} for key in ("settings", "protectedSettings")]
    if handler != WINDOWS_HANDLER or any("fileUris" in part for part in parts):
        raise not_modelled("a Windows extension other than Custom Script 1.10 with only a command")
    commands = [part["commandToExecute"] for part in parts if "commandToExecute" in part]
    refuse_if(len(commands) != 1, "InvalidParameter", "'commandToExecute' goes in either public or protected settings.")
    command = str(commands[0])
    refuse_if(len(command) > _LONGEST_COMMAND, "InvalidParameter", "The command line is too long.")
    refuse_if(
        not (command.isascii() and command.isprintable()), "InvalidParameter", "The command is not one ASCII line."
    )
    return command


def windows_extension_view(outcome: Outcome) -> Document:
    """An extension's instance view on Windows. Unlike on Linux, the output is in substatuses."""
    status = {"code": "ProvisioningState/succeeded", "level": "Info", "message": "Command execution finished"}
    if outcome.exit_code != 0:
        cause = (
            f"Command execution finished, but failed because it returned a non-zero exit code of: '{outcome.exit_code}'"
        )
        status = {"code": f"ProvisioningState/failed/{outcome.exit_code}", "level": "Error", "message": cause}
    streams = {"StdOut": outcome.output, "StdErr": outcome.error}
    substatuses = [{"code": f"ComponentStatus/{name}/succeeded", "message": text} for name, text in streams.items()]
    return {"statuses": [status], "substatuses": substatuses}
