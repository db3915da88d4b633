"""Who signs in as what, and with which keys."""

from dataclasses import dataclass


@dataclass(frozen=True)
class IdentityPlan:
    pass
