"""What scripts/linux/helm/patch changes in a chart's objects, and kubeadm in the control plane's pods.

A patch has `labels` for every workload, `imagePrefixes`, `workloads` to merge in by name, and `containers`: rules with
a `name`, and any of `image`, `resources`, `env`, `args` and `hostPaths`. One that is `windowsOnly` passes over Linux
pods, and one with a `kind` over other workloads.
"""

from collections.abc import Iterable, Mapping

from kubewright.model.addon_entries import AUTOSCALER
from kubewright.plan.addons.charts import image_prefixes
from kubewright.plan.addons.releases import CLOUD_PROVIDER
from kubewright.plan.addons.types import Override, Release
from kubewright.plan.catalog import addon_entry
from kubewright.plan.cloud import STACK_HUB
from kubewright.plan.names import digest
from kubewright.plan.software import as_numbers, windows_node_manager
from kubewright.plan.types import API_PORT, INTERNAL_API_NAME, Plan

from ..network.cloud_provider import ENVIRONMENT_FILE, azure_json, is_stack_hub, is_unknown_to_autoscaler
from .autoscaler import AZURE_JSON, autoscaler_flags
from .scheduling import ONE_BY_ONE, Values, has_windows
from .services import scrapes_from_the_host

# Marks the workloads that `retire` waits for.
SYSTEM_LABEL = "kubewright.io/addon"
_EXTRA_ROOTS = "/etc/ssl/certs/kubewright-extra.pem"
_CONTROLLER = "cloud-controller-manager"


def release_patch(plan: Plan, release: Release) -> Values:
    default = addon_entry(release.addon)
    rules = [
        *_caller_rules(plan, default.get("callers", ())),
        *_override_rules(release.overrides, own=not release.addon),
    ]
    rules += _windows_rules(plan, release) + _resizer_rules(plan, release)
    rules += _cloud_rules(plan, release, default.get("cloudReaders", ()))
    if release.addon == CLOUD_PROVIDER:
        rules += _override_rules(given for given in plan.addons.overrides if given.container == _CONTROLLER)
        rules.append(
            _rule(_CONTROLLER, args=_arguments(plan.addons.cloud_controller_flags), hostPaths=_trust_store(plan))
        )
    elif release.addon == AUTOSCALER:
        rules.append(_rule(AUTOSCALER, args=_arguments(autoscaler_flags(release)), hostPaths=[AZURE_JSON]))
    workloads: dict[str, dict[str, Values]] = {
        name: {"spec": {"strategy": ONE_BY_ONE}} for name in default.get("onHostPorts", ())
    }
    if release.addon == "metrics-server" and scrapes_from_the_host(plan):
        workloads[release.name] = {"spec": {"strategy": ONE_BY_ONE}}
    # These read azure.json only as they start, and only root may read one that holds a secret.
    reader = {
        "metadata": {"annotations": {"kubewright.io/azure-json": digest(azure_json(plan))[:16]}},
        "spec": {"securityContext": {"runAsUser": 0}},
    }
    for name in default.get("readers", ()):
        workloads[name] = {"spec": {**workloads.get(name, {}).get("spec", {}), "template": reader}}
    # A device's plugin may take many minutes, and no node needs it to be usable.
    is_awaited = release.addon and not release.pools
    return {
        "labels": {SYSTEM_LABEL: release.name} if is_awaited else None,
        "imagePrefixes": image_prefixes(plan.software.microsoft_registry),
        "workloads": workloads,
        "containers": [rule for rule in rules if len(rule) > 1],
    }


def kubeadm_addon_patch(plan: Plan, name: str, pod: Values) -> Values:
    """The patch for kube-proxy or CoreDNS. `pod` is merged into its pods."""
    return {
        "labels": {SYSTEM_LABEL: name},
        "workloads": {name: {"spec": {"template": pod}}},
        "containers": _override_rules(given for given in plan.addons.overrides if given.container == name),
    }


def container_changes(plan: Plan, name: str) -> Values:
    """The `image` and `resources` that the model gives to a static pod's container."""
    changes: Values = {}
    for rule in _override_rules(given for given in plan.addons.overrides if given.container == name):
        changes |= {key: rule[key] for key in ("image", "resources") if key in rule}
    return changes


def _override_rules(overrides: Iterable[Override], *, own: bool = False) -> list[Values]:
    """A built-in add-on's containers for Windows have the same names as those for Linux, but images of their own."""
    return [_rule(given.container, image=given.image, resources=given.resources, anySystem=own) for given in overrides]


def _caller_rules(plan: Plan, callers: Iterable[str]) -> list[Values]:
    proxy = [{"name": name, "value": value} for name, value in (plan.proxy.environment if plan.proxy else {}).items()]
    roots = [_EXTRA_ROOTS] if plan.cloud.root_certificates else []
    # The cloud controller has all of the host's /etc/ssl.
    return [_rule(name, env=proxy, hostPaths=[] if name == _CONTROLLER else roots) for name in callers]


def _cloud_rules(plan: Plan, release: Release, readers: Iterable[str]) -> list[Values]:
    """Gives controllers the file of the cloud's endpoints, which they read only in a cloud that has a Hub's name."""
    variables = {"AZURE_ENVIRONMENT_FILEPATH": ENVIRONMENT_FILE}
    if not is_stack_hub(plan):
        if release.addon != AUTOSCALER or not is_unknown_to_autoscaler(plan):
            return []
        variables["ARM_CLOUD"] = STACK_HUB
    environment = [{"name": name, "value": value} for name, value in variables.items()]
    return [_rule(name, env=environment, hostPaths=[ENVIRONMENT_FILE], kind="Deployment") for name in readers]


def _windows_rules(plan: Plan, release: Release) -> list[Values]:
    if not has_windows(plan):
        return []
    # A HostProcess pod cannot rely on the API's Service address, and a node's first pods are all of that kind.
    api = {"KUBERNETES_SERVICE_HOST": INTERNAL_API_NAME, "KUBERNETES_SERVICE_PORT": str(API_PORT)}
    environment = [{"name": name, "value": value} for name, value in api.items()]
    callers = addon_entry(release.addon).get("windowsApiCallers", ())
    rules = [_rule(name, env=environment, windowsOnly=True) for name in callers]
    if release.addon == "azuredisk-csi-driver":
        # The chart passes this value to its Linux pods only. Without it and without azure.json, the driver panics.
        rules.append(_rule("azuredisk", args=["--get-node-info-from-labels=true"], windowsOnly=True))
    elif release.addon == CLOUD_PROVIDER:
        rules.append(_rule("cloud-node-manager", image=windows_node_manager(plan.software), windowsOnly=True))
    return rules


def _resizer_rules(plan: Plan, release: Release) -> list[Values]:
    """The patch rules for a storage driver's resizer.

    Both charts turn on VolumeAttributesClass, whose API is served from 1.34 on. Each spells the flag its own way.
    """
    dashes = {"azuredisk-csi-driver": "--", "azurefile-csi-driver": "-"}.get(release.addon or "")
    if not dashes or as_numbers(plan.software.kubernetes) >= (1, 34):
        return []
    gates = "RecoverVolumeExpansionFailure=true,VolumeAttributesClass=false"
    return [_rule("csi-resizer", args=[f"{dashes}feature-gates={gates}"])]


def _trust_store(plan: Plan) -> list[str]:
    """Where the links in the host's /etc/ssl lead."""
    distro = plan.masters.machine.distro
    if distro.ca_bundle.startswith("/etc/pki/"):
        return ["/etc/pki"]
    return ["/usr/share/ca-certificates"] if distro.first_boot == "ignition" else []


def _arguments(flags: Mapping[str, str]) -> list[str]:
    # The kubelet expands $(NAME) in a container's arguments, and reads $$ as $.
    return [f"--{name}={value.replace('$', '$$')}" for name, value in flags.items()]


def _rule(name: str, **changes: object) -> Values:
    return {"name": name, **{key: value for key, value in changes.items() if value}}
