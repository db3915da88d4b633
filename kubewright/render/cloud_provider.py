"""The cloud controller's azure.json, and the values for its chart."""

from kubewright.plan.existing_vnet import vnet_of
from kubewright.plan.names import digest
from kubewright.plan.types import OwnVnet, Plan, group_and_name

from .assets import as_json


def azure_json(plan: Plan) -> str:
    names = plan.names
    endpoint = {} if plan.cloud.is_public else {"resourceManagerEndpoint": plan.cloud.resource_manager}
    return as_json(
        {
            "cloud": plan.cloud.name,
            **endpoint,
            "tenantId": plan.subscription.tenant_id,
            "subscriptionId": plan.subscription.id,
            "useManagedIdentityExtension": True,
            "userAssignedIdentityID": plan.identity_id,
            "useInstanceMetadata": True,
            "location": plan.location,
            "resourceGroup": names.node_group,
            "vmType": "vmss",
            **({"enableVmssFlexNodes": True} if plan.masters.placement == "scale set" else {}),
            **_network_names(plan),
            "securityGroupName": names.security_group,
            "securityGroupResourceGroup": names.network_group,
            "loadBalancerSku": "standard",
            # The default would write into NICs and scale sets, which are Pulumi's.
            "loadBalancerBackendPoolConfigurationType": "nodeIP",
            **plan.control_plane.cloud_provider_settings,
        }
    )


def _network_names(plan: Plan) -> dict[str, str]:
    names, vnet = plan.names, plan.vnet
    if isinstance(vnet, OwnVnet):
        group = names.network_group
        values = [group, names.vnet, names.agent_subnet, group, names.route_table]
    else:
        subnet = group_and_name(vnet.service_subnet)[1]
        values = [*group_and_name(vnet_of(vnet.master_subnet)), subnet, *group_and_name(vnet.route_table)]
    keys = ("vnetResourceGroup", "vnetName", "subnetName", "routeTableResourceGroup", "routeTableName")
    return dict(zip(keys, values, strict=True))


def chart_values(plan: Plan) -> dict[str, object]:
    image = {"imageRepository": plan.software.cloud_provider_repository, "imageTag": plan.software.cloud_provider_tag}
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
            "allocateNodeCidrs": "true",
            "configureCloudRoutes": "true",
            "clusterCIDR": str(plan.addresses.pods),
            "replicas": min(2, len(plan.masters.slots)),
            # It binds a port of the host, so a new pod cannot start beside the old one.
            "updateStrategy": {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1}},
            "tolerations": [{"key": key, "operator": "Exists", "effect": "NoSchedule"} for key in tolerated],
        },
        "cloudNodeManager": {**image, "waitRoutes": "true"},
    }
