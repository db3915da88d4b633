"""The user's own resources that pools point at. Scaling a pool needs rights on each of them."""

from dataclasses import dataclass

from ..names import digest
from ..types import Plan

_CONTRIBUTOR = "b24988ac-6180-42a0-ab88-20f7382dd24c"
_NETWORK_CONTRIBUTOR = "4d97b98b-1d4f-4787-a291-c67834d212e7"
_READER = "acdd72a7-3385-48ef-bd42-f606fba81ae7"


@dataclass(frozen=True)
class Grant:
    purpose: str
    scope: str
    role: str


def linked_grants(plan: Plan) -> list[Grant]:
    """Masters and single VMs count too: attaching a volume writes to the VM."""
    roles: dict[str | None, str] = {}
    for machine in (plan.masters.machine, *(pool.machine for pool in plan.pools)):
        image = machine.image.id and machine.image.id.partition("/versions/")[0]
        roles |= {image: _READER, machine.disk_encryption_set: _READER, machine.proximity_group: _CONTRIBUTOR}
        roles |= {pool.rsplit("/", 2)[0]: _NETWORK_CONTRIBUTOR for pool in machine.backend_pools}
    grants = {
        scope.lower(): Grant(f"linked-{digest(scope.lower())[:8]}", scope, role)
        for scope, role in roles.items()
        if scope
    }
    return list(grants.values())


def has_disk_driver(plan: Plan) -> bool:
    return any(release.listed_as.lower() == "azuredisk-csi-driver" for release in plan.addons.releases)
