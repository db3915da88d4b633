"""The arguments that a VM and a scale set have in common."""

from dataclasses import asdict
from typing import Any

from pulumi_azure_native import compute

from kubewright.plan.types import Access, DataDisk, Machine


def image_reference(machine: Machine) -> compute.ImageReferenceArgs:
    return compute.ImageReferenceArgs(**asdict(machine.image))


def linux_configuration(access: Access) -> compute.LinuxConfigurationArgs:
    path = f"/home/{access.admin}/.ssh/authorized_keys"
    keys = [compute.SshPublicKeyArgs(path=path, key_data=key) for key in access.ssh_keys]
    return compute.LinuxConfigurationArgs(
        disable_password_authentication=True,
        provision_vm_agent=True,
        ssh=compute.SshConfigurationArgs(public_keys=keys),
    )


def os_disk_settings(machine: Machine) -> dict[str, Any]:
    return {
        "create_option": compute.DiskCreateOptionTypes.FROM_IMAGE,
        "caching": compute.CachingTypes(machine.os_disk_caching),
        "disk_size_gb": machine.os_disk_size_gb,
        "diff_disk_settings": machine.ephemeral_os_disk and compute.DiffDiskSettingsArgs(option="Local"),
    }


def data_disk_settings(disk: DataDisk) -> dict[str, Any]:
    return {
        "lun": disk.lun,
        "create_option": compute.DiskCreateOptionTypes.EMPTY,
        "caching": compute.CachingTypes(disk.caching),
        "disk_size_gb": disk.size_gb,
    }


def host_settings(machine: Machine) -> dict[str, Any]:
    return {
        # The serial console, in storage that Azure manages.
        "diagnostics_profile": compute.DiagnosticsProfileArgs(
            boot_diagnostics=compute.BootDiagnosticsArgs(enabled=True)
        ),
        "security_profile": machine.encryption_at_host and compute.SecurityProfileArgs(encryption_at_host=True),
    }


def capabilities(machine: Machine) -> compute.AdditionalCapabilitiesArgs | None:
    return machine.ultra_ssd and compute.AdditionalCapabilitiesArgs(ultra_ssd_enabled=True)
