"""What a model says of each add-on, under today's names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from .aks_engine.field_support import FieldSupport, Verdict, load_field_support
from .problems import KUBERNETES, KeyPath
from .schema import AgentPoolProfile, ApiModel
from .schema.addons import Addon, Container

ADDONS: KeyPath = (*KUBERNETES, "addons")
COMPONENTS: KeyPath = (*KUBERNETES, "components")
AUTOSCALER = "cluster-autoscaler"
DRIVERS = ("azuredisk-csi-driver", "azurefile-csi-driver")
SETTINGS = ("config", "containers", "pools", "data", "chart", "values")

# Where aks-engine took its images from. It wrote their names into the model that it generated.
_OLD_IMAGE = re.compile(
    r"k8s\.gcr\.io/|k8s-gcrio\.azureedge\.net/|gcr\.io/google|mcr\.microsoft\.com/(k8s/|azure-policy/"
    r"|oss/(kubernetes|kubernetes-csi|calico|nvidia|open-policy-agent|azure/(kms|secrets-store))/)"
    r"|docker\.io/cilium/|quay\.io/coreos/flannel|.*/antrea/antrea-ubuntu:v1\.|.*/node-problem-detector:v0\.8\.4$"
)


@dataclass(frozen=True)
class Entry:
    """All that a model says of one add-on.

    An add-on may be listed under several names. `items` are those that are on, or else those that are off.
    """

    name: str
    items: tuple[tuple[KeyPath, Addon], ...]

    @property
    def path(self) -> KeyPath:
        return self.items[0][0]

    @property
    def is_on(self) -> bool:
        return self.items[0][1].enabled

    def giving(self, field: str) -> tuple[KeyPath, Addon]:
        """The first item that sets this field, or else the first."""
        return next((item for item in self.items if field in item[1].model_fields_set), self.items[0])

    def config(self) -> dict[str, tuple[KeyPath, str]]:
        """The add-on's settings, without those that have an entry in the support tables."""
        return {
            key: ((*path, "config", key), value)
            for path, addon in self.items
            for key, value in addon.config.items()
            if not setting_support(self.name, key)
        }

    def containers(self) -> Iterator[tuple[KeyPath, Container]]:
        for path, addon in self.items:
            yield from (((*path, "containers", index), given) for index, given in enumerate(addon.containers))


@dataclass(frozen=True)
class Limits:
    least: int
    most: int


def support_of(kind: str, name: str) -> FieldSupport | None:
    return load_field_support().get(f"{kind}.{name.lower()}")


def setting_support(addon: str, key: str) -> FieldSupport | None:
    return load_field_support().get(f"addon.{addon}.config.{key}")


def verdict_on(support: FieldSupport, enabled: bool, has_settings: bool) -> Verdict:
    return support.verdict("off" if not enabled else "configured" if has_settings else "on")


def todays_name(name: str, enabled: bool) -> str | None:
    """The present name of an add-on, or None for an item that has no bearing on what is installed."""
    support = support_of("addon", name)
    if not support or support.otherwise == "honoured":
        return name.lower()
    return support.successor if support.successor and verdict_on(support, enabled, False) == "translated" else None


def addon_entries(model: ApiModel) -> dict[str, Entry]:
    listed: dict[str, list[tuple[KeyPath, Addon]]] = {}
    for index, addon in enumerate(model.kubernetes.addons):
        if name := todays_name(addon.name, addon.enabled):
            listed.setdefault(name, []).append(((*ADDONS, index), addon))
    return {
        name: Entry(name, tuple([item for item in items if item[1].enabled] or items)) for name, items in listed.items()
    }


def is_addon_on(model: ApiModel, name: str) -> bool:
    """Whether the model asks for it, under any of its names."""
    entry = addon_entries(model).get(name)
    return bool(entry and entry.is_on)


def is_old_image(image: str) -> bool:
    """Whether aks-engine chose this image.

    aks-engine pinned none by digest, and chose no Kubernetes program of 1.30 or later.
    """
    return bool(_OLD_IMAGE.match(image)) and not re.search(r"@sha256:|:v?1\.[3-9]\d\.", image)


def pool_limits(model: ApiModel, profile: AgentPoolProfile) -> Limits | None:
    """The least and the most nodes of an autoscaled pool.

    None where the autoscaler leaves the pool alone. A limit that is not given is the pool's count.
    """
    entry = addon_entries(model).get(AUTOSCALER)
    if not entry or not entry.is_on or profile.availability_profile == "AvailabilitySet":
        return None
    addon = entry.items[0][1]
    own = [pool.config for pool in addon.pools if pool.name == profile.name]
    if addon.pools and not own:
        return None
    given = addon.config | (own[0] if own else {})
    least, most = (as_count(given.get(key, "")) for key in ("min-nodes", "max-nodes"))
    least = min(profile.count, profile.count if most is None else most) if least is None else least
    return Limits(least, max(profile.count, least) if most is None else most)


def most_nodes(model: ApiModel, profile: AgentPoolProfile) -> int:
    """What addresses, routes and ports must have room for."""
    limits = pool_limits(model, profile)
    return max(profile.count, limits.most if limits else 0)


def as_count(text: str) -> int | None:
    return int(text) if re.fullmatch(r"[0-9]{1,6}", text) else None
