"""The kubelet's flags, within and against each other. With any of these faults it does not start."""

import re
from collections.abc import Callable, Mapping

from kubewright.model.problems import KeyPath, Problems

_QUANTITY = re.compile(r"(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,2}|[numkMGTPE]|[KMGTPE]i)?")
_FACTORS = {"": 1, "n": 1e-9, "u": 1e-6, "m": 1e-3} | {unit: 1e3**n for n, unit in enumerate("kMGTPE", 1)}
_FACTORS |= {f"{unit}i": 1024**n for n, unit in enumerate("KMGTPE", 1)}
_DURATION = re.compile(r"0|((\d+\.?\d*|\.\d+)(ns|us|µs|ms|s|m|h))+")
_DISKS = [f"{disk}.{part}" for disk in ("nodefs", "imagefs", "containerfs") for part in ("available", "inodesFree")]
_SIGNALS = ("memory.available", "allocatableMemory.available", "pid.available", *_DISKS)
_RESOURCES = ("cpu", "memory", "ephemeral-storage", "pid")
_CHOICES = {
    "cpu-manager-policy": ("none", "static"),
    "memory-manager-policy": ("None", "Static"),
    "topology-manager-policy": ("none", "best-effort", "restricted", "single-numa-node"),
    "topology-manager-scope": ("container", "pod"),
    "hairpin-mode": ("promiscuous-bridge", "hairpin-veth", "none"),
}
_RESERVATIONS = ("kube-reserved", "system-reserved")


def quantity(text: str) -> float | None:
    if not (match := _QUANTITY.fullmatch(text)):
        return None
    return float(match[1]) * _FACTORS[match[2] or ""] if (match[2] or "") in _FACTORS else float(text)


def reserved(flags: Mapping[str, str], resource: str) -> float:
    """How much of a resource the kubelet keeps from pods, in cores or bytes."""
    return sum(quantity(_pairs(flags.get(name, ""), "=").get(resource, "0")) or 0 for name in _RESERVATIONS)


def check_kubelet(
    flags: Mapping[str, str], path_of: Callable[[str], KeyPath], cores: int | None, problems: Problems
) -> None:
    """Refuses flags with which the kubelet would not start.

    `flags` has the defaults that matter too, and `path_of` finds where the model gives a flag.
    """

    def refuse(name: str, cause: str, fix: str) -> None:
        problems.error(path_of(name), cause, fix, flags.get(name))

    for name, (separator, keys, is_valid, example) in _LISTS.items():
        for key, value in _pairs(flags.get(name, ""), separator).items():
            if key not in keys:
                refuse(
                    name,
                    f"The kubelet does not know {key[:40]!r} here.",
                    f"Write it like {example}. It takes {', '.join(keys)}.",
                )
            elif not is_valid(value):
                refuse(name, f"The kubelet would refuse the value of {key}.", f"Write it like {example}.")
    for name, choices in _CHOICES.items():
        if flags.get(name, choices[0]) not in choices:
            refuse(name, "This is not one of the choices.", f"Use {', '.join(choices)}.")
    grace = _pairs(flags.get("eviction-soft-grace-period", ""), "=")
    if missing := [signal for signal in _pairs(flags.get("eviction-soft", ""), "<") if signal not in grace]:
        refuse(
            "eviction-soft", f"{missing[0]} has no grace period.", f"Add --eviction-soft-grace-period: {missing[0]}=1m."
        )
    if flags.get("cpu-manager-policy") == "static" and not reserved(flags, "cpu") and "reserved-cpus" not in flags:
        refuse("cpu-manager-policy", "The static policy needs reserved CPU.", "Add --kube-reserved: cpu=100m.")
    if flags.get("memory-manager-policy") == "Static" and "reserved-memory" not in flags:
        refuse("memory-manager-policy", "The Static policy needs reserved memory.", "Add --reserved-memory.")
    for name in _RESERVATIONS:
        is_enforced = name in flags.get("enforce-node-allocatable", "").split(",")
        if is_enforced and f"{name}-cgroup" not in flags:
            refuse("enforce-node-allocatable", f"Enforcing {name} needs its cgroup.", f"Add --{name}-cgroup.")
        if cores and name in flags and "reserved-cpus" not in flags and reserved(flags, "cpu") > cores:
            refuse(
                name,
                f"This reserves {reserved(flags, 'cpu'):g} cores of {cores}.",
                "Reserve less, or use a larger vmSize.",
            )
    low, high = (flags[f"image-gc-{end}-threshold"] for end in ("low", "high"))
    if low.isdecimal() and high.isdecimal() and int(low) >= int(high):
        refuse(
            "image-gc-low-threshold", f"The low threshold, {low}, must be below the high one, {high}.", "Change either."
        )


def _pairs(text: str, separator: str) -> dict[str, str]:
    parts = (item.partition(separator) for item in text.split(",") if item.strip())
    return {key.strip(): value.strip() for key, _, value in parts}


def _is_threshold(text: str) -> bool:
    return bool(re.fullmatch(r"(\d{1,2}(\.\d+)?|100)%", text)) or quantity(text) is not None


# By flag: what parts a key from its value, the keys, the test of a value, and an example.
_LISTS: dict[str, tuple[str, tuple[str, ...], Callable[[str], object], str]] = {
    **dict.fromkeys(("eviction-hard", "eviction-soft"), ("<", _SIGNALS, _is_threshold, "memory.available<500Mi")),
    "eviction-soft-grace-period": ("=", _SIGNALS, _DURATION.fullmatch, "memory.available=1m30s"),
    "eviction-minimum-reclaim": ("=", _SIGNALS, _is_threshold, "nodefs.available=500Mi"),
    **dict.fromkeys(_RESERVATIONS, ("=", _RESOURCES, _QUANTITY.fullmatch, "cpu=100m,memory=1Gi")),
}
