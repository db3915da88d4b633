"""kubeadm's configuration, from which it writes the static pods, kube-proxy and CoreDNS."""

from collections.abc import Mapping

from kubewright.plan.certificates import LEAF_HOURS
from kubewright.plan.types import API_PORT, INTERNAL_API_NAME, Plan, Slot

from .assets import address_text, as_json
from .host_files import CONTAINERD_SOCKET, ETCD_MOUNT, VOLUME_PLUGINS

# In this folder because kubeadm mounts it into the API server.
ENCRYPTION_CONFIG = "/etc/kubernetes/pki/encryption.json"
_API_VERSION = "kubeadm.k8s.io/v1beta4"


def kubeadm_files(plan: Plan, slot: Slot) -> dict[str, str]:
    return {
        "kubeadm/init.json": as_json(_init(slot)),
        "kubeadm/cluster.json": as_json(_cluster(plan)),
    }


def kube_proxy_config(plan: Plan) -> str:
    return as_json(
        {
            "apiVersion": "kubeproxy.config.k8s.io/v1alpha1",
            "kind": "KubeProxyConfiguration",
            "clusterCIDR": str(plan.addresses.pods),
            "mode": plan.control_plane.proxy_mode,
        }
    )


def encryption_config(key: str) -> str:
    provider = {"secretbox": {"keys": [{"name": "key0", "secret": key}]}}
    resources = [{"resources": ["secrets"], "providers": [provider]}]
    return as_json(
        {"apiVersion": "apiserver.config.k8s.io/v1", "kind": "EncryptionConfiguration", "resources": resources}
    )


def _init(slot: Slot) -> dict[str, object]:
    return {
        "apiVersion": _API_VERSION,
        "kind": "InitConfiguration",
        "localAPIEndpoint": {"advertiseAddress": address_text(slot.address), "bindPort": API_PORT},
        "nodeRegistration": {"name": slot.name, "criSocket": CONTAINERD_SOCKET},
        "patches": {"directory": "/etc/kubernetes/patches"},
    }


def _cluster(plan: Plan) -> dict[str, object]:
    control_plane = plan.control_plane
    controller_manager = {
        "cloud-provider": "external",
        # The cloud controller hands out pod ranges, and two allocators would race.
        "allocate-node-cidrs": "false",
        "flex-volume-plugin-dir": VOLUME_PLUGINS,
    }
    return {
        "apiVersion": _API_VERSION,
        "kind": "ClusterConfiguration",
        "clusterName": plan.names.cluster,
        "kubernetesVersion": f"v{plan.software.kubernetes}",
        "imageRepository": plan.software.image_repository,
        "controlPlaneEndpoint": f"{INTERNAL_API_NAME}:{API_PORT}",
        "certificateValidityPeriod": f"{LEAF_HOURS}h",
        "networking": {"podSubnet": str(plan.addresses.pods), "serviceSubnet": str(plan.addresses.services)},
        "etcd": {
            "local": {
                "dataDir": f"{ETCD_MOUNT}/data",
                **_arguments({"quota-backend-bytes": str(control_plane.etcd_quota_bytes)}),
            }
        },
        "apiServer": _arguments({"encryption-provider-config": ENCRYPTION_CONFIG, **control_plane.api_server_flags}),
        "controllerManager": _arguments({**controller_manager, **control_plane.controller_manager_flags}),
        "scheduler": _arguments(control_plane.scheduler_flags),
    }


def _arguments(flags: Mapping[str, str]) -> dict[str, object]:
    # The kubelet expands $(NAME) in a container's command, and reads $$ as $.
    return {"extraArgs": [{"name": name, "value": value.replace("$", "$$")} for name, value in flags.items()]}
