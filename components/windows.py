"""The arguments that a Windows VM and a Windows scale set have in common."""

from collections.abc import Mapping
from typing import Any

import pulumi
import pulumi_random as random
from pulumi_azure_native import compute

from kubewright.plan.types import Machine, Plan, Pool
from kubewright.plan.windows.types import WindowsMachine

from .base import ClusterComponent


class WindowsSystem(ClusterComponent):
    """The account and settings of a Windows pool's machines.

    Azure cannot change a machine's password, and a pool's name must not follow from one. So each generation keeps
    its first password in state, and says so when the model has another.
    """

    type_token = "kubewright:index:WindowsSystem"

    def __init__(self, name: str, plan: Plan, parent: pulumi.Resource, pool: Pool, windows: WindowsMachine) -> None:
        super().__init__(name, plan, parent)
        wanted = windows.password.text

        def first_password(kept: Mapping[str, str] | None) -> str:
            if kept and kept["password"] != wanted:
                pulumi.log.warn(
                    f"properties.windowsProfile.adminPassword: The machines of pool {pool.name} keep their former "
                    "password. Raise the pool's generation to replace them.",
                    self,
                )
            return kept["password"] if kept else wanted

        memory = random.RandomId(
            self._named("password"),
            byte_length=1,
            keepers=pulumi.Output.secret({"password": wanted}),
            opts=self._options(ignore_changes=["keepers"], additional_secret_outputs=["keepers"]),
        )
        self.os_settings: dict[str, Any] = {
            "admin_username": self._from_model(windows.admin),
            "admin_password": pulumi.Output.secret(memory.keepers.apply(first_password)),
            "windows_configuration": compute.WindowsConfigurationArgs(
                provision_vm_agent=True, enable_automatic_updates=bool(windows.automatic_updates)
            ),
            "secrets": [_vault(vault, certificates) for vault, certificates in windows.certificates.items()] or None,
        }
        self.register_outputs({})


def license_type(machine: Machine) -> str | None:
    return "Windows_Server" if machine.windows and machine.windows.hybrid_benefit else None


def _vault(vault: str, certificates: tuple[tuple[str, str], ...]) -> compute.VaultSecretGroupArgs:
    return compute.VaultSecretGroupArgs(
        source_vault=compute.SubResourceArgs(id=vault),
        vault_certificates=[
            compute.VaultCertificateArgs(certificate_url=url, certificate_store=store) for url, store in certificates
        ],
    )
