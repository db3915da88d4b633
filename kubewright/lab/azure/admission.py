"""The checks that Resource Manager makes of every write, whatever its type."""

import re

from . import documents as kinds
from .answers import forget_back_references
from .documents import PRIVATE, Document, dig, is_within, references
from .errors import refuse_if
from .handler import Handler
from .store import Store, find_part


def new_document(handler: Handler, resource_id: str, body: Document, old: Document | None) -> Document:
    name = resource_id.rpartition("/")[2]
    valid = re.fullmatch(handler.name_pattern, name, re.ASCII)
    refuse_if(not valid, "InvalidResourceName", f"'{name}' is not a valid name for {handler.kind}.")
    resource_id = old["id"] if old else resource_id
    new: Document = body | {
        "id": resource_id,
        "name": name,
        "type": handler.kind,
        PRIVATE: dict(old[PRIVATE]) if old else {},
    }
    new.setdefault("properties", {}).pop("provisioningState", None)
    if handler.regional:
        refuse_if(not new.get("location"), "LocationRequired", "The location property is required.")
        new["location"] = new["location"].lower().replace(" ", "")
    if handler.kind in (kinds.LOAD_BALANCER, kinds.NIC):
        _identify_parts(new)
    forget_back_references(new)
    _check_tags(new.get("tags", {}))
    if old:
        handler.carry_over(new, old)
        _check_fixed(handler, new, old)
    return new


def check_references(store: Store, new: Document) -> None:
    location = new.get("location") or dig(store.find(kinds.parent_of(new["id"])), "location")
    for target in references(new):
        is_own_part = is_within(target, new["id"]) and kinds.type_of(target) != kinds.INSTANCE_NIC
        found = find_part(new, target) if is_own_part else store.part(target)
        refuse_if(found is None, "InvalidResourceReference", f"{target}, referenced by {new['id']}, was not found.")
        region = dig(found, "location") or dig(store.find(kinds.parent_of(target)), "location", location)
        # A gallery's images are replicated to other regions, and a peering may span two.
        is_global = new["type"] == kinds.PEERING or kinds.type_of(target).startswith((kinds.IDENTITY, kinds.GALLERY))
        elsewhere = region != location and not is_global
        refuse_if(elsewhere, "InvalidResourceReference", f"{target} is in another region than {new['id']}.")


def _identify_parts(new: Document) -> None:
    for key, parts in new["properties"].items():
        if isinstance(parts, list):
            names = [part.get("name", "").lower() for part in parts]
            unique = all(names) and len(set(names)) == len(names)
            refuse_if(not unique, "InvalidRequestFormat", f"Each item of {key} needs a name of its own.")
            for part in parts:
                part.update(id=f"{new['id']}/{key}/{part['name']}", properties=part.get("properties", {}))


def _check_tags(tags: dict[str, str]) -> None:
    refuse_if(len(tags) > 50, "InvalidTag", "A resource has 50 tags at most.")
    for name, value in tags.items():
        refuse_if(re.search(r"[<>%&\\?/]", name), "InvalidTagNameCharacters", f"The tag name '{name}' is invalid.")
        refuse_if(len(name) > 512 or len(value) > 256, "InvalidTagValueLength", f"The tag '{name}' is too long.")


def _check_fixed(handler: Handler, new: Document, old: Document) -> None:
    moved = new.get("location") != old.get("location")
    refuse_if(moved, "InvalidResourceLocation", f"The resource already exists in {old.get('location')}.", 409)
    for path in handler.fixed:
        message = f"Changing property '{path.removeprefix('properties.')}' is not allowed."
        refuse_if(dig(new, path) != dig(old, path), handler.fixed_code, message, 409)
