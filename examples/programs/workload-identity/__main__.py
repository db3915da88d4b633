"""An identity that one service account of the cluster may sign in as, with a role on a resource group."""

import uuid

import pulumi
from pulumi_azure_native import authorization, managedidentity, resources

from kubewright.components import Cluster, ClusterArgs

READER = "acdd72a7-3385-48ef-bd42-f606fba81ae7"

cluster = Cluster(
    "main",
    ClusterArgs(
        api_model_file="../../three-masters.json",
        api_model={
            "properties": {
                "orchestratorProfile": {
                    "kubernetesConfig": {"addons": [{"name": "workload-identity", "enabled": True}]}
                }
            }
        },
        location="swedencentral",
    ),
)
assert cluster.oidc_issuer_url is not None, "The add-on publishes the issuer."

group = resources.ResourceGroup("shop", resource_group_name="example-shop", location="swedencentral")
identity = managedidentity.UserAssignedIdentity(
    "shop", resource_name_="shop", resource_group_name=group.name, location=group.location
)
managedidentity.FederatedIdentityCredential(
    "shop",
    federated_identity_credential_resource_name="cluster",
    resource_group_name=group.name,
    resource_name_=identity.name,
    issuer=cluster.oidc_issuer_url,
    subject="system:serviceaccount:shop:web",
    audiences=["api://AzureADTokenExchange"],
)
subscription = authorization.get_client_config().subscription_id
authorization.RoleAssignment(
    "shop",
    role_assignment_name=group.id.apply(lambda scope: str(uuid.uuid5(uuid.NAMESPACE_URL, f"{scope}/shop/{READER}"))),
    scope=group.id,
    role_definition_id=f"/subscriptions/{subscription}/providers/Microsoft.Authorization/roleDefinitions/{READER}",
    principal_id=identity.principal_id,
    principal_type="ServicePrincipal",
)

# The value of the service account's annotation azure.workload.identity/client-id.
pulumi.export("clientId", identity.client_id)
