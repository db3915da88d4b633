"""The values for the CSI drivers' charts, and the storage classes. Only controllers read azure.json."""

from kubewright.plan.addons.types import Release
from kubewright.plan.types import Plan

from .scheduling import Values, controller_replicas, has_windows, nodes_matching


def _controller(plan: Plan) -> Values:
    return {"runOnControlPlane": True, "replicas": controller_replicas(plan)}


def disk_values(plan: Plan, _: Release) -> Values:
    # With no azure.json, a node's zone and size come from its labels. They are read once, so it must have them first.
    labelled = nodes_matching({"key": "node.kubernetes.io/instance-type", "operator": "Exists"})
    node = {"getNodeInfoFromLabels": True, "nodeAffinity": labelled}
    return {
        "controller": _controller(plan),
        # One number serves every node, so it is what the pool with the fewest disks of its own uses.
        "node": {"reservedDataDiskSlotNum": min((len(pool.machine.data_disks) for pool in plan.pools), default=0)},
        "linux": node,
        "windows": {"enabled": has_windows(plan), "tolerations": [{"operator": "Exists"}], **node},
    }


def file_values(plan: Plan, _: Release) -> Values:
    return {
        "controller": _controller(plan),
        # These install packages on every node, for mounts that need a node's identity or NFS over TLS.
        "node": {"enableManagedIdentityAuth": False, "azurefileProxy": {"enabled": False, "installAznfsMount": False}},
        "windows": {"enabled": has_windows(plan), "tolerations": [{"operator": "Exists"}]},
    }


def blob_values(plan: Plan, _: Release) -> Values:
    return {"controller": _controller(plan)}


def smb_values(plan: Plan, _: Release) -> Values:
    return {
        "controller": {"runOnControlPlane": True},
        "windows": {"enabled": has_windows(plan), "tolerations": [{"operator": "Exists"}]},
    }


def secrets_store_values(plan: Plan, release: Release) -> Values:
    settings, windows = release.settings, {"enabled": has_windows(plan)}
    metrics = {"metricsAddr": f":{settings.get('metricsPort', 8080)}"}
    return {
        "windows": windows,
        "secrets-store-csi-driver": {
            # `admit` applies every chart's CRDs, with no Job.
            "linux": {"crds": {"enabled": False}, **metrics},
            "windows": windows | metrics,
            "enableSecretRotation": settings.get("enableSecretRotation") == "true",
            "rotationPollInterval": settings.get("rotationPollInterval", "2m"),
            "syncSecret": {"enabled": settings.get("syncSecret") == "true"},
        },
    }


def storage_classes(plan: Plan, _: Release) -> list[Values]:
    """The storage classes, with aks-engine's names and SKUs. A disk is made only once its pod has a node and zone."""
    installed = {release.listed_as.lower() for release in plan.addons.releases}
    disks = {"default": "Standard_LRS", "managed-standard": "Standard_LRS", "managed-premium": "Premium_LRS"}
    classes = []
    if "azuredisk-csi-driver" in installed:
        classes += [
            _storage_class(name, "disk", {"skuName": sku, "cachingMode": "ReadOnly"}, "WaitForFirstConsumer")
            for name, sku in disks.items()
        ]
    if "azurefile-csi-driver" in installed:
        # An agent has no azure.json, and would look for the share in the public cloud.
        suffix = (
            {} if plan.cloud.provider_environment == "public" else {"storageEndpointSuffix": plan.cloud.storage_suffix}
        )
        classes.append(_storage_class("azurefile", "file", {"skuName": "Standard_LRS", **suffix}, "Immediate"))
    return classes


def _storage_class(name: str, driver: str, parameters: Values, binding: str) -> Values:
    default = {"annotations": {"storageclass.kubernetes.io/is-default-class": "true"}} if name == "default" else {}
    return {
        "apiVersion": "storage.k8s.io/v1",
        "kind": "StorageClass",
        "metadata": {"name": name, **default},
        "provisioner": f"{driver}.csi.azure.com",
        "parameters": parameters,
        "reclaimPolicy": "Delete",
        "allowVolumeExpansion": True,
        "volumeBindingMode": binding,
    }
