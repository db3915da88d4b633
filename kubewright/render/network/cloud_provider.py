"""The cloud controller's azure.json."""

from kubewright.plan.catalog import catalog
from kubewright.plan.cloud import STACK_HUB
from kubewright.plan.network.existing_vnet import vnet_of
from kubewright.plan.network.types import OwnVnet
from kubewright.plan.types import Plan, group_and_name

from ..assets import as_json

AZURE_JSON = "/etc/kubernetes/azure.json"
# Outside /etc/kubernetes, because it holds no secret and one of its readers does not run as root.
ENVIRONMENT_FILE = "/etc/kubewright/azure-environment.json"


def azure_json(plan: Plan, *, with_secret: bool = False) -> str:
    names, principal = plan.names, plan.identity.principal
    sign_in: dict[str, object] = {"useManagedIdentityExtension": True, "userAssignedIdentityID": plan.identity_id}
    if principal:
        sign_in = {"aadClientId": principal.client_id} | ({"aadClientSecret": principal.secret} if with_secret else {})
    endpoint = {} if plan.cloud.provider_environment else {"resourceManagerEndpoint": plan.cloud.resource_manager}
    return as_json(
        {
            "cloud": plan.cloud.name,
            **endpoint,
            "tenantId": plan.subscription.tenant_id,
            "subscriptionId": plan.subscription.id,
            **sign_in,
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


def is_stack_hub(plan: Plan) -> bool:
    return plan.cloud.name.lower() == STACK_HUB.lower()


def is_unknown_to_autoscaler(plan: Plan) -> bool:
    """Whether the autoscaler must be told the cloud's endpoints. It knows clouds by name, and exits at any other."""
    is_custom = not plan.cloud.provider_environment or plan.cloud.name not in catalog()["clouds"]
    return is_custom and bool(plan.addons.limits)


def environment_files(plan: Plan) -> dict[str, str]:
    """The cloud's endpoints, for a master. Without them a Hub's controllers silently use the public cloud."""
    cloud = plan.cloud
    endpoints = {
        "name": cloud.name,
        "resourceManagerEndpoint": cloud.resource_manager,
        "serviceManagementEndpoint": cloud.resource_manager_audience,
        "tokenAudience": cloud.resource_manager_audience,
        "activeDirectoryEndpoint": cloud.login,
        "storageEndpointSuffix": cloud.storage_suffix,
        "keyVaultDNSSuffix": cloud.vault_suffix,
        "resourceManagerVMDNSSuffix": cloud.vm_dns_suffix,
        "resourceIdentifiers": {"keyVault": cloud.vault_audience, "storage": cloud.storage_audience},
    }
    return {ENVIRONMENT_FILE: as_json(endpoints)} if is_stack_hub(plan) or is_unknown_to_autoscaler(plan) else {}


def _network_names(plan: Plan) -> dict[str, str]:
    names, vnet = plan.names, plan.vnet
    if isinstance(vnet, OwnVnet):
        group = names.network_group
        values = [group, names.vnet, names.agent_subnet, group, names.route_table]
    else:
        table = group_and_name(vnet.route_table) if vnet.route_table else ()
        subnet = group_and_name(vnet.service_subnet)[1]
        values = [*group_and_name(vnet_of(vnet.master_subnet)), subnet, *table]
    keys = ("vnetResourceGroup", "vnetName", "subnetName", "routeTableResourceGroup", "routeTableName")
    return dict(zip(keys, values, strict=False))
