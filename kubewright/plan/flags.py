"""The flags that a model gives to a Kubernetes component."""

from collections.abc import Mapping

from kubewright.model.problems import KeyPath, Problems


def plan_flags(
    component: str, given: Mapping[str, str], version: str, path: KeyPath, problems: Problems
) -> dict[str, str]:
    """The flags to pass on, without their leading hyphens."""
    return {name.lstrip("-"): value for name, value in sorted(given.items())}
