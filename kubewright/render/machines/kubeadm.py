"""kubeadm's configuration, from which it writes the static pods, kube-proxy and CoreDNS."""

from collections.abc import Mapping, Sequence

from kubewright.plan.identity.certificates import LEAF_HOURS
from kubewright.plan.network.types import joined
from kubewright.plan.types import API_PORT, INTERNAL_API_NAME, Plan, Slot

from ..assets import address_text, as_json
from ..identity.api_server import api_server_flags, api_server_volumes
from .host_files import CONTAINERD_SOCKET, ETCD_MOUNT, VOLUME_PLUGINS

SIGNING_CERTIFICATE = "/etc/kubernetes/pki/ca-signer.crt"
_API_VERSION = "kubeadm.k8s.io/v1beta4"


def kubeadm_files(plan: Plan, slot: Slot) -> dict[str, str]:
    return {
        "kubeadm/init.json": as_json(_init(slot)),
        "kubeadm/cluster.json": as_json(_cluster(plan)),
    }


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
    # It fails its probe for this long before it stops, so that the load balancers send nothing to a closed port.
    listening = {"shutdown-delay-duration": "8s"} | ({"bind-address": "::"} if 6 in plan.pod_network.families else {})
    # It then ends its watches, which would otherwise hold it until it is killed.
    listening |= {"shutdown-send-retry-after": "true", "shutdown-watch-termination-grace-period": "2s"}
    controller_manager = {
        "cloud-provider": "external",
        # The cloud controller hands out pod ranges, and two allocators would race.
        "allocate-node-cidrs": "false",
        # It takes one certificate, and ca.crt has two while the CAs rotate.
        "cluster-signing-cert-file": SIGNING_CERTIFICATE,
        "flex-volume-plugin-dir": VOLUME_PLUGINS,
        "terminated-pod-gc-threshold": "5000",
    }
    return {
        "apiVersion": _API_VERSION,
        "kind": "ClusterConfiguration",
        "clusterName": plan.names.cluster,
        "kubernetesVersion": f"v{plan.software.kubernetes}",
        "imageRepository": plan.software.image_repository,
        "controlPlaneEndpoint": f"{INTERNAL_API_NAME}:{API_PORT}",
        "certificateValidityPeriod": f"{LEAF_HOURS}h",
        "networking": {"podSubnet": joined(plan.addresses.pods), "serviceSubnet": joined(plan.addresses.services)},
        "etcd": {
            "local": {
                "dataDir": f"{ETCD_MOUNT}/data",
                **_arguments({"quota-backend-bytes": str(control_plane.etcd_quota_bytes)}),
            }
        },
        "apiServer": _component(
            plan, {**api_server_flags(plan), **listening, **control_plane.api_server_flags}, api_server_volumes(plan)
        ),
        "controllerManager": _component(plan, {**controller_manager, **control_plane.controller_manager_flags}),
        "scheduler": _component(plan, control_plane.scheduler_flags),
    }


def _component(plan: Plan, flags: Mapping[str, str], volumes: Sequence[object] = ()) -> dict[str, object]:
    """One that names a file of the user's sees them all, since such files name each other."""
    files, settings = plan.masters.machine.files, _arguments({"profiling": "false", **flags})
    if any(f"{path}/".startswith(f"{value}/") for value in flags.values() for path in files):
        own = [
            {"name": f"own-{index}", "hostPath": path, "mountPath": path, "readOnly": True, "pathType": "File"}
            for index, path in enumerate(files)
        ]
        volumes = [*volumes, *own]
    if volumes:
        settings["extraVolumes"] = volumes
    if plan.proxy:
        settings["extraEnvs"] = [{"name": name, "value": value} for name, value in plan.proxy.environment.items()]
    return settings


def _arguments(flags: Mapping[str, str]) -> dict[str, object]:
    # The kubelet expands $(NAME) in a container's command, and reads $$ as $.
    return {"extraArgs": [{"name": name, "value": value.replace("$", "$$")} for name, value in flags.items()]}
