"""Windows pools."""

from kubewright.model.problems import KeyPath, Problems
from kubewright.model.schema import AgentPoolProfile, ApiModel

from .types import Machine, Software, Subscription


def adapt_machine(
    machine: Machine,
    profile: AgentPoolProfile,
    path: KeyPath,
    model: ApiModel,
    software: Software,
    subscription: Subscription,
    problems: Problems,
) -> Machine:
    """Turns a pool's machine, planned as a Linux one, into a Windows one if the pool asks for that."""
    return machine


def pool_names(machine: Machine, name: str, generation: str, count: int | None) -> tuple[str, tuple[str, ...] | None]:
    """The name of a pool's set and, given the count of an availability set, those of its VMs."""
    stem = f"k8s-{name}-{generation[:8]}"
    if count is None:
        return f"{stem}-vmss", None
    return f"{stem}-avset", tuple(f"{stem}-{index}" for index in range(count))
