"""Says which add-ons and components are supported, and checks what needs no plan."""

from collections.abc import Sequence

from ..addon_entries import (
    ADDONS,
    AUTOSCALER,
    COMPONENTS,
    SETTINGS,
    Entry,
    addon_entries,
    as_count,
    pool_limits,
    setting_support,
    support_of,
    todays_name,
    verdict_on,
)
from ..aks_engine.field_support import FieldSupport, Verdict, addon_support
from ..aks_engine.migrate_addons import migrate_addons
from ..problems import POOLS, KeyPath, Problems
from ..reading.normalize import suggestion
from ..schema import ApiModel
from ..schema.addons import Addon, Component
from .labels import is_restricted

__all__ = ["check_addons", "migrate_addons"]

_MOST_INSTANCES = 1000
_LIMITS = ("min-nodes", "max-nodes")


def check_addons(model: ApiModel, problems: Problems) -> None:
    _check_items("addon", ADDONS, model.kubernetes.addons, problems)
    _check_items("component", COMPONENTS, model.kubernetes.components, problems)
    for name, entry in addon_entries(model).items():
        if name == AUTOSCALER and entry.is_on:
            _check_autoscaler(model, entry, problems)
        for path, addon in entry.items:
            if name != AUTOSCALER and addon.enabled and addon.pools:
                problems.error((*path, "pools"), f"Only {AUTOSCALER} has settings for pools.", "Remove it.")


def _check_items(kind: str, path: KeyPath, items: Sequence[Addon | Component], problems: Problems) -> None:
    seen = set()
    for index, item in enumerate(items):
        here, support = (*path, index, "name"), support_of(kind, item.name)
        if item.name.lower() in seen:
            problems.error(here, "This is listed twice.", "Keep one of them.", item.name)
        seen.add(item.name.lower())
        if support:
            has_settings = any(getattr(item, key) for key in item.model_fields_set & {*SETTINGS})
            _report(here, item.name, support, verdict_on(support, item.enabled, has_settings), problems)
        elif isinstance(item, Component) or not (item.data or item.chart.url):
            close = suggestion(item.name, addon_support(kind))
            other = "For one of your own, give chart.url or data." if kind == "addon" else "Remove it."
            cause = f"There is no such {kind.replace('addon', 'add-on')}."
            problems.error(here, cause, f"Did you mean {close}?" if close else other, item.name)
        if kind == "addon" and item.enabled and (name := todays_name(item.name, True)):
            for key, value in item.config.items():
                if support := setting_support(name, key):
                    _report(
                        (*path, index, "config", key),
                        support.quotable(value),
                        support,
                        support.verdict(value),
                        problems,
                    )


def _report(path: KeyPath, value: object, support: FieldSupport, verdict: Verdict, problems: Problems) -> None:
    fix = support.fix or (f"Write {support.successor}." if support.successor else "Remove it.")
    if verdict in ("translated", "ignored"):
        problems.warn(path, ("This has no effect. " if verdict == "ignored" else "") + support.reason, fix, value)
    elif verdict != "honoured":
        problems.error(path, f"This cannot be built. {support.reason}", fix, value)


def _check_autoscaler(model: ApiModel, entry: Entry, problems: Problems) -> None:
    path, addon = entry.items[0]
    profiles = {profile.name: profile for profile in model.properties.agent_pool_profiles}
    _check_limits((*path, "config"), addon.config, problems)
    places: dict[str, KeyPath] = {}
    for index, pool in enumerate(addon.pools):
        here = (*path, "pools", index)
        if pool.name not in profiles:
            problems.error((*here, "name"), "There is no such pool.", f"Use one of: {', '.join(profiles)}.", pool.name)
        elif pool.name in places:
            problems.error((*here, "name"), "This is listed twice.", "Keep one of them.", pool.name)
        elif profiles[pool.name].availability_profile == "AvailabilitySet":
            fix = "Make the pool a scale set, or remove it here."
            problems.error((*here, "name"), "The autoscaler sizes only scale sets.", fix, pool.name)
        places[pool.name] = (*here, "config")
        _check_limits((*here, "config"), pool.config, problems)
        for key in pool.config.keys() - {*_LIMITS}:
            problems.error((*here, "config", key), "There is no such setting.", "Use min-nodes and max-nodes.")

    has_room = has_pool = False
    for index, profile in enumerate(model.properties.agent_pool_profiles):
        if not (limits := pool_limits(model, profile)):
            continue
        has_pool, has_room = True, has_room or limits.most > limits.least
        if limits.least > limits.most:
            here = (*places.get(profile.name, (*path, "config")), "min-nodes")
            problems.error(here, f"max-nodes is {limits.most}.", "Lower it, or raise max-nodes.", limits.least)
        elif not limits.least <= profile.count <= limits.most:
            cause = f"The autoscaler keeps this pool between {limits.least} and {limits.most} nodes."
            add = problems.error if profile.count > limits.most else problems.warn
            add((*POOLS, index, "count"), cause, "Start it with a count in that range.", profile.count)
        for label in filter(is_restricted, profile.custom_node_labels):
            cause = (
                "A kubelet may not set this label, so a node that the autoscaler adds lacks it until the next change."
            )
            problems.warn(
                (*POOLS, index, "customNodeLabels", label), cause, "Use a key outside kubernetes.io and k8s.io."
            )
    if not has_pool and not addon.pools:
        problems.error(
            (*path, "name"), "The autoscaler sizes only scale sets, and there is none.", "Add one, or remove it."
        )
    elif has_pool and not has_room:
        problems.warn(
            (*path, "name"), "No pool has room to grow or shrink.", "Set min-nodes and max-nodes in its pools."
        )


def _check_limits(path: KeyPath, config: dict[str, str], problems: Problems) -> None:
    for key in filter(config.__contains__, _LIMITS):
        count = as_count(config[key])
        if count is None or count > _MOST_INSTANCES:
            cause = "This is not a size that a scale set can have."
            problems.error((*path, key), cause, f"Use a whole number from 0 to {_MOST_INSTANCES}.", config[key])
