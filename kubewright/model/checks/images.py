"""Checks of `imageReference`, whose fields make five kinds of image."""

from ..problems import KeyPath, Problems
from ..schema import ImageReference

# Each kind's fields: those that it needs, and those that it may have.
_KINDS = {
    "a marketplace image": ({"publisher", "offer", "sku"}, {"version", "purchase_plan"}),
    "a gallery's image": ({"gallery", "name", "resource_group"}, {"version", "subscription_id"}),
    "a managed image": ({"name", "resource_group"}, {"subscription_id"}),
    "a community gallery's image": ({"community_gallery", "name"}, {"version"}),
    "an image that is named by its ID": ({"id"}, set()),
}


def check_image(image: ImageReference, path: KeyPath, problems: Problems) -> None:
    given = image.model_fields_set
    kind = max(_KINDS, key=lambda kind: (len(_KINDS[kind][0] & given), -len(_KINDS[kind][0])))
    needed, optional = _KINDS[kind]
    for name, field in ImageReference.model_fields.items():
        if name in needed - given:
            problems.error((*path, str(field.alias)), f"{kind.capitalize()} needs this.", "Add it.")
        elif name in given - needed - optional:
            problems.error((*path, str(field.alias)), f"{kind.capitalize()} has no such setting.", "Remove it.")
