"""The arguments that a VM and a scale set have in common."""

from dataclasses import asdict

from pulumi_azure_native import compute

from kubewright.plan.types import Access, Machine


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


def boot_diagnostics() -> compute.DiagnosticsProfileArgs:
    """The serial console, in storage that Azure manages."""
    return compute.DiagnosticsProfileArgs(boot_diagnostics=compute.BootDiagnosticsArgs(enabled=True))
