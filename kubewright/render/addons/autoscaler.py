"""The cluster autoscaler's values and flags, and the tags from which it pictures an empty pool's nodes."""

from kubewright.plan.addons.types import Release
from kubewright.plan.machines.planner import SET_LABEL
from kubewright.plan.types import Plan, Pool

from .scheduling import Values, on_masters

AZURE_JSON = "/etc/kubernetes/azure.json"
_TEMPLATE = "k8s.io_cluster-autoscaler_node-template"
_MOST_TAGS = 50


def autoscaler_values(plan: Plan, release: Release) -> Values:
    repository, _, tag = release.images[0].rpartition(":")
    limits = plan.addons.limits
    return {
        "cloudProvider": "azure",
        "nameOverride": release.name,
        "fullnameOverride": release.name,
        "image": {"repository": repository, "tag": tag},
        # By name, so that it never touches a set that is being retired.
        "autoscalingGroups": [
            {"name": pool.set_name, "minSize": limits[pool.name].least, "maxSize": limits[pool.name].most}
            for pool in plan.pools
            if pool.name in limits
        ],
        **on_masters(),
        # Other pods are kept from the metadata service.
        "hostNetwork": True,
        "dnsPolicy": "Default",
        "updateStrategy": {"type": "Recreate"},
        # Its own list of VM sizes lags behind Azure's.
        "extraEnv": {"AZURE_ENABLE_DYNAMIC_INSTANCE_LIST": "true"},
    }


def autoscaler_flags(release: Release) -> dict[str, str]:
    # As in aks-engine.
    default = {"balance-similar-node-groups": "true", "skip-nodes-with-local-storage": "false", "v": "3"}
    given = {flag: value for flag, value in release.settings.items() if flag not in ("min-nodes", "max-nodes")}
    # No two pools share that label's value, so none would count as similar.
    return default | given | {"cloud-config": AZURE_JSON, "balancing-ignore-label": SET_LABEL}


def template_tags(pool: Pool) -> dict[str, str]:
    kubelet = pool.machine.kubelet
    labels = {f"{_TEMPLATE}_label_{_as_tag(key)}": value for key, value in kubelet.labels.items()}
    taints = {f"{_TEMPLATE}_taint_{_as_tag(taint.key)}": f"{taint.value}:{taint.effect}" for taint in kubelet.taints}
    tags = labels | taints
    # It would take 110, where Azure CNI has 30. A model that already uses every tag goes without.
    has_room = len(tags) + len(pool.machine.tags) < _MOST_TAGS
    return tags | ({f"{_TEMPLATE}_resources_pods": str(kubelet.max_pods)} if has_room else {})


def _as_tag(key: str) -> str:
    return key.replace("_", "~2").replace("/", "_")
