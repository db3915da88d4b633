"""Access to the files in catalogs/, which hold every version, image and download address."""

from functools import cache
from importlib import resources
from typing import TYPE_CHECKING, Any, cast

import yaml

if TYPE_CHECKING:
    from .catalog_types import AddonEntry, Catalog


@cache
def catalog() -> "Catalog":
    """The files of catalogs/ as one mapping. Sections of the same name are merged, core.yaml's items first."""
    sections: dict[str, Any] = {}
    files = resources.files(__package__).joinpath("catalogs").iterdir()
    for file in sorted(files, key=lambda file: (file.name != "core.yaml", file.name)):
        for name, items in yaml.load(file.read_text("utf-8"), getattr(yaml, "CSafeLoader", yaml.SafeLoader)).items():
            sections.setdefault(name, {}).update(items)
    return cast("Catalog", sections)


def addon_entry(name: str | None) -> "AddonEntry":
    """A built-in add-on's entry. It is empty for one of the user's own, which has no name here."""
    return catalog()["addons"].get(name or "", {})
