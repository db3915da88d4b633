"""Node labels and taints, by Kubernetes's rules."""

import re
from dataclasses import dataclass

from ..problems import KeyPath, Problems

_NAME = r"[A-Za-z0-9]([A-Za-z0-9._-]{0,61}[A-Za-z0-9])?"
_PREFIX = r"(?=[^/]{1,253}/)[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*/"
_KEY = rf"({_PREFIX})?{_NAME}"
_TAINT = re.compile(rf"(?P<key>{_KEY})(=(?P<value>{_NAME})?)?:(?P<effect>NoSchedule|PreferNoSchedule|NoExecute)")
_KUBERNETES_OWN = re.compile(r"(.*\.)?(kubernetes|k8s)\.io/.*")
_KUBELET_MAY_SET = re.compile(r"(.*\.)?(kubelet|node)\.kubernetes\.io/.*")
_KUBEWRIGHT_OWN = re.compile(r"kubewright\.io/.*|agentpool|kubernetes\.azure\.com/(agentpool|role)")


@dataclass(frozen=True)
class Taint:
    key: str
    value: str
    effect: str


def parse_taint(text: str) -> Taint | None:
    match = _TAINT.fullmatch(text)
    return Taint(match["key"], match["value"] or "", match["effect"]) if match else None


def is_restricted(label: str) -> bool:
    """Whether a kubelet refuses to give its node this label, so that it must be set through the API."""
    return bool(_KUBERNETES_OWN.fullmatch(label)) and not _KUBELET_MAY_SET.fullmatch(label)


def check_labels(labels: dict[str, str], path: KeyPath, problems: Problems) -> None:
    rule = "up to 63 letters, digits, hyphens, dots and underscores, starting and ending with a letter or digit"
    for key, value in labels.items():
        if not re.fullmatch(_KEY, key):
            problems.error((*path, key), "This is not a label's key.", f"After an optional example.com/, use {rule}.")
        elif _KUBEWRIGHT_OWN.fullmatch(key):
            problems.error((*path, key), "kubewright sets this label itself.", "Remove it.")
        elif value and not re.fullmatch(_NAME, value):
            problems.error((*path, key), "This is not a label's value.", f"Use {rule}.", value)


def check_taints(taints: tuple[str, ...], path: KeyPath, problems: Problems) -> None:
    seen = set()
    for index, text in enumerate(taints):
        taint = parse_taint(text)
        if taint is None:
            fix = "Write key=value:NoSchedule, or end it in PreferNoSchedule or NoExecute."
            problems.error((*path, index), "This is not a taint.", fix, text)
        elif (taint.key, taint.effect) in seen:
            problems.error((*path, index), "Another taint has this key and effect.", "Keep one of them.", text)
        elif taint.key.startswith(("node.kubernetes.io/", "node.cloudprovider.kubernetes.io/")):
            problems.error((*path, index), "Kubernetes sets and lifts this taint itself.", "Use another key.", text)
        else:
            seen.add((taint.key, taint.effect))
