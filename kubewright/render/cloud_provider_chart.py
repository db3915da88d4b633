"""The values for the cloud provider's chart."""

from kubewright.plan.names import digest
from kubewright.plan.network_types import joined
from kubewright.plan.types import Plan

from .cloud_provider import azure_json


def chart_values(plan: Plan) -> dict[str, object]:
    image = {"imageRepository": plan.software.cloud_provider_repository, "imageTag": plan.software.cloud_provider_tag}
    routed = str(plan.pod_network.is_routed).lower()
    tolerated = (
        "node-role.kubernetes.io/control-plane",
        # No node is Ready before this controller has run, which the chart's own list does not allow for.
        "node.cloudprovider.kubernetes.io/uninitialized",
        "node.kubernetes.io/not-ready",
        # No node has this taint. It restarts the pods when azure.json changes, since the chart takes no annotations.
        f"kubewright.io/azure-json-{digest(azure_json(plan))[:16]}",
    )
    return {
        "infra": {"clusterName": plan.names.cluster},
        "cloudControllerManager": {
            **image,
            "allocateNodeCidrs": str(bool(plan.addresses.pods)).lower(),
            "configureCloudRoutes": routed,
            "clusterCIDR": joined(plan.addresses.pods),
            "replicas": min(2, len(plan.masters.slots)),
            # It binds a port of the host, so a new pod cannot start beside the old one.
            "updateStrategy": {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1}},
            "tolerations": [{"key": key, "operator": "Exists", "effect": "NoSchedule"} for key in tolerated],
        },
        "cloudNodeManager": {**image, "waitRoutes": routed},
    }
