"""What a machine is given of the cluster's identities and vaults."""

from typing import Any

from pulumi_azure_native import compute

from kubewright.plan.types import Machine, Plan


def vault_certificates(plan: Plan, machine: Machine) -> list[compute.VaultSecretGroupArgs] | None:
    """For the OS profile of a VM or a scale set."""
    return None


def agent_identity(plan: Plan, *, scale_set: bool) -> dict[str, Any]:
    """Further arguments of an agent's VM or scale set. Every identity and role exists before `admit` ends."""
    return {}
