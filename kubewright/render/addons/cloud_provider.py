"""The values for the cloud provider's chart. Its node manager for Windows runs wherever there is such a node."""

from kubewright.plan.addons.types import Release
from kubewright.plan.network.types import joined
from kubewright.plan.types import Plan

from .scheduling import MASTER_ROLE, ONE_BY_ONE, Values, controller_replicas, tolerating


def cloud_provider_values(plan: Plan, _: Release) -> Values:
    image = {"imageRepository": plan.software.cloud_provider_repository, "imageTag": plan.software.cloud_provider_tag}
    routed = str(plan.pod_network.is_routed).lower()
    # Azure CNI takes the subnet's addresses, and Calico as the plugin hands out blocks of its own.
    has_node_ranges = plan.pod_network.plugin not in ("azure", "calico")
    # No node is Ready before this controller has run, which the chart's own list does not allow for.
    too_early = (
        "node.cloudprovider.kubernetes.io/uninitialized",
        "node.kubernetes.io/not-ready",
    )
    return {
        "infra": {"clusterName": plan.names.cluster},
        "cloudControllerManager": {
            **image,
            "allocateNodeCidrs": str(has_node_ranges).lower(),
            "configureCloudRoutes": routed,
            "clusterCIDR": joined(plan.addresses.pods),
            "replicas": controller_replicas(plan),
            "updateStrategy": ONE_BY_ONE,
            "tolerations": tolerating(MASTER_ROLE, *too_early),
        },
        "cloudNodeManager": {**image, "waitRoutes": routed},
    }
