"""What a cluster with Windows pools runs for them, and where their nodes leave a report."""

from kubewright.plan.types import Plan

from ..assets import as_json
from .network import AZURE_PLUGINS, CNI_FOLDER, network_name

REPORT_NAMESPACE = "kubewright-reports"
WINDOWS_LABEL = "kubewright.io/windows"
_RESTART_SECONDS = 600
_RBAC = "rbac.authorization.k8s.io"
# A HostProcess container sees the host's files, and its image's under this folder.
_IMAGE_ROOT = "%CONTAINER_SANDBOX_MOUNT_POINT%"


def windows_manifest(plan: Plan) -> dict[str, str]:
    """A file for the bundles of `admit` and `retire`. Its list is empty without a Windows pool."""
    return {"manifests/windows.json": as_json({"apiVersion": "v1", "kind": "List", "items": _workloads(plan)})}


def windows_join_seconds(plan: Plan) -> int:
    """How much longer than a Linux node a Windows one may take: a slower first boot, a restart, and a second step."""
    return plan.bootstrap_seconds + _RESTART_SECONDS if any(pool.machine.windows for pool in plan.pools) else 0


def _workloads(plan: Plan) -> list[dict[str, object]]:
    windows = next((pool.machine.windows for pool in plan.pools if pool.machine.windows), None)
    if windows is None:
        return []
    workloads = [*_report_access(), _kube_proxy(plan, windows.pause_image)]
    if windows.csi_proxy_image:
        container = {"name": "csi-proxy", "image": windows.csi_proxy_image}
        workloads.append(_daemon_set("csi-proxy", {"automountServiceAccountToken": False, "containers": [container]}))
    return workloads


def _report_access() -> list[dict[str, object]]:
    """A node that has failed may have no certificate, so its pool's token writes the report."""
    metadata = _metadata("report", REPORT_NAMESPACE)
    rule = {"apiGroups": [""], "resources": ["configmaps"], "verbs": ["get", "create", "patch", "delete"]}
    return [
        {
            "apiVersion": "v1",
            "kind": "Namespace",
            "metadata": {"name": REPORT_NAMESPACE, "labels": {WINDOWS_LABEL: ""}},
        },
        {"apiVersion": f"{_RBAC}/v1", "kind": "Role", "metadata": metadata, "rules": [rule]},
        {
            "apiVersion": f"{_RBAC}/v1",
            "kind": "RoleBinding",
            "metadata": metadata,
            "roleRef": {"apiGroup": _RBAC, "kind": "Role", "name": "report"},
            "subjects": [{"apiGroup": _RBAC, "kind": "Group", "name": "system:bootstrappers:kubewright"}],
        },
    ]


def _kube_proxy(plan: Plan, pause_image: str) -> dict[str, object]:
    """The DaemonSet that runs kube-proxy on Windows nodes.

    Kubernetes publishes no Windows image of it. Any image will do to run the node's own, and every node has this.
    """
    container = {
        "name": "kube-proxy",
        "image": pause_image,
        "imagePullPolicy": "IfNotPresent",
        "command": [r"C:\k\bin\kube-proxy.exe", r"--config=C:\k\kube-proxy.json", "--hostname-override=$(NODE_NAME)"],
        "env": [
            {"name": "NODE_NAME", "valueFrom": {"fieldRef": {"fieldPath": "spec.nodeName"}}},
            {"name": "KUBE_NETWORK", "value": network_name(plan)},
        ],
    }
    pod: dict[str, object] = {"serviceAccountName": "kube-proxy", "containers": [container]}
    if image := plan.pod_network.azure_cni_image:
        # Microsoft publishes no checksums of its archives, but an image is verified by its digests.
        outputs = [f"--output=C:/{CNI_FOLDER}/{name}.exe" for name in AZURE_PLUGINS]
        command = [f"{_IMAGE_ROOT}/dropgz.exe", "deploy", *AZURE_PLUGINS, *outputs]
        pod["initContainers"] = [{"name": "azure-cni", "image": image, "command": command}]
    return _daemon_set("kube-proxy-windows", pod)


def _daemon_set(name: str, pod: dict[str, object]) -> dict[str, object]:
    labels = {"k8s-app": name}
    on_the_host = {
        "os": {"name": "windows"},
        "nodeSelector": {"kubernetes.io/os": "windows"},
        "tolerations": [{"operator": "Exists"}],
        "priorityClassName": "system-node-critical",
        "hostNetwork": True,
        "securityContext": {"windowsOptions": {"hostProcess": True, "runAsUserName": r"NT AUTHORITY\SYSTEM"}},
    }
    return {
        "apiVersion": "apps/v1",
        "kind": "DaemonSet",
        "metadata": _metadata(name, "kube-system"),
        "spec": {
            "selector": {"matchLabels": labels},
            "template": {"metadata": {"labels": labels}, "spec": on_the_host | pod},
        },
    }


def _metadata(name: str, namespace: str) -> dict[str, object]:
    return {"name": name, "namespace": namespace, "labels": {WINDOWS_LABEL: ""}}
