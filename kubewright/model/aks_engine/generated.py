"""Takes a model that aks-engine generated back to about what its owner wrote, for a cluster beside the running one."""

from collections.abc import Mapping
from functools import cache
from importlib import resources
from typing import Any

import yaml

from ..problems import KUBERNETES, MASTERS, PROPERTIES, Problems
from ..secrets import leaves

Section = dict[str, Any]

_RESOURCES = ("cpuRequests", "memoryRequests", "cpuLimits", "memoryLimits")
# aks-engine writes these from aadProfile, and so does kubewright.
_FROM_AAD_PROFILE = ("--oidc-client-id", "--oidc-groups-claim", "--oidc-issuer-url", "--oidc-username-claim")


@cache
def _defaults() -> dict[str, Any]:
    text = resources.files(__package__).joinpath("generated_defaults.yaml").read_text("utf-8")
    return dict(yaml.load(text, yaml.BaseLoader))


def is_generated(model: Section) -> bool:
    """Whether aks-engine generated this model.

    aks-engine wires each kubelet to its files by flags that no owner would write.
    """
    flags = _kubernetes(model).get("kubeletConfig") or {}
    return "--kubeconfig" in flags and "--pod-manifest-path" in flags


def drop_generated(model: Section, changes: Problems, *, keep_certificates: bool) -> None:
    """Removes the values that aks-engine filled in. `model` has been migrated otherwise."""
    properties, config, defaults = model["properties"], _kubernetes(model), _defaults()
    before = sum(1 for _ in leaves(model))
    if not keep_certificates and properties.pop("certificateProfile", None):
        cause = "Removed. Every node of the old cluster holds an administrator's key under this CA."
        changes.warn((*PROPERTIES, "certificateProfile"), cause, "To keep it anyway, give --keep-certificates.")
    if properties.get("aadProfile"):
        _drop(config.get("apiServerConfig", {}), dict.fromkeys(_FROM_AAD_PROFILE, "*"))
    for role in (properties.get("masterProfile", {}), *properties.get("agentPoolProfiles", ())):
        _drop_from_role(role, config, is_master=role is properties.get("masterProfile"))
    for key, flags in defaults["flags"].items():
        _drop_flags(config.get(key, {}), flags)
    _drop(
        config.get("kubeletConfig", {}),
        {"--max-pods": "30" if config.get("networkPlugin", "azure") == "azure" else "110"},
    )
    _drop(config, defaults["kubernetesConfig"])
    _drop(properties.get("linuxProfile", {}), defaults["linuxProfile"])
    for key in ("addons", "components"):
        config[key] = [item for item in config.get(key, ()) if _says_something(item, is_addon=key == "addons")]
    _prune(properties)
    dropped = before - sum(1 for _ in leaves(model))
    changes.warn(
        PROPERTIES, f"Removed {dropped} values that aks-engine had filled in. kubewright's defaults apply.", ""
    )
    _warn_of_collisions(properties, changes)


def _kubernetes(model: Section) -> Section:
    found: Section = ((model.get("properties") or {}).get("orchestratorProfile") or {}).get("kubernetesConfig") or {}
    return found


def _drop_from_role(role: Section, cluster: Section, *, is_master: bool) -> None:
    own, shared = role.get("kubernetesConfig", {}).get("kubeletConfig", {}), cluster.get("kubeletConfig", {})
    pods, addresses = own.get("--max-pods", shared.get("--max-pods", "")), role.get("ipAddressCount")
    # aks-engine gives a NIC an address for each pod, less the few that are on the host's network.
    if addresses == 1 or (isinstance(addresses, int) and pods.isdecimal() and -8 <= addresses - int(pods) <= 1):
        del role["ipAddressCount"]
    _drop(own, shared)
    _drop_flags(own, _defaults()["flags"]["kubeletConfig"])
    _drop(role.get("sysctldConfig", {}), _defaults()["sysctldConfig"])
    _drop(
        role,
        _defaults()["machines"]
        | {"availabilityProfile": "AvailabilitySet" if is_master else "VirtualMachineScaleSets"},
    )
    if not role.get("vnetSubnetID"):
        _drop(role, {"firstConsecutiveStaticIP": ["10.240.255.5", "10.255.255.5", "10.240.0.4", "10.239.255.239"]})


def _drop_flags(flags: Section, defaults: Mapping[str, Any]) -> None:
    if "--feature-gates" in flags:
        gates = (gate for gate in flags["--feature-gates"].split(",") if gate not in _defaults()["gates"])
        flags["--feature-gates"] = ",".join(gates)
    _drop(
        flags,
        {f"--{name}": value for name, value in defaults.items()}
        | dict.fromkeys((k for k in flags if not flags[k]), "*"),
    )


def _drop(section: Section, defaults: Mapping[str, Any]) -> None:
    for key in section.keys() & defaults.keys():
        values = defaults[key] if isinstance(defaults[key], list) else [defaults[key]]
        if "*" in values or _spelt(section[key]) in map(_spelt, values):
            del section[key]


def _spelt(value: object) -> str:
    return str({key: _spelt(item) for key, item in value.items()} if isinstance(value, dict) else value).lower()


def _says_something(item: Section, *, is_addon: bool) -> bool:
    """Strips an add-on or a component of its defaults, and says whether it still asks for anything."""
    name, defaults = str(item.get("name", "")).lower(), _defaults()
    _drop(item, {"mode": "*"})
    _drop(item.get("config", {}), defaults["addonConfig"].get(name, {}) if is_addon else {"command": f'"{name}"'})
    for container in item.get("containers", ()):
        if " ".join(container[key] for key in _RESOURCES if key in container) in defaults["resources"].get(name, ()):
            _drop(container, dict.fromkeys(_RESOURCES, "*"))
    item["containers"] = [container for container in item.get("containers", ()) if container.keys() - {"name"}]
    _prune(item)
    if not item.get("enabled", True):
        return is_addon and name in ("metrics-server", "audit-policy")
    return bool(item.keys() - {"name", "enabled"}) or (is_addon and name not in defaults["addonsThatAreOn"])


def _prune(section: Section) -> None:
    for key, value in list(section.items()):
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, dict):
                _prune(item)
        if value in (None, {}, []):
            del section[key]


def _warn_of_collisions(properties: Section, changes: Problems) -> None:
    masters, config = properties.get("masterProfile", {}), _kubernetes({"properties": properties})
    fix = "Change it, unless that cluster is gone."
    changes.warn(
        (*MASTERS, "dnsPrefix"), "Kept, but the old cluster holds this DNS name.", fix, masters.get("dnsPrefix")
    )
    if masters.get("vnetSubnetID") and (first := masters.get("firstConsecutiveStaticIP")):
        changes.warn(
            (*MASTERS, "firstConsecutiveStaticIP"), "Kept, but the old masters hold these addresses.", fix, first
        )
    if masters.get("vnetSubnetID") and config.get("networkPlugin") == "kubenet":
        cause = "Kept, but two clusters with kubenet cannot share a route table or a range for pods."
        changes.warn(
            (*MASTERS, "vnetSubnetID"), cause, "Give the new one subnets, a route table and a clusterSubnet of its own."
        )
    if config.get("userAssignedID"):
        changes.warn(
            (*KUBERNETES, "userAssignedID"), "Kept. If the old cluster uses it, each gets the other's roles.", fix
        )
