"""Writes that name only a part of a resource, as the controllers in a cluster make them, turned into whole ones."""

import hashlib
import json

from kubewright.lab.azure import documents as kinds
from kubewright.lab.azure.documents import Document, public_copy
from kubewright.lab.azure.store import Store

# The compute provider takes what a PUT leaves out as unchanged. The disk driver and the autoscaler rely on it.
_KEEPS_WHAT_IS_LEFT_OUT = (kinds.VM, kinds.SCALE_SET, kinds.INSTANCE)


def whole_write(store: Store, method: str, resource_id: str, body: Document) -> tuple[str, Document]:
    """The resource that a PUT or a PATCH really writes, and its whole body."""
    if is_backend_pool(resource_id):
        balancer_id, name = kinds.parent_of(resource_id) or "", resource_id.rpartition("/")[2]
        balancer = public_copy(store.get(balancer_id))
        pools = balancer["properties"].get("backendAddressPools", [])
        others = [pool for pool in pools if pool["name"].lower() != name.lower()]
        nat_rules = [public_copy(rule) for rule in store.all(kinds.NAT_RULE, within=balancer_id)]
        balancer["properties"] |= {
            "backendAddressPools": [*others, body | {"name": name}],
            "inboundNatRules": nat_rules,
        }
        return balancer_id, balancer
    if method == "PATCH":
        stored = public_copy(store.get(resource_id))
        return resource_id, stored | body | {"properties": stored["properties"] | body.get("properties", {})}
    if (old := store.find(resource_id)) and old["type"] in _KEEPS_WHAT_IS_LEFT_OUT:
        return resource_id, _merged(public_copy(old), body)
    return resource_id, body


def is_backend_pool(resource_id: str) -> bool:
    return kinds.type_of(resource_id).lower() == kinds.BACKEND_POOL.lower()


def entity_tag(answer: Document) -> str:
    """The tag of a network resource, with which a writer makes sure that nobody has changed it since it read it."""
    return f'W/"{hashlib.sha256(json.dumps(answer, sort_keys=True).encode()).hexdigest()[:32]}"'


def _merged(old: Document, change: Document) -> Document:
    """A list, and the tags, are replaced whole."""
    merged = dict(old)
    for key, value in change.items():
        is_nested = isinstance(value, dict) and isinstance(old.get(key), dict) and key != "tags"
        merged[key] = _merged(old[key], value) if is_nested else value
    return merged
