"""What becomes of the aks-engine fields and values that the schema does not hold."""

from dataclasses import dataclass
from functools import cache
from importlib import resources
from typing import Literal

import yaml

Verdict = Literal["honoured", "translated", "ignored", "dead", "unsupported"]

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
class Fate:
    reason: str
    otherwise: Verdict
    fix: str = ""
    accepts: tuple[str, ...] = ()
    translates: tuple[str, ...] = ()
    values: tuple[str, ...] = ()

    def verdict(self, value: object) -> Verdict:
        def among(values: tuple[str, ...]) -> bool:
            return str(value).lower() in [listed.lower() for listed in values]

        if value in ({}, []) or among(self.accepts):
            return "honoured"
        if among(self.translates):
            return "translated"
        return self.otherwise if not self.values or among(self.values) else "honoured"


@cache
def load_fates() -> dict[str, Fate]:
    text = resources.files(__package__).joinpath("fates.yaml").read_text(encoding="utf-8")
    fates = {}
    for entry in yaml.load(text, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
        paths = entry.pop("paths")
        entry.update({key: tuple(value) for key, value in entry.items() if isinstance(value, list)})
        for path in paths:
            head, _, rest = path.partition(".")
            for full in [f"{prefix}.{rest}" for prefix in _PREFIXES[head]] if head in _PREFIXES else [path]:
                fates[full] = Fate(**entry)
    return fates
