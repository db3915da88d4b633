"""The `config` of built-in add-ons, and the cloud controller's flags."""

import re
from collections.abc import Mapping
from ipaddress import ip_address

import yaml

from kubewright.model.addon_entries import AUTOSCALER, Entry
from kubewright.model.flags import FlagJudge
from kubewright.model.problems import KUBERNETES, KeyPath, Problems
from kubewright.model.reading.normalize import suggestion

from ..catalog import catalog

_KINDS = {
    "count": (r"[1-9]\d{0,5}", "a whole number above 0"),
    "integer": (r"-?\d{1,9}", "a whole number"),
    "number": (r"\d{1,9}(\.\d+)?", "a number"),
    "boolean": (r"true|false", "true or false"),
    "duration": (r"0|(\d+(\.\d+)?(ms|s|m|h))+", "a duration with its unit, like 30s or 5m"),
    "paths": (r"(/[\w./-]+(,/[\w./-]+)*)?", "paths with commas between them"),
    "severity": (r"(?i)debug|info|warning|error|fatal", "debug, info, warning, error or fatal"),
    "text": (r"[^\x00-\x1f]*", "one line of text"),
}
_KUBE_PROXY_ADDRESSES = {
    "bind-address": ("bindAddress", None),
    "healthz-bind-address": ("healthzBindAddress", 10256),
    "metrics-bind-address": ("metricsBindAddress", 10249),
}


def plan_settings(entry: Entry | None, problems: Problems) -> dict[str, str]:
    if not entry:
        return {}
    rules = catalog()["addonSettings"].get(entry.name, {})
    kinds = {key: str(kind) for kind, keys in rules.items() if kind in _KINDS for key in keys.split()}
    settings = {}
    for key, (path, value) in sorted(entry.config().items()):
        if key in rules.get("owned", "").split():
            problems.warn(path, "kubewright needs its own value here, so this is dropped.", "Remove it.")
        elif key in kinds or _passes(key, kinds, path, problems, is_open=entry.name == AUTOSCALER):
            pattern, expected = _KINDS[kinds.get(key, "text")]
            if re.fullmatch(pattern, value, re.ASCII):
                settings[key] = value
            else:
                problems.error(path, f"{entry.name} would refuse this value.", f"Give {expected}.", value)
    return settings


def _passes(key: str, known: Mapping[str, object], path: KeyPath, problems: Problems, *, is_open: bool) -> bool:
    """An open list holds a program's commonest flags, and not all of them."""
    if close := suggestion(key, known, cutoff=0.9 if is_open else 0.75):
        problems.error(path, "There is no such setting.", f"Did you mean {close}?")
    elif not is_open or not re.fullmatch(r"[a-z][a-z0-9-]*", key):
        problems.error(
            path, "There is no such setting.", "Remove it. A chart's own settings go in the add-on's values."
        )
    else:
        problems.warn(
            path, "kubewright does not know this flag, and passes it on.", "Check it in the program's --help."
        )
        return True
    return False


def plan_kube_proxy(entry: Entry | None, minor: str, problems: Problems) -> dict[str, object]:
    """The fields of KubeProxyConfiguration that the model sets."""
    fields: dict[str, object] = {}
    for key, value in plan_settings(entry, problems).items() if entry else ():
        path = entry.config()[key][0] if entry else ()
        if key == "featureGates":
            # aks-engine wrote them as YAML.
            items = re.findall(r"(\w+)\s*[:=]\s*(\w+)", value)
            if not items and value.strip("{} "):
                problems.error(path, "This is not a list of feature gates.", "Write Name=true,Other=false.", value)
            gates = _judged("feature-gates", ",".join(map("=".join, items)), path, minor, problems)
            if gates:
                fields[key] = {gate: yaml.safe_load(on) for gate, on in (pair.split("=") for pair in gates.split(","))}
            continue
        name, port = _KUBE_PROXY_ADDRESSES[key]
        try:
            address = ip_address(value)
        except ValueError:
            problems.error(path, "This is not an IP address.", "Write it like 0.0.0.0 or ::, with no port.", value)
            continue
        host = f"[{address}]" if port and address.version == 6 else str(address)
        fields[name] = f"{host}:{port}" if port else host
    return fields


def plan_cloud_controller_flags(given: Mapping[str, str], minor: str, problems: Problems) -> dict[str, str]:
    rules, flags = catalog()["addonSettings"]["cloud-controller-manager"], {}
    known = dict.fromkeys(f"{rules['shared']} {rules['own']}".split())
    for key, value in sorted(given.items()):
        path, name = (*KUBERNETES, "cloudControllerManagerConfig", key), key.strip().lstrip("-").lower()
        if value and name in rules["owned"].split():
            problems.warn(path, "kubewright needs its own value here, so this flag is dropped.", "Remove it.")
        elif value and (name in known or _passes(name, known, path, problems, is_open=True)):
            flags[name] = _judged(name, value, path, minor, problems) if name in rules["shared"].split() else value
    return {name: value for name, value in flags.items() if value}


def _judged(flag: str, value: str, path: KeyPath, minor: str, problems: Problems) -> str:
    """Checks a flag that the controller manager has too, and that is therefore in Kubernetes's own list."""
    found = Problems(hide_values=problems.hide_values)
    ruling = FlagJudge((*KUBERNETES, "controllerManagerConfig"), minor, found).rule_on(flag, value)
    for problem in found:
        add = problems.error if problem.severity == "error" else problems.warn
        add(
            path,
            problem.cause.replace("kube-controller-manager", "It"),
            problem.fix,
            problem.value and problem.value.strip('"'),
        )
    return ruling[1] if ruling else ""
