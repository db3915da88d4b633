"""Renames an old model's add-ons, and takes out what aks-engine wrote into them for itself."""

import re
from typing import Any

from ..addon_entries import ADDONS, COMPONENTS, DRIVERS, SETTINGS, is_old_image, setting_support, support_of, verdict_on
from ..problems import KUBERNETES, KeyPath, Problems

Item = dict[str, Any]

# No tool can still give its agent, so leaving it for `check` to refuse would offer no choice.
_RETIRED = "container-monitoring"


def migrate_addons(model: dict[str, Any], changes: Problems) -> None:
    config: Any = model
    for step in KUBERNETES:
        config = config.get(step) or {}
    if _had_volume_plugins(model["properties"].get("orchestratorProfile") or {}):
        for index, item in enumerate(config.get("addons", ())):
            if item and item.get("name", "").lower() in DRIVERS and not _is_on(item):
                item["enabled"] = True
                changes.warn(
                    (*ADDONS, index, "enabled"), "Set to true. It replaces Kubernetes's own volume plugin.", ""
                )
    for kind, path in (("addon", ADDONS), ("component", COMPONENTS)):
        if path[-1] in config:
            config[path[-1]] = _migrated(kind, path, config[path[-1]], changes)


def _had_volume_plugins(profile: Item) -> bool:
    """Whether the old cluster used the built-in volume plugins.

    Up to 1.29 a cluster had Azure's disks and files without their drivers.
    """
    version = profile.get("orchestratorVersion") or profile.get("orchestratorRelease") or ""
    return bool(re.match(r"v?1\.[12]?\d(\.|$)", version))


def _migrated(kind: str, path: KeyPath, items: list[Item], changes: Problems) -> list[Item]:
    kept: list[Item] = []
    renamed: list[Item] = []
    for index, item in enumerate(items):
        here = (*path, index)
        if not (support := item and support_of(kind, item.get("name", ""))):
            kept.append(item)
            continue
        verdict = verdict_on(support, _is_on(item), any(map(item.get, SETTINGS)))
        if verdict == "dead" and item["name"].lower() == _RETIRED:
            changes.warn(
                (*here, "name"), f"Removed. {support.reason}", support.fix.removeprefix("Remove it. "), item["name"]
            )
            continue
        if verdict in ("translated", "ignored"):
            outcome = f"Set to {support.successor}" if support.successor else "Removed"
            changes.warn((*here, "name"), f"{outcome}. {support.reason}", "", item["name"])
            if not support.successor:
                continue
            item["name"] = support.successor
            renamed.append(item)
        kept.append(item)
        if _is_on(item) and verdict != "dead":
            _drop_old_settings(item, here, changes)
    for item in renamed:
        if twin := next((other for other in kept if other is not item and other and _same_name(other, item)), None):
            _absorb(twin, item)
            kept = [other for other in kept if other is not item]
    return kept


def _drop_old_settings(item: Item, path: KeyPath, changes: Problems) -> None:
    for key, value in list(item.get("config", {}).items()):
        support = setting_support(item["name"].lower(), key)
        if support and support.verdict(value) in ("translated", "ignored"):
            del item["config"][key]
            changes.warn((*path, "config", key), f"Removed. {support.reason}", "")
    for index, container in enumerate(item.get("containers", ())):
        if container and is_old_image(container.get("image", "")):
            cause = "Removed. It is one of the images that aks-engine chose."
            changes.warn((*path, "containers", index, "image"), cause, "", container.pop("image"))


def _absorb(twin: Item, item: Item) -> None:
    """An item that is on outweighs one that is off. Of two that are on, both keep their settings."""
    if _is_on(item) and not _is_on(twin):
        twin.clear()
    if _is_on(item):
        joined = {
            "config": item.get("config", {}) | twin.get("config", {}),
            "containers": twin.get("containers", []) + item.get("containers", []),
        }
        twin.update(item | twin | {key: value for key, value in joined.items() if value})


def _is_on(item: Item) -> bool:
    return item.get("enabled") is not False


def _same_name(one: Item, other: Item) -> bool:
    return bool(one.get("name", "").lower() == other["name"])
