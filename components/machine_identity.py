"""What a machine is given of the cluster's identities and vaults."""

from collections.abc import Sequence
from typing import Any

import pulumi
from pulumi_azure_native import compute

from kubewright.plan.types import Machine, Plan
from kubewright.render.identity.files import pull_identity_id


def machine_vaults(plan: Plan) -> list[str]:
    """The vaults on which the masters need a role.

    Scaling a pool, or attaching a volume, needs a right on each vault that its machines take certificates from.
    """
    windows = (vault for pool in plan.pools if pool.machine.windows for vault in pool.machine.windows.certificates)
    return list({vault.lower(): vault for vault in (*plan.identity.vault_certificates, *windows)}.values())


def vault_certificates(plan: Plan, machine: Machine) -> pulumi.Input[Sequence[compute.VaultSecretGroupArgs]] | None:
    """The certificates from Key Vault, for the OS profile of a Linux VM or scale set."""
    if machine.windows or not plan.identity.vault_certificates:
        return None
    groups = [
        compute.VaultSecretGroupArgs(
            source_vault=compute.SubResourceArgs(id=vault),
            vault_certificates=[compute.VaultCertificateArgs(certificate_url=url) for url in urls],
        )
        for vault, urls in plan.identity.vault_certificates.items()
    ]
    return pulumi.Output.secret(groups) if plan.has_secrets else groups


def agent_identity(plan: Plan, *, scale_set: bool) -> dict[str, Any]:
    """The identity arguments of an agent's VM or scale set. Every identity and role exists before `admit` ends."""
    if not (identity := pull_identity_id(plan)):
        return {}
    kind = compute.VirtualMachineScaleSetIdentityArgs if scale_set else compute.VirtualMachineIdentityArgs
    return {"identity": kind(type=compute.ResourceIdentityType.USER_ASSIGNED, user_assigned_identities=[identity])}
