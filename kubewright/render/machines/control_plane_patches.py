"""A master's files for the images and resources that the model gives to the control plane."""

from kubewright.plan.types import Plan

from ..addons.patches import container_changes
from ..assets import as_json

_FOLDER = "/etc/kubernetes/patches"


def control_plane_patches(plan: Plan) -> dict[str, str]:
    """By path. kubeadm applies the patches in that folder to the pods that it writes."""
    files = {}
    for name in ("kube-apiserver", "kube-controller-manager", "kube-scheduler"):
        if changes := container_changes(plan, name):
            files[f"{_FOLDER}/{name}-model+strategic.json"] = as_json(
                {"spec": {"containers": [{"name": name, **changes}]}}
            )
    return files
