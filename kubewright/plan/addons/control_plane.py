"""What a model changes in the control plane's pods, kube-proxy and CoreDNS."""

from collections.abc import Collection, Iterator

from kubewright.model.addon_entries import COMPONENTS, Entry, support_of
from kubewright.model.manifests import documents, manifest_objects, manifest_text
from kubewright.model.problems import KUBERNETES, KeyPath, Problems
from kubewright.model.schema import ApiModel
from kubewright.model.schema.addons import Component

from .overrides import OverridePlanner, amount
from .types import Override

_INITIAL = "cluster-init"
# The CPU that kubeadm requests, which a lower limit must bring down with it.
_KUBEADM_REQUESTS = {"kube-apiserver": "250m", "kube-controller-manager": "200m", "kube-scheduler": "100m"}


def component_overrides(model: ApiModel, planner: OverridePlanner, problems: Problems) -> Iterator[Override]:
    """The images and resources that the model gives the control plane's containers.

    Of two that give one container an image, the later wins.
    """
    for path, component in _components(model):
        name = component.name.lower()
        containers = [((*path, "containers", index), given) for index, given in enumerate(component.containers)]
        if name != _INITIAL:
            _check_program(name, component, path, problems)
        has_kms = model.kubernetes.enable_encryption_with_external_kms
        if name == "azure-kms-provider" and component.enabled != has_kms:
            cause = "This has no effect: it runs exactly when enableEncryptionWithExternalKms is true."
            problems.warn((*path, "name"), cause, "Remove it.", component.name)
            continue
        for override in planner.overrides(containers, () if name == _INITIAL else (name,)):
            yield _within_limit(override)
    config = model.kubernetes
    custom = {
        "kube-apiserver": ("customKubeAPIServerImage", config.custom_kube_api_server_image),
        "kube-controller-manager": ("customKubeControllerManagerImage", config.custom_kube_controller_manager_image),
        "kube-scheduler": ("customKubeSchedulerImage", config.custom_kube_scheduler_image),
        "kube-proxy": ("customKubeProxyImage", config.custom_kube_proxy_image),
        "cloud-controller-manager": ("customCcmImage", config.custom_ccm_image),
    }
    for name, (key, given) in custom.items():
        if image := planner.image((*KUBERNETES, key), name, given):
            yield Override(name, image)


def initial_manifest(model: ApiModel, problems: Problems) -> str:
    for path, component in _components(model):
        if component.name.lower() == _INITIAL and component.enabled:
            if component.config:
                problems.error((*path, "config"), "cluster-init has no settings.", "Remove it.")
            if not component.data:
                problems.error((*path, "data"), "cluster-init is a manifest of your own.", "Give it here.")
            elif manifest_objects(component.data, (*path, "data"), problems):
                return manifest_text(component.data)
    return ""


def audit_policy(entry: Entry | None, flags: Collection[str], problems: Problems) -> str | None:
    """The text of the audit policy. It is blank for kubewright's own policy, and None for no audit log."""
    if not entry:
        return ""
    path, addon = entry.giving("data")
    if not entry.is_on or not addon.data:
        return "" if entry.is_on else None
    if "audit-policy-file" in flags:
        problems.error((*path, "data"), "apiServerConfig names a policy too.", "Keep one of the two.")
    found = documents(manifest_text(addon.data), (*path, "data"), problems)
    if [(item.get("apiVersion"), item.get("kind"), bool(item.get("rules"))) for item in found] != [
        ("audit.k8s.io/v1", "Policy", True)
    ]:
        problems.error(
            (*path, "data"), "The API server would not start.", "Give one Policy of audit.k8s.io/v1, with rules."
        )
    return manifest_text(addon.data)


def _components(model: ApiModel) -> Iterator[tuple[KeyPath, Component]]:
    for index, component in enumerate(model.kubernetes.components):
        support = support_of("component", component.name)
        if support and support.otherwise == "honoured":
            yield (*COMPONENTS, index), component


def _check_program(name: str, component: Component, path: KeyPath, problems: Problems) -> None:
    if not component.enabled and name in _KUBEADM_REQUESTS:
        problems.error((*path, "enabled"), "There is no cluster without it.", "Remove it.", False)
    elif not component.enabled and name == "cloud-controller-manager":
        problems.warn((*path, "enabled"), "It is always on, since Kubernetes has no cloud provider left.", "Remove it.")
    if component.data:
        cause = "This cannot be built. A whole manifest would name aks-engine's files and flags, which masters lack."
        problems.error((*path, "data"), cause, "Remove it, and set the component's flags, containers and customFiles.")
    for key, value in component.config.items():
        if key != "command" or value.replace('"', "").removeprefix("/hyperkube,").strip() != name:
            cause = "This cannot be built. It filled a gap in aks-engine's manifest."
            problems.error((*path, "config", key), cause, "Remove it. An image must have the program on its PATH.")


def _within_limit(override: Override) -> Override:
    default, requests = _KUBEADM_REQUESTS.get(override.container), override.resources.get("requests", {})
    limit = override.resources.get("limits", {}).get("cpu")
    if not default or not limit or "cpu" in requests or amount(default) <= amount(limit):
        return override
    return Override(override.container, override.image, {**override.resources, "requests": {**requests, "cpu": limit}})
