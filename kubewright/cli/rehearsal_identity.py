"""Gives the lab the vaults and principals that a model expects to find."""

from typing import Any

from kubewright.lab.session import Lab


def seed_identities(lab: Lab, data: dict[str, Any], location: str) -> dict[str, Any]:
    """`data` is the model, its resource IDs already in the lab's subscription. Returns what to lay over it."""
    return {}
