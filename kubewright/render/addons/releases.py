"""The part of a bundle that scripts/linux/lib/addons/helm.sh reads."""

from collections.abc import Callable, Collection

from kubewright.plan.addons.types import Release, Stage
from kubewright.plan.catalog import addon_entry
from kubewright.plan.types import Plan

from ..assets import as_json, script
from . import devices, networks, services, storage
from .autoscaler import autoscaler_values
from .cloud_provider import cloud_provider_values
from .patches import release_patch
from .scheduling import Values

# For a bundle of one's own. kubewright's bundles hold only what they call.
HELM_LIBRARIES = ("kube", "charts", "helm")

_VALUES: dict[str | None, Callable[[Plan, Release], Values]] = {
    "azure-cloud-provider": cloud_provider_values,
    "calico": networks.calico_values,
    "cilium": networks.cilium_values,
    "antrea": networks.antrea_values,
    "flannel": networks.flannel_values,
    "azuredisk-csi-driver": storage.disk_values,
    "azurefile-csi-driver": storage.file_values,
    "blob-csi-driver": storage.blob_values,
    "csi-driver-smb": storage.smb_values,
    "csi-secrets-store": storage.secrets_store_values,
    "coredns": services.dns_autoscaler_values,
    "metrics-server": services.metrics_values,
    "node-problem-detector": services.problem_detector_values,
    "workload-identity": services.workload_identity_values,
    "gatekeeper": services.gatekeeper_values,
    "nvidia-device-plugin": devices.gpu_values,
    "cluster-autoscaler": autoscaler_values,
}
_OBJECTS: dict[str | None, Callable[[Plan, Release], list[Values]]] = {
    "azure-storage-classes": storage.storage_classes,
    "sgx-device-plugin": devices.sgx_objects,
}


def release_list(plan: Plan, stages: Collection[Stage]) -> list[Values]:
    return [
        {
            "name": release.name,
            "namespace": release.namespace,
            "namespaceLabels": _namespace_labels(release),
            "stage": release.stage,
            "once": release.once,
            "isManifest": bool(release.manifest) or release.addon in _OBJECTS,
            "download": (chart := release.chart)
            and {"url": chart.url, "sha256": chart.sha256, "checksums": chart.checksums},
        }
        for release in plan.addons.releases
        if release.stage in stages
    ]


def _namespace_labels(release: Release) -> dict[str, str]:
    if level := release.pod_security:
        return {f"pod-security.kubernetes.io/{mode}": level for mode in ("enforce", "warn", "audit")}
    return dict(addon_entry(release.addon).get("namespaceLabels", {}))


def release_files(plan: Plan, stages: Collection[Stage]) -> dict[str, str]:
    files = {f"helm/patch/{name}": script(f"helm/patch/{name}") for name in ("plugin.yaml", "patch.sh", "patch.jq")}
    for release in (release for release in plan.addons.releases if release.stage in stages):
        folder, values, objects = f"releases/{release.name}", _VALUES.get(release.addon), _OBJECTS.get(release.addon)
        files[f"{folder}/values.json"] = as_json(values(plan, release) if values else {})
        files[f"{folder}/patch.json"] = as_json(release_patch(plan, release))
        if objects:
            files[f"{folder}/objects.json"] = as_json(
                {"apiVersion": "v1", "kind": "List", "items": objects(plan, release)}
            )
    return files


def addon_secrets(plan: Plan) -> dict[str, dict[str, str]]:
    """The model's own values and manifests, for the protected parameter of `admit` and of `retire`."""
    given = {
        release.name: {"values": release.given_values, "manifest": release.manifest}
        for release in plan.addons.releases
        if release.given_values or release.manifest
    }
    return given | (
        {"cluster-init": {"manifest": plan.addons.initial_manifest}} if plan.addons.initial_manifest else {}
    )
