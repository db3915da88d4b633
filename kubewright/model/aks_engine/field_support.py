"""What becomes of the aks-engine fields and values that the schema does not hold."""

from dataclasses import dataclass
from functools import cache
from importlib import resources
from typing import Literal

import yaml

Verdict = Literal["honoured", "translated", "ignored", "dead", "unsupported"]

# The support for list items, which checks/addons.py applies.
BY_NAME = ("addon.", "component.")

_PREFIXES = {
    "O": ("properties.orchestratorProfile",),
    "K": ("properties.orchestratorProfile.kubernetesConfig",),
    "M": ("properties.masterProfile",),
    "A": ("properties.agentPoolProfiles[]",),
    "R": ("properties.masterProfile", "properties.agentPoolProfiles[]"),
    "E": ("properties.customCloudProfile.environment",),
    "P": ("properties",),
}


@dataclass(frozen=True)
class FieldSupport:
    reason: str
    otherwise: Verdict
    fix: str = ""
    accepts: tuple[str, ...] = ()
    translates: tuple[str, ...] = ()
    values: tuple[str, ...] = ()
    successor: str = ""
    renames: tuple[tuple[str, str], ...] = ()
    kept: str = ""

    def successor_of(self, value: object) -> str:
        """The value that replaces an old one. Blank where the default is the successor."""
        return dict(self.renames).get(str(value).lower(), self.successor)

    def quotable(self, value: object) -> object:
        """Where every value is treated alike there is no need to quote one, and it might be a secret."""
        return value if self.accepts or self.translates or self.values or self.renames else None

    def verdict(self, value: object) -> Verdict:
        def among(values: tuple[str, ...]) -> bool:
            return str(value).lower() in [listed.lower() for listed in values]

        if value in ({}, []) or among(self.accepts):
            return "honoured"
        if among((*self.translates, *dict(self.renames))):
            return "translated"
        return self.otherwise if not self.values or among(self.values) else "honoured"


@cache
def load_field_support() -> dict[str, FieldSupport]:
    tables = sorted(resources.files(__package__).joinpath("support_tables").iterdir(), key=str)
    text = "\n".join(table.read_text(encoding="utf-8") for table in tables)
    supports = {}
    for entry in yaml.load(text, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
        paths = entry.pop("paths")
        entry.update({key: tuple(value) for key, value in entry.items() if isinstance(value, list)})
        entry["renames"] = tuple(entry.get("renames", {}).items())
        for path in paths:
            head, _, rest = path.partition(".")
            for full in [f"{prefix}.{rest}" for prefix in _PREFIXES[head]] if head in _PREFIXES else [path]:
                supports[full] = FieldSupport(**entry)
    return supports


def addon_support(kind: str = "addon") -> dict[str, FieldSupport]:
    """What becomes of an add-on or a component of aks-engine, by its name."""
    steps = ((path.split("."), support) for path, support in load_field_support().items())
    return {path[1]: support for path, support in steps if path[0] == kind and len(path) == 2}
