"""What a Windows machine receives."""

from kubewright.plan.types import Plan, Pool


def windows_files(plan: Plan, pool: Pool) -> dict[str, str]:
    """Decoded and without secrets, for `kubewright render`."""
    return {}


def windows_payloads(plan: Plan, pool: Pool) -> list[tuple[str, str, int]]:
    """What Azure limits in size: each with its name, its text and the limit in bytes."""
    return []
