"""NVIDIA's GPU operator and Intel's SGX device plugin, each confined to the pools that have its device."""

from kubewright.plan.addons.types import Release
from kubewright.plan.types import Plan

from .scheduling import TOLERATE_ALL, Values, in_pools, on_masters


def gpu_values(plan: Plan, release: Release) -> Values:
    proxy = plan.proxy.environment if plan.proxy else {}
    resources = [given.resources for given in release.overrides if given.container == "nvidia-device-plugin"]
    return {
        # `admit` applies every chart's CRDs, with no Job.
        "operator": {**on_masters(), "upgradeCRD": False},
        # The operator puts its pods where feature discovery has seen a GPU, so that decides the pools.
        "node-feature-discovery": {
            "worker": {"affinity": in_pools(release.pools), "tolerations": TOLERATE_ALL},
            "master": on_masters(),
            "gc": on_masters(),
        },
        "daemonsets": {"tolerations": TOLERATE_ALL},
        # The driver's container fetches the kernel's headers.
        "driver": {"env": [{"name": name, "value": value} for name, value in proxy.items()]},
        "devicePlugin": {"resources": resources[-1] if resources else {}},
    }


def sgx_objects(_: Plan, release: Release) -> list[Values]:
    labels = {"k8s-app": release.name}
    mounts = {
        "registration": ("/var/lib/kubelet/device-plugins", "Directory"),
        "cdi": ("/var/run/cdi", "DirectoryOrCreate"),
        "enclave": ("/dev/sgx_enclave", "CharDevice"),
        "provision": ("/dev/sgx_provision", "CharDevice"),
    }
    container = {
        "name": release.name,
        "image": release.images[0],
        "resources": {"requests": {"cpu": "10m", "memory": "32Mi"}},
        "securityContext": {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
        "volumeMounts": [{"name": name, "mountPath": path} for name, (path, _) in mounts.items()],
    }
    pod = {
        "affinity": in_pools(release.pools),
        "tolerations": TOLERATE_ALL,
        "priorityClassName": "system-node-critical",
        "automountServiceAccountToken": False,
        "containers": [container],
        "volumes": [{"name": name, "hostPath": {"path": path, "type": kind}} for name, (path, kind) in mounts.items()],
    }
    spec = {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}}
    return [{"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": {"name": release.name}, "spec": spec}]
