"""Models for tests: the example, with changes given by dotted path."""

import copy
import json
import os
import re
from pathlib import Path
from uuid import UUID

import pytest

from kubewright.migration import migrate_file
from kubewright.model.load import ModelSource
from kubewright.model.problems import ModelError, dotted
from kubewright.review import review

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/three-masters.json"
# A folder of further models to migrate and build, such as aks-engine's own examples. No claim rests on them.
MORE_MODELS = sorted(Path(more).glob("*.json")) if (more := os.environ.get("KUBEWRIGHT_MORE_MODELS")) else []

_SHORT = {
    "O": "properties.orchestratorProfile",
    "K": "properties.orchestratorProfile.kubernetesConfig",
    "M": "properties.masterProfile",
    "A": "properties.agentPoolProfiles[0]",
    "L": "properties.linuxProfile",
    "P": "properties",
}


def full(path):
    head, dot, rest = path.partition(".")
    return _SHORT.get(head, head) + dot + rest


def model(changes=None, base=None):
    """A value of None removes the field."""
    data = base or json.loads(EXAMPLE.read_text())
    for path, value in (changes or {}).items():
        *steps, last = [int(step) if step.isdigit() else step for step in re.findall(r"[^.\[\]]+", full(path))]
        holder = data
        for step in steps:
            holder = holder[step] if isinstance(step, int) else holder.setdefault(step, {})
        if value is None:
            holder.pop(last, None)
        else:
            holder[last] = copy.deepcopy(value)
    return data


def pool(name, count=1, **settings):
    return {"name": name, "count": count, "vmSize": "Standard_D2s_v5", **settings}


def reviewed(changes=None):
    return review(ModelSource(overlay=model(changes)), "westeurope")


def plan(changes=None):
    return reviewed(changes).plan


def errors_of(source):
    """The errors of a model that must be refused, by dotted path."""
    with pytest.raises(ModelError) as refusal:
        review(source, "westeurope")
    return {dotted(problem.path): problem for problem in refusal.value.problems if problem.severity == "error"}


def errors(changes):
    return errors_of(ModelSource(overlay=model(changes)))


def warnings(changes):
    return {dotted(problem.path): problem for problem in reviewed(changes).warnings}


ACTION_GROUP = (
    f"/subscriptions/{UUID(int=1)}/resourceGroups/operations/providers/Microsoft.Insights/actionGroups/on-call"
)
# For a cluster that is updated many times, or where add-ons are beside the point.
NO_ADDONS = [
    {"name": name, "enabled": False}
    for name in ("azuredisk-csi-driver", "azurefile-csi-driver", "azure-storage-classes", "metrics-server")
]
# What `init` and the shipped stacks opt in to.
UPKEEP = {
    "A.upgradeSettings": {"maxSurge": "33%"},
    "P.upgradeProfile": {"inPlace": True},
    "P.repairProfile": {"enabled": True},
    "P.patchingProfile": {"enabled": True},
}
EXAMPLE_SUBNETS = ("--subnet", "masters=192.168.21.0/24", "--subnet", "agents=192.168.24.0/23")
INCIDENT_SUBNETS = ("--subnet", "Kubernetes-Master=192.168.21.0/24", "--subnet", "Kubernetes=192.168.24.0/23")


def migrated_incident(name):
    """With the example's DNS prefix, so that its machines have the example's names."""
    (file,) = (ROOT / "tests/models/incidents").glob(f"{name}-*.json")
    return model({"M.dnsPrefix": "kubewright-dev"}, migrate_file(file, "1.34.3").model)


def rotation(generation, stage):
    return {"P.rotationProfile": {"authorityGeneration": generation, "authorityStage": stage}}


def restore(epoch, snapshot="latest"):
    return {"P.backupProfile": {"restoreEpoch": epoch, "restoreSnapshot": snapshot}}
